package play

import (
	"fmt"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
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

// listing shows what a search has just returned.
func (p *prose) listing(s *view.Snapshot, turn view.Turn) {
	part := s.Part(turn.Aspect)
	if s.Aids == transcripts.NoAids {
		p.verbatim(turn.Feedback)
		p.heard(s, part)
		return
	}
	p.options(s, part, "")
	p.say("Fees are totals, on top of the cost. To narrow the list, add words or limits to /options, as in /options cost<900.")
	p.heard(s, part)
}

// verbatim prints a listing as a model gets it.
func (p *prose) verbatim(listing string) {
	for line := range strings.Lines(listing) {
		p.say("%s", strings.TrimRight(line, "\r\n"))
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

// chosenOptions answers /options. With no part named, it takes the one of an option id, or the latest search.
func (p *prose) chosenOptions(s *view.Snapshot, text string) {
	if s.Aids == transcripts.NoAids {
		p.say("This episode has no aids, so there is no table to list or filter. Each listing stands above, after its search.")
		return
	}
	aspect, filter := CutAspect(text, allAspects(s))
	id, name, isID := s.Terms.ParseID(filter)
	aspectOfID := scenarios.Aspect(name)
	if aspect == "" {
		aspect = aspectOfID
	}
	for _, turn := range slices.Backward(s.Turns) {
		if aspect == "" && turn.Listed > 0 {
			aspect = turn.Aspect
		}
	}
	if aspect == "" {
		aspect = s.Parts[0].Aspect
	}
	switch part := s.Part(aspect); {
	case part == nil:
		p.say("This %s has no %s.", s.Terms.Task, aspect.Noun())
	case len(part.Options) == 0:
		p.say("There are no %s options yet. Find them with %s", aspect.Noun(), OfferedSearch(s, aspect))
	case isID && aspectOfID == aspect:
		if option, listed := part.Option(id); listed {
			p.say("%s", describe(view.DescribeOption(option)))
		} else {
			p.say("%s is not among the %s options.", id, aspect.Noun())
		}
	default:
		p.options(s, part, filter)
		p.heard(s, part)
	}
}

func (p *prose) options(s *view.Snapshot, part *view.Part, filterText string) {
	table := s.Table(part)
	filter, err := table.ParseFilter(filterText)
	if err != nil {
		p.say("%s", txt.Sentence(err.Error()))
		return
	}
	rows := table.Select(filter).Rows
	all := txt.Count(len(table.Rows), part.Aspect.Noun()+" option")
	if filterText == "" {
		p.say("Found %s.", all)
	} else {
		p.say("Matching %s: %d of %s.", filterText, len(rows), all)
	}
	if table.Shared != "" {
		p.say("%s", txt.Sentence(spoken.Replace("Shared by all that carry no warning: "+table.Shared)))
	}
	for _, row := range rows {
		line := describe(table.Differences(row))
		if total := row.Total(); total != "" {
			line += " Total with what you named: " + total + "."
		}
		p.say("%s", line)
	}
}

var markWords = map[string]string{"star": ", starred", "cross": ", crossed out"}

func describe(row *view.Row) string {
	sentences := []string{row.ID + markWords[row.Mark] + "."}
	if row.Odd != "" {
		sentences = append(sentences, txt.Sentence("Warning: it "+row.Odd))
	}
	for _, detail := range row.Details {
		sentences = append(sentences, txt.Sentence(detail.Name+": "+detail.Value))
	}
	return spoken.Replace(strings.Join(sentences, " "))
}

// spoken drops the arrows and dots that a screen reader would name.
var spoken = strings.NewReplacer(" → ", " to ", " · ", "; ")

func showsPreferences(s *view.Snapshot) bool {
	return slices.ContainsFunc(s.Parts, func(part view.Part) bool {
		return slices.ContainsFunc(part.Preferences, func(shown view.Preference) bool { return shown.Text != "" })
	})
}

var pickWords = map[env.Outcome]string{env.Best: "the best", env.Correct: "a fit but not the cheapest", env.Wrong: "not a fit"}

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
			facts = append(facts, fmt.Sprintf("you picked %s, %s", pick.ID, pickWords[pick.Outcome]))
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

var verdictWords = map[domain.Verdict]string{domain.Meets: "Wish met", domain.Breaks: "Wish broken", domain.Unclear: "Wish"}

// partResult is one part of the debrief.
func (p *prose) partResult(part PartResult) {
	p.paragraph("%s scores %g: %s.", txt.Capital(part.Aspect.Noun()), part.Score(), part.Verdict())
	if reason := part.Reason(); reason != "" {
		p.say("Why: %s", reason)
	}
	for _, shown := range part.Preferences {
		p.say("%s: %s %s. The hint: %s",
			verdictWords[shown.Verdict], txt.Stop(shown.Wish), txt.Capital(Discovery(shown.Preference)), shown.Cue)
		if len(shown.Facts) > 0 {
			p.say("It was %s.", strings.Join(shown.Facts, ", and "))
		}
	}
	if part.Pick != nil && part.Pick.Outcome != env.Best {
		p.offer("The pick", part.Picked, part.PickBill)
	}
	p.offer("The best option", part.Best, part.BestBill)
}

func (p *prose) offer(role string, row *view.Row, bill *scenarios.Bill) {
	p.say("%s: %s", role, describe(row))
	if bill != nil {
		p.say("Its total for these wishes is %s.", BillWords(bill))
	}
}
