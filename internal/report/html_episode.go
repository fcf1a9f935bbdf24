package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/loss"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// conversation is an episode as the page tells it. It has a Snapshot or a Problem.
type conversation struct {
	*view.Snapshot
	Record  *Episode
	Problem string
	// Failure is what stopped an errored episode.
	Failure string
	// First is set on the first of a player's, which the warning goes before.
	First bool

	number int
	// lost and wasted are empty where the answers are withheld.
	lost   []loss.Part
	wasted []loss.Waste
}

// Conversations reads each transcript only as the template reaches it, so one is in memory at a time.
func (s *playerSample) Conversations() iter.Seq[conversation] {
	return func(yield func(conversation) bool) {
		for i, e := range s.Episodes {
			c, err := readConversation(e)
			if err != nil {
				c = conversation{Record: e, Problem: err.Error()}
			}
			c.First, c.number = i == 0, s.first+i
			if !yield(c) {
				return
			}
		}
	}
}

// HTMLShowsAnswers is false for a person's unfinished episode, since they may read the page and then take it up again.
func HTMLShowsAnswers(e *Episode) bool {
	return e.Player.Kind != transcripts.Human || e.Status == transcripts.Finished
}

func readConversation(e *Episode) (conversation, error) {
	t, err := transcripts.Read(e.Path)
	if err != nil {
		return conversation{}, err
	}
	if t.ID != e.ID || len(t.Turns) < len(e.Turns) || t.Verify() != nil {
		return conversation{}, errors.New(e.Path + " changed while the report was being made")
	}
	audience := view.Researcher
	if !HTMLShowsAnswers(e) {
		audience = view.Audience{View: t.View}
	}
	// A run may have added turns since the figures were made.
	c := conversation{Snapshot: view.At(t, len(e.Turns), audience), Record: e}
	if HTMLShowsAnswers(e) {
		c.lost, c.wasted = loss.Of(t), loss.Wasted(t)
	}
	if e.Standing == Errored && len(t.Failures) > 0 {
		c.Failure = t.Failures[len(t.Failures)-1].Message
	}
	return c, nil
}

// User heads what the simulated user says.
func (c conversation) User() string { return txt.Capital(c.Terms.User) }

// Verb says what a turn was spent on.
func (conversation) Verb(choice env.Choice) string {
	return map[env.Choice]string{env.Search: "searches", env.Ask: "asks", env.Answer: "picks", env.Finish: "finishes"}[choice]
}

// NotesAfter lists what the player wrote down between a turn and the next.
func (c conversation) NotesAfter(turn int) []string {
	var notes []string
	for _, note := range c.Notes {
		if note.After == turn {
			notes = append(notes, note.Text)
		}
	}
	return notes
}

// listing is one option in words.
type listing struct {
	view.Option
	Title, Facts string
	Picked       bool
}

// Listings gives a search's results in the order that the player saw.
func (c conversation) Listings(turn view.Turn) []listing {
	part := c.Part(turn.Aspect)
	var listings []listing
	for _, row := range view.NewTable(part.Options).Rows {
		each := listingOf(row)
		for _, pick := range part.Picks {
			each.Picked = each.Picked || pick.ID == row.ID
		}
		listings = append(listings, each)
	}
	return listings
}

// Describe words an option, which may never have been listed.
func (conversation) Describe(option view.Option) listing {
	return listingOf(view.DescribeOption(option))
}

func listingOf(row *view.Row) listing {
	var facts []string
	for _, detail := range row.Details {
		if detail.Value != row.Title {
			facts = append(facts, detail.Name+": "+detail.Value)
		}
	}
	return listing{Option: row.Option, Title: row.Title, Facts: strings.Join(facts, " · ")}
}

// These bound the conversations on a page, so that a browser opens the report of any run.
const (
	mostEpisodes = 200
	mostTurns    = 10_000
)

// pageSample is the episodes whose conversations the page holds, out of Total scored, errored and unfinished ones.
type pageSample struct {
	Players      []*playerSample
	Shown, Total int
	// numbers gives each conversation's place on the page, by its path.
	numbers map[string]int
}

// playerSample is one player's share of the sample.
type playerSample struct {
	Label    string
	Episodes []*Episode
	Total    int
	// first is the number of the first conversation.
	first int
}

// HTMLEpisodes lists those whose conversations WriteHTML puts on the page.
func HTMLEpisodes(r *Report) []*Episode {
	var all []*Episode
	for _, each := range drawSample(r, mostEpisodes).Players {
		all = append(all, each.Episodes...)
	}
	return all
}

// drawSample gives the players equal shares, and passes on what a player cannot fill. It never looks at a result.
func drawSample(r *Report, most int) pageSample {
	var s pageSample
	byLabel, sampleOf := map[string]*playerSample{}, map[string]*playerSample{}
	for _, g := range r.Groups {
		if byLabel[g.Label] == nil {
			byLabel[g.Label] = &playerSample{Label: g.Label}
			s.Players = append(s.Players, byLabel[g.Label])
		}
		for _, e := range g.Records {
			sampleOf[e.Path] = byLabel[g.Label]
		}
	}

	type candidate struct {
		episode *Episode
		// Every player draws the scenarios in one order, so that their conversations can be compared,
		// and draws a second try at a scenario only after a first at each.
		scenario, own string
		try, round    int
	}
	lot := func(name string) string {
		sum := sha256.Sum256(fmt.Append(nil, r.Seed, " ", name))
		return string(sum[:8])
	}
	var candidates []candidate
	for _, e := range r.Records {
		if sampleOf[e.Path] != nil && e.Standing.counted() {
			candidates = append(candidates, candidate{episode: e, scenario: lot(e.Content), own: lot(e.ID)})
		}
	}
	shuffle := func() {
		slices.SortFunc(candidates, func(a, b candidate) int {
			return cmp.Or(a.round-b.round, a.try-b.try, cmp.Compare(a.scenario, b.scenario), cmp.Compare(a.own, b.own))
		})
	}
	shuffle()
	tries := map[[2]string]int{}
	for i, t := range candidates {
		key := [2]string{sampleOf[t.episode.Path].Label, t.scenario}
		candidates[i].try = tries[key]
		tries[key]++
	}
	shuffle()
	for i, t := range candidates {
		candidates[i].round = sampleOf[t.episode.Path].Total
		sampleOf[t.episode.Path].Total++
	}
	shuffle()

	drawn, turns := map[*Episode]bool{}, 0
	for _, t := range candidates {
		if len(drawn) == most || turns >= mostTurns {
			break
		}
		drawn[t.episode] = true
		turns += len(t.episode.Turns)
	}
	s.Total, s.Shown = len(candidates), len(drawn)
	for _, e := range r.Records {
		if drawn[e] {
			sampleOf[e.Path].Episodes = append(sampleOf[e.Path].Episodes, e)
		}
	}
	s.Players = slices.DeleteFunc(s.Players, func(each *playerSample) bool { return len(each.Episodes) == 0 })
	s.numbers = map[string]int{}
	for _, each := range s.Players {
		each.first = len(s.numbers) + 1
		for i, e := range each.Episodes {
			s.numbers[e.Path] = each.first + i
		}
	}
	return s
}
