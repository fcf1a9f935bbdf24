package tui

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// styleOrText splits a drawn line into style sequences and what lies between them.
var styleOrText = regexp.MustCompile(`\x1b\[[0-9;:]*m|[^\x1b]+|\x1b`)

// unsettled holds characters whose width depends on the age of a terminal's tables.
var unsettled = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x1160, Hi: 0x11ff, Stride: 1}, // Hangul vowels and finals, outside a syllable
		{Lo: 0x3164, Hi: 0x3164, Stride: 1}, // Hangul filler
		{Lo: 0x3248, Hi: 0x324f, Stride: 1}, // circled tens
		{Lo: 0x4dc0, Hi: 0x4dff, Stride: 1}, // hexagrams
		{Lo: 0xd7b0, Hi: 0xd7ff, Stride: 1}, // old Hangul vowels and finals
	},
	R32: []unicode.Range32{
		{Lo: 0x1f1e6, Hi: 0x1f1ff, Stride: 1}, // halves of flags
		{Lo: 0x1f3fb, Hi: 0x1f3ff, Stride: 1}, // skin tones
		{Lo: 0x1f6dc, Hi: 0x1f6df, Stride: 1}, // recent emoji
		{Lo: 0x1fa70, Hi: 0x1faff, Stride: 1}, // recent emoji
	},
}

// steady redraws each cluster whose width terminals dispute in a simple form, in the cells that layout gave it.
func steady(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r != '\x1b' && disputed(r) }) {
		return line
	}
	return styleOrText.ReplaceAllStringFunc(line, func(part string) string {
		if len(part) > 1 && part[0] == '\x1b' {
			return part
		}
		var drawn strings.Builder
		for clusters := uniseg.NewGraphemes(part); clusters.Next(); {
			cluster := clusters.Str()
			if strings.ContainsFunc(cluster, disputed) {
				cluster = fit(simpleForm(cluster), cells(cluster))
			}
			drawn.WriteString(cluster)
		}
		return drawn.String()
	})
}

// disputed reports whether a character may take other cells than we count, or change its neighbour's.
func disputed(r rune) bool {
	switch {
	case r >= ' ' && r <= '~', r >= '─' && r <= '◼':
		return false
	case !unicode.IsGraphic(r), unicode.In(r, unicode.Mark, unsettled):
		return true
	}
	// What joins a neighbour is one cell or two by some tables, and none by others.
	if uniseg.GraphemeClusterCount("a"+string(r)+"a") != 3 {
		return true
	}
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return cells(string(r)) != 2
	}
	return cells(string(r)) != 1
}

// simpleForm is a flag's two letters, or else a cluster's first character. A letter keeps a few accents,
// to which every terminal gives no width.
func simpleForm(cluster string) string {
	const flagA, flagZ, mostRunes = '\U0001F1E6', '\U0001F1FF', 3
	var form []rune
	for _, r := range norm.NFC.String(cluster) {
		switch {
		case r >= flagA && r <= flagZ:
			form = append(form, 'A'+r-flagA)
		case len(form) == 0 && !disputed(r):
			form = append(form, r)
		case len(form) > 0 && len(form) < mostRunes && unicode.IsLetter(form[0]) && isAccent(r):
			form = append(form, r)
		}
	}
	if len(form) == 0 {
		return "\uFFFD"
	}
	return string(form)
}

func isAccent(r rune) bool {
	return r <= 0xffff && unicode.Is(unicode.Mn, r) && !unicode.Is(unicode.Variation_Selector, r)
}
