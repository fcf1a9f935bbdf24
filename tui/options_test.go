package tui

import (
	"io"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"userbench/internal/domain"
	kit "userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// optionsDesk is the pane alone, on the hotels of the test trip.
type optionsDesk struct {
	options
	s     *view.Snapshot
	theme *theme
}

func hotelsWith(t *testing.T, aids transcripts.Aids) *optionsDesk {
	d := &optionsDesk{s: &view.Snapshot{Aids: aids}, theme: newTheme(lipgloss.NewRenderer(io.Discard))}
	for _, aspect := range []scenarios.Aspect{scenarios.Hotel, scenarios.Flight} {
		part := view.Part{Aspect: aspect}
		for _, o := range kit.Trip(t).Part(aspect).Options {
			part.Options = append(part.Options, view.Option{ID: o.ID, Fields: o.Fields, Terms: domain.DefaultTerms(), Part: string(aspect)})
		}
		d.s.Parts = append(d.s.Parts, part)
	}
	d.show(d.s)
	return d
}

func (d *optionsDesk) frame() string {
	outer := size{160, 23}
	return strings.Join(d.box(d.theme, d.s, outer.inner(), true).draw(d.theme, outer), "\n")
}

func (d *optionsDesk) press(keys string) string {
	for _, r := range keys {
		d.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}, d.s)
	}
	return d.frame()
}

func (d *optionsDesk) clickOn(t *testing.T, text string) string {
	for y, line := range strings.Split(d.frame(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			d.click(d.s, cells(before), y)
			return d.frame()
		}
	}
	t.Fatalf("no %q in\n%s", text, d.frame())
	return ""
}

func TestAColumnFiltersTotalsAndUndoes(t *testing.T) {
	d := hotelsWith(t, transcripts.FullAids)
	kit.WantText(t, d.clickOn(t, "Parking"), "▸Parking", "Parking: an optional extra")
	kit.WantText(t, d.press("$"), "Total", "Parking in the total · 4 of 4")
	kit.WantNoText(t, d.press("$"), "Total", "Filters")
	kit.WantText(t, d.press("o"), "Total", "Filters: with Parking")
	kit.Check(t, d.tab().setFilter("double"))
	kit.WantText(t, d.frame(), "with Parking, double · 2 of 4", "$1010")
	kit.WantText(t, d.press("uw"), "with Parking, no Parking · 0 of 4", "Press u")
	kit.WantNoText(t, d.press("uu"), "Filters", "Total")
	d.clickOn(t, "H3")
	if id := d.tab().selected().ID; id != "H3" {
		t.Errorf("a click on H3 selects %s", id)
	}
	kit.WantText(t, d.clickOn(t, "Flight"), "[Flight]", "via Madrid")
}

func TestThePaneGivesOnlyTheAidsAllowed(t *testing.T) {
	d := hotelsWith(t, transcripts.TableAids)
	d.clickOn(t, "Parking")
	kit.WantNoText(t, d.press("$o"), "Total")
	kit.WantText(t, d.frame(), "with Parking")

	d = hotelsWith(t, transcripts.NoAids)
	before := d.frame()
	kit.WantText(t, before, `"cost":`)
	if after := d.press("srow$uS"); after != before {
		t.Errorf("keys rearranged the listing:\n%s", after)
	}
}
