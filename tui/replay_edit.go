package tui

import (
	"fmt"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/agent"
	"userbench/internal/judge"
	"userbench/internal/txt"
)

// branchPoint is the current turn, or the one before it if that ended the episode.
func (r *replay) branchPoint() int {
	if turns := r.snapshot.Turns; len(turns) > 0 && (turns[len(turns)-1].Terminated || turns[len(turns)-1].Truncated) {
		return len(turns) - 1
	}
	return r.at()
}

func (r *replay) takeSeat() tea.Cmd {
	log, turn := r.log, r.branchPoint()
	r.pace.playing = false
	return background(r, func() tea.Msg {
		episode, err := r.app.setup.Branch(log, turn, nil)
		return orError(openedMsg{episode: episode}, err)
	})
}

func (r *replay) chooseAgent() tea.Cmd {
	a, log, turn := r.app, r.log, r.branchPoint()
	r.pace.playing = false
	list := &menu{app: a, title: fmt.Sprintf("Who plays on from turn %d?", turn), leave: backKey}
	list.then = func(msg tea.Msg) tea.Cmd {
		opened := msg.(openedMsg)
		return a.replace(list, newWatch(a, opened.agent, opened.episode))
	}
	names := agent.ScriptNames()
	if configured := a.setup.Config.Agent.Name; !slices.Contains(names, configured) {
		names = append([]string{configured}, names...)
	}
	for _, name := range names {
		branch := func() tea.Msg {
			player, err := a.setup.AgentNamed(name)
			if err != nil {
				return err
			}
			episode, err := a.setup.Branch(log, turn, player)
			return orError(openedMsg{episode: episode, agent: player}, err)
		}
		list.add("", txt.Line(name), "", func() tea.Cmd { return list.await(list, branch) })
	}
	return a.push(list)
}

func (r *replay) reviewTurn() tea.Cmd {
	a, log, turn := r.app, r.log, r.at()
	r.pace.playing = false
	choices, err := judge.MarkChoices(log, turn)
	switch {
	case err != nil:
		r.notice = txt.Sentence(err.Error())
		return nil
	case r.path == "":
		r.notice = "The demonstration has no file to keep a review beside."
		return nil
	}
	title := fmt.Sprintf("What should the verdict on turn %d be?", turn)
	list := &menu{app: a, title: title, leave: backKey}
	list.then = func(saved tea.Msg) tea.Cmd {
		r.review = saved.(*judge.Review)
		return a.leave(list)
	}
	list.intro = func(width int) []string { return hang("", log.Turns[turn-1].Content, a.theme.strong, width) }
	put := func(mark judge.Mark) func() tea.Cmd {
		save := func() tea.Msg { return orError(judge.SaveMark(r.path, log, mark)) }
		return func() tea.Cmd { return list.await(list, save) }
	}
	for i, choice := range choices {
		item := menuItem{name: txt.Line(choice.Want + " " + choice.Preference), about: txt.Line(choice.Means), do: put(choice.Mark)}
		if i < 9 {
			item.shortcut = strconv.Itoa(i + 1)
		}
		if choice.Recorded {
			item.name += " (as judged)"
			list.cursor = i
		}
		list.items = append(list.items, item)
	}
	if _, marked := r.review.On(turn); marked {
		list.add("x", "no mark", "remove this turn's review", put(judge.Mark{Turn: turn}))
	}
	return a.push(list)
}
