package report

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"userbench/internal/txt"
)

const (
	pageWidth = 80
	gutter    = 2
)

// WriteJSON writes the whole report on one line.
func WriteJSON(w io.Writer, r *Report) error { return txt.WriteJSON(w, r) }

// WriteTable writes the report as plain text that fits 80 columns.
func WriteTable(w io.Writer, r *Report) error { return writeText(w, r, nil) }

// WriteTableWithCharts writes the report's tables, then its charts.
func WriteTableWithCharts(w io.Writer, r *Report) error {
	return writeText(w, r, ChartTables(r, pageWidth))
}

func writeText(w io.Writer, r *Report, charts []Table) error {
	lines := paragraphs(r.Preamble(), pageWidth)
	add := func(block []string) { lines = append(append(lines, ""), block...) }
	for _, t := range r.Tables() {
		for _, piece := range t.Split(pageWidth) {
			add(piece.Lines(pageWidth))
		}
	}
	if len(r.Notes) > 0 {
		add(paragraphs(r.Notes, pageWidth))
	}
	for _, t := range charts {
		add(t.Lines(pageWidth))
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

// Split makes several tables of one whose figures leave too little room for its words.
func (t Table) Split(width int) []Table {
	const continued = ", continued"
	tooWide := func(line string) bool { return uniseg.StringWidth(line) > width }
	figures := len(t.Head) - t.TextColumns
	if figures < 2 || !slices.ContainsFunc(t.Lines(width), tooWide) {
		return []Table{t}
	}
	middle := t.TextColumns + (figures+1)/2
	first, second := t.withFigures(t.TextColumns, middle), t.withFigures(middle, len(t.Head))
	first.Notes, second.Title = nil, strings.TrimSuffix(t.Title, continued)+continued
	return append(first.Split(width), second.Split(width)...)
}

// withFigures keeps the words, and the columns in a range.
func (t Table) withFigures(from, to int) Table {
	cut := func(row []string) []string { return slices.Concat(row[:t.TextColumns], row[from:to]) }
	kept := t
	kept.Head, kept.Rows = cut(t.Head), nil
	for _, row := range t.Rows {
		kept.Rows = append(kept.Rows, cut(row))
	}
	return kept
}

func paragraphs(texts []string, width int) (lines []string) {
	for _, text := range texts {
		lines = append(lines, hang(text, width)...)
	}
	return lines
}

// Lines draws the table, safe for a terminal. Words wrap to fit the width, and figures never do.
func (t Table) Lines(width int) []string {
	rows := slices.Concat([][]string{t.Head}, t.Rows)
	widths := make([]int, len(t.Head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(uniseg.StringWidth(txt.Line(cell)), width))
		}
	}
	excess := gutter*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	const narrowest = 8
	for words := widths[:t.TextColumns]; excess > 0 && slices.Max(words) > narrowest; excess-- {
		words[slices.Index(words, slices.Max(words))]--
	}
	if t.joined != "" && t.breaksAWord(widths) {
		return t.join().Lines(width)
	}
	lines := hang(t.Title, width)
	for n, row := range rows {
		lines = append(lines, t.rowLines(row, widths)...)
		if n == 0 {
			var rules []string
			for _, w := range widths {
				rules = append(rules, strings.Repeat("-", w))
			}
			lines = append(lines, strings.Join(rules, strings.Repeat(" ", gutter)))
		}
	}
	return append(lines, paragraphs(t.Notes, width)...)
}

func (t Table) breaksAWord(widths []int) bool {
	for _, row := range t.Rows {
		for i, cell := range row[:t.TextColumns] {
			for n, word := range strings.Fields(txt.Line(cell)) {
				// A word after the first may start an indented line.
				if uniseg.StringWidth(word)+min(n, 1) > widths[i] {
					return true
				}
			}
		}
	}
	return false
}

// join puts the two sides of each row in one column.
func (t Table) join() Table {
	one := Table{Title: t.Title, Head: append([]string{t.joined}, t.Head[2:]...), TextColumns: 1, Notes: t.Notes}
	for _, row := range t.Rows {
		one.Rows = append(one.Rows, append([]string{row[0] + " against " + row[1]}, row[2:]...))
	}
	return one
}

func (t Table) rowLines(row []string, widths []int) []string {
	cells, height := make([][]string, len(row)), 0
	for i, cell := range row {
		cells[i] = hang(cell, widths[i])
		height = max(height, len(cells[i]))
	}
	lines := make([]string, height)
	for n := range lines {
		for i, cell := range cells {
			var text string
			if n < len(cell) {
				text = cell[n]
			}
			padding := strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(text), 0))
			if i < t.TextColumns {
				lines[n] += text + padding + strings.Repeat(" ", gutter)
			} else {
				lines[n] += padding + text + strings.Repeat(" ", gutter)
			}
		}
		lines[n] = strings.TrimRight(lines[n], " ")
	}
	return lines
}

