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

const pitch = "Someone needs you to choose for them, but only hints at what they want. " +
	"Ask the right questions, search the listings and pick the cheapest option that fits. " +
	"On the paper's scenarios, which differ from the built-in ones, its best model scores 0.33."

// Home shows the home screen.
func Home(ctx context.Context, s *setup.Setup) error {
	return run(ctx, s, func(a *app) screen { return newHome(a) })
}

type home struct {
	*menu
	saved []setup.Saved
	score string
	// run says what Set my score will do.
	run string
}

var newRun = fmt.Sprintf("%d new scenarios, then your score beside the agents'", setup.RunLength)

func newHome(a *app) *home {
	h := &home{menu: &menu{app: a, title: "userbench " + runner.ProgramVersion(), leave: exitKey}, run: newRun}
	h.intro = func(width int) []string {
		lines := append([]string{a.theme.accent.Render("UserBench"), ""}, wrap(pitch, width)...)
		if h.score != "" {
			lines = append(append(lines, ""), hang("", h.score, a.theme.strong, width)...)
		}
		if dir := a.setup.OwnDir; dir != "" {
			lines = append(append(lines, ""), hang("", "New episodes are saved in "+txt.Line(dir), a.theme.dim, width)...)
		}
		return lines
	}
	h.then = func(msg tea.Msg) tea.Cmd { return a.push(h.screenFor(msg)) }
	h.list()
	return h
}

// savedListMsg lists the saved episodes, with the person's own score over them.
type savedListMsg struct {
	saved      []setup.Saved
	score, run string
}

// browseMsg names the transcripts to browse.
type browseMsg []string

// opened looks for saved episodes again, since one may just have been played.
func (h *home) opened() tea.Cmd {
	return background(h, func() tea.Msg {
		saved := h.app.setup.Saved()
		found := savedListMsg{saved: saved, score: h.app.setup.OwnScore(saved), run: newRun}
		if finished, underWay := h.app.setup.RunProgress(); underWay {
			found.run = fmt.Sprintf("go on with your run: %d of %d episodes done", finished, setup.RunLength)
		}
		return found
	})
}

func (h *home) receive(msg tea.Msg) tea.Cmd {
	found, listed := msg.(savedListMsg)
	if !listed {
		return h.menu.receive(msg)
	}
	chosen := h.items[h.cursor].shortcut
	h.saved, h.score, h.run = found.saved, found.score, found.run
	h.list()
	// Enter should carry on with a game that was left, not start another beside it.
	switch leadsToPlay := strings.Contains("ctmp", chosen); {
	case leadsToPlay && len(h.unfinished()) > 0:
		chosen = "c"
	case leadsToPlay && chosen != "p" && (h.run != newRun || !isNewcomer(h.saved)):
		chosen = "m"
	}
	h.cursor = max(slices.IndexFunc(h.items, func(item menuItem) bool { return item.shortcut == chosen }), 0)
	return nil
}

func (h *home) screenFor(msg tea.Msg) screen {
	a := h.app
	switch msg := msg.(type) {
	case *transcripts.Transcript:
		return newReplay(a, "", msg, false)
	case openedMsg:
		return newWatch(a, msg.agent, msg.episode)
	case setup.Sitting:
		return newSitting(a, msg, isNewcomer(h.saved))
	}
	return newStoredBrowser(a, msg.(browseMsg))
}

func (h *home) list() {
	a := h.app
	h.items = nil
	switch unfinished := h.unfinished(); {
	case len(unfinished) == 1:
		only := unfinished[0]
		h.add("c", "Continue", describeSaved(only), func() tea.Cmd { return h.await(h, h.resume(only)) })
	case len(unfinished) > 1:
		h.add("c", "Continue", fmt.Sprintf("%d unfinished episodes", len(unfinished)), h.chooseUnfinished)
	}
	h.add("t", "Practice", "learn on an easy scenario that does not count", h.sit(a.dealPractice))
	h.add("m", "Set my score", h.run, h.sit(a.dealScoreRun))
	h.add("w", "Watch", "see the agent "+txt.Line(a.setup.Config.Agent.Name)+" play", h.watch)
	h.leading = len(h.items)
	h.add("p", "Play", "a single episode that counts", h.play)
	h.add("r", "Replay", "browse the saved episodes, or see a demonstration", h.replay)
	h.add("s", "Results", "scores and comparisons for the saved episodes", func() tea.Cmd { return a.push(newResults(a)) })
	h.add("q", "Quit", "", a.pop)
}

func (h *home) unfinished() []setup.Saved {
	return slices.DeleteFunc(slices.Clone(h.saved), func(s setup.Saved) bool { return s.Finished })
}

// isNewcomer reports whether no one has finished an episode yet.
func isNewcomer(saved []setup.Saved) bool {
	return !slices.ContainsFunc(saved, func(s setup.Saved) bool { return s.Finished })
}

func (h *home) sit(deal func() (setup.Sitting, error)) func() tea.Cmd {
	return func() tea.Cmd { return h.await(h, func() tea.Msg { return orError(deal()) }) }
}

func (h *home) play() tea.Cmd {
	return h.await(h, func() tea.Msg {
		episode, err := h.app.setup.Play("", viaScreen)
		return orError(setup.Sitting{Episode: episode}, err)
	})
}

func (h *home) watch() tea.Cmd {
	return h.await(h, func() tea.Msg {
		agent, err := h.app.setup.Agent()
		if err != nil {
			return err
		}
		episode, err := h.app.setup.Watch("", agent)
		return orError(openedMsg{episode: episode, agent: agent}, err)
	})
}

func (h *home) replay() tea.Cmd {
	return h.await(h, func() tea.Msg {
		if paths := h.app.setup.StoredPaths(); len(paths) > 0 {
			return browseMsg(paths)
		}
		return orError(transcripts.Parse("the demonstration", fixtures.Demo))
	})
}

func (h *home) resume(saved setup.Saved) func() tea.Msg {
	return func() tea.Msg {
		episode, err := h.app.setup.Resume(saved.Path)
		if err != nil {
			return err
		}
		return h.app.setup.SittingOf(episode)
	}
}

func (h *home) chooseUnfinished() tea.Cmd {
	list := &menu{app: h.app, title: "Continue", leave: backKey}
	list.then = func(msg tea.Msg) tea.Cmd { return h.app.replace(list, h.screenFor(msg)) }
	for _, saved := range h.unfinished() {
		touched := saved.Touched.Local().Format("Jan _2 15:04")
		list.add("", touched, describeSaved(saved), func() tea.Cmd { return list.await(list, h.resume(saved)) })
	}
	return h.app.push(list)
}

func describeSaved(saved setup.Saved) string {
	var nouns []string
	for _, aspect := range saved.Aspects {
		nouns = append(nouns, aspect.Noun())
	}
	text := fmt.Sprintf("turn %d/%d · %s · %s", saved.Turns, saved.MaxTurns, strings.Join(nouns, ", "), txt.Line(saved.Player))
	if saved.IsPractice() {
		text += " · practice"
	}
	return text
}
