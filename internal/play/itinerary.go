package play

import (
	"regexp"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// argumentPhrase is an argument of a need, with the word that leads to it.
var argumentPhrase = regexp.MustCompile(`( ?\pL* ?)\{([^{}]+)\}`)

// FilledSearch is a part's search with all that the opening states, and without what it does not.
func FilledSearch(s *view.Snapshot, aspect scenarios.Aspect) string {
	need := leadingArticle.ReplaceAllString(s.Terms.Part(string(aspect)).Need, "")
	filled := argumentPhrase.ReplaceAllStringFunc(need, func(phrase string) string {
		match := argumentPhrase.FindStringSubmatch(phrase)
		if value := s.Part(aspect).Told[match[2]]; value != "" {
			return match[1] + value
		}
		return ""
	})
	return "/search " + txt.Line(filled)
}

// OfferedSearch is the filled search for a player who has every aid, and the blank form for any other.
func OfferedSearch(s *view.Snapshot, aspect scenarios.Aspect) string {
	if s.Aids == transcripts.FullAids {
		return FilledSearch(s, aspect)
	}
	return SearchForm(s, aspect)
}

// Stop is one part of the itinerary. What the opening does not state is empty.
type Stop struct {
	Aspect scenarios.Aspect
	// From is set for a route, which ends at Place.
	From, Place string
	// Last is set for a span of days, which starts on First.
	First, Last string
	// Other has the arguments that are neither places nor dates, such as "4 people".
	Other string
	// State is "to search", "searched" or "picked H7".
	State string
}

// Stops lists the parts in the domain's order.
func Stops(s *view.Snapshot) []Stop {
	stops := make([]Stop, len(s.Parts))
	for i, part := range s.Parts {
		told := func(key string) string { return txt.Line(part.Told[key]) }
		stops[i] = Stop{
			Aspect: part.Aspect, From: told("origin"), Place: told("destination") + told("city"),
			First: told("date") + told("date_start"), Last: told("date_end"),
			Other: otherArguments(s, &part), State: stateOf(&part),
		}
	}
	return stops
}

var (
	placesAndDates  = []string{"origin", "destination", "city", "date", "date_start", "date_end"}
	argumentAndUnit = regexp.MustCompile(`\{([^{}]+)\}( \pL{5,}| \pL+s\b)?`)
)

func otherArguments(s *view.Snapshot, part *view.Part) string {
	var others []string
	for _, match := range argumentAndUnit.FindAllStringSubmatch(s.Terms.Part(string(part.Aspect)).Need, -1) {
		if value := part.Told[match[1]]; value != "" && !slices.Contains(placesAndDates, match[1]) {
			others = append(others, txt.Line(value+match[2]))
		}
	}
	return strings.Join(others, ", ")
}

func stateOf(part *view.Part) string {
	if pick := part.BestPick(); pick != nil {
		return "picked " + txt.Line(pick.ID)
	}
	if len(part.Options) > 0 {
		return "searched"
	}
	return "to search"
}

// Facts gives the stop's places, dates and other arguments, such as "Lisbon, May 3rd to May 9th".
func (stop Stop) Facts() string {
	facts := []string{fromTo(stop.From, stop.Place), fromTo(stop.First, stop.Last), stop.Other}
	if stop.From != "" && stop.Place == "" {
		facts[0] = "from " + stop.From
	}
	if stop.First == "" && stop.Last != "" {
		facts[1] = "until " + stop.Last
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
}

// Itinerary is a line of prose for each part, such as "Hotel: Lisbon, May 3rd to May 9th (picked H7)".
func Itinerary(s *view.Snapshot) []string {
	var lines []string
	for _, stop := range Stops(s) {
		line := txt.Capital(txt.Line(stop.Aspect.Noun()))
		if facts := stop.Facts(); facts != "" {
			line += ": " + facts
		}
		lines = append(lines, line+" ("+stop.State+")")
	}
	return lines
}

func fromTo(from, to string) string {
	if from == "" || to == "" {
		return from + to
	}
	return from + " to " + to
}
