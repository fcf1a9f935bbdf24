package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"userbench/internal/judge"
	"userbench/internal/modes"
	"userbench/internal/stats"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Wins is how often one judge, for one persona, preferred each of two groups.
type Wins struct {
	Judge transcripts.Actor `json:"judge"`
	// Persona is "none", "random" for drawn ones, or its facets.
	Persona string `json:"persona"`
	// A and B are labels, and GroupA and GroupB places in the report's Groups.
	A         string `json:"a"`
	B         string `json:"b"`
	GroupA    int    `json:"group_a"`
	GroupB    int    `json:"group_b"`
	Slice     string `json:"slice,omitempty"`
	Scenarios int    `json:"scenarios"`
	// Pairs is the sum of the five counts after it. Ties holds a person's "neither", and Splits the orders that disagreed.
	Pairs      int `json:"pairs"`
	WinsA      int `json:"wins_a"`
	WinsB      int `json:"wins_b"`
	Ties       int `json:"ties"`
	Splits     int `json:"splits"`
	Unreadable int `json:"unreadable"`
	// A rate is a share of all the pairs, with each scenario weighing the same.
	RateA    float64   `json:"win_rate_a"`
	RateACI  *Interval `json:"win_rate_a_ci"`
	RateB    float64   `json:"win_rate_b"`
	RateBCI  *Interval `json:"win_rate_b_ci"`
	Margin   float64   `json:"margin"`
	MarginCI *Interval `json:"margin_ci"`
	// Significance is that of the margin.
	Significance
	// Differs is as in a Comparison.
	Differs map[string][2]string `json:"differs,omitempty"`
}

// contest is what is never pooled.
type contest struct {
	judge          transcripts.Actor
	persona        string
	groupA, groupB int
}

// judgedPair is one judged pair, turned to face as its contest does.
type judgedPair struct {
	a, b    *Episode
	outcome judge.Choice
}

// addWins leaves a report with no stored comparison as it is.
func (r *Report) addWins(options Options) {
	stored := map[*judge.Record]bool{}
	for _, e := range r.Records {
		for _, record := range e.verdicts {
			stored[record] = true
		}
	}
	if len(stored) == 0 {
		return
	}
	if cutsEpisodes(r.By) {
		r.Notes = append(r.Notes, "Win rates are for whole episodes, so this breakdown has none.")
		return
	}
	contests, halfJudged, amongPeople := r.contests()
	unused := len(stored) - halfJudged - amongPeople
	for c, judgedPairs := range contests {
		r.Wins, unused = append(r.Wins, r.tally(c, judgedPairs, options)), unused-len(judgedPairs)
	}
	slices.SortFunc(r.Wins, func(x, y Wins) int {
		return cmp.Or(prefer(x.Judge.Kind == transcripts.Model, y.Judge.Kind == transcripts.Model),
			cmp.Compare(describe(x.Judge), describe(y.Judge)),
			cmp.Compare(x.Judge.Endpoint, y.Judge.Endpoint), cmp.Compare(x.Persona, y.Persona), x.GroupA-y.GroupA, x.GroupB-y.GroupB)
	})
	tables := map[contest][]*Significance{}
	for i, w := range r.Wins {
		table := contest{judge: w.Judge, persona: w.Persona}
		tables[table] = append(tables[table], &r.Wins[i].Significance)
	}
	adjust(tables)
	note := func(count int, format string) {
		if count > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf(format, txt.Count(count, "comparison")))
		}
	}
	note(halfJudged, "Win rates leave out %s judged in one order only. Run the same compare again to finish.")
	note(amongPeople, "Win rates leave out %s between two people of one group; --by player shows them.")
	note(unused, "Win rates leave out %s whose episodes are not both scored here, by different players under comparable conditions.")
	if slices.ContainsFunc(r.Wins, func(w Wins) bool { return w.MarginCI == nil }) {
		r.Notes = append(r.Notes, fmt.Sprintf("A win rate on fewer than %d scenarios has no interval.", minClusters))
	}
}

