package domain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxFee    = 10_000
	maxValues = 50
	maxCues   = 100
)

var keyPattern = regexp.MustCompile(`^([a-z_]+)\.[a-z0-9_-]+$`)

// compile validates a preference, builds its wants, and adds it to its part.
func (p *Preference) compile(d *Domain) error {
	p.Key = strings.ToLower(strings.TrimSpace(p.Key))
	key := keyPattern.FindStringSubmatch(p.Key)
	if key == nil || d.Part(key[1]) == nil {
		names := each(d.Parts, func(p *Part) string { return p.Name })
		return fmt.Errorf(`key must be a part, a dot and a name, like "%s.quiet"; the parts are %s`, names[0], strings.Join(names, ", "))
	}
	part := d.Part(key[1])
	p.Aspect = part.Name
	if err := cmp.Or(p.Check.compile(part), p.validateValues()); err != nil {
		return err
	}
	p.fillWording()
	values := p.Values
	if len(values) == 0 {
		values = []string{""}
	}
	for _, value := range values {
		want, err := p.want(value)
		if err != nil {
			return err
		}
		if err := want.validateWording(); err != nil {
			return err
		}
		part.adopt(want)
		p.Wants = append(p.Wants, want)
	}
	part.Preferences = append(part.Preferences, p)
	return nil
}

// fillWording words from the check whatever the file left out.
func (p *Preference) fillWording() {
	c, noun, field := &p.Check, Words(p.Aspect), Words(p.Check.Field)
	wanted := c.Has
	if c.IsNumber() {
		wanted = describeRange(c.Meets)
	}
	text := fmt.Sprintf("prefer the %s to be %s", field, wanted)
	question := fmt.Sprintf("What %s would you like for the %s?", field, noun)
	rule := fmt.Sprintf("The %s is %s.", field, wanted)
	switch {
	case len(p.Values) > 0:
		_, name, _ := strings.Cut(p.Key, ".")
		text = fmt.Sprintf("prefer a specific %s (user specifies)", Words(name))
		question = fmt.Sprintf("What %s would you like for the %s?", Words(name), noun)
	case c.Kind() == List || c.Kind() == Fees:
		text = "prefer having " + strings.ToLower(FeeName(wanted))
		question = fmt.Sprintf("Do you need %s for the %s?", strings.ToLower(FeeName(wanted)), noun)
	}
	if c.Kind() == List {
		rule = fmt.Sprintf("%s is listed under %s.", wanted, field)
	} else if c.Kind() == Fees {
		rule = fmt.Sprintf("%s is offered under %s, and its fee counts toward the total.", wanted, field)
	}
	p.Category = cmp.Or(tidy(p.Category), c.Field)
	p.Text = cmp.Or(tidy(p.Text), text)
	p.Question = cmp.Or(tidy(p.Question), question)
	p.Rule = cmp.Or(tidy(p.Rule), rule)
}

func describeRange(ranges string) string {
	words := each(strings.Split(ranges, ","), func(item string) string {
		low, high, isRange := strings.Cut(strings.TrimSpace(item), "..")
		switch {
		case !isRange:
			return low
		case low == "":
			return high + " or less"
		case high == "":
			return low + " or more"
		}
		return low + " to " + high
	})
	return strings.Join(words, ", or ")
}

