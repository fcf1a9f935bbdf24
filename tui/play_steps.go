package tui

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/runner"
	"userbench/internal/txt"
	"userbench/scenarios"
)

func (p *playScreen) enqueue(job func() tea.Cmd) tea.Cmd {
	p.jobs = append(p.jobs, job)
	return p.advance()
}

// advance starts waiting jobs until one of them has to wait for the disk or the traveller.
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

func (p *playScreen) submit(line string) tea.Cmd {
	if play.AsksForHistory(p.snapshot, line) {
		return p.showHistory()
	}
	parsed, err := play.ParseCommand(line)
	if err != nil {
		return p.refuse(line, txt.Sentence(err.Error()))
	}
	confirmed := line == p.doubted
	p.doubted = ""
	switch parsed.Kind {
	case play.Note:
		aspect, text := p.namedAspect(parsed.Content)
		if text == "" {
			text = parsed.Content
		}
		return p.save(func() error { return p.episode.Note(aspect, text) }, line)
	case play.Options:
		return p.showOptions(line, parsed.Content)
	case play.Status:
		p.focus = trackerPane
		return nil
	case play.Help:
		return p.showHelp()
	case play.Quit:
		return p.app.leave(p)
	}
	switch slip := play.Check(p.snapshot, parsed.Action); {
	case slip == nil, confirmed && !slip.Certain:
		return p.step(line, parsed.Action)
	case slip.Certain:
		return p.refuse(line, slip.Message+" No turn was used.")
	default:
		p.doubted = line
		return p.refuse(line, slip.Message+" Enter confirms, esc cancels.")
	}
}

// namedAspect is the aspect that text starts with, or else the current tab's.
func (p *playScreen) namedAspect(text string) (scenarios.Aspect, string) {
	if aspect, rest := play.CutAspect(text, p.snapshot.Aspects()); aspect != "" {
		return aspect, rest
	}
	return p.options.current, text
}

func (p *playScreen) showOptions(line, argument string) tea.Cmd {
	aspect, filter := p.namedAspect(argument)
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
	if slip := play.Check(p.snapshot, answer); slip != nil {
		p.notice = slip.Message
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

func (p *playScreen) step(line string, action env.Action) tea.Cmd {
	t, number := p.app.theme, len(p.snapshot.Turns)+1
	ctx, cancel := context.WithCancel(p.app.ctx)
	p.cancel, p.chat.back = cancel, 0
	p.chat.pending = func(width int) []string {
		return append(moveLines(t, moveHeading(t, number, "You", action.Choice), "", action.Content, width), t.dim.Render("↳ waiting…"))
	}
	move := runner.Move{Action: action}
	if p.move != nil {
		move = p.move(action)
	}
	return p.save(func() error {
		defer cancel()
		if p.beforeStep != nil {
			if err := p.beforeStep(p.episode); err != nil {
				return err
			}
		}
		return p.episode.Step(ctx, move)
	}, line)
}

// save does something that writes to the transcript, and shows the result. line is kept if it fails.
func (p *playScreen) save(write func() error, line string) tea.Cmd {
	p.busy = true
	return work(p.app, func() (struct{}, error) { return struct{}{}, write() }, func(_ struct{}, err error) tea.Cmd {
		p.busy, p.chat.pending = false, nil
		switch {
		case !p.app.showing(p):
			return nil
		case errors.Is(err, context.Canceled):
			return p.refuse(line, "Stopped. No turn was used.")
		case err != nil:
			if p.public != nil {
				err = p.public(err)
			}
			return p.refuse(line, "No turn was used; enter tries again. "+txt.Sentence(err.Error()))
		}
		return p.refresh()
	})
}

func (p *playScreen) refresh() tea.Cmd {
	before := len(p.snapshot.Turns)
	p.show(p.episode.Snapshot(p.audience))
	if len(p.snapshot.Turns) > before {
		p.prompted = time.Now()
		if open := p.snapshot.Unanswered(); p.lastChoice() == env.Answer && p.snapshot.Part(p.options.current).Settled && len(open) > 0 {
			p.options.current = open[0]
		}
	}
	if p.over() {
		p.jobs = nil
		return p.conclude()
	}
	return p.advance()
}
