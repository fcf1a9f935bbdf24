package play

import (
	"fmt"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// itinerary gives each part's place, dates and state, and under full aids the search of any that still needs one.
func (p *prose) itinerary(s *view.Snapshot) {
	for i, line := range Itinerary(s) {
		p.say("%s", txt.Stop(line))
		if part := s.Parts[i]; s.Aids == transcripts.FullAids && len(part.Options)+len(part.Picks) == 0 {
			p.say("To find it, send: %s", FilledSearch(s, part.Aspect))
		}
	}
}

// heard gives a part's hints, as far as the view marks them, and the player's notes on it.
func (p *prose) heard(s *view.Snapshot, part *view.Part) {
	for _, shown := range part.Preferences {
		switch {
		case shown.Text != "":
			p.preference(s, shown)
		case shown.Turn > 0:
			p.say("Hint on turn %d: %s", shown.Turn, shown.Reply)
		}
	}
	p.notes(s, part.Aspect, "Your note")
}

func showsPreferences(s *view.Snapshot) bool {
	return slices.ContainsFunc(s.Parts, func(part view.Part) bool {
		return slices.ContainsFunc(part.Preferences, func(shown view.Preference) bool { return shown.Text != "" })
	})
}

func (p *prose) tracker(s *view.Snapshot) {
	p.itinerary(s)
	p.say("%s left.", txt.Count(s.TurnsLeft(), "turn"))
	if s.MaxQuestions > 0 {
		p.say("%s left.", txt.Count(s.QuestionsLeft(), "question"))
	}
	for _, part := range s.Parts {
		facts := []string{"not searched"}
		if len(part.Options) > 0 {
			facts[0] = "searched"
		}
		if s.Counted {
			facts = append(facts, fmt.Sprintf("%d of %s found", part.Found(), txt.Count(len(part.Preferences), "preference")))
		}
		for _, pick := range part.Picks {
			facts = append(facts, fmt.Sprintf("you picked %s (%s)", pick.ID, outcomeWords[pick.Outcome]))
		}
		if len(part.Picks) == 0 {
			facts = append(facts, "not answered")
		}
		p.say("%s: %s.", txt.Capital(part.Aspect.Noun()), strings.Join(facts, "; "))
		p.heard(s, &part)
	}
	p.notes(s, "", s.Say("Your note on the {task}"))
}

func (p *prose) notes(s *view.Snapshot, aspect scenarios.Aspect, heading string) {
	for _, note := range s.Notes {
		if note.Aspect == aspect {
			p.say("%s: %s", heading, note.Text)
		}
	}
}

func (p *prose) preference(s *view.Snapshot, shown view.Preference) {
	wish, _ := s.Wish(shown)
	switch {
	case shown.Turn == 0:
		p.say("Preference: %s Not found yet. The hint: %s", txt.Stop(wish), shown.Cue)
	case shown.Volunteered:
		p.say("Preference: %s Volunteered on turn %d: %s", txt.Stop(wish), shown.Turn, shown.Reply)
	default:
		p.say("Preference: %s Found on turn %d: %s", txt.Stop(wish), shown.Turn, shown.Reply)
	}
}
