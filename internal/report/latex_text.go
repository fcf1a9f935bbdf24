package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"userbench/internal/txt"
)

// latexSpecials braces [ and *, which a line break before them would take as its argument, and parts ligatures.
var latexSpecials = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "`", `\textasciigrave{}`, `"`, `{''}`, `--`, `-{}-{}`,
)

func latex(text string) string { return latexSpecials.Replace(txt.Line(text)) }

// ems estimates the width of text in Computer Modern, on the high side. Times is narrower.
func ems(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'![]ijlf", r):
			width += 0.32
		case strings.ContainsRune("()rst", r):
			width += 0.4
		case strings.ContainsRune("MW", r) || r >= 0x250:
			width += 1.05
		case unicode.IsUpper(r) || strings.ContainsRune("mw%&#@+-=<>", r):
			width += 0.82
		case unicode.IsDigit(r):
			width += 0.5
		default:
			width += 0.55
		}
	}
	return width
}

var wordPieces = regexp.MustCompile(`[^-/_=:]*[-/_=:]+|[^-/_=:]+`)

// latexWithin escapes text, and lets each word that is wider than the room break, at its punctuation if that is enough.
func latexWithin(text string, room float64) string {
	words := strings.Fields(txt.Line(text))
	for i, word := range words {
		if ems(word) <= room {
			words[i] = latex(word)
			continue
		}
		var pieces []string
		for _, piece := range wordPieces.FindAllString(word, -1) {
			run := ""
			for _, r := range piece {
				if run != "" && ems(run+string(r)) > room {
					pieces, run = append(pieces, latex(run)), ""
				}
				run += string(r)
			}
			pieces = append(pieces, latex(run))
		}
		words[i] = strings.Join(pieces, `\allowbreak{}`)
	}
	return strings.Join(words, " ")
}

var minusSign = regexp.MustCompile(`-(\d)`)

func latexFigure(cell string) string {
	if cell == absent {
		return "--"
	}
	return minusSign.ReplaceAllString(latex(cell), `$$-$$$1`)
}

var (
	cellMarks = regexp.MustCompile(`( \[\d+\])+$`)
	noteMark  = regexp.MustCompile(`^\[\d+\] `)
	digits    = regexp.MustCompile(`\d+`)
)

// superscript turns footnote marks into letters, since in a paper [1] is a citation and a raised 1 is part of a name.
func superscript(marks string) string {
	letters := digits.FindAllString(marks, -1)
	if len(letters) == 0 {
		return ""
	}
	for i, number := range letters {
		if n, _ := strconv.Atoi(number); n >= 1 && n <= 26 {
			letters[i] = string(rune('a' + n - 1))
		}
	}
	return `\textsuperscript{` + strings.Join(letters, ",") + `}`
}
