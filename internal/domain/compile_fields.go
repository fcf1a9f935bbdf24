package domain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	maxPercentage = 1000
	maxRows       = 500
)

var (
	kinds = []Kind{Number, Name, Text, List, Fees, Price, Variants, Reviews, Legs, LegHours, LegCarriers, LegCodes}
	// soleKinds are those of which an option has at most one.
	soleKinds = kinds[slices.Index(kinds, Price):]
)

func isPercentage(n int) bool { return n >= 1 && n <= maxPercentage }

// row is values that go together, such as a car's model, kind and seats.
type row struct {
	cells map[string]cell
	// prices is a percentage of the part's price. A listing's rows all come from one group.
	prices int
	group  string
}

// cell holds names or numbers. Where it has several, each option draws one.
type cell struct {
	names   []string
	numbers []int
}

func (r row) name(key string) string {
	if names := r.cells[key].names; len(names) > 0 {
		return names[0]
	}
	return ""
}

func newRow(given map[string]any) (row, error) {
	made := row{cells: map[string]cell{}, prices: 100}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		c, err := newCell(given[key])
		if err != nil {
			return made, fmt.Errorf("%s %w", key, err)
		}
		made.cells[strings.ToLower(key)] = c
	}
	made.group = made.name("group")
	if prices, given := made.cells["prices"]; given {
		if len(prices.numbers) != 1 || !isPercentage(prices.numbers[0]/Unit) {
			return made, fmt.Errorf("prices must be a percentage from 1 to %d", maxPercentage)
		}
		made.prices = prices.numbers[0] / Unit
	}
	return made, nil
}

func newCell(given any) (c cell, err error) {
	items, isList := given.([]any)
	if !isList {
		items = []any{given}
	}
	for _, item := range items {
		if whole, ok := item.(int64); ok {
			item = float64(whole)
		}
		if name, ok := item.(string); ok && fold(name) != "" {
			c.names = append(c.names, tidy(name))
		} else if number, ok := item.(float64); ok && number >= 0 && number < 1e6 {
			c.numbers = append(c.numbers, int(math.Round(number*Unit)))
		}
	}
	if len(items) == 0 || len(c.names) != len(items) && len(c.numbers) != len(items) {
		return c, fmt.Errorf("has %v; give names, or else numbers from 0 to 999999", given)
	}
	return c, nil
}

// compileField checks a field on its own.
func compileField(_ *Domain, p *Part, f *Field) (err error) {
	f.Meaning = cmp.Or(tidy(f.Meaning), Words(f.Key))
	f.Label = tidy(f.Label)
	f.Format = tidy(f.Format)
	switch {
	case !keyName.MatchString(f.Key) || slices.Contains([]string{"id", "type", "reason", "prices", "group"}, f.Key):
		return errors.New("key must be letters, digits or underscores, and none of id, type, reason, prices and group")
	case p.field(f.Key) != f:
		return errors.New("an earlier field has the same key; choose another")
	case !slices.Contains(kinds, f.Kind):
		return fmt.Errorf("kind is %q; use one of %v", f.Kind, kinds)
	case slices.Contains(soleKinds, f.Kind) && p.fieldOf(f.Kind) != f:
		return fmt.Errorf("a part has only one field of kind %s; remove one", f.Kind)
	case len(f.Values) > 0 && len(f.Rows) > 0:
		return errors.New("it has both values and rows; keep one")
	case len(f.Prices) > 0 && len(f.Prices) != len(f.Values):
		return errors.New("prices must have a percentage for each of the values")
	case len(f.Values)+len(f.Rows) > maxRows:
		return fmt.Errorf("it is over the limit of %d values or rows; remove some", maxRows)
	case f.Premium != nil && (*f.Premium < 0 || *f.Premium > 20):
		return errors.New("premium must be a percentage from 0 to 20")
	}
	if f.valid, err = parseSpans(f.Valid); err != nil {
		return fmt.Errorf("valid: %w", err)
	}
	if f.Kind != Number {
		f.names = spellings{}
	}
	return f.compileRows()
}

func (f *Field) compileRows() error {
	given := slices.Clone(f.Rows)
	for i, value := range f.Values {
		given = append(given, map[string]any{f.Key: value})
		if len(f.Prices) > 0 {
			given[i]["prices"] = int64(f.Prices[i])
		}
	}
	for i, cells := range given {
		made, err := newRow(cells)
		if err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
		f.rows = append(f.rows, made)
	}
	_, err := newRow(f.Other)
	return err
}

// leaderOf returns the field whose rows hold a column, or nil.
func (p *Part) leaderOf(column string) *Field {
	return find(p.Fields, func(f *Field) bool {
		if len(f.rows) == 0 || f.Kind != Name && f.Kind != Number {
			return false
		}
		_, has := f.rows[0].cells[column]
		return has
	})
}

