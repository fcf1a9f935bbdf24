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

// pageSample is the episodes whose conversations the page holds, out of Total scored, errored and unfinished ones.
type pageSample struct {
	Players      []*playerSample
	Shown, Total int
}

// playerSample is one player's share of the sample.
type playerSample struct {
	Label    string
	Episodes []*Episode
	Total    int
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
	return s
}
