package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// WriteTableWithCharts writes the report's tables, then its charts.
func WriteTableWithCharts(w io.Writer, r *Report) error {
	if err := WriteTable(w, r); err != nil {
		return err
	}
	for _, t := range ChartTables(r, pageWidth) {
		if _, err := fmt.Fprintf(w, "\n%s\n", strings.Join(t.Lines(pageWidth), "\n")); err != nil {
			return err
		}
	}
	return nil
}

// ChartTables gives the charts that have something to show. Each is a table whose last column is the drawing,
// so that names are cleaned and wrapped as in any other.
func ChartTables(r *Report, width int) []Table {
	// An odd number of cells puts one at exactly 0.5.
	cells := min(max(width/2, 11), 51) | 1
	var charts []Table
	for _, t := range []Table{scoreChart(r, cells), questionChart(r, cells)} {
		if len(t.Rows) > 0 {
			charts = append(charts, t)
		}
	}
	return charts
}

func scoreChart(r *Report, cells int) Table {
	half := strings.Repeat(".", (cells-5)/2)
	t := Table{
		Title: "Score against chance", Head: []string{"Player", "Score", "0" + half + "0.5" + half + "1"}, TextColumns: 1,
		Notes: []string{"o score, [==] 95% interval, | chance, * score and chance together"},
	}
	multiChoice := false
	for _, g := range r.Groups {
		if g.Score != nil {
			t.Rows = append(t.Rows, []string{g.Name(), decimal(g.Score), scoreLine(g, cells)})
			multiChoice = multiChoice || g.Chance == nil
		}
	}
	if multiChoice {
		t.Notes = append(t.Notes, "Multi choice has no chance mark, since a player can keep guessing.")
	}
	return t
}

func scoreLine(g *Group, cells int) string {
	line := []byte(strings.Repeat(".", cells))
	at := func(value float64) int { return int(math.Round(min(max(value, 0), 1) * float64(cells-1))) }
	if g.ScoreCI != nil {
		low, high := at(g.ScoreCI[0]), at(g.ScoreCI[1])
		copy(line[low:], strings.Repeat("=", high-low))
		line[low], line[high] = '[', ']'
	}
	line[at(*g.Score)] = 'o'
	if g.Chance != nil {
		if i := at(*g.Chance); line[i] == 'o' {
			line[i] = '*'
		} else {
			line[i] = '|'
		}
	}
	return string(line)
}

func questionChart(r *Report, cells int) Table {
	t := Table{
		Title: "What the questions came to", Head: []string{"Player", "Asked", "0%" + strings.Repeat(".", cells-6) + "100%"}, TextColumns: 1,
		Notes: []string{"# hit, = miss, ~ vague, . chat"},
	}
	for _, g := range r.Groups {
		if g.ValidAction == nil {
			continue
		}
		asked := 0
		for _, turn := range g.ByTurn() {
			for _, n := range turn.Questions {
				asked += n
			}
		}
		shares := []float64{*g.ValidAction, *g.Miss, *g.Vague, *g.Chat}
		if g.OverBudget != nil {
			shares = append(shares, *g.OverBudget)
			t.Notes[0] = "# hit, = miss, ~ vague, . chat, x over budget"
		}
		t.Rows = append(t.Rows, []string{g.Name(), strconv.Itoa(asked), stack("#=~.x", cells, shares...)})
	}
	return t
}

// stack rounds the running total, so that shares that add up to 1 fill the bar exactly.
func stack(marks string, cells int, shares ...float64) string {
	var bar string
	var total float64
	for i, share := range shares {
		total += share
		bar += strings.Repeat(marks[i:i+1], int(math.Round(total*float64(cells)))-len(bar))
	}
	return bar
}
