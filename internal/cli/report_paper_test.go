package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
