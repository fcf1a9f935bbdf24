package study

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat/distuv"

	"userbench/internal/seeded"
	"userbench/internal/stats"
)

// Aim is what a study is to measure.
type Aim string

// ScoreMargin is half the width of the human score's interval. The others are differences that the study can find.
const (
	ScoreMargin       Aim = "score_margin"
	BetweenConditions Aim = "between_conditions"
	GapToModel        Aim = "gap_to_model"
)

// unlimited stands for so many people that only the scenarios leave any doubt.
const unlimited = 0

// simulator plays studies of one design, in which a score is a mean plus normal effects.
type simulator struct {
	Spread
	seed                int64
	scenarios, episodes int
	// comparisons counts the pairs of conditions, over which Holm's adjustment is made.
	comparisons int
	power       float64
}

// trial is one simulated study. reach is how far its estimate had to be from 0 to count as a difference,
// and deviation is the true standard error under its assignment.
type trial struct{ reach, deviation float64 }

// resolves gives the mean margin, or the least difference that is found with the wanted power. people is for each condition.
func (s simulator) resolves(ctx context.Context, aim Aim, people int) (float64, error) {
	trials := make([]trial, s.trials(aim, people))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		workers.Go(func() error {
			if ctx.Err() == nil {
				trials[i] = s.run(aim, people, i)
			}
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return 0, err
	}
	if aim == ScoreMargin {
		return meanOver(trials, func(t trial) float64 { return t.reach }), nil
	}
	// A normal estimate is independent of its interval's width, so each trial gives a chance and not just a yes or no.
	low, high := 0.0, 4.0
	for high-low > 1e-5 {
		middle := (low + high) / 2
		found := func(t trial) float64 { return distuv.UnitNormal.CDF((middle - t.reach) / t.deviation) }
		if meanOver(trials, found) < s.power {
			low = middle
		} else {
			high = middle
		}
	}
	return high, nil
}

func meanOver(trials []trial, value func(trial) float64) (mean float64) {
	for _, t := range trials {
		mean += value(t) / float64(len(trials))
	}
	return mean
}

// trials is lower for larger studies, which are slow to fit and whose intervals vary little.
func (s simulator) trials(aim Aim, people int) int {
	if people == unlimited {
		return max(20, 20_000/s.scenarios)
	}
	smaller := min(people, s.scenarios)
	trials := min(400, 200_000/(smaller*smaller), 200_000/(people*s.episodes))
	if aim == BetweenConditions {
		trials /= 5
	}
	return max(6, trials)
}

// run gives the trials of one number the same effects at every size, so that more people never look worse by chance.
func (s simulator) run(aim Aim, people, number int) trial {
	shared := normals(seeded.New(s.seed, "study plan", number), s.scenarios, s.sharedScenario())
	observations := s.side(stats.A, people, number, shared)
	if aim == ScoreMargin {
		return trial{reach: reach(stats.Mean(observations), people, 1)}
	}
	if aim == GapToModel {
		random := seeded.New(s.seed, "study plan", number, "model")
		own := normals(random, s.scenarios, math.Hypot(s.ScenarioBySide, s.Residual))
		observations = append(observations, s.oneEach(stats.B, shared, own)...)
	} else {
		observations = append(observations, s.side(stats.B, people, number, shared)...)
	}
	result := stats.Difference(observations)
	if !result.Known() {
		return trial{reach: math.Inf(1), deviation: 1}
	}
	comparisons := 1
	if aim == BetweenConditions {
		comparisons = max(1, s.comparisons)
	}
	return trial{reach: reach(result, people, comparisons), deviation: s.deviation(aim, observations)}
}

// reach is half the width of a result's interval. Among several comparisons, it is held to Holm's first and strictest step.
func reach(result stats.Result, people, comparisons int) float64 {
	student := distuv.StudentsT{Sigma: 1, Nu: result.Freedom}
	half := result.Error * student.Quantile(1-stats.Alpha/2/float64(comparisons))
	if people == unlimited {
		// One value a scenario stands for countless episodes, so the interval's allowance for having few does not apply.
		return half
	}
	low, high := result.Interval()
	if comparisons > 1 {
		return max(half, (high-low)/2)
	}
	return (high - low) / 2
}

func (s simulator) sharedScenario() float64 {
	return math.Sqrt(max(0, s.Scenario*s.Scenario-s.ScenarioBySide*s.ScenarioBySide))
}

func normals(random *rand.Rand, count int, deviation float64) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = deviation * random.NormFloat64()
	}
	return values
}

