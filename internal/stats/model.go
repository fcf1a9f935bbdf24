package stats

import (
	"math"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
)

// The model's parameters. The first four are standard deviations, as multiples of side A's residual one.
const (
	person = iota
	personBySide
	scenario
	scenarioBySide
	// spreadOfB is the log of how much more B's people and residuals vary than A's.
	spreadOfB
	// personOfB is what B's people have on top of that, as a standard deviation.
	personOfB
	parameterCount
)

type parameters [parameterCount]float64

// covariance is that of one person's or scenario's effects on the two sides.
type covariance [2][2]float64

// covariances gives the people's, the scenarios', and each side's residual variance.
func (p parameters) covariances() (people, scenarios covariance, residual [2]float64) {
	// The ridge keeps a covariance invertible when a variance is 0.
	const ridge = 1e-7
	of := func(onA, onB, bySide float64) covariance {
		own := bySide*bySide + ridge
		return covariance{{onA*onA + own, onA * onB}, {onA * onB, onB*onB + own}}
	}
	// The bound is for a side with no variation, whose spread would go to 0.
	spread := math.Exp(2 * math.Tanh(p[spreadOfB]/2))
	people = of(p[person], (p[person]+p[personOfB])*spread, p[personBySide])
	return people, of(p[scenario], p[scenario], p[scenarioBySide]), [2]float64{1, spread * spread}
}

// factor numbers the people or the scenarios.
type factor struct {
	// of gives each cell's level.
	of []int
	// weights sums each level's weights on each side, with B's negative.
	weights [][2]float64
	// effects counts each level once for each side that it is on.
	effects int
}

func newFactor(cells []Observation, name func(Observation) string) factor {
	f, levels := factor{of: make([]int, len(cells))}, map[string]int{}
	for i, c := range cells {
		level, known := levels[name(c)]
		if !known {
			level, levels[name(c)] = len(levels), len(levels)
			f.weights = append(f.weights, [2]float64{})
		}
		if f.weights[level][c.Side] == 0 {
			f.effects++
		}
		f.of[i] = level
		f.weights[level][c.Side] += c.Weight * float64(1-2*c.Side)
	}
	return f
}

// variance is what the factor's effects add to the variance of the estimate.
func (f factor) variance(g covariance) (sum float64) {
	for _, w := range f.weights {
		sum += w[A]*w[A]*g[A][A] + 2*w[A]*w[B]*g[A][B] + w[B]*w[B]*g[B][B]
	}
	return sum
}

// model is value ~ side + (1|person) + (1|person:side) + (1|scenario) + (1|scenario:side), in lme4's notation.
type model struct {
	people, scenarios factor
	// free lists the parameters that the data can tell apart. The others stay 0.
	free           []int
	squaredWeights [2]float64
	likelihood     *likelihood
}

func newModel(cells []Observation) *model {
	m := &model{people: newFactor(cells, personOf), scenarios: newFactor(cells, scenarioOf)}
	var counts [2]int
	for _, c := range cells {
		m.squaredWeights[c.Side] += c.Weight * c.Weight
		counts[c.Side]++
	}
	sides := 1 + min(counts[B], 1)
	people, scenarios := len(m.people.weights), len(m.scenarios.weights)
	// As with Welch's test, unequal spreads matter only between sides of unequal size.
	uneven := sides == 2 && 2*max(counts[A], counts[B]) > 3*min(counts[A], counts[B])
	var peopleOn [2]int
	for _, weights := range m.people.weights {
		for side, weight := range weights {
			if weight != 0 {
				peopleOn[side]++
			}
		}
	}
	// A side shows its own people's spread if it has several, and some of them played more than once.
	showsPeople := func(side Side) bool { return peopleOn[side] > 2 && peopleOn[side] < counts[side] }
	for parameter, free := range [parameterCount]bool{
		person:         m.people.effects > sides && people < len(cells),
		personBySide:   m.people.effects > people+1 && m.people.effects < len(cells),
		scenario:       scenarios < len(cells),
		scenarioBySide: sides == 2 && m.scenarios.effects < len(cells),
		spreadOfB:      uneven,
		personOfB:      uneven && showsPeople(A) && showsPeople(B),
	} {
		if free {
			m.free = append(m.free, parameter)
		}
	}
	m.likelihood = newLikelihood(cells, m.people, m.scenarios)
	return m
}

func (m *model) parameters(free []float64) (p parameters) {
	for i, parameter := range m.free {
		p[parameter] = free[i]
	}
	return p
}

// variance is that of the estimate, as a multiple of side A's residual variance.
func (m *model) variance(p parameters) float64 {
	people, scenarios, residual := p.covariances()
	return m.people.variance(people) + m.scenarios.variance(scenarios) +
		m.squaredWeights[A]*residual[A] + m.squaredWeights[B]*residual[B]
}

// fit gives the estimate's standard error and Satterthwaite's degrees of freedom, at the REML variances.
func (m *model) fit() (standardError, freedom float64, variances Variances) {
	best := make([]float64, len(m.free))
	if len(best) > 0 {
		best = m.minimize()
	}
	p := m.parameters(best)
	_, residual := m.likelihood.deviance(p)
	part := func(parameter int) float64 { return p[parameter] * p[parameter] * residual }
	variances = Variances{
		Person: part(person), PersonBySide: part(personBySide),
		Scenario: part(scenario), ScenarioBySide: part(scenarioBySide), Residual: residual,
	}
	return math.Sqrt(residual * m.variance(p)), m.freedom(best), variances
}

func (m *model) deviance(free []float64) float64 {
	deviance, _ := m.likelihood.deviance(m.parameters(free))
	return deviance
}

func (m *model) minimize() []float64 {
	start := make([]float64, len(m.free))
	for i := range start {
		start[i] = 0.3
	}
	settings := &optimize.Settings{
		Converger:       &optimize.FunctionConverge{Absolute: 1e-3, Iterations: 4 + 4*len(start)},
		FuncEvaluations: 1000,
	}
	// The deviance is finite at the start, so a search that stops early still has a best point.
	result, _ := optimize.Minimize(optimize.Problem{Func: m.deviance}, start, settings, &optimize.NelderMead{SimplexSize: 0.4})
	return result.X
}

// freedom is 2 over the variance of the log of the estimate's variance, by the delta method.
// The residual variance is profiled out, and adds a term of its own.
func (m *model) freedom(best []float64) float64 {
	if len(best) == 0 {
		return m.likelihood.freedom
	}
	settings := &fd.Settings{Formula: fd.Central, Step: 0.005}
	slope := mat.NewVecDense(len(best), fd.Gradient(nil, func(free []float64) float64 {
		p := m.parameters(free)
		_, residual := m.likelihood.deviance(p)
		return math.Log(residual * m.variance(p))
	}, best, settings))
	var curvature mat.SymDense
	fd.Hessian(&curvature, m.deviance, best, settings)
	uncertainty := 2 / m.likelihood.freedom
	var eigen mat.EigenSym
	if eigen.Factorize(&curvature, true) {
		var directions mat.Dense
		eigen.VectorsTo(&directions)
		for i, value := range eigen.Values(nil) {
			// A flat direction trades variances that the data cannot tell apart.
			if along := mat.Dot(slope, directions.ColView(i)); value > 1e-2 {
				uncertainty += 2 * along * along / value
			}
		}
	}
	return max(1, 2/uncertainty)
}
