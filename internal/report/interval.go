package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"userbench/internal/seeded"
	"userbench/internal/stats"
)

// Interval is a 95% interval: low, then high.
type Interval [2]float64

const (
	// minClusters is the fewest scenarios that get an interval, and the fewest people for whom it is of use.
	minClusters = stats.MinScenarios
	tail        = stats.Alpha / 2
)

// sample is an agent's weighted sum on each scenario, to be resampled.
type sample []mean

func newSample(observations []stats.Observation) (s sample) {
	places := map[string]int{}
	for _, o := range observations {
		place, known := places[o.Scenario]
		if !known {
			place, places[o.Scenario], s = len(s), len(s), append(s, mean{})
		}
		s[place].sum += o.Value * o.Weight
		s[place].n += o.Weight
	}
	return s
}

func (s sample) mean() *float64 {
	var m mean
	for _, scenario := range s {
		m.sum, m.n = m.sum+scenario.sum, m.n+scenario.n
	}
	return m.value()
}

// interval draws whole scenarios.
func (s sample) interval(options Options) *Interval {
	if len(s) < minClusters {
		return nil
	}
	random := seeded.New(options.Seed, "bootstrap")
	means := make([]float64, options.Resamples)
	for i := range means {
		if options.stopped() {
			return nil
		}
		var m mean
		for range s {
			drawn := s[random.IntN(len(s))]
			m.sum, m.n = m.sum+drawn.sum, m.n+drawn.n
		}
		means[i] = m.sum / m.n
	}
	slices.Sort(means)

	// Plain percentiles are too narrow in a small sample, as z is beside t. Hesterberg's expanded ones are not.
	n := float64(len(s))
	share := math.Erfc(math.Sqrt(n/(n-1))*student(n-1)/math.Sqrt2) / 2
	outside := int(share * float64(len(means)))
	return widen(means[outside], means[len(means)-1-outside], *s.mean(), len(s))
}

// widen allows for what resampling cannot see: a kind of scenario, with any value at all, that is rare enough
// for this many draws to have missed it. It is all the width that a sample with no variation has.
func widen(low, high, mean float64, scenarios int) *Interval {
	unseen := 1 - math.Pow(tail, 1/float64(scenarios))
	return &Interval{tidy(max(0, min(low, mean-unseen*mean))), tidy(min(1, max(high, mean+unseen*(1-mean))))}
}

// student is the 97.5th percentile of Student's t.
func student(freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - tail)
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
	return score, widen(m-half, m+half, m, len(r.scenarios))
}
