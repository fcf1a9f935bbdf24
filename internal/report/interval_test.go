package report

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"userbench/internal/seeded"
	"userbench/transcripts"
)

// simulated has a true mean of level. Scenarios and people each shift the odds of their two aspects.
func simulated(random *rand.Rand, level float64, scenarios, people, tries int) *sample {
	s, reach := newSample(0), min(level, 1-level)
	shift := func() float64 { return reach * (random.Float64() - 0.5) }
	skills := make([]float64, max(people, 1))
	for i := range people {
		skills[i] = shift()
	}
	for scenario := range scenarios {
		ease := shift()
		for p, skill := range skills {
			name := ""
			if people > 0 {
				name = strconv.Itoa(p)
			}
			for range tries {
				odds := level + ease + skill
				s.add(strconv.Itoa(scenario), name, "", float64(oneIf(random.Float64() < odds)+oneIf(random.Float64() < odds))/2, 1)
			}
		}
	}
	return s
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials = 400
	for _, c := range []struct {
		level                    float64
		scenarios, people, tries int
	}{{0.5, 5, 0, 1}, {0.3, 12, 0, 1}, {0.05, 20, 0, 1}, {0.3, 100, 0, 1}, {0.5, 40, 0, 8}, {0.5, 30, 5, 1}, {0.6, 15, 15, 1}} {
		random, covered := seeded.New("coverage", c), 0
		for trial := range trials {
			i := simulated(random, c.level, c.scenarios, c.people, c.tries).interval(Options{Seed: int64(trial), Resamples: 400})
			covered += oneIf(i[0] <= c.level && c.level <= i[1])
		}
		t.Logf("%+v: %.1f%%", c, 100*float64(covered)/trials)
		// 92% is three standard errors under 95%. With many scenarios, it must not be wide for nothing either.
		if share := float64(covered) / trials; share < 0.92 || c.scenarios >= 40 && share > 0.98 {
			t.Errorf("%+v: %.3f of the intervals cover the truth", c, share)
		}
	}
}

func TestSmallOrFlatSamplesGetNoFalseInterval(t *testing.T) {
	flat := func(scenarios, tries int) *Interval {
		s := newSample(0)
		for i := range scenarios * tries {
			s.add(strconv.Itoa(i%scenarios), "", "", 1, 1)
		}
		return s.interval(Options{Resamples: 200})
	}
	if i := flat(4, 50); i != nil {
		t.Errorf("four scenarios have the interval %v", i)
	}
	// This is the exact binomial bound for 10 successes in 10. More tries at the same scenarios do not narrow it.
	for _, tries := range []int{1, 20} {
		if i := flat(10, tries); math.Abs(i[0]-0.6915) > 1e-4 || i[1] != 1 {
			t.Errorf("ten perfect scenarios have the interval %v", i)
		}
	}
}

func TestPeopleWhoDifferWidenScoresAndGaps(t *testing.T) {
	tb := newTable(t)
	for scenario := range 60 {
		tb.play(model("m"), scenario, half)
		for p := range 6 {
			tb.play(person(strconv.Itoa(p)), scenario, []string{zero, full}[p%2])
		}
	}
	r := tb.report("")
	if score, gap := r.Groups[0].ScoreCI, r.Comparisons[0].DifferenceCI; score[1]-score[0] < 0.6 || gap[1]-gap[0] < 0.6 {
		t.Errorf("six people at the extremes give %v, and a gap of %v", score, gap)
	}
}

func TestStudentMatchesTheTables(t *testing.T) {
	for freedom, want := range map[float64]float64{4: 2.7764, 9: 2.2622, 30: 2.0423, 1000: 1.9623} {
		if got := student(freedom); math.Abs(got-want) > 0.001 {
			t.Errorf("t for %v degrees of freedom is %v; want %v", freedom, got, want)
		}
	}
}

func TestRunningScoreAgreesWithTheReport(t *testing.T) {
	tb, random := newTable(t), seeded.New("running")
	var running Running
	for i := range 200 {
		if _, interval := running.Score(); i < 2*minClusters-1 && interval != nil {
			t.Fatalf("%d episodes have an interval", i)
		}
		tb.play(model("m"), i/2, seeded.Pick(random, []string{full, half, zero, midway}), attempt(1+i%2))
		running.Add(tb.episodes[i])
	}
	tb.play(model("m"), 0, full, func(t *transcripts.Transcript) { t.Excluded = "branch" })
	running.Add(tb.episodes[200])
	score, interval := running.Score()
	g := tb.report("").Groups[0]
	near(t, "score", score, *g.Score)
	if math.Abs(interval[0]-g.ScoreCI[0]) > 0.015 || math.Abs(interval[1]-g.ScoreCI[1]) > 0.015 {
		t.Errorf("the running interval is %v, and the report's %v", interval, g.ScoreCI)
	}
}
