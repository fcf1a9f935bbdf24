package tui

import (
	"fmt"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/modes"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

func (f *specForm) view(s size) []string {
	t := f.play.app.theme
	footer := f.filter.view(t, t.accent.Render(" Filter ▸ "), "type to find a subject or a value", size{s.width, 1}, !f.onSide)
	back, side := reworded(backKey, "see the board"), specKeys.side
	if f.filter.text() != "" {
		back = reworded(backKey, "clear")
	}
	switch {
	case f.notice != "":
		footer = append(footer, noticeLines(t, f.notice, s.width)...)
	case f.onSide:
		footer = append(footer, hints(t, s.width, scrollKeys, reworded(side, "the list"), specKeys.handIn))
	default:
		footer = append(footer, hints(t, s.width, moveKeys.any, specKeys.tick, side, back, specKeys.handIn))
	}
	header := spread(" "+t.accent.Render(f.play.snapshot.Say("What does the {user} want?"))+t.dim.Render(" Wrong and missing wishes both count."), fmt.Sprintf("%d ticked ", f.count()), s.width)
	area := size{s.width, s.height - 1 - len(footer)}
	var panes []string
	switch left := min(area.width*11/20, 64); {
	case area.width >= 70:
		right := size{area.width - left, area.height}
		panes = beside(f.listPane(size{left, area.height}), left, f.sidePane(right))
	case f.onSide:
		panes = f.sidePane(area)
	default:
		panes = f.listPane(area)
	}
	return slices.Concat([]string{header}, panes, footer)
}

func (f *specForm) listPane(s size) []string {
	t, inner, rows := f.play.app.theme, s.inner(), f.rows()
	var lines []string
	cursorLine := 0
	for i, row := range rows {
		subject := f.subjects[row.subject]
		if i == 0 || f.subjects[rows[i-1].subject].Aspect != subject.Aspect {
			lines = append(lines, ruled(t, aspectTitle(subject.Aspect), inner.width))
		}
		line := fit("  "+f.rowText(row, i > 0 && rows[i-1].subject == row.subject), inner.width)
		if i == f.cursor {
			cursorLine, line = len(lines), t.selected.Render("▸"+line[1:])
		} else if f.ticked(row) {
			line = t.good.Render(line)
		}
		lines = append(lines, line)
	}
	if len(rows) == 0 {
		lines = []string{t.dim.Render("Nothing matches.")}
	}
	// The line above the cursor may be its heading.
	f.list.follow(cursorLine-1, len(lines), inner.height)
	first, last := f.list.follow(cursorLine, len(lines), inner.height)
	return box{title: t.strong.Render("Wishes"), footerStatus: moreCaption(first > 0, last < len(lines)), lines: lines[first:last], focused: !f.onSide}.draw(t, s)
}

// rowText indents a value that follows its subject, and names the subject of one that does not.
func (f *specForm) rowText(row specRow, underSubject bool) string {
	subject := f.subjects[row.subject]
	number, value := f.wishes.Find(subject)
	mark := "[ ] "
	if f.ticked(row) {
		mark = "[x] "
	}
	switch {
	case row.value != "" && underSubject && f.unfolded == row.subject:
		return "    " + mark + txt.Line(strings.ReplaceAll(row.value, "..", " to "))
	case row.value != "":
		return mark + txt.Line(modes.WishLabel(subject.Name, row.value))
	case len(subject.Values) == 0:
		return mark + txt.Line(wish(subject.Meaning))
	case number > 0:
		return mark + txt.Line(modes.WishLabel(subject.Name, value))
	}
	return mark + txt.Line(modes.WishLabel(subject.Name, "…"))
}

// sidePane puts the cursor's aspect first.
func (f *specForm) sidePane(at size) []string {
	t, s, inner := f.play.app.theme, f.play.snapshot, at.inner()
	row, found := f.selected()
	var lines []string
	for _, part := range s.Parts {
		known := append(knownLines(t, s, &part, inner.width), "")
		if found && part.Aspect == f.subjects[row.subject].Aspect {
			lines = append(known, lines...)
		} else {
			lines = append(lines, known...)
		}
	}
	// The blind view does not say which replies were cues, so it gets them all.
	for _, turn := range s.Turns {
		if turn.Choice == env.Ask && !s.Counted {
			lines = slices.Concat(lines, hang("", turn.Content, t.dim, inner.width), hang(t.accent.Render("↳ "), turn.Feedback, t.normal, inner.width))
		}
	}
	visible, more := f.side.window(append(lines, historyLines(t, s, inner.width)...), inner.height)
	return box{title: t.strong.Render("What you know"), footerStatus: more, lines: visible, focused: f.onSide}.draw(t, at)
}

// specLines draws a specification that has been handed in, with its marks if the audience may see them.
func specLines(t *theme, s *view.Snapshot, width int) []string {
	if s.Spec == nil && !s.NoList {
		return nil
	}
	lines := []string{"", ruled(t, "Specification", width)}
	summary, wishes := play.WishResults(s)
	if summary != "" {
		lines = append(lines, hang("", summary, t.strong, width)...)
	}
	for _, wish := range wishes {
		mark, text := t.good.Render("✓ "), aspectTitle(scenarios.Aspect(wish.Aspect))+" "+wish.Label
		switch {
		case wish.Remark == "":
			mark = "· "
		case wish.States == "":
			mark, text = t.bad.Render("✗ "), text+" ("+wish.Remark+")"
		case wish.Lenient:
			text += " (" + wish.Remark + ")"
		}
		lines = append(lines, hang(mark, txt.Line(text), t.normal, width)...)
	}
	return lines
}
