package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
)

// latexOpening lets the fragment stand in any document. What it defines ends with the fragment.
const latexOpening = `% Put \usepackage{booktabs} in the preamble, or the rules are plain.
\par\begingroup
\ifdefined\toprule\else
  \def\toprule{\hline}\def\midrule{\hline}\def\bottomrule{\hline}\def\cmidrule(#1)#2{\cline{#2}}
\fi
\ifinner % Nothing can float inside a float or a box.
  \renewenvironment{table*}[1][]{\par\expandafter\def\csname @captype\endcsname{table}}{\par\bigskip}
\fi
`

// floatsAtOnce keeps a long report within the number of floats that LaTeX can hold back.
const floatsAtOnce = 16

// WriteMainTable writes a LaTeX fragment with one table, in the layout of the paper's main one.
func WriteMainTable(w io.Writer, r *Report) error { return writeLaTeX(w, r.mainTable()) }

// WriteLaTeX writes a fragment for \input: the main table, the losses, the comparisons, and then the other tables.
func WriteLaTeX(w io.Writer, r *Report) error {
	leading := []string{LossesTitle}
	for _, t := range r.comparisonTables() {
		leading = append(leading, t.Title)
	}
	leading = append(leading, LossGapTitle)
	labels := slices.Concat([]string{"losses"}, comparisonKinds, []string{"loss_gaps"})

	rest := r.Tables()
	rank := func(t Table) int { return cmp.Or(slices.Index(leading, t.Title)+1, len(leading)+1) }
	slices.SortStableFunc(rest, func(a, b Table) int { return rank(a) - rank(b) })
	severalGames := len(r.Groups) > 0 && len(r.varying(gameRoles...)(r.Groups[0])) > 0
	tables := []latexTable{r.mainTable()}
	for _, t := range rest {
		table := latexTable{Table: t}
		if at := slices.Index(leading, t.Title); at >= 0 {
			table.label = strings.ReplaceAll(labels[at], "_", "-")
		}
		table.Title += "."
		if severalGames && t.Head[0] == "Player" {
			table.Title += " The rows were not all measured under the same conditions; see the main table."
		}
		tables = append(tables, table.narrowed()...)
	}
	return writeLaTeX(w, tables...)
}

func writeLaTeX(w io.Writer, tables ...latexTable) error {
	var floats []string
	for _, t := range tables {
		floats = append(floats, t.layout().floats()...)
	}
	var batches []string
	for batch := range slices.Chunk(floats, floatsAtOnce) {
		batches = append(batches, "\n"+strings.Join(batch, "\n"))
	}
	_, err := io.WriteString(w, latexOpening+strings.Join(batches, "\\ifinner\\else\\clearpage\\fi\n")+"\n\\endgroup\n")
	return err
}