func (s simulator) oneEach(side stats.Side, shared, own []float64) (observations []stats.Observation) {
	for i := range shared {
		observations = append(observations, stats.Observation{Scenario: strconv.Itoa(i), Side: side, Value: s.Mean + shared[i] + own[i]})
	}
	return observations
}

// side plays one condition. Each person gets the least covered scenarios that they have not had, with ties broken by lot.
func (s simulator) side(side stats.Side, people, number int, shared []float64) (observations []stats.Observation) {
	random := seeded.New(s.seed, "study plan", number, int(side))
	own := normals(random, s.scenarios, s.ScenarioBySide)
	if people == unlimited {
		return s.oneEach(side, shared, own)
	}
	var deck []int
	for person := range people {
		name, skill := strconv.Itoa(2*person+int(side)), s.Person*random.NormFloat64()
		var had []int
		for range s.episodes {
			if len(deck) == 0 {
				deck = random.Perm(s.scenarios)
			}
			place := slices.IndexFunc(deck, func(scenario int) bool { return !slices.Contains(had, scenario) })
			deck[0], deck[place] = deck[place], deck[0]
			scenario := deck[0]
			deck, had = deck[1:], append(had, scenario)
			observations = append(observations, stats.Observation{
				Person: name, Scenario: strconv.Itoa(scenario), Side: side,
				Value: s.Mean + skill + shared[scenario] + own[scenario] + s.Residual*random.NormFloat64(),
			})
		}
	}
	return observations
}

// deviation is the true standard error of a difference, in which each scenario that both sides played weighs the same.
func (s simulator) deviation(aim Aim, observations []stats.Observation) float64 {
	plays, shared := map[string][2]float64{}, 0.0
	for _, o := range observations {
		count := plays[o.Scenario]
		count[o.Side]++
		if plays[o.Scenario] = count; count[o.Side] == 1 && count[1-o.Side] > 0 {
			shared++
		}
	}
	variance, parts := 2*s.ScenarioBySide*s.ScenarioBySide/shared, map[string]float64{}
	for _, o := range observations {
		count := plays[o.Scenario]
		if count[1-o.Side] == 0 {
			continue
		}
		weight := 1 / (shared * count[o.Side])
		if o.Person != "" || aim == GapToModel && o.Side == stats.B {
			variance += weight * weight * s.Residual * s.Residual
		}
		if o.Person != "" {
			// This adds up to the square of each person's whole weight.
			variance += weight * (2*parts[o.Person] + weight) * s.Person * s.Person
			parts[o.Person] += weight
		}
	}
	return max(math.Sqrt(variance), 1e-9)
}

// fewestPeople is the least for which an interval speaks of people in general.
const fewestPeople = 5

func (s simulator) mostPeople() int { return max(fewestPeople, min(2000, 20_000/s.episodes)) }

// search finds the fewest people, to within 3%, who resolve the target, and what they resolve.
// It gives 0 people if mostPeople do not. limit is what unlimited people resolve, and must be below the target.
func (s simulator) search(ctx context.Context, aim Aim, target, limit float64) (enough int, resolved float64, err error) {
	tooFew, people := fewestPeople-1, min(30, s.mostPeople())
	for {
		value, err := s.resolves(ctx, aim, people)
		if err != nil {
			return 0, 0, err
		}
		if value <= target {
			enough, resolved = people, value
		} else {
			tooFew = people
		}
		step := max(1, people*3/100)
		if tooFew == s.mostPeople() || enough > 0 && enough-tooFew <= step {
			return enough, resolved, nil
		}
		// What people add to the variance falls about as 1/people.
		guess := int(min(math.Ceil(float64(people)*(value*value-limit*limit)/(target*target-limit*limit)), 8*float64(people)))
		people = min(max(guess, tooFew+step), s.mostPeople())
		if enough > 0 {
			people = max(tooFew+1, min(people, enough-step))
		}
	}
}
