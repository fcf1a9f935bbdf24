package stats

import (
	"flag"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"userbench/internal/seeded"
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v; want %v", name, got, want)
	}
}

func TestTwoAgentsGetThePairedT(t *testing.T) {
	var observations []Observation
	for i, value := range []float64{1, 0.9, 0, 0.5, 0.8, 1, 0.4, 1, 0.1, 1} {
		observations = append(observations,
			Observation{Scenario: strconv.Itoa(i), Value: value}, Observation{Scenario: strconv.Itoa(i), Side: B, Value: 0.5})
	}
	r := Difference(append(observations, Observation{Scenario: "unshared", Value: 1}))
	near(t, "the difference", r.Estimate, 0.17, 1e-9)
	near(t, "the standard error", r.Error, math.Sqrt(1.381/9/10), 1e-9)
	near(t, "the degrees of freedom", r.Freedom, 9, 0)
}

func TestEqualScoresKeepAWidth(t *testing.T) {
	var observations []Observation
	for i := range 200 {
		observations = append(observations, Observation{Person: strconv.Itoa(i % 10), Scenario: strconv.Itoa(i / 10), Value: 1})
	}
	// This is the exact binomial bound for 10 people in 10.
	low, high := Mean(observations).Interval()
	near(t, "the low end", low, 0.6915, 1e-4)
	near(t, "the high end", high, 1, 1e-9)
	observations[0].Value = 0.9
	low, _ = Mean(observations).Interval()
	near(t, "the low end after one slip", low, 0.6915, 0.02)
}

func TestASmallDifferenceHasThePValueThatItsIntervalSuggests(t *testing.T) {
	var observations []Observation
	for i := range 10 {
		observations = append(observations,
			Observation{Scenario: strconv.Itoa(i), Value: 0.55}, Observation{Scenario: strconv.Itoa(i), Side: B, Value: 0.5})
	}
	// The minimum width is 0.55 × 0.3085, so t is 2.262 × 0.05 / 0.1697 on 9 degrees of freedom.
	near(t, "p", Difference(observations).P(0), 0.522, 0.001)
}

func TestVariancesAreRecoveredFromMoreThanFitsOneBlock(t *testing.T) {
	random := seeded.New("variances")
	ease := make([]float64, 2*mostExact)
	for i := range ease {
		ease[i] = 0.1 * random.NormFloat64()
	}
	var observations []Observation
	for p := range 1500 {
		skill := 0.07 * random.NormFloat64()
		for _, s := range random.Perm(len(ease))[:6] {
			value := 0.5 + skill + ease[s] + 0.05*random.NormFloat64()
			observations = append(observations, Observation{Person: strconv.Itoa(p), Scenario: strconv.Itoa(s), Value: value})
		}
	}
	v := Mean(observations).Variances
	near(t, "people's spread", math.Sqrt(v.Person), 0.07, 0.007)
	near(t, "scenarios' spread", math.Sqrt(v.Scenario), 0.1, 0.01)
	near(t, "the residual spread", math.Sqrt(v.Residual), 0.05, 0.005)
}

func TestAnyDataGivesASoundIntervalInAnyOrder(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		people, scenarios := rapid.IntRange(1, 12).Draw(t, "people"), rapid.IntRange(5, 9).Draw(t, "scenarios")
		values := []float64{1, 0, 0.8, 0.5}[:rapid.IntRange(1, 4).Draw(t, "values")]
		random := seeded.New("any", rapid.Int().Draw(t, "seed"))
		apart := rapid.IntRange(0, 1).Draw(t, "apart") * people
		observations := make([]Observation, rapid.SampledFrom([]int{0, 6, 12, 20, 40, 80}).Draw(t, "episodes"))
		for i := range observations {
			side := random.IntN(2)
			observations[i] = Observation{
				Person: strconv.Itoa(side*apart + random.IntN(people)), Scenario: strconv.Itoa(random.IntN(scenarios)),
				Side: Side(side), Value: seeded.Pick(random, values),
			}
		}
		for _, estimate := range []func([]Observation) Result{Mean, Difference} {
			r := estimate(observations)
			low, high := r.Interval()
			inside := -1 <= low && low <= r.Estimate+1e-9 && r.Estimate-1e-9 <= high && high <= 1
			if p := r.P(0.3); !inside || high-low < 0.01 || !(p >= 0) || (p < Alpha) != (low > 0.3 || high < 0.3) {
				t.Fatalf("%+v has [%v, %v] and p = %v", r, low, high, p)
			}
			seeded.Shuffle(random, observations)
			if again, _ := estimate(observations).Interval(); again != low {
				t.Fatalf("the low end is %v, and %v in another order", low, again)
			}
		}
	})
}

func TestHolm(t *testing.T) {
	got := Holm([]float64{0.25, 0.0625, 0.75, 0.078125, 0.625})
	if want := []float64{0.75, 0.3125, 1, 0.3125, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}
