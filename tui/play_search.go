package tui

import (
	"slices"

	"userbench/internal/play"
	"userbench/internal/view"
	"userbench/transcripts"
)

var fillKey = bind("ctrl+f", "fill in a search", "ctrl+f")

func searched(part view.Part) bool { return len(part.Options) > 0 }

func toSearch(part view.Part) bool { return !searched(part) && !part.Settled }

// canFill reports whether the player has this aid, and a part to use it on.
func (p *playScreen) canFill() bool {
	return p.snapshot.Aids == transcripts.FullAids && !p.over() && slices.ContainsFunc(p.snapshot.Parts, toSearch)
}

// fillSearch writes the search for the current part, or the next that needs one. Pressed again, it moves on.
func (p *playScreen) fillSearch() {
	s := p.snapshot
	at := slices.Index(s.Aspects(), p.options.current)
	onItsWay := p.chat.pending != nil && p.prompt.text() == ""
	if p.filled != "" && (p.prompt.label() == "Search" || onItsWay) {
		at = slices.Index(s.Aspects(), p.filled) + 1
	}
	round := slices.Concat(s.Parts[at:], s.Parts[:at])
	aspect := round[slices.IndexFunc(round, toSearch)].Aspect
	// What the player wrote stays in the history.
	if p.filled == "" || p.prompt.text() != play.FilledSearch(s, p.filled) {
		p.prompt.take()
	}
	p.prompt.set(play.FilledSearch(s, aspect))
	p.filled, p.options.current, p.focus = aspect, aspect, chatPane
}