// linkField checks a field against the others, and lists the facts that it gives.
func linkField(d *Domain, p *Part, f *Field) error {
	switch f.Kind {
	case Number, Name:
		p.facts[f.Key] = fact{field: f, names: f.names}
		leader := p.leaderOf(f.Key)
		if leader == nil || len(f.rows) > 0 && leader != f {
			return errors.New("give it values, or else a column in the rows of one field")
		}
		return cmp.Or(f.takeColumn(leader.rows, f.Key, f.Kind), d.linkFormat(p, f))
	case Text:
		return d.linkFormat(p, f)
	case List, Fees:
		p.facts[f.Key] = fact{field: f, names: f.names}
		if len(f.rows) > 0 {
			return errors.New("its items are those that preferences check for; remove its values")
		}
	case LegCarriers:
		return f.takeColumn(f.rows, f.Key, Name)
	case Variants:
		return cmp.Or(f.takeColumn(f.rows, "type", Name), f.takeColumn(f.rows, "capacity", Number), d.linkMeasures(p, f))
	case Reviews:
		if followed := p.field(f.Follows); followed == nil || followed.Kind != Number {
			return errors.New("follows must name a number field that holds a score out of 10")
		}
		return d.linkMeasures(p, f)
	case Legs:
		if p.fieldOf(LegHours) == nil || p.fieldOf(LegCarriers) == nil {
			return errors.New("legs need a leg_hours field and a leg_carriers field; add them")
		}
		return d.linkMeasures(p, f)
	}
	return nil
}

// takeColumn checks that every row has a column of this kind, and learns its names.
func (f *Field) takeColumn(rows []row, column string, kind Kind) error {
	if len(rows) == 0 {
		return fmt.Errorf("give it rows, each with %s", column)
	}
	for i, r := range rows {
		c := r.cells[column]
		if kind == Name && len(c.names) == 0 || kind == Number && len(c.numbers) == 0 {
			return fmt.Errorf("row %d needs a %s under %s", i+1, kind, column)
		}
		for j, name := range c.names {
			c.names[j] = f.names.learn(name)
			f.names[f.shorten(name)] = c.names[j]
		}
		if f.valid != nil && slices.ContainsFunc(c.numbers, func(n int) bool { return !within(f.valid, n) }) {
			return fmt.Errorf("row %d is outside valid, and so would read as absurd; widen valid", i+1)
		}
	}
	return nil
}

func (d *Domain) linkMeasures(p *Part, f *Field) error {
	for _, name := range slices.Sorted(maps.Keys(f.Measures)) {
		made := fact{field: f, measure: f.Measures[name]}
		switch {
		case !slices.Contains(measures[f.Kind], made.measure):
			return fmt.Errorf("measures.%s is %q; use one of %s", name, made.measure, strings.Join(measures[f.Kind], ", "))
		case made.measure == "type":
			made.names = f.names
		case made.measure == "via":
			made.names = maps.Clone(d.placeNames)
		case made.measure == "carrier":
			made.names = p.fieldOf(LegCarriers).names
		}
		p.facts[strings.ToLower(name)] = made
	}
	return nil
}

func (d *Domain) linkFormat(p *Part, f *Field) error {
	switch {
	case f.Kind == Text && f.Format == "":
		return errors.New(`a text needs a format, such as "{style} in {city}"`)
	case f.Kind == Name && f.Format != "" && !strings.Contains(f.Format, "{value}"):
		return errors.New("its format does not show the name; put {value} in it")
	case f.Kind == Number && f.Format != "":
		return errors.New("a number takes no format; put its unit in its key or its meaning")
	}
	allowed := []string{"value", "city"}
	used := placeholdersIn(f.Format)
	for _, name := range used {
		if p.leaderOf(name) != nil {
			allowed = append(allowed, name)
		}
		if part := p.field(name); part != nil && part.Kind == Number {
			f.parts = append(f.parts, part)
		}
	}
	// A text of nothing but numbers stands in their place.
	if f.Kind == Text && len(used) > 0 && len(f.parts) == len(used) {
		pieces := each(placeholder.Split(f.Format, -1), regexp.QuoteMeta)
		f.pattern = regexp.MustCompile(`^(?i)` + strings.Join(pieces, `(\d{1,6}(?:\.\d{1,2})?)`) + `$`)
		for _, part := range f.parts {
			part.hidden = true
		}
	}
	return d.checkPlaceholders(f.Format, allowed...)
}

// adopt ties a want to its field. An item or a name that only a preference has joins what the field can offer.
func (p *Part) adopt(want *Want) {
	check, f := &want.Check, want.Check.field
	if check.IsNumber() {
		return
	}
	isNew := check.names[fold(want.Target)] == ""
	want.Target = check.names.learn(want.Target)
	for i, rival := range check.Rivals {
		check.Rivals[i] = cmp.Or(check.names[fold(rival)], rival)
	}
	switch {
	case !isNew:
	case f.Kind == List || f.Kind == Fees:
		p.items = append(p.items, want)
	case f.Kind == Name && len(p.columnsOf(f)) == 1:
		added, _ := newRow(f.Other) // compileRows has checked it
		added.cells[f.Key] = cell{names: []string{want.Target}}
		f.rows = append(f.rows, added)
	}
}

// columnsOf lists the fields that take their values from a field's rows.
func (p *Part) columnsOf(leader *Field) []*Field {
	return keep(p.Fields, func(f *Field) bool { return (f.Kind == Name || f.Kind == Number) && p.leaderOf(f.Key) == leader })
}
