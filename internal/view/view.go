package view

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"userbench/env"
	"userbench/env/offline"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Of shows an episode as it stands.
func Of(t *transcripts.Transcript, audience Audience) *Snapshot {
	return At(t, len(t.Turns), audience)
}

// At shows an episode as it stood after a number of turns.
func At(t *transcripts.Transcript, turns int, audience Audience) *Snapshot {
	if turns < len(t.Turns) {
		t = &transcripts.Transcript{Header: t.Header, Turns: t.Turns[:max(turns, 0)], Notes: t.Notes, Marks: t.Marks}
	}
	b := build(t, t.Turns, audience)
	for i := range b.s.Parts {
		part := &b.s.Parts[i]
		part.Told = offline.Told(t.Scenario, t.Scenario.Part(part.Aspect))
		b.addOptions(part)
	}
	return b.s
}

// Latest is Of for a caller that has seen the earlier turns: it holds only the last one, no options and no Told.
func Latest(t *transcripts.Transcript, audience Audience) *Snapshot {
	return build(t, t.Turns[max(len(t.Turns)-1, 0):], audience).s
}

// build decides what the audience sees, and fills in the shown turns and all else but the options, which are slow.
func build(t *transcripts.Transcript, shown []transcripts.Turn, audience Audience) builder {
	s := &Snapshot{
		Audience:     audience,
		Terms:        t.Scenario.Terms(),
		EpisodeID:    t.ID,
		Player:       t.Player,
		SingleChoice: t.Settings.OneChoicePerAspect,
		MaxTurns:     t.Settings.MaxSteps,
		MaxQuestions: t.Settings.MaxQuestions,
		MaxSubjects:  t.Settings.MaxSubjects,
		Instructions: t.Instructions,
		Mixed:        t.Mixed(),
		Opening:      t.Opening,
		Elapsed:      t.Elapsed(),
		Done:         t.Status() == transcripts.Finished,
	}
	debrief := s.Done && audience.Debrief
	b := builder{t: t, s: s, preferences: audience.View == transcripts.Open || debrief, marks: map[string]string{}}
	s.Counted = b.preferences || audience.View == transcripts.Tracked
	s.Labelled = audience.View == transcripts.Open && audience.Spectator || debrief
	if !audience.Anonymous {
		s.User, s.Excluded = t.User, t.Excluded
	}
	if s.Counted && !audience.Anonymous {
		s.ScenarioID = t.Scenario.ID
	}
	if s.Aids = t.AidsGiven(); audience.Spectator {
		s.Aids = transcripts.FullAids
	}
	if s.Done {
		s.Score = t.Score()
	}
	if t.End != nil {
		s.Forfeit = t.End.Forfeit
	}
	// The user's token use would tell a miss, which takes one call, from a cue, which takes two.
	if s.AgentUsage, s.UserUsage = t.Usage(); !s.Counted {
		s.UserUsage = nil
	}
	b.addOwnWork()
	b.addHistoryAndSpec()
	b.addPersona()
	s.Turns, s.Parts = slices.Grow(s.Turns, len(shown)), slices.Grow(s.Parts, len(t.Scenario.Parts))
	for i := range shown {
		s.Turns = append(s.Turns, b.turn(&shown[i]))
	}
	// The domain's order suits a reader, whatever order the data lists its aspects in.
	for _, kind := range t.Scenario.Terms().Parts {
		if part := t.Scenario.Part(scenarios.Aspect(kind.Name)); part != nil {
			s.Parts = append(s.Parts, b.part(part))
		}
	}
	b.addLosses()
	return b
}

type builder struct {
	t           *transcripts.Transcript
	s           *Snapshot
	preferences bool
	marks       map[string]string
}

func (b *builder) addOwnWork() {
	for _, note := range b.t.Notes {
		if note.After <= len(b.t.Turns) {
			b.s.Notes = append(b.s.Notes, note)
		}
	}
	for _, mark := range b.t.Marks {
		if mark.After <= len(b.t.Turns) {
			b.marks[mark.Option] = mark.Mark
		}
	}
}

