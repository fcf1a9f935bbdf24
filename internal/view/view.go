package view

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"userbench/env"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Of shows an episode as it stands.
func Of(t *transcripts.Transcript, audience Audience) *Snapshot {
	return At(t, len(t.Turns), audience)
}

// At shows an episode as it stood after a number of turns.
func At(whole *transcripts.Transcript, turns int, audience Audience) *Snapshot {
	return build(whole, turns, audience, false)
}

// Latest is Of for a caller that has seen the earlier turns: it holds only the last one, and no options.
func Latest(t *transcripts.Transcript, audience Audience) *Snapshot {
	return build(t, len(t.Turns), audience, true)
}

func build(whole *transcripts.Transcript, turns int, audience Audience, latest bool) *Snapshot {
	t := whole
	if turns < len(whole.Turns) {
		t = &transcripts.Transcript{Header: whole.Header, Turns: whole.Turns[:max(turns, 0)], Notes: whole.Notes, Marks: whole.Marks}
	}
	s := &Snapshot{
		Audience:     audience,
		EpisodeID:    t.ID,
		Player:       t.Player,
		User:         t.User,
		SingleChoice: t.Settings.OneChoicePerAspect,
		MaxTurns:     t.Settings.MaxSteps,
		Instructions: t.Instructions,
		Excluded:     t.Excluded,
		Mixed:        t.Mixed(),
		Opening:      t.Opening,
		Elapsed:      t.Elapsed(),
		Done:         t.Status() == transcripts.Finished,
	}
	debrief := s.Done && audience.Debrief
	b := builder{t: t, s: s, latest: latest, preferences: audience.View == transcripts.Open || debrief, marks: map[string]string{}}
	s.Counted = b.preferences || audience.View == transcripts.Tracked
	s.Labelled = audience.View == transcripts.Open && audience.Spectator || debrief
	if s.Counted {
		s.ScenarioID = t.Scenario.ID
	}
	if s.Done {
		s.Score = t.Score()
	}
	if t.End != nil {
		s.Forfeit = t.End.Forfeit
	}
	// The traveller's token use would tell a miss, which takes one call, from a cue, which takes two.
	if s.AgentUsage, s.UserUsage = t.Usage(); !s.Counted {
		s.UserUsage = nil
	}
	b.addOwnWork()
	b.addHistoryAndSpec()
	shown := t.Turns
	if latest {
		shown = shown[max(len(shown)-1, 0):]
	}
	s.Turns, s.Parts = slices.Grow(s.Turns, len(shown)), slices.Grow(s.Parts, len(t.Scenario.Parts))
	for i := range shown {
		s.Turns = append(s.Turns, b.turn(&shown[i]))
	}
	b.addPersonaAndExperience()
	// Travelling order suits a reader, whatever order the data lists its aspects in.
	for _, aspect := range scenarios.Aspects() {
		if part := t.Scenario.Part(aspect); part != nil {
			s.Parts = append(s.Parts, b.part(part))
		}
	}
	return s
}

type builder struct {
	t           *transcripts.Transcript
	s           *Snapshot
	latest      bool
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
	return turn
}

func (b *builder) part(source *scenarios.Part) Part {
	part := Part{Aspect: source.Aspect}
	for i := range b.t.Turns {
		turn := &b.t.Turns[i]
		if turn.Aspect != source.Aspect {
			continue
		}
		if !b.latest {
			part.Options = slices.Grow(part.Options, len(turn.Listed))
			for _, id := range turn.Listed {
				part.Options = append(part.Options, b.option(source, id))
			}
		}
		if turn.Picked != "" {
			part.Picks = append(part.Picks, Pick{Option: Option{ID: turn.Picked}, Outcome: turn.Outcome, Turn: turn.Turn})
			part.Settled = part.Settled || b.s.SingleChoice || turn.Outcome == env.Best
		}
	}
	for i, pick := range part.Picks {
		if _, listed := part.Option(pick.ID); listed || b.s.Labelled {
			part.Picks[i].Option = b.option(source, pick.ID)
		}
	}
	if b.s.Counted {
		part.Preferences = b.preferencesOf(source)
	}
	if b.s.Labelled {
		part.Best, part.BestReason = new(b.option(source, source.Best().ID)), source.BestReason
	}
	return part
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
	option := Option{ID: id, Fields: found.Fields, Mark: b.marks[id]}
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
