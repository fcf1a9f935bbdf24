package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"userbench/internal/report/plots"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

func filesIn(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	kit.Check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func TestFiguresReplaceAnEarlierReportsAndNothingElse(t *testing.T) {
	swept, plain, dir := newTable(t), newTable(t), t.TempDir()
	swept.play(model("bot"), 1, half, turns(5))
	swept.play(model("bot"), 1, full, turns(9))
	plain.play(model("bot"), 1, half)
	kit.Write(t, dir, "scores-page7.pdf", "mine")
	_, err := swept.report("").WriteFigures(dir)
	kit.Check(t, err)
	const always = "found.pdf found.svg losses.pdf losses.svg scores-page7.pdf scores.pdf scores.svg"
	same(t, "files", filesIn(t, dir), always+" sweeps.pdf sweeps.svg")
	_, err = plain.report("").WriteFigures(dir)
	kit.Check(t, err)
	same(t, "files", filesIn(t, dir), always)

	kit.Write(t, dir, "losses.svg", "mine")
	if _, err := swept.report("").WriteFigures(dir); err == nil || !strings.Contains(err.Error(), "losses.svg is not a figure") {
		t.Errorf("got %v", err)
	}
	content, err := os.ReadFile(filepath.Join(dir, "losses.svg"))
	kit.Check(t, err)
	same(t, "the user's file", string(content), "mine")
	same(t, "files", filesIn(t, dir), always)
}

func TestFiguresRepeatAndKeepTextAsText(t *testing.T) {
	const name = `</text><b style="x">$\a$ (é) & Ж長`
	tb := newTable(t)
	tb.play(model(name+"\x1b[2J\uffff😀"), 1, half)
	tb.play(model("down"), 1, midway, errored)
	files, err := tb.report("").drawFigures()
	kit.Check(t, err)
	again, err := tb.report("").drawFigures()
	kit.Check(t, err)
	for file, content := range files {
		if !bytes.Equal(content, again[file]) {
			t.Errorf("%s differs the second time", file)
		}
	}
	var svg struct {
		Width string   `xml:"width,attr"`
		Texts []string `xml:"g>text"`
	}
	kit.Check(t, xml.Unmarshal(files["scores.svg"], &svg))
	same(t, "width", svg.Width, "234pt")
	kit.WantText(t, strings.Join(svg.Texts, "\n"), name, "0.500", "down †", "no score", "no interval", "chance")
	kit.WantText(t, string(files["scores.pdf"]), "/FontFile2")
}

func TestManyGroupsGoOnSeveralPagesInOrder(t *testing.T) {
	tb := newTable(t)
	for i := range 60 {
		tb.play(model(fmt.Sprint("bot", i)), 1, half)
	}
	r := tb.report("")
	pages := plots.Pages(r.Groups, r.lossRows)
	var names []string
	for _, page := range pages {
		for _, row := range page.(plots.Rows).Rows {
			names = append(names, row.Name)
			same(t, "the unlisted hotel", row.Shares[1], plots.Share{Value: 0.5, Fill: 1})
		}
	}
	same(t, "pages", len(pages), 2)
	same(t, "rows", names, labels(r.Groups))
}

func TestACauseLinksToTheTurnThatMatters(t *testing.T) {
	dir := t.TempDir()
	play(t, dir, seat(t, transcripts.Model, "a"), perfect...)
	play(t, dir, seat(t, transcripts.Model, "b"), "[search] flight", "[action] vague", "[answer] F3", "[answer] H1")
	for _, by := range []string{"", "aspect"} {
		page := render(t, build(t, dir, Options{By: by}))
		same(t, "links", regexp.MustCompile(`href="#e\d[^"]*"`).FindAllString(page, -1), []string{`href="#e2-t3"`})
		_, turn, _ := strings.Cut(page, `id="e2-t3"`)
		turn, _, _ = strings.Cut(turn, `id="e2-t4"`)
		kit.WantText(t, turn, "3. b picks", "broke a preference that was never revealed")
		kit.WantText(t, page, "wasted: vague question", LossGapTitle[:20])
		kit.WantNoText(t, page, "page's sample")
	}
}

func TestACauseSaysHowMuchOfItIsInTheSample(t *testing.T) {
	tb := newTable(t)
	for i := range mostEpisodes + 10 {
		tb.play(model("bot"), i, half)
	}
	kit.WantText(t, render(t, tb.report("")), "(210 parts, 200 in this page's sample)")
}

func TestASweepTakesTheWordsThatItsRowsShare(t *testing.T) {
	named := func(names ...string) (groups []*Group) {
		for _, name := range names {
			groups = append(groups, &Group{Player: "bot", Label: name, FullLabel: "bot (max_steps=5)"})
		}
		return groups
	}
	same(t, "shared", sweepName(&Report{}, "max_steps", named("Big Bot, 10 turns", "Big Bot, 15 turns")), "Big Bot")
	same(t, "none shared", sweepName(&Report{}, "max_steps", named("short", "long")), "bot")
}

func TestWastedTurnsAreComparedOnSharedScenarios(t *testing.T) {
	tb := newTable(t)
	tb.play(model("a"), 1, "[action] vague|"+full)
	tb.play(model("a"), 2, full)
	tb.play(model("a"), 3, "[action] vague|"+full)
	tb.play(model("b"), 1, full)
	tb.play(model("b"), 2, full)
	same(t, "rows", tb.report("").wasteGapTable().Rows, "[[a b +0.00 +0.00 +0.50 +0.00 +0.00]]")
}
