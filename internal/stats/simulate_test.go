package stats

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"userbench/internal/seeded"
)

var studies = flag.Int("studies", 0, "simulate `N` studies of every design, and print the coverage")

// The kinds of estimate.
const (
	mean       = "mean"
	agent      = "agent"
	conditions = "conditions"
	samePeople = "same"
	agents     = "agents"
)

// design is a simulated study. A's true score is level, and B's is gap lower.
type design struct {
	kind                        string
	people, episodes, scenarios int
	level, gap                  float64
	// peopleOfB is set if it differs from A's.
	peopleOfB int
	// ragged draws each person's scenarios at random, and has some leave early. Otherwise they are dealt in turn.
	ragged bool
	// unlike doubles the spread of people's skill.
	unlike bool
}

func (d design) String() string {
	text := fmt.Sprintf("%s %d+%dx%d/%d level=%v gap=%v ragged=%v",
		d.kind, d.people, d.peopleOfB, d.episodes, d.scenarios, d.level, d.gap, d.ragged)
	if d.unlike {
		text += " unlike"
	}
	return text
}

// These are standard deviations on the probit scale.
const usualSkillSpread, easeSpread, strengthSpread = 0.5, 0.5, 0.25

// simulate plays episodes of two aspects. Each is right by a probit model, and then scores 1 or, one time in four, 0.8.
func (d design) simulate(random *rand.Rand) (observations []Observation) {
	normals := func(n int, spread float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = spread * random.NormFloat64()
		}
		return values
	}
	skillSpread := usualSkillSpread
	if d.unlike {
		skillSpread *= 2
	}
	ease, skills := normals(d.scenarios, easeSpread), normals(d.people, skillSpread)
	for side, level := range []float64{d.level, d.level - d.gap} {
		isAgent := d.kind == agents || d.kind == agent && side == 1
		if d.kind == mean && side == 1 {
			break
		}
		if side == 1 && d.kind != samePeople {
			skills = normals(d.people, skillSpread)
			if d.peopleOfB > 0 {
				skills = normals(d.peopleOfB, skillSpread)
			}
		}
		// An agent's strengths by scenario vary as much as people do, so both have the same total.
		strengths := normals(d.scenarios, strengthSpread)
		total := math.Sqrt(1 + skillSpread*skillSpread + easeSpread*easeSpread + strengthSpread*strengthSpread)
		centre := total * distuv.UnitNormal.Quantile(level/0.95)
		play := func(name string, scenario int, skill float64) {
			o := Observation{Person: name, Scenario: strconv.Itoa(scenario), Side: Side(side)}
			for range 2 {
				if centre+skill+ease[scenario]+strengths[scenario] > random.NormFloat64() {
					o.Value += []float64{0.5, 0.5, 0.5, 0.4}[random.IntN(4)]
				}
			}
			observations = append(observations, o)
		}
		if isAgent {
			for scenario, strength := range normals(d.scenarios, skillSpread) {
				play("", scenario, strength)
			}
			continue
		}
		for p, name, hand := 0, "", []int(nil); p < len(skills); p++ {
			name, hand = fmt.Sprint(side, "-", p), d.deal(random, p)
			if d.kind == samePeople {
				name, hand = strconv.Itoa(p), d.deal(random, (p+side)%d.people)
			}
			for _, scenario := range hand {
				play(name, scenario, skills[p])
			}
		}
	}
	return observations
}

func (d design) deal(random *rand.Rand, p int) (hand []int) {
	if d.ragged {
		return random.Perm(d.scenarios)[:d.episodes-random.IntN(2)*random.IntN(d.episodes)]
	}
	for i := p * d.episodes; len(hand) < d.episodes; i++ {
		// Each round of the deck starts one later, so that the same scenarios do not always go together.
		hand = append(hand, (i+p*d.episodes/d.scenarios)%d.scenarios)
	}
	return hand
}

func (d design) estimate(observations []Observation) (r Result, truth float64) {
	if d.kind == mean {
		return Mean(observations), d.level
	}
	return Difference(observations), d.gap
}

// outcome holds shares of the studies that had an interval.
type outcome struct{ covered, found, halfWidth float64 }