func (r *Report) contests() (contests map[contest][]judgedPair, halfJudged, amongPeople int) {
	episodes, groupOf := map[string]*Episode{}, map[*Episode]int{}
	for i, g := range r.Groups {
		for _, e := range g.scored {
			episodes[e.ID], groupOf[e] = e, i
		}
	}
	contests = map[contest][]judgedPair{}
	for _, g := range r.Groups {
		for _, e := range g.scored {
			for _, record := range e.verdicts {
				b := judgedPair{e, episodes[record.B], record.Outcome()}
				switch {
				case record.A != e.ID || b.b == nil || !opposed(b.a, b.b):
				case b.outcome == "":
					halfJudged++
				case groupOf[b.a] == groupOf[b.b]:
					amongPeople++
				default:
					// As in the gap to the humans, people are the side that an agent is measured from.
					if cmp.Or(prefer(b.a.person() == "", b.b.person() == ""), groupOf[b.a]-groupOf[b.b]) > 0 {
						b = judgedPair{b.b, b.a, b.outcome.Swapped()}
					}
					c := contest{record.Judge, personaName(record.Persona), groupOf[b.a], groupOf[b.b]}
					contests[c] = append(contests[c], b)
				}
			}
		}
	}
	return contests, halfJudged, amongPeople
}

// personaName takes drawn personas as one population, as a group's conditions do.
func personaName(p *transcripts.Persona) string {
	switch {
	case p == nil:
		return "none"
	case p.Drawn:
		return "random"
	}
	return modes.PersonaSummary(p)
}

func (r *Report) tally(c contest, judgedPairs []judgedPair, options Options) Wins {
	a, b := r.Groups[c.groupA], r.Groups[c.groupB]
	w := Wins{
		Judge: c.judge, Persona: c.persona, Pairs: len(judgedPairs), Differs: favouring(a, b),
		A: a.Label, B: b.Label, GroupA: c.groupA, GroupB: c.groupB,
	}
	if splitsGroups(r.By) && a.Slice == b.Slice {
		w.Slice = a.Slice
	}
	// Ids are random, so an order by play keeps the draws the same for the same results.
	slices.SortStableFunc(judgedPairs, func(x, y judgedPair) int {
		return cmp.Or(cmp.Compare(x.a.Content, y.a.Content), cmp.Compare(x.a.person(), y.a.person()),
			cmp.Compare(x.b.person(), y.b.person()))
	})
	onScenario := map[string]float64{}
	for _, each := range judgedPairs {
		onScenario[each.a.Content]++
	}
	counts := map[judge.Choice]*int{
		judge.A: &w.WinsA, judge.B: &w.WinsB, judge.Tie: &w.Ties, judge.Neither: &w.Ties,
		judge.Split: &w.Splits, judge.Unreadable: &w.Unreadable,
	}
	for _, each := range judgedPairs {
		*counts[each.outcome]++
	}
	observeAs := func(value func(judge.Choice) float64) (underA, underB []stats.Observation) {
		for _, each := range judgedPairs {
			o := stats.Observation{Scenario: each.a.Content, Value: value(each.outcome), Weight: 1 / onScenario[each.a.Content]}
			o.Person = each.a.person()
			underA = append(underA, o)
			o.Person = each.b.person()
			underB = append(underB, o)
		}
		return underA, underB
	}
	rate := func(winner judge.Choice) (float64, *Interval) {
		underA, underB := observeAs(func(outcome judge.Choice) float64 { return float64(oneIf(outcome == winner)) })
		if a.Kind != transcripts.Human {
			share, interval := meanOf(underB, options)
			return *share, interval
		}
		result := meanOfPairs(underA, underB)
		return tidy(result.Estimate), intervalOf(result)
	}
	w.Scenarios = len(onScenario)
	w.RateA, w.RateACI = rate(judge.A)
	w.RateB, w.RateBCI = rate(judge.B)

	// A's points, with a half for a draw, run from 0 to 1 as the margin runs from -1 to 1.
	points := meanOfPairs(observeAs(func(outcome judge.Choice) float64 {
		return float64(1+oneIf(outcome == judge.A)-oneIf(outcome == judge.B)) / 2
	}))
	w.Margin, w.Significance = tidy(2*points.Estimate-1), significanceOf(points, 0.5)
	if ends := intervalOf(points); ends != nil {
		w.MarginCI = &Interval{tidy(2*ends[0] - 1), tidy(2*ends[1] - 1)}
	}
	return w
}

