package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/setup"
	"userbench/internal/txt"
)

// Sit shows an episode to the person in its seat, or a score run's result. It closes the episode when they leave.
func Sit(ctx context.Context, s *setup.Setup, sitting setup.Sitting) error {
	newcomer := isNewcomer(s.Saved())
	return run(ctx, s, func(a *app) screen { return newSitting(a, sitting, newcomer) })
}

// newSitting is newSolo with what the occasion adds: a place in the header, a coach, and what follows the debrief.
func newSitting(a *app, sitting setup.Sitting, newcomer bool) screen {
	if sitting.Result != nil {
		return newScorecard(a, sitting.Result)
	}
	p := newSolo(a, sitting.Episode, newcomer && !sitting.Coached)
	a.progress = sitting.Place()
	closed := p.closed
	p.closed = func() {
		closed()
		a.progress = ""
		if sitting.Number > 0 {
			a.farewell = "Saved. To go on with your score run, choose Set my score, or run play again with --score. " +
				"Transcript: " + sitting.Episode.Path()
		}
	}
	onward := func(label string, deal func() (setup.Sitting, error)) {
		p.next = &action{bind("n", label, "n"), func() tea.Cmd { return a.replace(p, newDealer(a, deal)) }}
	}
	switch {
	case sitting.Practice:
		onward("practise again", a.dealPractice)
	case sitting.Number == setup.RunLength:
		onward("see my score", a.dealScoreRun)
	case sitting.Number > 0:
		onward(fmt.Sprintf("next episode (%d of %d)", sitting.Number+1, setup.RunLength), a.dealScoreRun)
	}
	if sitting.Coached {
		p.seat.Teach(true)
		p.notice, p.tip = "", p.practiceTip
	}
	return p
}

func (a *app) dealPractice() (setup.Sitting, error) { return a.setup.Practice(viaScreen) }

func (a *app) dealScoreRun() (setup.Sitting, error) { return a.setup.ScoreRun(a.ctx, viaScreen) }

func (p *playScreen) practiceTip() string {
	if p.over() {
		return ""
	}
	return p.studyTip()
}

// dealer stands between two sittings while the next is made ready, and says why if it cannot be.
type dealer struct {
	*page
	deal func() (setup.Sitting, error)
}

func newDealer(a *app, deal func() (setup.Sitting, error)) *dealer {
	waiting := func(int) []string { return []string{"One moment…"} }
	return &dealer{page: &page{app: a, title: "userbench", content: waiting}, deal: deal}
}

func (d *dealer) opened() tea.Cmd {
	return background(d, func() tea.Msg { return orError(d.deal()) })
}

func (d *dealer) receive(msg tea.Msg) tea.Cmd {
	if err, failed := msg.(error); failed {
		d.page = &page{
			app: d.app, title: d.title, actions: []action{{bind("esc", "back", "esc", "q", "enter"), d.app.pop}},
			content: func(width int) []string { return wrap(txt.Sentence(err.Error()), width) },
		}
		return nil
	}
	return d.app.replace(d, newSitting(d.app, msg.(setup.Sitting), false))
}

// newScorecard ranks the player among the floors and the scripted agents.
func newScorecard(a *app, result *setup.RunResult) *page {
	const barWidth = 20
	t, card := a.theme, play.NewScorecard(result)
	a.farewell = card.Headline
	you := play.ScoreRow{Name: "you", Score: result.Score}
	rows := append([]play.ScoreRow{you}, card.Others...)
	slices.SortStableFunc(rows, func(a, b play.ScoreRow) int { return cmp.Compare(b.Score, a.Score) })
	content := func(width int) []string {
		lines := slices.Concat(hang("", card.Headline, t.accent, width), wrap(card.Episodes, width))
		lines = append(lines, "", t.strong.Render("On the same scenarios"))
		for _, row := range rows {
			style := t.normal
			if row == you {
				style = t.accent
			}
			filled := int(math.Round(row.Score * barWidth))
			lead := style.Render(fmt.Sprintf("%-8s %.2f %s", row.Name, row.Score, strings.Repeat("█", filled)))
			lines = append(lines, lead+t.dim.Render(strings.Repeat("·", barWidth-filled)+"  "+row.About))
		}
		for _, note := range card.Notes {
			lines = append(append(lines, ""), wrap(note, width)...)
		}
		return lines
	}
	return &page{app: a, title: "My score", content: content, actions: []action{{bind("esc", "leave", "esc", "q"), a.pop}}}
}
