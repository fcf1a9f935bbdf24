// Package scenarios supplies UserBench's tasks: the built-in suite and the published data.
package scenarios

import (
	"encoding/json"
	"slices"
	"strings"

	"userbench/internal/domain"
)

// Aspect is the kind of a part, as its domain names it.
type Aspect string

// Noun is the aspect as it reads in a sentence.
func (a Aspect) Noun() string { return domain.Words(string(a)) }

// Label says how well an option suits the traveller.
type Label string

// Best and Correct meet every preference, Wrong breaks one, and Noise is off the route or absurd.
const (
	Best    Label = "best"
	Correct Label = "correct"
	Wrong   Label = "wrong"
	Noise   Label = "noise"
)

// Scenario is one traveller's trip, hidden state included.
type Scenario struct {
	ID string `json:"id"`
	// Suite names the data and its version. Scores from different suites are not comparable.
	Suite string `json:"suite"`
	// Env is the shape, such as travel233: a digit for each aspect's number of preferences.
	Env string `json:"env"`
	// Split is "test" or "train", or empty for a scenario that is in neither. It has no bearing on play.
	Split string `json:"split,omitempty"`
	// Domain is nil for the published data, and in transcripts from before there were other domains.
	Domain *domain.Terms `json:"domain,omitempty"`
	// Description gives the places and dates. Opening is what the player is told.
	Description string `json:"description"`
	// Story is hidden: it gives the preferences away.
	Story string `json:"story,omitempty"`
	Parts []Part `json:"parts"`
	// Paper holds the paper's own messages, where its split files were found.
	Paper *PaperMessages `json:"paper,omitempty"`
	// Extra keeps the fields of a scenario file that the game does not use.
	Extra map[string]json.RawMessage `json:"extra,omitempty"`
}

// PaperMessages are the messages that the paper sent to a model.
type PaperMessages struct {
	SingleChoice string `json:"single_choice,omitempty"`
	MultiChoice  string `json:"multi_choice,omitempty"`
	Opening      string `json:"opening,omitempty"`
}

// Part is everything about one aspect of a scenario.
type Part struct {
	Aspect Aspect `json:"aspect"`
	// Arguments are what a search must state, such as city and date.
	Arguments   map[string]string `json:"arguments"`
	Preferences []Preference      `json:"preferences"`
	// Options are grouped by label (best and correct, wrong, noise), so never show them in this order.
	Options []Option `json:"options"`
	// BestReason explains why the best option is the cheapest that fits.
	BestReason string `json:"best_reason,omitempty"`
	// Ceiling is set on a listing that was drawn before its traveller. It is the highest score that a player who
	// has not asked can expect, provided that all of the real offers are listed.
	Ceiling float64 `json:"ceiling,omitempty"`
	// Extra keeps the fields of a scenario file that the game does not use.
	Extra map[string]json.RawMessage `json:"extra,omitempty"`
}

// Preference is one hidden wish.
type Preference struct {
	// ID is P1, P2 and so on, counted through the whole scenario.
	ID       string `json:"id"`
	Aspect   Aspect `json:"aspect"`
	Category string `json:"category"`
	Text     string `json:"text"`
	// Cue is how the traveller hints at it.
	Cue string `json:"cue"`
	// Rule says in words what a fitting option looks like.
	Rule string `json:"rule,omitempty"`
}

// Option is one search result.
type Option struct {
	ID string `json:"id"`
	// Fields is the compact JSON object that a player sees, id included, in its original key order.
	Fields json.RawMessage `json:"fields"`
	Label  Label           `json:"label"`
	Reason string          `json:"reason,omitempty"`
}

// Terms describes the scenario's domain.
func (s *Scenario) Terms() *domain.Terms {
	if s.Domain == nil {
		return domain.DefaultTerms()
	}
	return s.Domain
}

// Opening is the traveller's first message.
func (s *Scenario) Opening() string {
	if s.Paper != nil && s.Paper.Opening != "" {
		return strings.TrimSpace(s.Paper.Opening)
	}
	return strings.TrimSpace(s.Description) + " " + s.Terms().Budget
}

// Part returns the part for an aspect, or nil if the trip lacks it.
func (s *Scenario) Part(aspect Aspect) *Part {
	for i := range s.Parts {
		if s.Parts[i].Aspect == aspect {
			return &s.Parts[i]
		}
	}
	return nil
}

// Aspects lists the trip's aspects in the scenario's order.
func (s *Scenario) Aspects() []Aspect {
	aspects := make([]Aspect, len(s.Parts))
	for i, part := range s.Parts {
		aspects[i] = part.Aspect
	}
	return aspects
}

// Arguments gives each aspect's search arguments.
func (s *Scenario) Arguments() map[Aspect]map[string]string {
	arguments := make(map[Aspect]map[string]string, len(s.Parts))
	for _, part := range s.Parts {
		arguments[part.Aspect] = part.Arguments
	}
	return arguments
}

// Preferences lists every preference in id order.
func (s *Scenario) Preferences() []Preference {
	var all []Preference
	for _, part := range s.Parts {
		all = append(all, part.Preferences...)
	}
	return all
}

// Option finds an option by id.
func (p *Part) Option(id string) (Option, bool) {
	return p.find(func(o Option) bool { return o.ID == id })
}

// Best is the cheapest option that meets every preference.
func (p *Part) Best() Option {
	best, _ := p.find(func(o Option) bool { return o.Label == Best })
	return best
}

func (p *Part) find(match func(Option) bool) (Option, bool) {
	if i := slices.IndexFunc(p.Options, match); i >= 0 {
		return p.Options[i], true
	}
	return Option{}, false
}

// UsualWrongOptions is how many wrong options a published part has.
const UsualWrongOptions = 10

// WrongListed is how many wrong options a search lists, under a limit on them. A generated listing's length would
// tell how many offers suit, so it loses only as many as the limit is below the usual number.
func (p *Part) WrongListed(limit int) int {
	wrong := 0
	for i := range p.Options {
		if p.Options[i].Label == Wrong {
			wrong++
		}
	}
	if p.Ceiling > 0 {
		return max(wrong-max(UsualWrongOptions-limit, 0), 0)
	}
	return min(wrong, limit)
}
