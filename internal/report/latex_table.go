package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// latexTable is a Table with what only print can show.
type latexTable struct {
	Table
	// over, if set, has the header above each column.
	over []string
	// headings are the lines that stand before some rows.
	headings map[int]string
	label    string
}

// Tables are laid out for the article class, whose text is narrower than most. Widths are in ems of \footnotesize.
const (
	textWidth     = 40.5
	leastGap      = 0.6
	leastNameRoom = 5.0
	noteWordRoom  = 15.0
	// pageLines is what a float can hold, since LaTeX does not break one across pages.
	pageLines = 48.0
)

func (t latexTable) widths() []float64 {
	widths := make([]float64, len(t.Head))
	for _, row := range append([][]string{t.Head}, t.Rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], ems(cell))
		}
	}
	return widths
}

// besideNames is the width of the figures and of all the gaps.
func (t latexTable) besideNames() float64 {
	return sumOf(t.widths()[t.TextColumns:]) + leastGap*float64(len(t.Head)-1)
}

func sumOf(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// narrowed halves a table, by its columns of figures, until each part leaves room for the names.
func (t latexTable) narrowed() []latexTable {
	figures := len(t.Head) - t.TextColumns
	if figures < 2 || t.over != nil || t.besideNames()+leastNameRoom*float64(t.TextColumns) <= textWidth {
		return []latexTable{t}
	}
	part := func(from, to int) latexTable {
		cut := func(row []string) []string { return slices.Concat(row[:t.TextColumns], row[from:to]) }
		p := t
		p.Head, p.Rows = cut(t.Head), nil
		for _, row := range t.Rows {
			p.Rows = append(p.Rows, cut(row))
		}
		return p
	}
	middle := t.TextColumns + figures/2
	left, right := part(t.TextColumns, middle), part(middle, len(t.Head))
	right.label = ""
	return append(left.narrowed(), right.narrowed()...)
}

// latexLayout is how one table is set.
type latexLayout struct {
	latexTable
	begin, end string
	// The first wrapped columns of words share what the others leave, and have nameRoom each.
	wrapped  int
	nameRoom float64
}

// layout gives a table its natural width if it has room, and else the text's width, with names that wrap.
func (t latexTable) layout() latexLayout {
	names, beside := strings.Repeat("l", t.TextColumns), t.besideNames()
	figures := strings.Repeat("r", len(t.Head)-t.TextColumns)
	spare := textWidth - beside - sumOf(t.widths()[:t.TextColumns])
	l := latexLayout{latexTable: t, nameRoom: textWidth}
	if spare >= float64(len(t.Head)) && t.over == nil {
		l.begin, l.end = `\setlength{\tabcolsep}{0.8em}\begin{tabular}{@{}`+names+figures+`@{}}`, `\end{tabular}`
		return l
	}
	if spare < 0 {
		l.wrapped = t.TextColumns
		if last := t.widths()[t.TextColumns-1]; l.wrapped > 1 && last < (textWidth-beside)/float64(l.wrapped) {
			l.wrapped, beside = l.wrapped-1, beside+last
		}
		l.nameRoom = (textWidth - beside) / float64(l.wrapped)
		column := fmt.Sprintf(`p{\dimexpr(\linewidth-%.1fem)/%d\relax}`, beside, l.wrapped)
		names = strings.Repeat(column, l.wrapped) + names[l.wrapped:]
	}
	l.begin = fmt.Sprintf(`\setlength{\tabcolsep}{%gem}\begin{tabular*}{\linewidth}{@{\extracolsep{\fill}}%s%s@{}}`,
		leastGap/2, names, figures)
	l.end = `\end{tabular*}`
	return l
}

// linesOf allows for the ragged edge of text that wraps.
func linesOf(text string, room float64) float64 {
	if ems(text) <= room {
		return 1
	}
	return math.Ceil(1.15 * ems(text) / room)
}

// row gives a row's source, and about how many lines it takes.
func (l latexLayout) row(cells []string) (source string, lines float64) {
	set := make([]string, len(cells))
	for i, cell := range cells {
		if i >= l.TextColumns {
			set[i] = latexFigure(cell)
			continue
		}
		marks := cellMarks.FindString(cell)
		if !slices.ContainsFunc(l.Notes, noteMark.MatchString) {
			marks = ""
		}
		set[i] = latexWithin(strings.TrimSuffix(cell, marks), l.nameRoom-ems(marks)/3) + superscript(marks)
		if i < l.wrapped {
			set[i] = `\raggedright\hangindent=0.5em ` + set[i]
		}
		lines = max(lines, linesOf(cell, l.nameRoom))
	}
	return strings.Join(set, " & ") + ` \\` + "\n", lines
}

func (l latexLayout) header() string {
	var titles []string
	rules := ""
	for from, to := 0, 0; from < len(l.over); from = to {
		for to < len(l.over) && l.over[to] == l.over[from] {
			to++
		}
		titles = append(titles, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, to-from, latex(l.over[from])))
		if l.over[from] != "" {
			rules += fmt.Sprintf(`\cmidrule(lr){%d-%d}`, from+1, to)
		}
	}
	head, _ := l.row(l.Head)
	if l.over == nil {
		return head
	}
	return strings.Join(titles, " & ") + " \\\\\n" + rules + "\n" + head
}

