package tui

import (
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/transcripts"
)

func (p *playScreen) view(s size) []string {
	t := p.app.theme
	if p.over() {
		next := reworded(backKey, "result")
		if p.snapshot.AwaitsSpec {
			next = reworded(backKey, "list their wishes")
		} else if p.onward.Enabled() {
			next = p.onward
		}
		footer := []string{hints(t, s.width, append([]key.Binding{next}, append(p.hints(), helpKey)...)...)}
		if p.snapshot.AwaitsSpec && p.form == nil && !p.busy && p.notice != "" {
			footer = noticeLines(t, p.notice, s.width)
		}
		return p.board.view(s, 0, footer)
	}
	label, placeholder := t.accent.Render(" "+p.prompt.label()+" ▸ "), p.suggestion()
	if p.focus != chatPane {
		label, placeholder = t.dim.Render(" "+p.prompt.label()+"   "), "esc to type here"
	}
	footer := p.prompt.view(t, label, placeholder, size{s.width, min(s.height/6, 6)}, p.focus == chatPane)
	footer = append(footer, footerLines(t, p.notice, s.width, p.keyHints()...)...)
	return p.board.view(s, time.Since(p.prompted), footer)
}

func (p *playScreen) keyHints() []key.Binding {
	fill := fillKey
	fill.SetEnabled(p.canFill())
	switch {
	case p.focus == optionsPane && !searched(*p.snapshot.Part(p.options.current)):
		return append(bindingsOf(p.actions), fill, optionKeys.nextTab, paneKeys.next, helpKey)
	case p.focus != chatPane:
		own := p.hints(playKeys.answer)
		if p.focus == optionsPane {
			own = slices.Insert(own, len(own)-1, playKeys.star, playKeys.cross, playKeys.note)
		}
		return slices.Concat(bindingsOf(p.actions), own, []key.Binding{helpKey})
	case p.chat.pending != nil:
		return []key.Binding{bind("", p.snapshot.Say("waiting for the {user}"), ""), reworded(backKey, "stop")}
	case p.canFill() && p.filled != "" && p.prompt.label() == "Search":
		return []key.Binding{reworded(promptKeys.send, "search (uses a turn)"), reworded(fill, "next part"), reworded(backKey, "clear")}
	}
	switch matches := p.prompt.commands(); len(matches) {
	case 0:
		return slices.Concat(bindingsOf(p.actions), []key.Binding{
			promptKeys.send, fill, reworded(paneKeys.next, "options"), bind("/search /answer /note", "", ""), quitKey, helpKey,
		})
	case 1:
		return []key.Binding{bind(matches[0].Usage(), matches[0].Does, "")}
	default:
		var names []key.Binding
		for _, spec := range matches {
			names = append(names, bind("/"+spec.Name, "", ""))
		}
		return names
	}
}

// suggestion is a next step, shown in the empty prompt.
func (p *playScreen) suggestion() string {
	s := p.snapshot
	part := s.Part(p.options.current)
	switch open := len(s.Unanswered()); {
	case open > 0 && s.TurnsLeft() <= open+1:
		return fmt.Sprintf("%s left and %s to give", txt.Count(s.TurnsLeft(), "turn"), txt.Count(open, "answer"))
	case toSearch(*part) && p.canFill():
		return "ctrl+f fills in the search for the " + part.Aspect.Noun()
	case toSearch(*part):
		return play.SearchForm(s, part.Aspect)
	case s.Counted && !part.Settled && part.Found() == len(part.Preferences):
		return "all found for the " + part.Aspect.Noun() + "; tab to the options and pick"
	}
	if s.MaxQuestions > 0 && s.QuestionsLeft() == 0 {
		return "no questions left; tab to the options and pick"
	}
	return s.Say("one concrete question, naming the part of the {task}")
}

// guidance fills the options pane when there is no table to show. While a search is being typed,
// it shows the opening again, since that has the places and dates and soon scrolls out of the chat.
func (p *playScreen) guidance(width int) (title string, lines []string) {
	t, s := p.app.theme, p.snapshot
	searching := p.focus == chatPane && p.prompt.label() == "Search"
	switch {
	case p.over(), !searching && searched(*s.Part(p.options.current)):
		return "", nil
	case p.guided && !slices.ContainsFunc(s.Parts, searched) && (!searching || len(s.Turns) == 0):
		for _, paragraph := range play.HowToPlay(s) {
			lines = append(lines, wrap(paragraph, width)...)
		}
		return "How to play", lines
	case slices.ContainsFunc(s.Parts, searched):
		lines = append(wrap(s.Opening, width), "")
	}
	if p.canFill() {
		lines = append(lines, t.dim.Render("Still to search. ctrl+f fills one in, and enter sends it:"))
	}
	for _, part := range s.Parts {
		if toSearch(part) {
			lines = append(lines, hang("", play.OfferedSearch(s, part.Aspect), t.accent, width)...)
		}
	}
	return "", lines
}

const marksHelp = "◆ marks a reply that hints at a preference; after a few fruitless questions the {user} may offer one unasked."

func (p *playScreen) showHelp() tea.Cmd {
	commands := keyGroup{title: "Commands"}
	for _, spec := range play.Commands {
		commands.bindings = append(commands.bindings, bind(spec.Usage(), spec.Does, ""))
	}
	k, fill := promptKeys, reworded(fillKey, "fill in a part's search; again for the next part")
	typing := keyGroup{"Typing", append(bindingsOf(p.actions),
		reworded(k.send, "send; plain text is a question"), k.newline, k.older, k.newer, k.page,
		reworded(backKey, "clear the line, or stop waiting for a reply"),
		reworded(paneKeys.next, "complete a command, or go to the next pane"), paneKeys.previous,
	)}
	if p.snapshot.Aids == transcripts.FullAids {
		typing.bindings = slices.Insert(typing.bindings, 0, fill)
	}
	table := optionsHelp(p.snapshot, reworded(playKeys.answer, "answer with the row, after a confirmation"), playKeys.star, playKeys.cross,
		playKeys.note, playKeys.command, reworded(backKey, "back to typing"))
	return p.app.push(newHelp(p.app, append(play.HowToPlay(p.snapshot), p.snapshot.Say(marksHelp)), commands, typing, table))
}
