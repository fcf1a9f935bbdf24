// Package report turns transcripts into metrics, intervals and paired comparisons, and writes them out.
// docs/reports.md defines every figure.
package report

import (
	"slices"
	"time"

	"userbench/env"
	"userbench/internal/judge"
	"userbench/internal/loss"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Episode is what a report keeps of one transcript. It holds none of the conversation.
type Episode struct {
	Path, ID string
	Started  time.Time
	Player   transcripts.Actor
	Via      string
	// Conditions are what the episode shares with the rest of its group.
	Conditions Conditions
	// Scenario is the id, and Content a digest that tells apart two scenarios with one id.
	Scenario, Content, Env string
	// Split is the scenario's own, even in a study that drew from both.
	Split   string
	Seed    int64
	Attempt int

	Status         transcripts.Status
	Excluded       string
	Mixed, Forfeit bool
	// ForfeitCause is empty unless it is a forfeit.
	ForfeitCause string
	// UserChanged is set if more than one version of the simulated user judged its turns.
	UserChanged bool
	// Standing says how the episode counts. Build sets it on the report's own copy.
	Standing Standing

	Turns                 []Turn
	Aspects               []AspectResult
	Preferences           []PreferenceResult
	Elapsed               time.Duration
	AgentUsage, UserUsage *transcripts.Usage
	// Wasted counts the turns, indexed by loss.Waste.
	Wasted [len(loss.Wastes) + 1]uint16

	// Persona and ratings are nil without their modes.
	Persona *transcripts.Persona
	ratings *episodeRatings

	// user is what the domain calls the simulated user.
	user string
	// verdicts are the stored comparisons that name the episode.
	verdicts []*judge.Record
	// firstScore is set if the episode takes the place of a forfeit. It is what the first play scored.
	firstScore *float64
	// untouched is set if it was opened and left with no turn or note.
	untouched bool
	// lastPlayed is when the latest turn was taken.
	lastPlayed time.Time
	// guests are the people, other than the player, who took a turn.
	guests   []string
	findings findings
}

// Turn is how one step went.
type Turn struct {
	Choice  env.Choice
	Outcome env.Outcome
}

// Reveal is how a preference came out.
type Reveal string

// Active was asked for, and Passive volunteered.
const (
	Active  Reveal = "active"
	Passive Reveal = "passive"
)

// AspectResult is how one part of a scenario was answered.
type AspectResult struct {
	Aspect          scenarios.Aspect
	Score, Weighted float64
	Floors
	// Cause is why it lost points, CauseTurn the turn that matters, and Broken the preference's text, if it is known.
	Cause     loss.Cause
	CauseTurn uint16
	Broken    string
}

// PreferenceResult says whether a preference came out, and on which turn.
type PreferenceResult struct {
	Aspect scenarios.Aspect
	Text   string
	Reveal Reveal
	Turn   int
	// Specified is set if the player's specification states it.
	Specified bool
}

// Summarize reduces a transcript, which it does not verify, to its record.
func Summarize(path string, t *transcripts.Transcript) Episode {
	return summarize(path, t, t.Scenario.Digest())
}

func summarize(path string, t *transcripts.Transcript, digest string) Episode {
	e := Episode{
		Path: path, ID: t.ID, Started: t.Started, Player: t.Player, Via: t.Via, Conditions: conditionsOf(t),
		Scenario: t.Scenario.ID, Content: digest, Env: t.Scenario.Env, Seed: t.Seed, Attempt: t.Attempt,
		Status: t.Status(), Excluded: t.Excluded, Mixed: t.Mixed(), Forfeit: t.End != nil && t.End.Forfeit != "",
		UserChanged: len(usersOf(t)) > 1, Elapsed: t.Elapsed(), Turns: make([]Turn, len(t.Turns)),
		untouched: len(t.Turns)+len(t.Notes) == 0 && t.End == nil,
	}
	e.Split, e.ForfeitCause = e.Conditions[split], causeOf(t.End)
	e.AgentUsage, e.UserUsage = t.Usage()
	e.Persona, e.ratings = t.Modes.Persona, ratingsOf(t)
	e.findings = findingsOf(t)
	e.user = t.Scenario.Terms().User
	events := make([]env.Event, len(t.Turns))
	for i, turn := range t.Turns {
		e.lastPlayed = turn.At
		events[i], e.Turns[i] = turn.Event, Turn{Choice: turn.Choice, Outcome: turn.Outcome}
		if guest := personOf(turn.By); guest != "" && guest != e.person() && !slices.Contains(e.guests, guest) {
			e.guests = append(e.guests, guest)
		}
	}
	for _, kind := range loss.Wasted(t) {
		e.Wasted[kind]++
	}
	lost := loss.Of(t)
	floors := floorsByPart(t.Scenario, t.Settings)
	for n, part := range t.Scenario.Parts {
		e.Aspects = append(e.Aspects, AspectResult{
			Aspect:    part.Aspect,
			Score:     env.Score(&scenarios.Scenario{Parts: []scenarios.Part{part}}, events),
			Weighted:  weighted(part.Aspect, events),
			Floors:    floors[n],
			Cause:     lost[n].Cause,
			CauseTurn: uint16(lost[n].Turn),
		})
		if broken := lost[n].Preference; broken != nil {
			e.Aspects[n].Broken = broken.Text
		}
		for _, preference := range part.Preferences {
			result := PreferenceResult{Aspect: part.Aspect, Text: preference.Text, Specified: t.Spec.States(preference.ID)}
			if i := slices.IndexFunc(events, func(event env.Event) bool { return event.Revealed == preference.ID }); i >= 0 {
				result.Reveal, result.Turn = Passive, i+1
				if events[i].Outcome == env.Hit {
					result.Reveal = Active
				}
			}
			e.Preferences = append(e.Preferences, result)
		}
	}
	return e
}

// Score is the mean over the episode's aspects. It is final only if the episode is finished.
func (e *Episode) Score() float64 {
	return e.overAspects(func(a AspectResult) float64 { return a.Score })
}

func (e *Episode) overAspects(value func(AspectResult) float64) float64 {
	var sum float64
	for _, aspect := range e.Aspects {
		sum += value(aspect)
	}
	return sum / float64(max(len(e.Aspects), 1))
}

func (e *Episode) person() string { return personOf(e.Player) }

// personOf is empty for an agent, and never for a person, even one with no name.
func personOf(actor transcripts.Actor) string {
	if actor.Kind != transcripts.Human {
		return ""
	}
	return "person " + actor.Name
}

func weighted(aspect scenarios.Aspect, events []env.Event) float64 {
	for i, event := range events {
		if event.Aspect == aspect && event.Outcome.Score() > 0 {
			return event.Outcome.Score() / float64(i+1)
		}
	}
	return 0
}
