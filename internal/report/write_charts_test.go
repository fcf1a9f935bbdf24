package report

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/rivo/uniseg"

	"userbench/env"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

func TestScoreLine(t *testing.T) {
	for _, c := range []struct {
		want     string
		score    float64
		interval *Interval
		chance   *float64
	}{
		{".|.[=o==]..", 0.5, &Interval{0.3, 0.8}, new(0.144)},
		{"[|o=]......", 0.2, &Interval{0, 0.4}, new(0.144)},
		{".*.........", 0.1, nil, new(0.144)},
		{"..........o", 1, &Interval{1, 1}, nil},
	} {
		g := &Group{Metrics: Metrics{Score: &c.score, Floors: Floors{Chance: c.chance}}, ScoreCI: c.interval}
		if got := scoreLine(g, 11); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSharesFillTheBar(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		a, b, c := float64(random.IntN(9)), float64(random.IntN(9)), float64(1+random.IntN(9))
		if bar := stack("#=~", 41, a/(a+b+c), b/(a+b+c), c/(a+b+c)); len(bar) != 41 || strings.Contains(bar, "#") != (a > 0) {
			t.Fatalf("%v, %v and %v give %s", a, b, c, bar)
		}
	}
}

func TestChartsFitAndStayPlain(t *testing.T) {
	r, err := Build([]Episode{{
		Player: transcripts.Actor{Kind: transcripts.Model, Name: "\x1b[31m" + strings.Repeat("長い", 60)}, Status: transcripts.Finished,
		Aspects: []AspectResult{{Score: 1}},
		Turns:   []Turn{{Choice: env.Ask, Outcome: env.Hit}, {Choice: env.Search}, {Choice: env.Ask, Outcome: env.Vague}, {Choice: env.Ask, Outcome: env.Vague}},
	}}, nil, Options{})
	kit.Check(t, err)
	var page strings.Builder
	kit.Check(t, WriteTableWithCharts(&page, r))
	kit.WantText(t, page.String(), "1 scored", "1.000  "+strings.Repeat(".", 40)+"o", "3  "+strings.Repeat("#", 14)+strings.Repeat("~", 27))
	for line := range strings.SplitSeq(page.String(), "\n") {
		if uniseg.StringWidth(line) > 80 || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("line %q", line)
		}
	}
}
