package play

import (
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// listing shows what a search has just returned.
func (p *prose) listing(s *view.Snapshot, turn view.Turn) {
	part := s.Part(turn.Aspect)
	if s.Aids == transcripts.NoAids {
		p.verbatim(turn.Feedback)
	} else {
		p.options(s, part, "")
		p.say("Fees are totals, on top of the cost. To narrow the list, add words or limits to /options, as in /options cost<900.")
	}
	p.heard(s, part)
}

// verbatim prints a listing as a model gets it.
func (p *prose) verbatim(listing string) {
	for line := range strings.Lines(listing) {
		p.say("%s", strings.TrimRight(line, "\r\n"))
	}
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
