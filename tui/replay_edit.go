package tui

import (
	"fmt"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/agent"
	"userbench/internal/judge"
	"userbench/internal/runner"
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
	a, log, turn := r.app, r.log, r.branchPoint()
	r.pace.playing = false
	return work(a, func() (*runner.Episode, error) { return a.setup.Branch(log, turn, nil) }, func(episode *runner.Episode, err error) tea.Cmd {
		if err != nil {
			r.notice = txt.Sentence(err.Error())
			return nil
		}
		seat := newSolo(a, episode, false)
		seat.notice = fmt.Sprintf("This is a branch after turn %d, which no baseline counts. /quit goes back.", turn)
		return a.push(seat)
	})
}

func (r *replay) chooseAgent() tea.Cmd {
	a, log, turn := r.app, r.log, r.branchPoint()
	r.pace.playing = false
	list := &menu{app: a, title: fmt.Sprintf("Who plays on from turn %d?", turn), leave: backKey}
	names := agent.ScriptNames()
	if configured := a.setup.Config.Agent.Name; !slices.Contains(names, configured) {
		names = append([]string{configured}, names...)
	}
	for _, name := range names {
		var agent runner.Agent
		list.items = append(list.items, menuItem{name: txt.Line(name), do: func() tea.Cmd {
			return open(list, func() (_ *runner.Episode, err error) {
				if agent, err = a.setup.AgentNamed(name); err != nil {
					return nil, err
				}
				return a.setup.Branch(log, turn, agent)
			}, func(episode *runner.Episode) tea.Cmd { return a.replace(list, newWatch(a, agent, episode)) })
		}})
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
	list := &menu{app: a, title: fmt.Sprintf("What should the verdict on turn %d be?", turn), leave: backKey}
	list.intro = func(width int) []string { return hang("", log.Turns[turn-1].Content, a.theme.strong, width) }
	put := func(mark judge.Mark) func() tea.Cmd {
		return func() tea.Cmd {
			return open(list, func() (*judge.Review, error) { return judge.SaveMark(r.path, log, mark) }, func(saved *judge.Review) tea.Cmd {
				r.review = saved
				return a.leave(list)
			})
		}
	}
	for i, choice := range choices {
		item := menuItem{name: txt.Line(choice.Want + " " + choice.Preference), about: txt.Line(choice.Means), do: put(choice.Mark)}
		if i < 9 {
			item.shortcut = strconv.Itoa(i + 1)
		}
		if choice.Recorded {
			item.name, list.cursor = item.name+" (as judged)", i
		}
		list.items = append(list.items, item)
	}
	if _, marked := r.review.On(turn); marked {
		list.items = append(list.items, menuItem{"x", "no mark", "remove this turn's review", put(judge.Mark{Turn: turn})})
	}
	return a.push(list)
}

func (r *replay) reviewed(loaded *judge.Review, err error) tea.Cmd {
	if err != nil {
		r.notice = txt.Sentence(err.Error())
	} else {
		r.review = loaded
	}
	return nil
}
