package domain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	maxPlaces = 200
	maxDays   = 120
	maxPrice  = 100_000
	maxFields = 40
)

var (
	domainName = regexp.MustCompile(`^[a-z][a-z_]{0,29}$`)
	keyName    = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	idLetter   = regexp.MustCompile(`^[A-Z]$`)
	// placeArguments and dateArguments are the search arguments that need no list.
	placeArguments = []string{"city", "origin", "destination"}
	dateArguments  = []string{"date", "date_start", "date_end"}
	// envelopeKeys stand beside the parts' names in a scenario file.
	envelopeKeys = []string{"scenario", "dimensions", "difficulty", "domain", "initial_description", "wanted_num", "invalid"}
)

// compile validates the domain, fills in its defaults, and links its preferences to its fields.
func (d *Domain) compile(source string) error {
	if err := d.compileDefinition(); err != nil {
		return fmt.Errorf("%s:1: %w", source, err)
	}
	var faults []error
	for i, p := range d.Parts {
		faults = append(faults, d.compilePart(p, d.Parts[:i]))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	for _, p := range d.Preferences {
		if err := p.compile(d); err != nil {
			faults = append(faults, p.Fault(err))
		}
	}
	if err := cmp.Or(errors.Join(faults...), link(d.Preferences)); err != nil {
		return err
	}
	d.Terms = &Terms{Name: d.Name, User: d.User, Agent: d.Agent, Task: d.Task, Budget: d.Budget}
	for _, p := range d.Parts {
		p.gatherFacets()
		terms := PartTerms{Name: p.Name, Letter: p.Letter, Need: p.Need}
		for _, f := range p.Fields {
			if !f.hidden {
				terms.Fields = append(terms.Fields, f.FieldTerms)
			}
		}
		d.Terms.Parts = append(d.Terms.Parts, terms)
	}
	return nil
}

func (d *Domain) compileDefinition() error {
	d.Name = strings.ToLower(tidy(d.Name))
	d.User = cmp.Or(tidy(d.User), "customer")
	d.Agent = cmp.Or(tidy(d.Agent), "buyer")
	d.Task = cmp.Or(tidy(d.Task), "order")
	d.Budget = cmp.Or(tidy(d.Budget), "Money is tight, so for each I want the cheapest option that gives me everything I need.")
	if len(d.Openings) == 0 {
		d.Openings = []string{"I need {needs}."}
	}
	if len(d.Days) == 0 {
		d.Days = []int{3, 8}
	}
	switch {
	case !domainName.MatchString(d.Name):
		return errors.New(`name must be up to 30 letters or underscores, since scenario ids start with it; write name = "garden"`)
	case len(d.Parts) < 2:
		return errors.New("a domain needs at least two parts; start each with [[part]]")
	case !isRange(d.Days, 2, maxDays):
		return fmt.Errorf("days must be the fewest and the most, from 2 to %d, like [3, 8]", maxDays)
	case len(d.Places) < 2 || len(d.Places) > maxPlaces:
		return fmt.Errorf(`places must list 2 to %d cities, like [{ name = "Oslo" }, { name = "Lima" }]`, maxPlaces)
	}
	return cmp.Or(d.compilePlaces(), d.compileLists(), d.compileOpenings())
}

func isRange(ends []int, lowest, highest int) bool {
	return len(ends) == 2 && lowest <= ends[0] && ends[0] <= ends[1] && ends[1] <= highest
}

func (d *Domain) compilePlaces() error {
	d.placeNames = spellings{}
	for i := range d.Places {
		place := &d.Places[i]
		place.Name = tidy(place.Name)
		place.Prices = cmp.Or(place.Prices, 100)
		if fold(place.Name) == "" || d.placeNames[fold(place.Name)] != "" || !isPercentage(place.Prices) {
			return fmt.Errorf("place %d needs a name of its own, and prices from 1 to %d", i+1, maxPercentage)
		}
		d.placeNames.learn(place.Name)
	}
	return nil
}

func (d *Domain) compileLists() error {
	for _, name := range slices.Sorted(maps.Keys(d.Lists)) {
		tidyAll(d.Lists[name])
		if len(d.Lists[name]) == 0 || slices.Contains(d.Lists[name], "") {
			return fmt.Errorf("lists.%s is empty or has a blank; give it some words", name)
		}
	}
	return nil
}

func (d *Domain) compileOpenings() error {
	tidyAll(d.Openings)
	for _, opening := range d.Openings {
		if !strings.Contains(opening, "{needs}") {
			return fmt.Errorf("the opening %q does not say what is needed; put {needs} in it", opening)
		}
		if err := d.checkPlaceholders(opening, "needs", "city"); err != nil {
			return err
		}
	}
	return nil
}

// checkPlaceholders allows the names of the domain's lists, and these others.
func (d *Domain) checkPlaceholders(template string, others ...string) error {
	allowed := append(slices.Sorted(maps.Keys(d.Lists)), others...)
	for _, name := range placeholdersIn(template) {
		if !slices.Contains(allowed, name) {
			return fmt.Errorf("nothing fills {%s} in %q; add it under [lists], or use one of %s", name, template, strings.Join(allowed, ", "))
		}
	}
	return nil
}

func (d *Domain) compilePart(p *Part, earlier []*Part) error {
	if err := d.checkPart(p, earlier); err != nil {
		return fmt.Errorf("%s: part %q: %w", p.Source, p.Name, err)
	}
	if p.fieldOf(Price) == nil {
		cost := FieldTerms{Key: "cost", Kind: Price, Meaning: "dollars in all, before any extras"}
		p.Fields = append(p.Fields, &Field{FieldTerms: cost, Source: p.Source})
	}
	// Thirty times the plainest price leaves room for every premium.
	for p.absurdPrice = 50_000; p.absurdPrice < 30*p.Price[1]*d.Days[1]; {
		p.absurdPrice *= 10
	}
	p.facts = map[string]fact{}
	for _, stage := range []func(*Domain, *Part, *Field) error{compileField, linkField} {
		var faults []error
		for i, f := range p.Fields {
			f.index = i
			if err := stage(d, p, f); err != nil {
				faults = append(faults, fmt.Errorf("%s: field %q: %w", f.Source, f.Key, err))
			}
		}
		if len(faults) > 0 {
			return errors.Join(faults...)
		}
	}
	return nil
}

func (d *Domain) checkPart(p *Part, earlier []*Part) error {
	p.Name = strings.ToLower(tidy(p.Name))
	p.Letter = strings.ToUpper(tidy(p.Letter))
	p.Need = tidy(p.Need)
	for _, f := range p.Fields {
		f.Key = strings.ToLower(tidy(f.Key))
		f.Kind = Kind(strings.ToLower(tidy(string(f.Kind))))
	}
	has := func(argument string) bool { return strings.Contains(p.Need, "{"+argument+"}") }
	switch {
	case !domainName.MatchString(p.Name) || slices.Contains(envelopeKeys, p.Name):
		return fmt.Errorf(`name must be letters or underscores, like "garden_shed", and none of %s`, strings.Join(envelopeKeys, ", "))
	case !idLetter.MatchString(p.Letter):
		return errors.New(`letter must be one letter from A to Z, to start its options' ids; write letter = "S"`)
	case slices.ContainsFunc(earlier, func(other *Part) bool { return other.Name == p.Name || other.Letter == p.Letter }):
		return errors.New("an earlier part has the same name or letter; choose another")
	case len(placeholdersIn(p.Need)) == 0:
		return errors.New(`need must ask for the part with what a search states, like "a shed in {city} on {date}"`)
	case has("date_start") != has("date_end") || has("date") && has("date_start"):
		return errors.New("need takes {date}, or else both {date_start} and {date_end}")
	case has("origin") != has("destination") || has("city") && has("origin"):
		return errors.New("need takes {city}, or else both {origin} and {destination}")
	case p.fieldOf(Legs) != nil && !has("origin"):
		return errors.New("a part with legs needs {origin} and {destination} in its need")
	case !isRange(p.Price, 5, maxPrice):
		return fmt.Errorf("price must be the plainest offer's lowest and highest, from 5 to %d dollars, like [80, 120]", maxPrice)
	case len(p.Fields) > maxFields:
		return fmt.Errorf("it is over the limit of %d fields; remove some", maxFields)
	}
	return d.checkPlaceholders(p.Need, slices.Concat(placeArguments, dateArguments)...)
}