// winTables gives each judge and persona its rates, then the counts behind them.
func (r *Report) winTables() []Table {
	var tables []Table
	for i, w := range r.Wins {
		if i == 0 || w.Judge != r.Wins[i-1].Judge || w.Persona != r.Wins[i-1].Persona {
			tables = append(tables, emptyWinTables(w)...)
		}
		rates, counts := &tables[len(tables)-2], &tables[len(tables)-1]
		a, b := w.A, w.B
		if w.Slice != "" {
			a, b = a+" / "+w.Slice, b+" / "+w.Slice
		}
		rates.Rows = append(rates.Rows,
			[]string{a, w.B, decimal(&w.RateA), span(w.RateACI, "%.3f"), PValue(w.P), PValue(w.PHolm)},
			[]string{b, w.A, decimal(&w.RateB), span(w.RateBCI, "%.3f"), PValue(w.P), PValue(w.PHolm)})
		for _, note := range notTheSame(w.Differs, w.A, w.B) {
			if !slices.Contains(rates.Notes, note) {
				rates.Notes = append(rates.Notes, note)
			}
		}
		row := []string{a, w.B}
		for _, count := range []int{w.Scenarios, w.WinsA, w.WinsB, w.Ties, w.Splits, w.Unreadable} {
			row = append(row, strconv.Itoa(count))
		}
		counts.Rows = append(counts.Rows, row[:len(counts.Head)])
	}
	return tables
}

func emptyWinTables(w Wins) []Table {
	rates := Table{Head: []string{"Player", "Against", "Win rate", "95% interval", "p", "Holm p"}, TextColumns: 2}
	rates.joined = "Player"
	counts := Table{Head: []string{"A", "B", "Scenarios", "A won", "B won", "Neither"}, TextColumns: 2}
	by := fmt.Sprintf("%s, a person; persona: %s", w.Judge.Name, w.Persona)
	rates.Notes = []string{"One person's own preferences, on pairs that they chose, and not blind."}
	if w.Judge.Kind == transcripts.Model {
		setup := w.Judge.Setup
		if w.Judge.Endpoint != "" {
			setup += " endpoint=" + w.Judge.Endpoint
		}
		by = fmt.Sprintf("%s, a model (prompt %s, %s); persona: %s", w.Judge.Name, w.Judge.Version, setup, w.Persona)
		rates.Notes = []string{"A win needs both orders to agree. Ties, splits and unreadable verdicts count as a win for neither."}
		counts.Head = append(counts.Head[:5], "Tie", "Split", "Unreadable")
	}
	rates.Notes = append(rates.Notes, "A pair's p is for the difference between its two rates. "+holmNote)
	rates.Title, counts.Title = "Win rates as judged by "+by, "Pairs as judged by "+by
	return []Table{rates, counts}
}

// opposed reports whether two episodes may be weighed against each other: as in a comparison of
// their groups, and with the same persona, since drawn ones vary within a group.
func opposed(a, b *Episode) bool {
	return a.Standing == Scored && b.Standing == Scored && a.Content == b.Content && groupKey(a, true) != groupKey(b, true) &&
		len(a.Conditions.differences(b.Conditions, fixed, rule)) == 0 && judge.SamePersona(a.Persona, b.Persona)
}

// Pairs lists the episodes that a judge may compare, each try against every other. The order goes round
// the scenarios, so any first part is a fair sample, and it depends on no score and no order of files.
func Pairs(episodes []Episode) []judge.Pair {
	records := Standings(episodes)
	type ranked struct {
		judge.Pair
		round int
		draw  string
	}
	var all []ranked
	for content, same := range byScenario(where(records, Standing.scored)) {
		rounds, draw := map[[2]string]int{}, shortDigest(content)+content
		for i, a := range same {
			for _, b := range same[i+1:] {
				if !opposed(a, b) {
					continue
				}
				one, other := groupKey(a, true), groupKey(b, true)
				players := [2]string{min(one, other), max(one, other)}
				pair := judge.Pair{
					A: judge.Episode{ID: a.ID, Path: a.Path}, B: judge.Episode{ID: b.ID, Path: b.Path},
					Scenario: a.Scenario, Persona: a.Persona,
				}
				all = append(all, ranked{pair, rounds[players], draw})
				rounds[players]++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Or(a.round-b.round, cmp.Compare(a.draw, b.draw)) })
	pairs := make([]judge.Pair, len(all))
	for i, each := range all {
		pairs[i] = each.Pair
	}
	return pairs
}

// attachVerdicts gives each episode the comparisons that name it, and returns the files that are damaged.
func attachVerdicts(episodes []Episode) (damaged []Damaged) {
	paths := make([]string, len(episodes))
	for i := range episodes {
		paths[i] = episodes[i].Path
	}
	records, faults := judge.LoadRecords(paths)
	naming := map[string][]*judge.Record{}
	for _, record := range records {
		naming[record.A], naming[record.B] = append(naming[record.A], record), append(naming[record.B], record)
	}
	for i := range episodes {
		episodes[i].verdicts = naming[episodes[i].ID]
	}
	for _, fault := range faults {
		damaged = append(damaged, Damaged{Path: fault.Path, Problem: fault.Err.Error()})
	}
	return damaged
}