// latexFloat is as much of a table as one page holds.
type latexFloat struct {
	rows, notes string
	lines       float64
}

// floats sets the table, on as many pages as it needs. A page repeats the header, and the heading of its first row.
func (l latexLayout) floats() []string {
	pages := []*latexFloat{{lines: 2 * linesOf(l.Title, textWidth)}}
	pageFor := func(lines float64) *latexFloat {
		if last := pages[len(pages)-1]; last.lines+lines > pageLines && last.rows+last.notes != "" {
			pages = append(pages, &latexFloat{})
		}
		pages[len(pages)-1].lines += lines
		return pages[len(pages)-1]
	}
	heading := ""
	for i, cells := range l.Rows {
		source, lines := l.row(cells)
		next, starts := l.headings[i]
		if starts {
			heading, lines = next, lines+1+linesOf(next, textWidth)
		}
		page := pageFor(lines)
		if starts || page.rows == "" {
			page.rows += "\\midrule\n" + l.heading(heading)
		}
		page.rows += source
	}
	for _, note := range l.Notes {
		mark := noteMark.FindString(note)
		page := pageFor(1.15 * ems(note) / textWidth)
		page.notes += superscript(mark) + latexWithin(note[len(mark):], noteWordRoom) + "\n"
	}
	floats := make([]string, len(pages))
	for i, page := range pages {
		floats[i] = l.float(page, i == 0)
	}
	return floats
}

func (l latexLayout) heading(text string) string {
	if text == "" {
		return ""
	}
	// With no width of its own, a heading stretches no column.
	const format = `\multicolumn{%d}{@{}l}{\makebox[0pt][l]{\parbox[t]{\linewidth}{\raggedright\itshape %s\strut}}} \\`
	return fmt.Sprintf(format+"\n", len(l.Head), latexWithin(text, noteWordRoom))
}

func (l latexLayout) float(page *latexFloat, first bool) string {
	source := "\\begin{table*}[tp]\n\\centering\n"
	if first {
		source += `\caption{` + latexWithin(l.Title, noteWordRoom) + "}\n"
		if l.label != "" {
			source += `\label{tab:userbench-` + l.label + "}\n"
		}
	} else {
		source += "\\tablename~\\thetable, continued\\par\n"
	}
	source += "\\smallskip\\footnotesize\n"
	if page.rows != "" {
		source += l.begin + "\n\\toprule\n" + l.header() + page.rows + "\\bottomrule\n" + l.end + "\\par\n"
	}
	if page.notes != "" {
		source += "\\smallskip\\raggedright\n" + page.notes
	}
	return source + "\\end{table*}\n"
}
