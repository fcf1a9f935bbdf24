package study

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/seeded"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const conditionLimit = 20

// Condition is one variant of the study, which each person meets alone. What it leaves out is the study's own.
type Condition struct {
	Name         string           `toml:"name" json:"name"`
	View         transcripts.View `toml:"view" json:"view,omitempty" oneof:"blind tracked open"`
	Aids         transcripts.Aids `toml:"aids" json:"aids,omitempty" oneof:"none table full"`
	Instructions string           `toml:"instructions" json:"instructions,omitempty"`
	Rules        map[string]any   `toml:"rules" json:"rules,omitempty"`
}

// Under returns the settings as people in a condition have them: with its view, aids, instructions and rules.
// A name that is no condition's, such as "", gives the study's own.
func (s Settings) Under(name string) Settings {
	for _, c := range s.Conditions {
		if c.Name == name {
			s.condition = name
			s.View, s.Aids = cmp.Or(c.View, s.View), cmp.Or(c.Aids, s.Aids)
			s.Text.Instructions = cmp.Or(c.Instructions, s.Text.Instructions)
			_ = txt.MergeTable(&s.Rules, "rules", c.Rules) // validateConditions has tried it
		}
	}
	return s
}

// ConditionNames is empty for a study that has no conditions.
func (s Settings) ConditionNames() (names []string) {
	for _, c := range s.Conditions {
		names = append(names, c.Name)
	}
	return names
}

// RulesFor returns the rules that a model must play under to be compared with a condition's people.
// The name may be empty if everyone has the same rules.
func (s Settings) RulesFor(name string) (env.Settings, error) {
	name, names := plainName(name), s.ConditionNames()
	choices := strings.Join(names, " or ")
	switch {
	case slices.Contains(names, name), name == "" && len(names) == 0:
		return s.Under(name).Rules, nil
	case len(names) == 0:
		return s.Rules, errors.New("the study has no conditions; leave out --condition")
	case name != "":
		return s.Rules, fmt.Errorf("the study has no condition %.60q; use %s", name, choices)
	}
	rules := s.Under(names[0]).Rules
	if slices.ContainsFunc(names, func(other string) bool { return s.Under(other).Rules != rules }) {
		return rules, fmt.Errorf("the study's conditions differ in their rules; say whose to play under, with --condition %s", choices)
	}
	return rules, nil
}

// nextCondition chooses the condition in which fewest people hold a place, and among those by lot. It needs the books locked.
func (s *Study) nextCondition(l *ledger, who *person) string {
	names := s.Settings.ConditionNames()
	if len(names) == 0 {
		return ""
	}
	filled := map[string]int{}
	for _, other := range l.People {
		if s.fillsCondition(other) {
			filled[other.Condition]++
		}
	}
	seeded.Shuffle(seeded.New(s.Settings.Seed, "study condition", who.Pseudonym), names)
	return slices.MinFunc(names, func(a, b string) int { return cmp.Compare(filled[a], filled[b]) })
}

// fillsCondition is true of someone who has played every episode or is still at it, so that those who drop out are replaced.
func (s *Study) fillsCondition(who *person) bool {
	switch {
	case who.Consented.IsZero(), who.ScreenedOut != "":
		return false
	case who.Completion != "", !s.stale(who.Consented):
		return true
	}
	if number := len(who.Assigned); number > 0 {
		played := s.activityIn(s.episodePath(who.Pseudonym, number))
		playedAll := played.finished && number == s.Settings.People.Episodes
		return playedAll || !s.stale(played.last) || !s.stale(who.Assigned[number-1].At)
	}
	practising := func(number int) bool { return !s.stale(s.activityIn(s.practicePath(who.Pseudonym, number)).last) }
	return practising(who.Practised) || practising(who.Practised+1)
}

// tidy keeps a change of letter case or spacing from counting as a change of design.
func (c *Condition) tidy() {
	c.Name, c.Instructions = plainName(c.Name), strings.TrimSpace(c.Instructions)
	for key, value := range c.Rules {
		// A rule that is spelt twice stays so, and is refused.
		if _, taken := c.Rules[plainName(key)]; !taken {
			delete(c.Rules, key)
			c.Rules[plainName(key)] = value
		}
	}
}

func plainName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// A name goes into tables, CSV files and command lines as it is.
var conditionName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

func (s Settings) validateConditions() error {
	if len(s.Conditions) > conditionLimit {
		return fmt.Errorf("there are %d conditions, and a study takes up to %d; remove some", len(s.Conditions), conditionLimit)
	}
	names := s.ConditionNames()
	for i, c := range s.Conditions {
		key, rules := fmt.Sprintf("conditions[%d]", i+1), s.Rules
		if !conditionName.MatchString(c.Name) {
			return fmt.Errorf(`%s.name is %.60q; give it up to 40 letters, digits, - and _, such as "no-aids"`, key, c.Name)
		}
		if first := slices.Index(names, c.Name); first < i {
			return fmt.Errorf("conditions[%d] and %s are both named %q; rename one", first+1, key, c.Name)
		}
		if err := txt.MergeTable(&rules, key+".rules", c.Rules); err != nil {
			return err
		}
		if err := s.Under(c.Name).validateRules(); err != nil {
			return fmt.Errorf("in the condition %s, %w", c.Name, err)
		}
	}
	return nil
}
