package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	kit "userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

func (p *person) fills() *person {
	p.send(tea.KeyMsg{Type: tea.KeyCtrlF})
	return p
}

// pointsAt uses a mouse button on the first place where some text shows.
func (p *person) pointsAt(text string, button tea.MouseButton) *person {
	p.t.Helper()
	for y, line := range strings.Split(styles.ReplaceAllString(p.app.View(), ""), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			p.send(tea.MouseMsg{X: cells(before), Y: y, Button: button, Action: tea.MouseActionPress})
			return p
		}
	}
	p.t.Fatalf("no %q in\n%s", text, p.screen())
	return p
}

func TestOneKeyFillsInEachSearch(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.sees("Flight Boston→Lisbon May 3 to search", "Hotel Lisbon May 3–9 to search", "ctrl+f")
	p.types("a draft").fills().sees("Search ▸ /search flight from Boston to Lisbon on May 3", "turn 0/20")
	p.fills().sees("Search ▸ /search hotel in Lisbon from May 3").press("up").sees("Ask ▸ a draft").press("down", "enter")
	// The test's traveller wants a bare name.
	p.sees("turn 1/20").says("/search hotel").sees("May 3–9 searched")
	p.press("tab").fills().sees("Search ▸ /search flight").press("esc").says("/search flight").doesNotSee("ctrl+f")
	p.says("/answer F2").sees("May 3 picked F2")
}

func TestOnlyFullAidsFillInASearch(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.app.top().(*playScreen).snapshot.Aids = transcripts.TableAids
	p.fills().sees("/search flight from CITY").doesNotSee("ctrl+f", "Search ▸", "/search flight from Boston")
}

func TestTheMouseFocusesScrollsAndSelects(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.resize(120, 36)
	p.says("/search flight", "/search hotel", "P1", "P2", "P3").doesNotSee("I fly from")
	p.pointsAt("Flight Boston", tea.MouseButtonLeft).sees("[Flight]", "┏ Chat")
	p.pointsAt("F3", tea.MouseButtonLeft).sees("┏ Options", "▸ F3")
	for range 15 {
		p.pointsAt("Chat", tea.MouseButtonWheelUp)
	}
	p.sees("I fly from", "┏ Options").pointsAt("esc to type", tea.MouseButtonLeft).sees("┏ Chat")
}

func TestTheTableIsWholeWhateverStandsAroundIt(t *testing.T) {
	// At 36 lines, the header, itinerary, tip and footer take from 4 to 8.
	for height := 28; height <= 32; height++ {
		for focus := range paneCount {
			l := arrange(size{120, height}, needs{focus: focus, searched: true, started: true})
			if l.options != (size{120, 23}) || l.chat.height == 0 || l.tracker.height == 0 {
				t.Errorf("with %d lines and focus %d: %+v", height, focus, l)
			}
		}
	}
}

func TestEveryItineraryFitsEightyColumns(t *testing.T) {
	for _, name := range []string{"travel", "office"} {
		suite, err := scenarios.Generate(scenarios.Recipe{Domain: name})
		kit.Check(t, err)
		dealt := 0
		for entry, err := range suite.Deal(scenarios.Selection{}) {
			kit.Check(t, err)
			scenario, err := suite.Load(entry.ID)
			kit.Check(t, err)
			s := view.Of(&transcripts.Transcript{Header: transcripts.Header{Scenario: scenario}}, view.Audience{})
			for _, legs := range itinerary(s, 80) {
				if roomFor(legs) > 80 || legs[0].facts == "" {
					t.Errorf("%s: %+v", entry.ID, legs)
				}
			}
			if dealt++; dealt == 40 {
				break
			}
		}
	}
}
