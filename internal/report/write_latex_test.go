package report

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

func TestTheMainTableHasThePapersLayout(t *testing.T) {
	tb := newTable(t)
	for i := range 10 {
		tb.play(model("m"), i, "[search] flight|[action] P1|"+full)
	}
	tb.play(model("m"), 11, midway, errored)
	page := written(t, WriteMainTable, tb.report(""))
	testkit.WantText(t, page, `\toprule`, `\cmidrule(lr){2-3}\cmidrule(lr){4-5}\cmidrule(lr){6-7}\cmidrule(lr){8-9}`,
		`Best & Correct & Search & Action & Active & Passive`,
		`m\textsuperscript{a} & 1.000 & {[}0.692, 1.000{]} & 1.000 & 1.000 & 100.0 & 100.0 & `,
		"has 10 scored episodes", "with those as zero, the score is 0.909", `Conditions: `, `max\_steps=20`, "Chance, one blind guess")
	testkit.WantNoText(t, page, "different headings")
	same(t, "tables", strings.Count(page, `\begin{table*}`), 1)
}

func TestShortNamesDoNotHideWhatIsNotComparable(t *testing.T) {
	r, err := fiveGroups(t).withRows("", "qwen=First", "200=Second", "mini=Third")
	testkit.Check(t, err)
	r.Paper = &paper
	page := written(t, WriteMainTable, r)
	order := `(?s)different headings.*With max\\_steps=20\\strut.*First.*With max\\_steps=200\\strut.*Second.*With max\\_steps=20\\strut.*Third` +
		`.*Not comparable.*GPT-4o & 0.329 & -- & 0.204 & 0.361 & 82.5.*view=tracked`
	if !regexp.MustCompile(order).MatchString(page) {
		t.Errorf("the rows are not under their conditions:\n%s", page)
	}
}

func TestLaTeXCompilesAndFitsThePage(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	tb := fiveGroups(t)
	for i := range 6 {
		tb.play(model(hostile), i, half)
		tb.play(model(strings.Repeat("W", 70)), i, zero)
		tb.play(model("[org]/Très-long_name--"+strings.Repeat("instruct-2507", 6)), i, "[search] flight|[action] P1|"+full)
	}
	named, err := tb.withRows("", "qwen=*Q & \\co", "ana=People", "WWW=W", "input=[1]", "org=Long")
	testkit.Check(t, err)
	named.Paper = &paper
	fragments := []string{
		written(t, WriteLaTeX, named), written(t, WriteLaTeX, tb.report("aspect")),
		written(t, WriteLaTeX, tb.report("preference")), written(t, WriteLaTeX, newTable(t).report("")),
		written(t, WriteMainTable, fiveGroups(t).report("")),
	}
	const all = `\input{0}\clearpage\input{1}\clearpage\input{2}\clearpage\input{3}`
	for name, document := range map[string]string{
		"article":     `\documentclass{article}\usepackage{booktabs}\begin{document}` + all,
		"two columns": `\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}` + all,
		"no package":  `\documentclass{article}\begin{document}\input{0}\clearpage\begin{table}\input{4}\end{table}`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for i, fragment := range fragments {
				testkit.Check(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".tex")), []byte(fragment), 0o600))
			}
			testkit.Check(t, os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(document+`\end{document}`), 0o600))
			cmd := exec.CommandContext(t.Context(), "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper")
			cmd.Dir = dir
			log, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, log)
			}
			for _, fault := range regexp.MustCompile(`(Overfull|Float too large).*\n.*`).FindAll(log, 8) {
				t.Errorf("%s", fault)
			}
		})
	}
}
