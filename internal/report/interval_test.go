package report

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"userbench/internal/seeded"
	"userbench/transcripts"
)

// simulated is an agent with a true mean of level. Each scenario shifts the odds of its two aspects.
func simulated(random *rand.Rand, level float64, scenarios, tries int) sample {
	s := make(sample, scenarios)
	for scenario := range s {
		odds := level + min(level, 1-level)*(random.Float64()-0.5)
		for range tries {
			s[scenario].add(float64(oneIf(random.Float64() < odds)+oneIf(random.Float64() < odds)) / 2)
		}
	}
	return s
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials = 400
	for _, c := range []struct {
		level            float64
		scenarios, tries int
	}{{0.5, 5, 1}, {0.3, 12, 1}, {0.05, 20, 1}, {0.3, 100, 1}, {0.5, 40, 8}} {
		random, covered := seeded.New("coverage", c), 0
		for trial := range trials {
			i := simulated(random, c.level, c.scenarios, c.tries).interval(Options{Seed: int64(trial), Resamples: 400})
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
		s := make(sample, scenarios)
		for i := range scenarios * tries {
			s[i%scenarios].add(1)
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
