package modes

import (
	"slices"
	"strings"
	"testing"

	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

func TestHintsAreTrueTodayAndWordedAfresh(t *testing.T) {
	c, err := domain.Open("")
	testkit.Check(t, err)
	suite, err := scenarios.Builtin()
	testkit.Check(t, err)
	played := 0
	for entry, err := range suite.Deal(scenarios.Selection{Split: "test"}) {
		testkit.Check(t, err)
		if played++; played > 120 {
			break
		}
		s, err := suite.Load(entry.ID)
		testkit.Check(t, err)
		h, err := WriteHistory(c, s, int64(played))
		testkit.Check(t, err)

		wants, all := ReadHistory(c, h.Text), s.Preferences()
		if n := len(h.Hinted); len(wants) != n || 3*n < len(all) || 2*n > len(all) {
			t.Errorf("%s: %d hinted and %d read, of %d preferences", s.ID, n, len(wants), len(all))
		}
		for _, p := range all {
			if slices.Contains(wants, c.ReadCue(p.Cue)) != h.Hints(p.ID) || strings.Contains(h.Text, p.Cue) {
				t.Errorf("%s: %s is misreported, or has today's cue, in\n%s", s.ID, p.ID, h.Text)
			}
		}
		if trips := strings.Count(h.Text, "\nTrip to "); trips < 2 || trips > 3 || strings.Contains(h.Text, "{") {
			t.Errorf("%s: %d trips, or a blank, in\n%s", s.ID, trips, h.Text)
		}
		for _, arguments := range s.Arguments() {
			for _, place := range []string{arguments["city"], arguments["origin"], arguments["destination"]} {
				if place != "" && strings.Contains(h.Text, "Trip to "+place) {
					t.Errorf("%s: an earlier trip went to %s too", s.ID, place)
				}
			}
		}
		again, _ := WriteHistory(c, s, int64(played))
		other, _ := WriteHistory(c, s, -int64(played))
		if again.Text != h.Text || other.Text == h.Text {
			t.Errorf("%s: the history does not follow the seed", s.ID)
		}
	}
}
