package domain

import (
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
	maxFee    = 1000
	maxValues = 50
	maxCues   = 100
)

var (
	keyPattern  = regexp.MustCompile(`^([a-z_]+)\.[a-z0-9_-]+$`)
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
)

// Fault puts the preference's file, line and key before an error.
func (p *Preference) Fault(err error) error {
	return fmt.Errorf("%s: preference %q: %w", p.Place, p.Key, err)
}

// compile validates a preference on its own and builds its wants.
func (p *Preference) compile() error {
	p.Key = strings.ToLower(strings.TrimSpace(p.Key))
	key := keyPattern.FindStringSubmatch(p.Key)
	if key == nil || !slices.Contains(Aspects, key[1]) {
		return fmt.Errorf(`key must be an aspect, a dot and a name, like "hotel.sauna"; the aspects are %s`, strings.Join(Aspects, ", "))
	}
	p.Aspect = key[1]
	for _, setting := range []struct {
		name string
		text *string
	}{{"category", &p.Category}, {"text", &p.Text}, {"question", &p.Question}, {"rule", &p.Rule}} {
		if *setting.text = tidy(*setting.text); *setting.text == "" {
			return fmt.Errorf("%s is missing; add it", setting.name)
		}
	}
	if err := p.Check.validate(p.Aspect); err != nil {
		return err
	}
	if err := p.validateValues(); err != nil {
		return err
	}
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
		p.Wants = append(p.Wants, want)
	}
	return nil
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

func (c *Check) validate(aspect string) error {
	var allowed []string
	for _, f := range fields {
		if slices.Contains(strings.Fields(f.aspects), aspect) {
			allowed = append(allowed, f.name)
		}
	}
	c.Field, c.Has = strings.ToLower(tidy(c.Field)), tidy(c.Has)
	tidyAll(c.Rivals)
	if !slices.Contains(allowed, c.Field) {
		return fmt.Errorf("check.field is %q; for %s use one of %s", c.Field, aspect, strings.Join(allowed, ", "))
	}
	switch kind := c.Kind(); {
	case kind == Number && (c.Meets == "" || c.Has != ""):
		return fmt.Errorf(`%s is a number; give check.meets, like "2..3", and no check.has`, c.Field)
	case kind != Number && (fold(c.Has) == "" || c.Meets != "" || c.Breaks != ""):
		return fmt.Errorf("%s is not a number; give check.has, and no check.meets or check.breaks", c.Field)
	case kind != Text && len(c.Rivals) > 0:
		return fmt.Errorf("check.rivals does not apply to %s; remove it", c.Field)
	case kind != Extra && (len(c.Fee) > 0 || c.Daily):
		return errors.New("only service and insurance have fees; remove check.fee and check.daily")
	case kind == Extra && (len(c.Fee) != 2 || c.Fee[0] < 1 || c.Fee[0] > c.Fee[1] || c.Fee[1] > maxFee):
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
	byKey, byText := map[string]*Preference{}, map[aspectField]*Preference{}
	for _, p := range all {
		text := aspectField{p.Aspect, strings.ToLower(p.Text)}
		if other := byKey[p.Key]; other != nil {
			return p.Fault(fmt.Errorf("%s has the same key; choose another", other.Place))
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
					return p.Fault(fmt.Errorf(`%q is not the key of another preference; write it in full, like "hotel.gym"`, key))
				}
				if back := list(other); !slices.Contains(*back, p.Key) {
					*back = append(*back, p.Key)
				}
			}
		}
	}
	return nil
}
