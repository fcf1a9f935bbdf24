package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
)

func TestChosenNamesReachTheMainTableAndTheFigures(t *testing.T) {
	w := newWorkplace(t)
	rivals(w, 1)
	output := w.run(0, "", "report", "runs", "--main-table", "--figures", "plots", "--row", "zel=Last, first", "--row", "quincy=Q")
	testkit.WantText(t, output, `\cmidrule`, "Last, first stands for zelda")
	if strings.Index(output, "\nLast, first & ") > strings.Index(output, "\nQ & ") || strings.Count(output, `\caption`) != 1 {
		t.Errorf("want one table, with its rows in the chosen order:\n%s", output)
	}
	figure, err := os.ReadFile(filepath.Join(w.dir, "plots", "scores.svg"))
	testkit.Check(t, err)
	testkit.WantText(t, string(figure), "Last, first")

	testkit.WantText(t, w.run(2, "", "report", "runs", "--row", "nobody=N"), "fits no group", "zelda", "quincy")
	testkit.WantText(t, w.run(2, "", "report", "runs", "--main-table", "--format", "json"), "--main-table writes LaTeX")
}

func TestWinsFollowTheirRowsAndKeepTheirSides(t *testing.T) {
	w := newWorkplace(t)
	zelda, quincy := rivals(w, 1)
	w.run(0, "", "review", "prefer", zelda, quincy, "right", "--player", "ada")
	output := w.run(0, "", "report", "runs", "--format", "json", "--row", "zelda=Z", "--row", "quincy=Q")
	got := gjson.Get(output, "[groups.#.name,win_rates.#.[a,a_name,group_a,wins_a,b,b_name,group_b]]").Raw
	if want := `[["Z","Q"],[["quincy","Q",1,1,"zelda","Z",0]]]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