func (b *builder) turn(recorded *transcripts.Turn) Turn {
	turn := Turn{
		Action:     recorded.Action,
		Number:     recorded.Turn,
		By:         recorded.By,
		Feedback:   recorded.Feedback,
		Terminated: recorded.Terminated,
		Truncated:  recorded.Truncated,
		Listed:     len(recorded.Listed),
		Thought:    recorded.Thought,
		Memory:     recorded.Memory,
		Grid:       recorded.Grid,
		Took:       time.Duration(recorded.ThinkMS+recorded.ReplyMS) * time.Millisecond,
	}
	if b.s.Spectator && b.s.View == transcripts.Open {
		turn.Verdict = recorded.Verdict
	}
	// The feedback to a search or an answer names its aspect; a cue may not.
	if recorded.Choice != env.Ask || b.s.Counted {
		turn.Aspect = recorded.Aspect
	}
	if b.s.Counted {
		turn.Outcome, turn.Reward, turn.Cue = recorded.Outcome, recorded.Reward, recorded.Revealed != ""
		turn.Active, turn.Passive = recorded.Active, recorded.Passive
	}
	if part := b.t.Scenario.Part(recorded.Aspect); part != nil && b.preferences {
		for _, preference := range part.Preferences {
			if preference.ID == recorded.Revealed {
				turn.Revealed = preference.Text
			}
		}
	}
	b.addExperience(&turn, recorded)
	return turn
}

func (b *builder) part(source *scenarios.Part) Part {
	part := Part{Aspect: source.Aspect}
	for i := range b.t.Turns {
		turn := &b.t.Turns[i]
		if turn.Aspect != source.Aspect || turn.Picked == "" {
			continue
		}
		pick := Pick{Option: Option{ID: turn.Picked}, Outcome: turn.Outcome, Turn: turn.Turn}
		if b.s.Labelled {
			pick.Option = b.option(source, pick.ID)
		}
		part.Picks = append(part.Picks, pick)
		part.Settled = part.Settled || b.s.SingleChoice || turn.Outcome == env.Best
	}
	if b.s.Counted {
		part.Preferences = b.preferencesOf(source)
	}
	if b.s.Labelled {
		part.Best, part.BestReason = new(b.option(source, source.Best().ID)), source.BestReason
		part.Source = source
	}
	return part
}

// addOptions lists what the searches returned, and fills in the picks that are among them.
func (b *builder) addOptions(part *Part) {
	source := b.t.Scenario.Part(part.Aspect)
	for i := range b.t.Turns {
		if turn := &b.t.Turns[i]; turn.Aspect == part.Aspect {
			part.Options = slices.Grow(part.Options, len(turn.Listed))
			for _, id := range turn.Listed {
				part.Options = append(part.Options, b.option(source, id))
			}
		}
	}
	for i, pick := range part.Picks {
		if option, listed := part.Option(pick.ID); listed {
			part.Picks[i].Option = option
		}
	}
}

func (b *builder) option(source *scenarios.Part, id string) Option {
	// This runs for every option on every turn, and Part.Option would copy each one that it passes.
	found := &scenarios.Option{}
	for i := range source.Options {
		if source.Options[i].ID == id {
			found = &source.Options[i]
			break
		}
	}
	option := Option{ID: id, Fields: found.Fields, Mark: b.marks[id], Terms: b.s.Terms, Part: string(source.Aspect)}
	if b.s.Labelled {
		option.Label, option.Reason = found.Label, found.Reason
	}
	return option
}

func (b *builder) preferencesOf(source *scenarios.Part) []Preference {
	all := slices.Grow([]Preference(nil), len(source.Preferences))
	for _, preference := range source.Preferences {
		var shown Preference
		if b.preferences {
			shown.Text, shown.Cue = preference.Text, preference.Cue
			shown.InHistory, shown.Specified = b.s.Labelled && b.t.Modes.History.Hints(preference.ID), b.t.Spec.States(preference.ID)
		}
		turn := b.revealing(preference.ID)
		if turn == nil {
			all = append(all, shown)
			continue
		}
		shown.Turn, shown.Reply, shown.Volunteered = turn.Turn, turn.Feedback, turn.Outcome != env.Hit
		if strings.Contains(turn.Feedback, preference.Cue) {
			shown.Reply = preference.Cue
		}
		all = append(all, shown)
	}
	slices.SortStableFunc(all, func(a, b Preference) int {
		return cmp.Compare(cmp.Or(a.Turn, math.MaxInt), cmp.Or(b.Turn, math.MaxInt))
	})
	return all
}

func (b *builder) revealing(id string) *transcripts.Turn {
	for i := range b.t.Turns {
		if b.t.Turns[i].Revealed == id {
			return &b.t.Turns[i]
		}
	}
	return nil
}
