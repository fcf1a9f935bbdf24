package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
)

// These bound the conversations on a page, so that a browser opens the report of any run.
const (
	mostEpisodes = 200
	mostTurns    = 10_000
)

// sampleEpisodes is the episodes whose conversations the page holds, out of Total scored, errored and unfinished ones.
type sampleEpisodes struct {
	Shelves      []*shelf
	Shown, Total int
}

// shelf is one player's share of the sample.
type shelf struct {
	Label    string
	Episodes []*Episode
	Total    int
}

// HTMLEpisodes lists those whose conversations Write puts on the page.
func HTMLEpisodes(r *Report) []*Episode {
	var all []*Episode
	for _, each := range drawSample(r, mostEpisodes).Shelves {
		all = append(all, each.Episodes...)
	}
	return all
}

// drawSample gives the players equal shares, and passes on what a player cannot fill. It never looks at a result.
func drawSample(r *Report, most int) sampleEpisodes {
	var s sampleEpisodes
	shelves, shelfOf := map[string]*shelf{}, map[string]*shelf{}
	for _, g := range r.Groups {
		if shelves[g.Label] == nil {
			shelves[g.Label] = &shelf{Label: g.Label}
			s.Shelves = append(s.Shelves, shelves[g.Label])
		}
		for _, e := range g.Records {
			shelfOf[e.Path] = shelves[g.Label]
		}
	}

	type ticket struct {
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
	var tickets []ticket
	for _, e := range r.Records {
		if shelfOf[e.Path] != nil && (e.Standing == Scored || e.Standing == Errored || e.Standing == Unfinished) {
			tickets = append(tickets, ticket{episode: e, scenario: lot(e.Content), own: lot(e.ID)})
		}
	}
	shuffle := func() {
		slices.SortFunc(tickets, func(a, b ticket) int {
			return cmp.Or(a.round-b.round, a.try-b.try, cmp.Compare(a.scenario, b.scenario), cmp.Compare(a.own, b.own))
		})
	}
	shuffle()
	tries := map[[2]string]int{}
	for i, t := range tickets {
		key := [2]string{shelfOf[t.episode.Path].Label, t.scenario}
		tickets[i].try = tries[key]
		tries[key]++
	}
	shuffle()
	for i, t := range tickets {
		tickets[i].round = shelfOf[t.episode.Path].Total
		shelfOf[t.episode.Path].Total++
	}
	shuffle()

	drawn, turns := map[*Episode]bool{}, 0
	for _, t := range tickets {
		if len(drawn) == most || turns >= mostTurns {
			break
		}
		drawn[t.episode], turns = true, turns+len(t.episode.Turns)
	}
	s.Total, s.Shown = len(tickets), len(drawn)
	for _, e := range r.Records {
		if drawn[e] {
			shelfOf[e.Path].Episodes = append(shelfOf[e.Path].Episodes, e)
		}
	}
	s.Shelves = slices.DeleteFunc(s.Shelves, func(each *shelf) bool { return len(each.Episodes) == 0 })
	return s
}
