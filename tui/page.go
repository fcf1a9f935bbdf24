package tui

import (
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// readableWidth keeps prose from running across a very wide window.
const readableWidth = 116

// page is a screen of text to scroll, with keys of its own.
type page struct {
	app     *app
	title   string
	content func(width int) []string
	// fitted stands in for content on a page that suits itself to the height.
	fitted  func(room size) []string
	actions []action
	// caption stays in view at the foot of the frame.
	caption string
	// notice stands in for the hints until the next key.
	notice string

	scroll        scroller
	width, height int
	lines         []string
}

// action is a key and what it does.
type action struct {
	key key.Binding
	do  func() tea.Cmd
}

// dispatch runs the action that a key is bound to.
func dispatch(msg tea.KeyMsg, actions []action) (cmd tea.Cmd, found bool) {
	for _, a := range actions {
		if key.Matches(msg, a.key) {
			return a.do(), true
		}
	}
	return nil, false
}

func bindingsOf(actions []action) []key.Binding {
	bindings := make([]key.Binding, len(actions))
	for i, a := range actions {
		bindings[i] = a.key
	}
	return bindings
}

func (p *page) update(msg tea.KeyMsg) tea.Cmd {
	p.notice = ""
	cmd, found := dispatch(msg, p.actions)
	if !found {
		p.scroll.update(msg)
	}
	return cmd
}

func (p *page) view(s size) []string {
	t := p.app.theme
	footer := footerLines(t, p.notice, s.width, append([]key.Binding{scrollKeys}, bindingsOf(p.actions)...)...)
	s.height -= len(footer)
	if room := (size{min(s.inner().width, readableWidth), s.inner().height}); room != (size{p.width, p.height}) {
		if p.width, p.height = room.width, room.height; p.fitted != nil {
			p.lines = p.fitted(room)
		} else {
			p.lines = p.content(room.width)
		}
	}
	visible, more := p.scroll.window(p.lines, s.inner().height)
	frame := box{title: t.strong.Render(p.title), status: p.app.progress, footer: p.caption, footerStatus: more, lines: visible}
	return append(frame.draw(t, s), footer...)
}

// noticeLines shows a warning or an error under a screen.
func noticeLines(t *theme, text string, width int) []string {
	const most = 4
	lines := hang(t.cue.Render(" ! "), text, t.cue, width)
	return lines[:min(len(lines), most)]
}

// footerLines is a screen's notice if it has one, and otherwise its keys.
func footerLines(t *theme, notice string, width int, keys ...key.Binding) []string {
	if notice != "" {
		return noticeLines(t, notice, width)
	}
	return []string{hints(t, width, keys...)}
}

// newHelp is a page of introductory paragraphs, then a screen's key bindings.
func newHelp(a *app, paragraphs []string, groups ...keyGroup) *page {
	t := a.theme
	return &page{
		app:     a,
		title:   "Help",
		actions: []action{{bind("esc", "back", "esc", "q", "?", "f1", "enter"), a.pop}},
		content: func(width int) []string {
			var lines []string
			for _, paragraph := range paragraphs {
				lines = append(lines, wrap(paragraph, width)...)
			}
			for _, group := range append(groups, movingGroup, a.anywhereGroup()) {
				if len(lines) > 0 {
					lines = append(lines, "")
				}
				lines = append(lines, t.accent.Render(group.title))
				column := min(widest(group.bindings, func(b key.Binding) string { return b.Help().Key }), width/2)
				for _, binding := range group.bindings {
					lead := "  " + t.strong.Render(fit(binding.Help().Key, column)) + "  "
					lines = append(lines, hang(lead, binding.Help().Desc, t.normal, width)...)
				}
			}
			return lines
		},
	}
}
