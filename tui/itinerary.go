package tui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"userbench/internal/play"
	"userbench/internal/view"
	"userbench/scenarios"
)

// leg is a part's entry in the itinerary, as short as its line needs.
type leg struct {
	aspect             scenarios.Aspect
	name, facts, state string
}

// stateWidth is kept for every state, so that the itinerary does not change shape as the parts are done.
const stateWidth = len("picked H12")

const legGap = " │"

// roomFor is the most cells that a line of legs will take.
func roomFor(legs []leg) int {
	width := -cells(legGap)
	for _, l := range legs {
		width += cells(l.text(" ", l.name, spaces(stateWidth))) + cells(legGap)
	}
	return width
}

func (l leg) text(marker, name, state string) string { return marker + phrase(name, l.facts, state) }

// phrase joins those of the words that are not empty.
func phrase(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// itinerary lays the parts out on one line, or else on two. Only then does it shorten their places.
func itinerary(s *view.Snapshot, width int) [][]leg {
	stops := play.Stops(s)
	if whole := legsOf(stops, width, true); roomFor(whole) <= width {
		return [][]leg{whole}
	}
	var lines [][]leg
	for line := range slices.Chunk(stops, (len(stops)+1)/2) {
		legs := legsOf(line, width, true)
		for most := widest(line, func(stop play.Stop) string { return stop.From + stop.Place }); roomFor(legs) > width && most >= 0; most-- {
			legs = legsOf(line, most, false)
		}
		lines = append(lines, legs)
	}
	return lines
}

// legsOf gives each place at most so many cells. Unless repeat is set, a place that goes on from the leg before is left out.
func legsOf(stops []play.Stop, most int, repeat bool) []leg {
	legs := make([]leg, len(stops))
	for i, stop := range stops {
		place := shortPlace(stop.Place, most)
		if from := shortPlace(stop.From, most); from != "" {
			place = from + "→" + place
		} else if !repeat && i > 0 && stop.Place == stops[i-1].Place {
			place = ""
		}
		facts := phrase(place, shortSpan(stop.First, stop.Last), stop.Other)
		legs[i] = leg{aspect: stop.Aspect, name: aspectTitle(stop.Aspect), facts: facts, state: stop.State}
	}
	return legs
}

// shortPlace writes a name that is too long as its initials, such as "NYC", or cuts it if it is one word.
func shortPlace(name string, most int) string {
	const shortest = 4
	if most < shortest {
		return ""
	}
	name, _, _ = strings.Cut(name, ",")
	words := strings.Fields(name)
	if cells(name) <= most || len(words) < 2 {
		return ansi.Truncate(name, most, "…")
	}
	var initials []rune
	for _, word := range words {
		initials = append(initials, []rune(word)[0])
	}
	return string(initials)
}

var monthAndDay = regexp.MustCompile(`\b([A-Z][a-z]{2})[a-z]* (\d\d?)(?:st|nd|rd|th)?\b`)

// shortSpan writes "May 3rd" and "May 9th" as "May 3–9".
func shortSpan(first, last string) string {
	first, last = monthAndDay.ReplaceAllString(first, "$1 $2"), monthAndDay.ReplaceAllString(last, "$1 $2")
	switch {
	case last == "":
		return first
	case first == "":
		return "until " + last
	}
	month, _, _ := strings.Cut(first, " ")
	return first + "–" + strings.TrimPrefix(last, month+" ")
}

// itineraryLines draws the itinerary below the header, and notes where each part is for the mouse.
func (b *board) itineraryLines(width int) []string {
	t := b.app.theme
	var lines []string
	for _, legs := range itinerary(b.snapshot, width) {
		line := ""
		for i, l := range legs {
			if i > 0 {
				line += t.dim.Render(legGap)
			}
			marker, name, state := " ", t.strong.Render(l.name), t.dim.Render(l.state)
			if l.aspect == b.options.current {
				marker, name = t.accent.Render("▸"), t.accent.Render(l.name)
			}
			if pick := b.snapshot.Part(l.aspect).BestPick(); pick != nil {
				state = t.outcome(pick.Outcome).Render(l.state)
			}
			text := l.text(marker, name, state)
			b.drawn.legs[l.aspect] = rect{x: cells(line), y: headerHeight + len(lines), size: size{cells(text), 1}}
			line += text
		}
		lines = append(lines, fit(line, width))
	}
	return lines
}