// labelParts end after each "=" and ",".
var labelParts = regexp.MustCompile(`[^=,]*[=,]+|[^=,]+`)

// hang cleans text and wraps it at spaces, indenting every line but the first. A word that fits no line breaks
// after "=" or ",", and elsewhere only if a part is still too long.
// ansi.Wrap would also break at every hyphen, which model names are full of.
func hang(text string, width int) []string {
	const indent = " "
	var lines []string
	line := ""
	add := func(gap, part string) {
		if line != "" {
			if uniseg.StringWidth(line+gap+part) <= width {
				line += gap + part
				return
			}
			lines, line = append(lines, line), indent
			if uniseg.StringWidth(part) == width {
				// The indent gives way, to keep the part whole.
				line = ""
			}
		}
		used := len(line)
		for letters := uniseg.NewGraphemes(part); letters.Next(); {
			if used+letters.Width() > width && used > len(indent) {
				lines, line, used = append(lines, line), indent, len(indent)
			}
			line, used = line+letters.Str(), used+letters.Width()
		}
	}
	for _, word := range strings.Fields(txt.Line(text)) {
		parts := []string{word}
		if uniseg.StringWidth(word) > width {
			parts = labelParts.FindAllString(word, -1)
		}
		add(" ", parts[0])
		for _, part := range parts[1:] {
			add("", part)
		}
	}
	return append(lines, line)
}

// ChartTables gives the charts that have something to show. Each is a table whose last column is the drawing,
// so that names are cleaned and wrapped as in any other.
func ChartTables(r *Report, width int) []Table {
	// An odd number of cells puts one at exactly 0.5.
	cells := min(max(width/2, 11), 51) | 1
	charts := []Table{scoreChart(r, cells), questionChart(r, cells)}
	return slices.DeleteFunc(charts, func(t Table) bool { return len(t.Rows) == 0 })
}

func scoreChart(r *Report, cells int) Table {
	half := strings.Repeat(".", (cells-5)/2)
	t := Table{
		Title: "Score against chance", Head: []string{"Player", "Score", "0" + half + "0.5" + half + "1"}, TextColumns: 1,
	}
	for _, g := range r.Groups {
		if g.Score != nil {
			t.Rows = append(t.Rows, []string{g.Name(), decimal(g.Score), scoreLine(g, cells)})
		}
	}
	legend := "o score, [==] 95% interval"
	for _, kind := range r.floorsShown() {
		legend += ", " + string(kind.mark) + " " + kind.name
	}
	t.Notes = []string{legend + ", * score on a floor"}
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
	score := at(*g.Score)
	line[score] = 'o'
	for _, kind := range floorKinds {
		switch floor := kind.of(g.Floors); {
		case floor == nil:
		case at(*floor) == score:
			line[score] = '*'
		default:
			line[at(*floor)] = kind.mark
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
