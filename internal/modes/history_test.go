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
	inEachDomain(t, func(t *testing.T, c *domain.Domain) {
		checkHistories(t, c, "test")
		checkHistories(t, c, "train")
	})
}

func checkHistories(t *testing.T, c *domain.Domain, split string) {
	suite, err := scenarios.Generate(scenarios.Recipe{Domain: c.Name})
	testkit.Check(t, err)
	heading := map[string]string{"travel": "\nTrip to ", "office": "\nOrder in "}[c.Name]
	played := 0
	for entry, err := range suite.Deal(scenarios.Selection{Split: split}) {
		testkit.Check(t, err)
		if played++; played > 40 {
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
		for _, want := range wants {
			if !slices.ContainsFunc(want.SplitCues(split == "test"), func(cue string) bool { return strings.Contains(h.Text, want.Fill(cue)) }) {
				t.Errorf("%s: the hint at %s is not of the %s split", s.ID, want.Key, split)
			}
		}
		if c.Name != domain.Default {
			testkit.WantNoText(t, h.Text, "Traveller", "This traveller", "Trip to")
		}
		for _, p := range all {
			if len(c.ReadCue(p.Cue).SplitCues(split == "test")) == 1 {
				continue
			}
			if slices.Contains(wants, c.ReadCue(p.Cue)) != h.Hints(p.ID) || strings.Contains(h.Text, p.Cue) {
				t.Errorf("%s: %s is misreported, or has today's cue, in\n%s", s.ID, p.ID, h.Text)
			}
		}
		if trips := strings.Count(h.Text, heading); trips < 2 || trips > 3 || strings.Contains(h.Text, "{") {
			t.Errorf("%s: %d trips, or a blank, in\n%s", s.ID, trips, h.Text)
		}
		for _, arguments := range s.Arguments() {
			for _, place := range []string{arguments["city"], arguments["origin"], arguments["destination"]} {
				if place != "" && strings.Contains(h.Text, heading+place) {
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