func (d design) run(t *testing.T, studies int) (o outcome) {
	random, known := seeded.New("coverage", d.String()), 0.0
	for range studies {
		r, truth := d.estimate(d.simulate(random))
		if !r.Known() {
			continue
		}
		known++
		low, high := r.Interval()
		covers := low <= truth && truth <= high
		if covers != (r.P(truth) >= Alpha) || !(low < high) {
			t.Fatalf("%v: [%v, %v] has p = %v for %v", d, low, high, r.P(truth), truth)
		}
		if covers {
			o.covered++
		}
		if r.P(0) < Alpha {
			o.found++
		}
		o.halfWidth += (high - low) / 2
	}
	o = outcome{covered: o.covered / known, found: o.found / known, halfWidth: o.halfWidth / known}
	t.Logf("%-58v covered %.1f%%, found %.1f%%, half-width %.3f", d, 100*o.covered, 100*o.found, o.halfWidth)
	return o
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	for _, kind := range []string{mean, agent, conditions, samePeople, agents} {
		// The bounds are three standard errors of 300 studies from 95%.
		d := design{kind: kind, people: 12, episodes: 4, scenarios: 16, level: 0.6}
		if o := d.run(t, 300); o.covered < 0.912 || o.covered > 0.988 {
			t.Errorf("%v covers %.3f", d, o.covered)
		}
	}
}

func TestFifteenPeopleASideShowAGapOfAQuarter(t *testing.T) {
	d := design{kind: conditions, people: 15, episodes: 4, scenarios: 12, level: 0.7, gap: 0.25}
	if o := d.run(t, 100); o.found < 0.65 || o.halfWidth > 0.2 {
		t.Errorf("got %+v", o)
	}
}

func TestCoverageInFull(t *testing.T) {
	if *studies == 0 {
		t.Skip("needs -studies")
	}
	sized := func(sizes ...[3]int) (designs []design) {
		for _, size := range sizes {
			for _, kind := range []string{mean, agent, conditions} {
				designs = append(designs, design{kind: kind, people: size[0], episodes: size[1], scenarios: size[2], level: 0.6})
			}
		}
		return designs
	}
	for name, designs := range map[string][]design{
		"usual": sized([3]int{10, 2, 12}, [3]int{10, 8, 12}, [3]int{10, 4, 100}, [3]int{30, 4, 24}, [3]int{100, 2, 12}),
		"large": sized([3]int{100, 8, 50}),
		"small": sized([3]int{2, 6, 12}, [3]int{3, 4, 12}, [3]int{5, 4, 12}, [3]int{20, 3, 5}, [3]int{20, 1, 12}),
		"few": {
			{kind: mean, people: 2, episodes: 8, scenarios: 12, level: 0.6, unlike: true},
			{kind: mean, people: 3, episodes: 8, scenarios: 12, level: 0.6, unlike: true},
			{kind: mean, people: 5, episodes: 8, scenarios: 12, level: 0.6, unlike: true},
			{kind: conditions, people: 2, episodes: 8, scenarios: 12, level: 0.6, unlike: true},
			{kind: conditions, people: 3, episodes: 8, scenarios: 12, level: 0.6, unlike: true},
		},
		"uneven": {
			{kind: conditions, people: 10, peopleOfB: 40, episodes: 4, scenarios: 12, level: 0.6},
			{kind: conditions, people: 10, peopleOfB: 40, episodes: 4, scenarios: 12, level: 0.5, gap: -0.38},
		},
		"awkward": {
			{kind: mean, people: 10, episodes: 8, scenarios: 24, level: 0.6, unlike: true},
			{kind: conditions, people: 10, episodes: 8, scenarios: 24, level: 0.6, unlike: true},
			{kind: mean, people: 10, episodes: 4, scenarios: 12, level: 0.88},
			{kind: mean, people: 20, episodes: 4, scenarios: 24, level: 0.15},
			{kind: mean, people: 20, episodes: 6, scenarios: 30, level: 0.6, ragged: true},
			{kind: agent, people: 20, episodes: 6, scenarios: 30, level: 0.7, gap: 0.4, ragged: true},
			{kind: conditions, people: 15, episodes: 6, scenarios: 20, level: 0.6, ragged: true},
			{kind: samePeople, people: 12, episodes: 3, scenarios: 12, level: 0.6},
			{kind: agents, scenarios: 12, level: 0.6},
			{kind: agents, scenarios: 100, level: 0.6},
		},
		"power": {{kind: conditions, people: 15, episodes: 4, scenarios: 12, level: 0.7, gap: 0.25}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, d := range designs {
				d.run(t, *studies)
			}
		})
	}
}

func BenchmarkEstimate(b *testing.B) {
	for _, size := range [][3]int{{15, 4, 12}, {50, 4, 40}, {10_000, 4, 100}, {10_000, 4, 3000}} {
		for _, kind := range []string{mean, conditions} {
			d := design{kind: kind, people: size[0], episodes: size[1], scenarios: size[2], level: 0.6}
			observations := d.simulate(seeded.New("benchmark"))
			b.Run(fmt.Sprint(kind, size), func(b *testing.B) {
				for b.Loop() {
					d.estimate(observations)
				}
			})
		}
	}
}
