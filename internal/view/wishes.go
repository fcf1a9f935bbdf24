package view

import (
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/internal/txt"
	"userbench/scenarios"
)

var wishFiller = strings.NewReplacer(
	"prefer having ", "", "prefer to have ", "", "prefer to ", "", "prefer where ", "", "prefer ", "",
	" (user specifies)", "", " (user designated)", "",
)

// PlainWish words a preference's text as a person would. With a want, it gives the name or figure that is meant.
func PlainWish(text string, want *domain.Want) string {
	switch {
	case want == nil || want.Value == "":
		return wishFiller.Replace(text)
	case !strings.Contains(want.Rule, "{"):
		return wishFiller.Replace(want.Describe())
	}
	// The rule has the unit, and says which way a limit runs. Its later clauses are fine print.
	rule := want.Rule
	if clause, _, _ := strings.Cut(rule, ", "); strings.Contains(clause, "{") {
		rule = clause
	}
	return want.Fill(strings.TrimSuffix(strings.TrimPrefix(rule, "The "), "."))
}

// Wish words a preference that is on show, with its value if the cue is one of the domain's own.
func (s *Snapshot) Wish(p Preference) (words string, valued bool) {
	d, _ := describe(s.Terms)
	var want *domain.Want
	if slices.ContainsFunc(d.Preferences, func(rule *domain.Preference) bool { return rule.Text == p.Text && len(rule.Values) > 0 }) {
		if read := d.ReadCue(p.Cue); read != nil && read.Text == p.Text {
			want = read
		}
	}
	return txt.Capital(PlainWish(p.Text, want)), want != nil
}

// NeedsCue reports whether only a preference's cue says which name or figure is meant.
func (s *Snapshot) NeedsCue(p Preference) bool {
	_, valued := s.Wish(p)
	return !valued && strings.Contains(p.Text, "(user ")
}

// RevealedWish words the preference that a turn brought out. It is empty if none is on show.
func (s *Snapshot) RevealedWish(turn Turn) string {
	if part := s.Part(turn.Aspect); part != nil && turn.Revealed != "" {
		if i := slices.IndexFunc(part.Preferences, func(p Preference) bool { return p.Turn == turn.Number }); i >= 0 {
			words, _ := s.Wish(part.Preferences[i])
			return words
		}
	}
	return ""
}

// Explain reads a labelled part by the domain's rules. It is too slow to call for each frame.
func (s *Snapshot) Explain(part *Part) (_ scenarios.Explanation, ok bool) {
	d, err := s.Terms.Load()
	if err != nil || part.Source == nil {
		return scenarios.Explanation{}, false
	}
	return scenarios.Explain(d, part.Source), true
}
