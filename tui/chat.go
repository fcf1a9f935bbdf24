package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// chat is the conversation pane. It wraps each turn once per width, and only when it comes into
// view, so a frame costs the same however long the episode is.
type chat struct {
	// back is how many lines it is scrolled up from the end.
	back, height int
	// pending are the lines of a turn that is under way.
	pending func(width int) []string

	wrappedFor chatKey
	blocks     map[int][]string
}

type chatKey struct {
	width             int
	episode           string
	audience          view.Audience
	counted, labelled bool
}

func (c *chat) box(t *theme, s *view.Snapshot, inner size) box {
	if key := (chatKey{inner.width, s.EpisodeID, s.Audience, s.Counted, s.Labelled}); key != c.wrappedFor {
		c.wrappedFor, c.blocks = key, map[int][]string{}
	}
	c.height = inner.height
	var newestFirst [][]string
	count := 0
	if c.pending != nil {
		newestFirst = append(newestFirst, c.pending(inner.width))
		count = len(newestFirst[0])
	}
	if handed := specLines(t, s, inner.width); handed != nil {
		newestFirst, count = append(newestFirst, handed), count+len(handed)
	}
	if unanswered := unansweredLines(t, s, inner.width); unanswered != nil {
		newestFirst, count = append(newestFirst, unanswered), count+len(unanswered)
	}
	for turn := len(s.Turns); turn >= 0 && count <= c.back+inner.height; turn-- {
		if c.blocks[turn] == nil {
			c.blocks[turn] = chatBlock(t, s, turn, inner.width)
		}
		newestFirst, count = append(newestFirst, c.blocks[turn]), count+len(c.blocks[turn])
	}
	slices.Reverse(newestFirst)
	lines := slices.Concat(newestFirst...)
	c.back = max(min(c.back, len(lines)-inner.height), 0)
	last := len(lines) - c.back
	first := max(last-inner.height, 0)
	return box{title: t.strong.Render("Chat"), status: moreCaption(first > 0, c.back > 0), lines: lines[first:last]}
}

var choiceVerbs = map[env.Choice]string{env.Search: "search", env.Ask: "ask", env.Answer: "answer", env.Finish: "finish"}

// chatBlock draws a turn; turn 0 is the opening.
func chatBlock(t *theme, s *view.Snapshot, number, width int) []string {
	if number == 0 {
		heading := []string{t.strong.Render(txt.Line(s.Speaker()))}
		if s.History != "" {
			heading = append(historyLines(t, s, width), "", t.strong.Render(txt.Line(s.Speaker())+", today"))
		}
		return slices.Concat(heading, personaLines(t, s, width), wrap(s.Opening, width))
	}
	turn := s.Turns[number-1]
	if s.Spectator {
		return narratedTurn(t, s, turn, width)
	}
	heading := moveHeading(t, number, speaker(s, turn.By), turn.Choice)
	if s.Counted {
		verdict := ansi.Truncate(play.TurnVerdict(turn), width-cells(heading)-1, "…")
		heading = spread(heading, t.outcome(turn.Outcome).Render(verdict), width)
	}
	lines := moveLines(t, heading, turn.Thought, turn.Content, width)
	switch {
	case turn.Listed > 0:
		found := fmt.Sprintf("Found %s.", txt.Count(turn.Listed, turn.Aspect.Noun()+" option"))
		lines = append(lines, hang(t.dim.Render("↳ "), found, t.dim, width)...)
	case turn.Cue:
		lines = append(lines, hang(t.cue.Render("◆ "), turn.Feedback, t.strong, width)...)
	default:
		lines = append(lines, hang(t.accent.Render("↳ "), turn.Feedback, t.normal, width)...)
	}
	if turn.Revealed != "" {
		lines = append(lines, hang(t.dim.Render("  = "), s.RevealedWish(turn), t.dim, width)...)
	}
	return append(lines, experienceLines(t, s, turn, width)...)
}

// moveLines draws the player's half of a turn.
func moveLines(t *theme, heading, thought, content string, width int) []string {
	lines := []string{"", heading}
	if thought != "" {
		lines = append(lines, hang(t.dim.Render("» "), thought, t.dim, width)...)
	}
	if content != "" {
		lines = append(lines, wrap(content, width)...)
	}
	return lines
}

func moveHeading(t *theme, number int, who string, choice env.Choice) string {
	return t.accent.Render(fmt.Sprintf("%d %s", number, who)) + t.dim.Render(" · "+cmp.Or(choiceVerbs[choice], "thinking"))
}

func speaker(s *view.Snapshot, actor transcripts.Actor) string {
	if actor.Kind == transcripts.Human && !s.Spectator {
		return "You"
	}
	return txt.Line(actor.Name)
}

// historyLines draws the earlier tasks, or nothing if the episode has none.
func historyLines(t *theme, s *view.Snapshot, width int) []string {
	var lines []string
	for line := range strings.Lines(s.History) {
		switch who, said, _ := strings.Cut(line, ": "); who {
		case s.Speaker():
			lines = append(lines, hang(t.accent.Render("↳ "), said, t.normal, width)...)
		case "Agent":
			lines = append(lines, hang("", line, t.dim, width)...)
		default:
			lines = append(lines, hang("", line, t.strong, width)...)
		}
	}
	return lines
}

func (p *playScreen) showHistory() tea.Cmd {
	t, s := p.app.theme, p.snapshot
	return p.app.push(&page{
		app: p.app, title: s.Say("Earlier {task}s (/history shows them again)"),
		content: func(width int) []string { return historyLines(t, s, width) },
		actions: []action{{bind("enter", s.Say("on to today's {task}"), "enter", "esc"), p.app.pop}},
	})
}
