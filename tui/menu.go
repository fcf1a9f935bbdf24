package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/txt"
)

var chooseKey = bind("enter", "choose", "enter")

// menu is a screen that offers a list of things to do.
type menu struct {
	app   *app
	title string
	intro func(width int) []string
	items []menuItem
	// leading, if set, counts the first items, which stand apart from the rest.
	leading int
	// leave is the key that closes the menu.
	leave  key.Binding
	notice string
	// waiting keeps a doubled key from starting something twice.
	waiting bool
	// then takes the result of an item that was awaited, unless that failed.
	then func(tea.Msg) tea.Cmd

	cursor int
	rows   scroller
}

type menuItem struct {
	// shortcut is a key that chooses the item at once, or empty.
	shortcut, name, about string
	do                    func() tea.Cmd
}

func (m *menu) update(msg tea.KeyMsg) tea.Cmd {
	if m.waiting {
		return nil
	}
	m.notice = ""
	if i := slices.IndexFunc(m.items, func(item menuItem) bool { return item.shortcut == msg.String() }); i >= 0 {
		return m.items[i].do()
	}
	switch {
	case key.Matches(msg, m.leave):
		return m.app.pop()
	case key.Matches(msg, chooseKey) && m.cursor < len(m.items):
		return m.items[m.cursor].do()
	}
	m.cursor = moved(m.cursor, motion(msg, m.rows.height), len(m.items))
	return nil
}

// await does something slow for the screen that shows the menu, and ignores keys until it is done.
func (m *menu) await(owner receiver, do func() tea.Msg) tea.Cmd {
	m.waiting = true
	return background(owner, do)
}

func (m *menu) receive(msg tea.Msg) tea.Cmd {
	m.waiting = false
	if err, failed := msg.(error); failed {
		m.notice = txt.Sentence(err.Error())
		return nil
	}
	return m.then(msg)
}

func (m *menu) add(shortcut, name, about string, do func() tea.Cmd) {
	m.items = append(m.items, menuItem{shortcut: shortcut, name: name, about: about, do: do})
}

func (m *menu) view(s size) []string {
	t := m.app.theme
	footer := footerLines(t, m.notice, s.width, chooseKey, moveKeys.any, m.leave)
	s.height -= len(footer)
	inner := s.inner()
	width := min(inner.width-2, 76)
	var lines []string
	if m.intro != nil {
		if lines = append(m.intro(width), ""); len(lines)+len(m.items) >= inner.height {
			lines = nil
		}
	}
	nameWidth := widest(m.items, func(item menuItem) string { return item.name })
	m.cursor = moved(m.cursor, 0, len(m.items))
	first, last := m.rows.follow(m.cursor, len(m.items), inner.height-len(lines))
	roomForGap := len(lines)+len(m.items) < inner.height
	for i, item := range m.items[first:last] {
		pointer, style := "  ", t.strong
		if m.leading > 0 && first+i >= m.leading {
			style = t.normal
			if first+i == m.leading && roomForGap {
				lines = append(lines, "")
			}
		}
		if first+i == m.cursor {
			pointer, style = "▸ ", t.accent
		}
		lead := style.Render(pointer) + t.dim.Render(fit(item.shortcut, 2))
		lines = append(lines, lead+style.Render(fit(item.name, nameWidth))+"  "+t.dim.Render(item.about))
	}
	margin := spaces((inner.width - width) / 2)
	centred := padded(nil, (inner.height-len(lines))/3)
	for _, line := range lines {
		centred = append(centred, margin+line)
	}
	frame := box{title: t.strong.Render(m.title), footerStatus: moreCaption(first > 0, last < len(m.items)), lines: centred}
	return append(frame.draw(t, s), footer...)
}
