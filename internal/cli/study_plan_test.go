//go:build unix

package cli

import (
	"testing"

	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
)

func TestStudyPlan(t *testing.T) {
	w := newWorkplace(t)
	w.run(0, "", "study", "init", "s")
	for _, bad := range [][2]string{{"--margin", "0"}, {"--margin", "NaN"}, {"--difference", "15"}, {"--power", "80"}} {
		testkit.WantText(t, w.run(2, "", "study", "plan", "s", bad[0], bad[1]), bad[0]+" must be")
	}
	planned := w.run(0, "", "study", "plan", "s", "--margin", "0.15", "--format", "json")
	if people := gjson.Get(planned, "needs.0.people").Int(); people < 8 || people > 13 {
		t.Errorf("got %s", planned)
	}
	testkit.WantText(t, w.run(0, "", "study", "status", "s"), "Nobody has consented yet")
}
