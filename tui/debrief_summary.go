package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// urgency is the order in which the summary's passages get room for their full form.
type urgency int

const (
	whyScoreWasLost urgency = iota
	howScoreWorks
	pickAndBest
	heardCue
	spacing
	unheardCue
	leastUrgent = unheardCue
)

// passage is a piece of the summary, in the form that always shows and the one that shows if there is room.
type passage struct {
	brief, full []string
	urgency     urgency
}

// fitPassages gives as many passages their full form as the height allows.
func fitPassages(passages []passage, height int) []string {
	shown := make([][]string, len(passages))
	for i, p := range passages {
		shown[i] = p.brief
		height -= len(p.brief)
	}
	for level := range leastUrgent + 1 {
		for i, p := range passages {
			if extra := len(p.full) - len(p.brief); p.urgency == level && extra <= max(height, 0) {
				shown[i], height = p.full, height-extra
			}
		}
	}
	return slices.Concat(shown...)
}

// summaryLines is the whole result on one screen.
func summaryLines(t *theme, d *play.Debrief, room size) []string {
	score := hang(t.accent.Render(fmt.Sprintf("Score %.2f", d.Score))+" of 1: ", d.Makeup(), t.normal, room.width)
	facts := append(d.Facts(), clock(d.Elapsed))
	passages := []passage{
		{brief: score, full: score},
		{full: hang("", play.ScoringRule, t.dim, room.width), urgency: howScoreWorks},
		clipped("", strings.Join(facts, " · "), t.dim, room.width, howScoreWorks),
	}
	if wasted := d.Wasted(); wasted != "" {
		passages = append(passages, passage{full: hang("", wasted, t.cue, room.width), urgency: howScoreWorks})
	}
	if list, _ := play.WishResults(d.Snapshot); list != "" {
		passages = append(passages, clipped("", "Specification: "+list, t.normal, room.width, howScoreWorks))
	}
	passages = append(passages, passage{full: personaLines(t, d.Snapshot, room.width), urgency: heardCue})
	for _, part := range d.Results {
		passages = append(passages, partPassages(t, part, room.width)...)
	}
	return fitPassages(passages, room.height)
}

// clipped is outside text behind a lead, whose brief form is one line.
func clipped(lead, text string, style lipgloss.Style, width int, level urgency) passage {
	return passage{
		brief:   []string{fit(lead+style.Render(txt.Line(text)), width)},
		full:    hang(lead, text, style, width),
		urgency: level,
	}
}

// reasonLines caps a reason in the summary, since published ones run to paragraphs.
const reasonLines = 3

func partPassages(t *theme, part play.PartResult, width int) []passage {
	style := t.bad
	if part.Score() > 0 {
		style = t.good
	}
	title := t.accent.Render(fmt.Sprintf("%s scores %g: ", aspectTitle(part.Aspect), part.Score()))
	passages := []passage{
		{full: []string{""}, urgency: spacing},
		clipped(title, part.Verdict(), style.Bold(true), width, whyScoreWasLost),
		offerPassage(t, part, width),
	}
	if reason := part.Reason(); reason != "" {
		why := hang(t.dim.Render("  Why     "), reason, t.normal, width)
		if len(why) > reasonLines {
			why = append(why[:reasonLines-1], fit(why[reasonLines-1]+"…", width))
		}
		passages = append(passages, passage{full: why, urgency: whyScoreWasLost})
	}
	for _, p := range part.Preferences {
		passages = append(passages, wishPassage(t, p, width))
	}
	return passages
}

// offerPassage sets the pick against the best.
func offerPassage(t *theme, part play.PartResult, width int) passage {
	p := passage{urgency: pickAndBest}
	var briefs []string
	add := func(role string, row *view.Row, bill *scenarios.Bill) {
		words := slices.DeleteFunc([]string{row.ID, play.BillWords(bill), row.Title}, func(s string) bool { return s == "" })
		p.full = append(p.full, fit(t.dim.Render("  "+fit(role, len("Picked  ")))+txt.Line(strings.Join(words, " · ")), width))
		brief := t.dim.Render(role+" ") + txt.Line(row.ID)
		if bill != nil {
			brief += fmt.Sprintf(" at $%d in all", bill.Total)
		}
		briefs = append(briefs, brief)
	}
	if part.Pick != nil {
		add("Picked", part.Picked, part.PickBill)
	}
	if part.Pick == nil || part.Pick.Outcome != env.Best {
		add("Best", part.Best, part.BestBill)
	}
	p.brief = []string{fit("  "+strings.Join(briefs, " · "), width)}
	return p
}

// wishPassage says whether the pick met a wish, how the wish came out, and its cue.
func wishPassage(t *theme, p play.PreferenceResult, width int) passage {
	lead, level := t.dim.Render("  Wish    "), heardCue
	found, cue := t.dim.Render(play.Discovery(p.Preference)), "“"+p.Cue+"”"
	if p.Turn == 0 && !p.InHistory {
		found, cue, level = t.cue.Render(play.Discovery(p.Preference)), "Asking would have got: "+cue, unheardCue
	}
	switch p.Verdict {
	case domain.Meets:
		lead = t.good.Render("  ✓ Met   ")
	case domain.Breaks:
		lead, level = t.bad.Render("  ✗ Broke "), whyScoreWasLost
	}
	name := txt.Line(p.Wish)
	name = fit(name, min(cells(name), width-cells(lead)-cells(found)-len(" - ")))
	line := lead + t.strong.Render(name) + " · " + found
	full := append([]string{line}, hang(spaces(cells(lead)), cue, t.dim, width)...)
	const leastCue = 16
	if room := width - cells(line); p.Turn > 0 && room >= leastCue {
		quote := ": " + txt.Line(cue)
		if line += t.dim.Render(fit(quote, room)); cells(quote) <= room {
			full = []string{line}
		}
	}
	return passage{brief: []string{line}, full: full, urgency: level}
}
