package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/txt"
)

// resultMsg is what the seat did with some input. line is kept for another try if that failed.
type resultMsg struct {
	play.Result
	line string
}

func (p *playScreen) enqueue(job func() tea.Cmd) tea.Cmd {
	p.jobs = append(p.jobs, job)
	return p.advance()
}

// advance starts waiting jobs until one of them has to wait for the disk or the user.
func (p *playScreen) advance() tea.Cmd {
	var commands []tea.Cmd
	for !p.busy && len(p.jobs) > 0 {
		job := p.jobs[0]
		p.jobs = p.jobs[1:]
		commands = append(commands, job())
	}
	return tea.Batch(commands...)
}

// refuse keeps a line for another try. What was typed ahead of it stays in the history, unsent.
func (p *playScreen) refuse(line, why string) tea.Cmd {
	p.notice, p.jobs = why, nil
	p.prompt.restore(line)
	return nil
}

// submit prepares the line on the update loop, so that the next key already finds a refusal or another pane.
func (p *playScreen) submit(line string) tea.Cmd {
	result := p.seat.Prepare(line)
	if result.Outcome != play.Ready {
		return p.showResult(line, result)
	}
	command := result.Command
	command.Aspect = p.options.current
	ctx, cancel := context.WithCancel(p.app.ctx)
	p.cancel = cancel
	if command.Kind == play.StepCommand {
		p.showPending(command.Action)
	}
	return p.await(func() tea.Msg {
		defer cancel()
		return resultMsg{Result: p.seat.Apply(ctx, command), line: line}
	})
}

// await holds the waiting jobs back until the seat has done something slow.
func (p *playScreen) await(do func() tea.Msg) tea.Cmd {
	p.busy = true
	return background(p, do)
}

func (p *playScreen) receive(msg tea.Msg) tea.Cmd {
	p.busy, p.chat.pending = false, nil
	switch msg := msg.(type) {
	case resultMsg:
		return p.showResult(msg.line, msg.Result)
	case *play.WishList:
		return p.showWishList(msg)
	case error:
		p.notice = txt.Sentence(msg.Error())
	}
	return nil
}

func (p *playScreen) showResult(line string, result play.Result) tea.Cmd {
	switch result.Outcome {
	case play.Invalid:
		return p.refuse(line, txt.Sentence(result.Err.Error()))
	case play.Refused:
		return p.refuse(line, result.Err.Error()+" No turn was used.")
	case play.Doubted:
		return p.refuse(line, result.Err.Error()+" Enter confirms, esc cancels.")
	case play.Failed:
		if errors.Is(result.Err, context.Canceled) {
			return p.refuse(line, "Stopped. No turn was used.")
		}
		return p.refuse(line, "No turn was used; enter tries again. "+txt.Sentence(result.Err.Error()))
	case play.Requested:
		return p.showRequested(line, result.Command)
	}
	p.show(p.withAnswers(result.Snapshot))
	if result.Outcome == play.Played {
		p.prompted = time.Now()
		answered := result.Command.Choice == env.Answer && p.snapshot.Part(p.options.current).Settled
		if open := p.snapshot.Unanswered(); answered && len(open) > 0 {
			p.options.current = open[0]
		}
	}
	if p.over() {
		p.jobs = nil
		return p.conclude()
	}
	return p.advance()
}

func (p *playScreen) showRequested(line string, command play.Command) tea.Cmd {
	switch command.Kind {
	case play.Options:
		return p.showOptions(line, command.Content)
	case play.History:
		return p.showHistory()
	case play.Help:
		return p.showHelp()
	case play.Quit:
		return p.app.leave(p)
	}
	p.focus = trackerPane
	return nil
}

func (p *playScreen) showOptions(line, argument string) tea.Cmd {
	named, filter := play.CutAspect(argument, p.snapshot.Aspects())
	aspect := cmp.Or(named, p.options.current)
	if filter != "" {
		if err := p.options.tabs[aspect].setFilter(filter); err != nil {
			return p.refuse(line, txt.Sentence(err.Error()))
		}
	}
	p.options.current, p.focus = aspect, optionsPane
	return nil
}

// confirmAnswer takes y and not enter, so that a doubled enter cannot spend a final answer.
func (p *playScreen) confirmAnswer(id string) tea.Cmd {
	answer := env.Action{Choice: env.Answer, Content: id}
	if warning := play.Check(p.snapshot, answer); warning != nil {
		p.notice = warning.Message
		return nil
	}
	question := fmt.Sprintf("Answer %s for the %s? It uses a turn", id, p.options.current.Noun())
	if p.snapshot.SingleChoice {
		question += ", and it is final"
	}
	return p.app.push(p.detailPage(question+". Press y to confirm.",
		action{playKeys.confirm, func() tea.Cmd {
			p.focus = chatPane
			p.jobs = append(p.jobs, func() tea.Cmd { return p.submit(play.Typed(answer)) })
			return p.app.pop()
		}},
		action{bind("esc", "back", "esc", "n", "q"), p.app.pop},
	))
}

func (p *playScreen) showPending(action env.Action) {
	t := p.app.theme
	heading := moveHeading(t, len(p.snapshot.Turns)+1, "You", action.Choice)
	p.chat.back = 0
	p.chat.pending = func(width int) []string {
		return append(moveLines(t, heading, "", action.Content, width), t.dim.Render("↳ waiting…"))
	}
}

// conclude moves on from the last turn: to the form if one is due, and otherwise to whatever follows the episode.
func (p *playScreen) conclude() tea.Cmd {
	switch {
	case !p.snapshot.AwaitsSpec:
		return p.ended(p)
	case p.form != nil:
		return p.app.push(p.form)
	case p.busy:
		return nil
	}
	return p.await(func() tea.Msg { return orError(p.seat.OpenWishList()) })
}
