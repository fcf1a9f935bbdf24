package domain

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const fewestWants = 2

// Audit returns, joined, the faults of a domain that loads but would make an unfair or broken suite.
func (d *Domain) Audit() error {
	var faults []error
	for _, p := range d.Preferences {
		faults = append(faults, p.auditCues()...)
	}
	g, err := NewGenerator(d)
	faults = append(faults, err)
	if g != nil {
		faults = append(faults, g.auditDraws())
	}
	return errors.Join(faults...)
}

// auditCues names each fault once, however many values share it.
func (p *Preference) auditCues() (faults []error) {
	var problems []string
	for _, want := range p.Wants {
		cues := want.CueTemplates()
		if slices.ContainsFunc(want.SplitCues(true), func(cue string) bool { return slices.Contains(want.SplitCues(false), cue) }) {
			problems = append(problems, "the test and train splits would share a cue; write at least two, all different, that serve each value")
		}
		for _, cue := range cues {
			if answer := want.givenAwayBy(cue); answer != "" {
				problems = append(problems, fmt.Sprintf("the cue %q gives its answer away with %q; reword it to tell the need behind the wish", cue, answer))
			}
		}
	}
	for i, problem := range problems {
		if slices.Index(problems, problem) == i {
			faults = append(faults, p.Fault(errors.New(problem)))
		}
	}
	return faults
}

// givenAwayBy is the preference's text or its item's name, if a cue holds it. A value is meant to be said.
func (w *Want) givenAwayBy(cue string) string {
	answers := []string{w.Text}
	if kind := w.Check.Kind(); w.Value == "" && (kind == List || kind == Fees) {
		answers = append(answers, FeeName(w.Target))
	}
	said := stems(w.Fill(cue))
	for _, answer := range answers {
		if strings.Contains(said, stems(answer)) {
			return answer
		}
	}
	return ""
}

// stems puts a space around each word, and drops letter case, punctuation and a plural's s.
func stems(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	return " " + strings.Join(each(words, func(word string) string { return strings.TrimSuffix(word, "s") }), " ") + " "
}

func (g *Generator) auditDraws() error {
	const trials = 20
	var faults []error
	for _, part := range g.domain.Parts {
		var err error
		for count := fewestWants; count <= mostWants && err == nil; count++ {
			err = g.Try(part, count, trials)
		}
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	return g.auditUndrawn()
}

// auditUndrawn drafts whole scenarios, since one part's preferences can rule out another's.
func (g *Generator) auditUndrawn() error {
	const drafts = 3000
	// NewGenerator has named those that cannot be listed.
	undrawn := keep(g.domain.Preferences, func(p *Preference) bool { return slices.ContainsFunc(p.Wants, g.canList) })
	for i := 0; i < drafts && len(undrawn) > 0; i++ {
		count := fewestWants + i%(mostWants-fewestWants+1)
		draft, err := g.Draft("audit "+strconv.Itoa(i), []int{count, count}, true)
		if err != nil {
			return err
		}
		for _, part := range draft.Parts {
			for _, want := range part.Wants {
				undrawn = slices.DeleteFunc(undrawn, func(p *Preference) bool { return p == want.Preference })
			}
		}
	}
	return errors.Join(each(undrawn, func(p *Preference) error {
		return p.Fault(fmt.Errorf("it was never drawn in %d scenarios; loosen its conflicts and overlaps, or remove it", drafts))
	})...)
}
