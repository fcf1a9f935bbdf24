package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
	"userbench/transcripts/fixtures"
)

// viaScreen is how transcripts say that an episode was played here.
const viaScreen = "screen"

const pitch = "A traveller needs a trip booked, but only hints at what they want. " +
	"Ask the right questions, search the listings and pick the cheapest option that fits. " +
	"The best model in the UserBench paper scores 0.33 out of 1."

// Home shows the home screen.
func Home(ctx context.Context, d *setup.Setup) error {
	return run(ctx, d, func(a *app) screen { return newHome(a) })
}

type home struct {
	*menu
	saved []setup.Saved
	score string
}

func newHome(a *app) *home {
	h := &home{menu: &menu{app: a, title: "userbench " + runner.ProgramVersion(), leave: exitKey}}
	h.intro = func(width int) []string {
		lines := append([]string{a.theme.accent.Render("UserBench"), ""}, wrap(pitch, width)...)
		if h.score != "" {
			lines = append(append(lines, ""), hang("", h.score, a.theme.strong, width)...)
		}
		return lines
	}
	h.list()
	return h
}

// opened looks for saved episodes again, since one may just have been played.
func (h *home) opened() tea.Cmd {
	var score string
	return work(h.app, func() ([]setup.Saved, error) {
		saved := h.app.setup.Saved()
		score = h.app.setup.OwnScore(saved)
		return saved, nil
	}, func(saved []setup.Saved, _ error) tea.Cmd {
		h.saved, h.score = saved, score
		h.list()
		// Enter should carry on with a game that was left, not start another beside it.
		if h.cursor <= 1 {
			h.cursor = min(len(h.unfinished()), 1)
		}
		return nil
	})
}

func (h *home) list() {
	h.items = []menuItem{{"p", "Play", "start a new episode", h.play}}
	switch unfinished := h.unfinished(); len(unfinished) {
	case 0:
	case 1:
		h.items = append(h.items, menuItem{"c", "Continue", describeSaved(unfinished[0]), func() tea.Cmd { return h.resume(h.menu, unfinished[0]) }})
	default:
		h.items = append(h.items, menuItem{"c", "Continue", fmt.Sprintf("%d unfinished episodes", len(unfinished)), h.chooseUnfinished})
	}
	h.items = append(h.items, menuItem{"w", "Watch", "see the agent " + txt.Line(h.app.setup.Config.Agent.Name) + " play", h.watch})
	h.items = append(h.items, menuItem{"r", "Replay", "browse the saved episodes, or see a demonstration", h.replay})
	h.items = append(h.items, menuItem{"s", "Results", "scores and comparisons for the saved episodes", func() tea.Cmd { return h.app.push(newResults(h.app)) }})
	h.items = append(h.items, menuItem{"q", "Quit", "", h.app.pop})
}

func (h *home) unfinished() []setup.Saved {
	return slices.DeleteFunc(slices.Clone(h.saved), func(s setup.Saved) bool { return s.Finished })
}

// isNewcomer reports whether no one has finished an episode here yet.
func isNewcomer(saved []setup.Saved) bool {
	return !slices.ContainsFunc(saved, func(s setup.Saved) bool { return s.Finished })
}

func (h *home) play() tea.Cmd {
	a := h.app
	return open(h.menu, func() (*runner.Episode, error) { return a.setup.Play("", viaScreen) }, func(episode *runner.Episode) tea.Cmd {
		return a.push(newSolo(a, episode, isNewcomer(h.saved)))
	})
}

func (h *home) watch() tea.Cmd {
	a := h.app
	var agent runner.Agent
	return open(h.menu, func() (_ *runner.Episode, err error) {
		if agent, err = a.setup.Agent(); err != nil {
			return nil, err
		}
		return a.setup.Watch("", agent)
	}, func(episode *runner.Episode) tea.Cmd { return a.push(newWatch(a, agent, episode)) })
}

func (h *home) replay() tea.Cmd {
	a := h.app
	return open(h.menu, func() (*transcripts.Transcript, error) {
		if a.setup.HasTranscripts() {
			return nil, nil
		}
		return transcripts.Parse("the demonstration", fixtures.Demo)
	}, func(demo *transcripts.Transcript) tea.Cmd {
		if demo != nil {
			return a.push(newReplay(a, "", demo, false))
		}
		return a.push(newBrowser(a, []string{a.setup.Config.Out}, false))
	})
}

func (h *home) chooseUnfinished() tea.Cmd {
	list := &menu{app: h.app, title: "Continue", leave: backKey}
	for _, saved := range h.unfinished() {
		list.items = append(list.items, menuItem{
			name:  saved.Touched.Local().Format("Jan _2 15:04"),
			about: describeSaved(saved),
			do:    func() tea.Cmd { return h.resume(list, saved) },
		})
	}
	return h.app.push(list)
}

func (h *home) resume(from *menu, saved setup.Saved) tea.Cmd {
	a := h.app
	return open(from, func() (*runner.Episode, error) { return a.setup.Resume(saved.Path) }, func(episode *runner.Episode) tea.Cmd {
		return a.replace(from, newSolo(a, episode, isNewcomer(h.saved)))
	})
}

func describeSaved(saved setup.Saved) string {
	var nouns []string
	for _, aspect := range saved.Aspects {
		nouns = append(nouns, aspect.Noun())
	}
	return fmt.Sprintf("turn %d/%d · %s · %s", saved.Turns, saved.MaxTurns, strings.Join(nouns, ", "), txt.Line(saved.Player))
}