// tidy puts text on one line, without control characters, and with one encoding for each accent.
func tidy(text string) string {
	text = norm.NFC.String(text)
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func tidyAll(texts []string) {
	for i, text := range texts {
		texts[i] = tidy(text)
	}
}

func (c *Check) compile(part *Part) error {
	c.Field, c.Has = strings.ToLower(tidy(c.Field)), tidy(c.Has)
	tidyAll(c.Rivals)
	var known bool
	if c.fact, known = part.facts[c.Field]; !known {
		allowed := strings.Join(slices.Sorted(maps.Keys(part.facts)), ", ")
		return fmt.Errorf("check.field is %q; for %s use one of %s", c.Field, part.Name, allowed)
	}
	switch kind := c.Kind(); {
	case c.IsNumber() && (c.Meets == "" || c.Has != ""):
		return fmt.Errorf(`%s is a number; give check.meets, like "2..3", and no check.has`, c.Field)
	case !c.IsNumber() && (fold(c.Has) == "" || c.Meets != "" || c.Breaks != ""):
		return fmt.Errorf("%s is not a number; give check.has, and no check.meets or check.breaks", c.Field)
	case (c.IsNumber() || kind == List || kind == Fees) && len(c.Rivals) > 0:
		return fmt.Errorf("check.rivals does not apply to %s; remove it", c.Field)
	case kind != Fees && (len(c.Fee) > 0 || c.Daily):
		return fmt.Errorf("%s is not a field of fees; remove check.fee and check.daily", c.Field)
	case kind == Fees && !isRange(c.Fee, 1, maxFee):
		return fmt.Errorf("check.fee must be the lowest and highest price, from 1 to %d dollars, like [20, 60]", maxFee)
	}
	return nil
}

func (p *Preference) validateValues() error {
	tidyAll(p.Values)
	tidyAll(p.Cues)
	usesValue := placeholder.MatchString(p.Check.Has + p.Check.Meets)
	switch {
	case usesValue != (len(p.Values) > 0):
		return errors.New("values and a {value} in the check go together; give both or neither")
	case len(p.Values) > maxValues:
		return fmt.Errorf("values is over the limit of %d; remove some", maxValues)
	}
	for i, value := range p.Values {
		if fold(value) == "" || slices.Index(p.Values, value) != i {
			return fmt.Errorf("values has %q, which is blank or repeated; remove it", value)
		}
	}
	for _, written := range slices.Sorted(maps.Keys(p.CuesFor)) {
		value, cues := tidy(written), p.CuesFor[written]
		delete(p.CuesFor, written)
		p.CuesFor[value] = cues
		if !slices.Contains(p.Values, value) {
			return fmt.Errorf("cues_for has %q, which is not in values; add it there or correct it", value)
		}
		tidyAll(cues)
	}
	return nil
}

func (p *Preference) want(value string) (*Want, error) {
	w := &Want{Preference: p, Value: value}
	w.Target = w.Fill(p.Check.Has)
	var err error
	if w.meets, err = parseSpans(w.Fill(p.Check.Meets)); err != nil {
		return nil, fmt.Errorf("check.meets: %w", err)
	}
	if w.breaks, err = parseSpans(w.Fill(p.Check.Breaks)); err != nil {
		return nil, fmt.Errorf("check.breaks: %w", err)
	}
	for _, a := range w.meets {
		if slices.ContainsFunc(w.breaks, func(b span) bool { return a.low <= b.high && b.low <= a.high }) {
			return nil, errors.New("check.meets and check.breaks share some numbers; leave a gap between them")
		}
	}
	return w, nil
}

func (w *Want) validateWording() error {
	cues := w.CueTemplates()
	if len(cues) == 0 || len(cues) > maxCues {
		return fmt.Errorf("it needs from 1 to %d cues, and so does each of its values; add or remove some", maxCues)
	}
	for _, text := range append([]string{w.Rule, w.Target}, cues...) {
		if filled := w.Fill(text); strings.Contains(filled, "{") && placeholder.MatchString(filled) {
			return fmt.Errorf("nothing fills the braces in %q; use {value} with values, or {low} and {high} with ranges", text)
		}
	}
	for i, cue := range cues {
		filled := w.Fill(cue)
		if len(filled) < cuePrefix {
			return fmt.Errorf("the cue %q is too short to recognise; write at least %d characters", cue, cuePrefix)
		}
		if w.Value != "" && i < len(w.Cues) && filled == cue {
			return fmt.Errorf("the cue %q does not carry the value; put {value} in it, or move it under cues_for", cue)
		}
	}
	return nil
}

// link checks the preferences against each other, and makes conflicts and overlaps mutual.
func link(all []*Preference) error {
	byKey, byText := map[string]*Preference{}, map[[2]string]*Preference{}
	for _, p := range all {
		text := [2]string{p.Aspect, strings.ToLower(p.Text)}
		if other := byKey[p.Key]; other != nil {
			return p.Fault(fmt.Errorf("%s has the same key; choose another", other.Source))
		}
		if other := byText[text]; other != nil {
			return p.Fault(fmt.Errorf("%s has the same text; reword it", other.Key))
		}
		byKey[p.Key], byText[text] = p, p
	}
	for _, list := range []func(*Preference) *[]string{
		func(p *Preference) *[]string { return &p.Conflicts },
		func(p *Preference) *[]string { return &p.Overlaps },
	} {
		for _, p := range all {
			for _, key := range *list(p) {
				other := byKey[key]
				if other == nil || other == p {
					return p.Fault(fmt.Errorf(`%q is not the key of another preference; write it in full, like %q`, key, p.Key))
				}
				if back := list(other); !slices.Contains(*back, p.Key) {
					*back = append(*back, p.Key)
				}
			}
		}
	}
	return nil
}
