package report

import (
	"math"
	"math/rand/v2"
	"slices"

	"userbench/internal/seeded"
)

// Interval is a 95% interval: low, then high.
type Interval [2]float64

const (
	// minClusters is the fewest scenarios that get an interval, and the fewest people that it speaks beyond.
	minClusters = 5
	tail        = 0.025
)

// sample is a weighted mean to be resampled. Values that share a scenario or a person rise and fall together.
type sample struct {
	// floor is the lowest value possible: 0 for scores and -1 for differences. The highest is 1.
	floor             float64
	cells             []cell
	places            map[[3]int]int
	scenarios, people map[string]int
	least, most       float64
}

// cell sums the values of one scenario and its people: none for an agent, and two in a comparison between people.
type cell struct {
	scenario, person, other int
	sum, weight             float64
}

func newSample(floor float64) *sample {
	return &sample{floor: floor, places: map[[3]int]int{}, scenarios: map[string]int{}, people: map[string]int{}, least: 1, most: floor}
}

// number counts names from 1, and gives 0 for none.
func number(names map[string]int, name string) int {
	if name != "" && names[name] == 0 {
		names[name] = len(names) + 1
	}
	return names[name]
}

func (s *sample) add(scenario, person, other string, value, weight float64) {
	key := [3]int{number(s.scenarios, scenario), number(s.people, person), number(s.people, other)}
	place, known := s.places[key]
	if !known {
		place, s.places[key] = len(s.cells), len(s.cells)
		s.cells = append(s.cells, cell{scenario: key[0], person: key[1], other: key[2]})
	}
	s.cells[place].sum += value * weight
	s.cells[place].weight += weight
	s.least, s.most = min(s.least, value), max(s.most, value)
}

func (s *sample) mean() *float64 {
	var m mean
	for _, c := range s.cells {
		m.sum, m.n = m.sum+c.sum, m.n+c.weight
	}
	return m.value()
}

// interval draws scenarios and people independently, and weighs each cell by how often its own were drawn.
func (s *sample) interval(options Options) *Interval {
	if len(s.scenarios) < minClusters {
		return nil
	}
	random := seeded.New(options.Seed, "bootstrap")
	scenarios, people := make([]float64, len(s.scenarios)+1), make([]float64, len(s.people)+1)
	means := make([]float64, 0, options.Resamples)
	for len(means) < options.Resamples {
		if options.stopped() {
			return nil
		}
		draw(random, scenarios)
		draw(random, people)
		var sum, weight float64
		for _, c := range s.cells {
			times := scenarios[c.scenario] * people[c.person] * people[c.other]
			sum, weight = sum+times*c.sum, weight+times*c.weight
		}
		if weight > 0 {
			means = append(means, sum/weight)
		}
	}
	slices.Sort(means)

	clusters := len(s.scenarios)
	if len(s.people) >= minClusters {
		clusters = min(clusters, len(s.people))
	}
	// Plain percentiles are too narrow in a small sample, as z is beside t. Hesterberg's expanded ones are not.
	n := float64(clusters)
	share := math.Erfc(math.Sqrt(n/(n-1))*student(n-1)/math.Sqrt2) / 2
	outside := int(share * float64(len(means)))
	if tidy(s.most-s.least) > 0 {
		clusters = len(s.scenarios)
	}
	return widen(means[outside], means[len(means)-1-outside], *s.mean(), s.floor, clusters)
}

// draw resamples counts[1:]. counts[0] stands for nobody, and is always 1.
func draw(random *rand.Rand, counts []float64) {
	clear(counts)
	counts[0] = 1
	for range len(counts) - 1 {
		counts[1+random.IntN(len(counts)-1)]++
	}
}

// widen allows for what resampling cannot see: a kind of scenario, with any value at all, that is rare enough
// for this many draws to have missed it. It is all the width that a sample with no variation has.
func widen(low, high, mean, floor float64, clusters int) *Interval {
	unseen := 1 - math.Pow(tail, 1/float64(clusters))
	return &Interval{tidy(max(floor, min(low, mean-unseen*(mean-floor)))), tidy(min(1, max(high, mean+unseen*(1-mean))))}
}

// student is the 97.5th percentile of Student's t, by Fisher's expansion. It is within 0.001 from 4 degrees of freedom.
func student(freedom float64) float64 {
	const z = 1.959963984540054
	const z2 = z * z
	terms := []float64{
		(z2 + 1) / 4,
		((5*z2+16)*z2 + 3) / 96,
		(((3*z2+19)*z2+17)*z2 - 15) / 384,
		((((79*z2+776)*z2+1482)*z2-1920)*z2 - 945) / 92160,
	}
	sum := 1.0
	for i, term := range terms {
		sum += term / math.Pow(freedom, float64(i+1))
	}
	return z * sum
}

// Running is a score that is kept up as one agent's episodes finish. Adding and reading take constant time.
// Its interval is a t interval clustered by scenario, close to the bootstrap's. The zero value is ready to use.
type Running struct {
	scenarios map[string]mean
	total     mean
	// These sum each scenario's sum², sum × n and n².
	sumSum, sumN, nN float64
}

// Add counts an episode, unless it is unfinished, mixed or excluded. It does not look for duplicates.
func (r *Running) Add(e Episode) {
	if ownStanding(&e) != Scored {
		return
	}
	if r.scenarios == nil {
		r.scenarios = map[string]mean{}
	}
	before := r.scenarios[e.Content]
	after := before
	after.add(e.Score())
	r.total.add(e.Score())
	r.scenarios[e.Content] = after
	r.sumSum += after.sum*after.sum - before.sum*before.sum
	r.sumN += after.sum*after.n - before.sum*before.n
	r.nN += after.n*after.n - before.n*before.n
}

// Score is nil before the first episode, and its interval is nil while there are too few scenarios.
func (r *Running) Score() (*float64, *Interval) {
	score := r.total.value()
	if len(r.scenarios) < minClusters {
		return score, nil
	}
	m, n := *score, float64(len(r.scenarios))
	spread := max(r.sumSum-2*m*r.sumN+m*m*r.nN, 0)
	half := student(n-1) * math.Sqrt(spread*n/(n-1)) / r.total.n
	return score, widen(m-half, m+half, m, 0, len(r.scenarios))
}
