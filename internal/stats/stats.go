// Package stats estimates means and differences of scores, with people and scenarios as crossed random effects.
// An estimate is a plain average that a reader can check. The model, fitted by REML, gives its standard error.
package stats

import (
	"cmp"
	"math"
	"slices"
)

// Side is one of the two sides of a difference.
type Side int

// A difference is A minus B.
const (
	A Side = iota
	B
)

// Observation is one episode's value, from 0 to 1.
type Observation struct {
	// Person is empty for an agent. One name on both sides is one person.
	Person, Scenario string
	Side             Side
	Value            float64
	// Weight is its part in a Mean, where 0 stands for 1. A Difference ignores it.
	Weight float64
}

// Variances are the parts of one episode's variance. A part that the data cannot tell from Residual is counted there.
type Variances struct {
	Person, Scenario float64
	// PersonBySide and ScenarioBySide are how much a person's or a scenario's effect varies between two sides of people.
	PersonBySide, ScenarioBySide float64
	Residual                     float64
}

// Mean estimates the weighted mean of the values, for people and scenarios like these. It ignores sides.
func Mean(observations []Observation) Result {
	cells := merge(observations, func(o *Observation) { o.Side, o.Weight = A, cmp.Or(o.Weight, 1) })
	var total float64
	for _, c := range cells {
		total += c.Weight
	}
	var mean float64
	for i := range cells {
		cells[i].Weight /= total
		mean += cells[i].Weight * cells[i].Value
	}
	r := estimate(cells)
	r.Estimate, r.MeanA = mean, mean
	r.roomBelow, r.roomAbove = mean, 1-mean
	return r
}

// Difference estimates A's mean minus B's over the scenarios that both have, each weighing the same.
// A side is all people or one agent. Against an agent, the Variances are those of the differences from it.
func Difference(observations []Observation) Result {
	cells := merge(observations, func(o *Observation) { o.Weight = 1 })
	played := map[string][2]tally{}
	var peopled [2]bool
	for _, c := range cells {
		sides := played[c.Scenario]
		sides[c.Side].add(c.Value, c.Weight)
		played[c.Scenario] = sides
		peopled[c.Side] = peopled[c.Side] || c.Person != ""
	}
	cells = slices.DeleteFunc(cells, func(c Observation) bool {
		return played[c.Scenario][A].weight == 0 || played[c.Scenario][B].weight == 0
	})
	shared := float64(distinct(cells, scenarioOf))
	var means [2]float64
	for i, c := range cells {
		cells[i].Weight /= shared * played[c.Scenario][c.Side].weight
		means[c.Side] += cells[i].Weight * c.Value
	}
	if !peopled[A] || !peopled[B] {
		// An agent varies in its own way, so its mean is taken from the other side's values and needs no model.
		agent := B
		if peopled[B] {
			agent = A
		}
		cells = slices.DeleteFunc(cells, func(c Observation) bool { return c.Side == agent })
		for i, c := range cells {
			cells[i].Side, cells[i].Value = A, c.Value-played[c.Scenario][agent].mean()
		}
	}
	r := estimate(cells)
	r.Estimate, r.MeanA, r.MeanB, r.least = means[A]-means[B], means[A], means[B], -1
	r.roomBelow, r.roomAbove = max(means[A], 1-means[B]), max(1-means[A], means[B])
	return r
}

type tally struct{ sum, weight float64 }

func (t *tally) add(value, weight float64) { t.sum, t.weight = t.sum+value*weight, t.weight+weight }
func (t tally) mean() float64              { return t.sum / t.weight }

// merge averages a player's tries at one scenario, which are not independent evidence. Its order is fixed.
func merge(observations []Observation, prepare func(*Observation)) []Observation {
	sorted := slices.Clone(observations)
	for i := range sorted {
		prepare(&sorted[i])
	}
	byCell := func(a, b Observation) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Person, b.Person), cmp.Compare(a.Side, b.Side))
	}
	slices.SortFunc(sorted, func(a, b Observation) int { return cmp.Or(byCell(a, b), cmp.Compare(a.Value, b.Value)) })
	cells := sorted[:0]
	for _, o := range sorted {
		if len(cells) == 0 || byCell(cells[len(cells)-1], o) != 0 {
			cells = append(cells, o)
			continue
		}
		last := &cells[len(cells)-1]
		last.Weight += o.Weight
		last.Value += (o.Value - last.Value) * o.Weight / last.Weight
	}
	return cells
}

func personOf(o Observation) string   { return o.Person }
func scenarioOf(o Observation) string { return o.Scenario }

func distinct(cells []Observation, name func(Observation) string) int {
	names := map[string]bool{}
	for _, c := range cells {
		names[name(c)] = true
	}
	delete(names, "")
	return len(names)
}

// estimate finds how uncertain the weighted sum of the cells is. Each side's weights add up to 1.
func estimate(cells []Observation) Result {
	r := Result{People: distinct(cells, personOf), Scenarios: distinct(cells, scenarioOf)}
	if r.Scenarios < MinScenarios {
		return r
	}
	var sides [2][]Observation
	for _, c := range cells {
		sides[c.Side] = append(sides[c.Side], c)
	}
	clusters, episodes, alike := r.Scenarios, len(cells), 0
	var means [2]float64
	for side, own := range sides {
		if len(own) == 0 {
			continue
		}
		if people := distinct(own, personOf); people > 1 {
			clusters = min(clusters, people)
		}
		episodes, alike = min(episodes, len(own)), alike+commonest(own)
		for _, c := range own {
			means[side] += c.Weight * c.Value
		}
	}
	flatness := math.Pow(float64(alike)/float64(len(cells)), float64(clusters))
	r.blindSpots = []blindSpot{{draws: float64(episodes), force: 1}, {draws: float64(clusters), force: flatness}}
	for i, c := range cells {
		cells[i].Value -= means[c.Side]
	}
	switch {
	case alike == len(cells):
		r.Freedom = float64(clusters - 1)
	case len(cells) == r.Scenarios && r.People <= 1:
		r.byScenario(cells)
	default:
		r.Error, r.Freedom, r.Variances = newModel(cells).fit()
	}
	return r
}

// commonest counts the cells that have the most common value.
func commonest(cells []Observation) int {
	counts, most := map[float64]int{}, 0
	for _, c := range cells {
		value := math.Round(c.Value * 1e9)
		counts[value]++
		most = max(most, counts[value])
	}
	return most
}

// byScenario is Student's t, for one player with one centred cell a scenario.
func (r *Result) byScenario(cells []Observation) {
	n := float64(len(cells))
	var spread float64
	for _, c := range cells {
		spread += c.Weight * c.Weight * c.Value * c.Value
	}
	r.Error, r.Freedom = math.Sqrt(spread*n/(n-1)), n-1
	r.Variances.Residual = r.Error * r.Error * n
}
