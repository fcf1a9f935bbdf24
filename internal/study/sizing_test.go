package study

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"userbench/internal/seeded"
	"userbench/internal/stats"
	"userbench/internal/testkit"
)

func TestThePlannedPeopleReachTheMargin(t *testing.T) {
	s := newStudy(t, "scenarios = { count = 12, envs = ['travel22'] }")
	z := must(s.Size(t.Context(), SizingOptions{Margin: 0.12, Power: 0.8}))
	need := z.Needs[0]
	// In a balanced design, the variance of the mean is a sum of three known terms. Student's t is about 2.1 here.
	people := float64(*need.People)
	want := 2.1 * math.Sqrt(0.12*0.12/12+0.15*0.15/people+0.27*0.27/(4*people))
	if math.Abs(want-0.12) > 0.008 || *need.Achieved > 0.12 || z.Spread.Source != "assumed" || exists(s.path(frozenFile)) {
		t.Errorf("%v people give about %.3f, and it planned %+v", people, want, z)
	}

	z = must(s.Size(t.Context(), SizingOptions{Margin: 0.05, Power: 0.8}))
	var text strings.Builder
	check(z.WriteTable(&text))
	testkit.WantText(t, strings.Join(strings.Fields(text.String()), " "), "out of reach for any number", "Raise scenarios.count", "assumed")
	if limit := 2.2 * 0.12 / math.Sqrt(12); z.Needs[0].People != nil || math.Abs(z.Needs[0].Limit-limit) > 0.004 {
		t.Errorf("got %+v; want the limit %.3f", z.Needs[0], limit)
	}
}

func TestASimulatedDifferenceVariesAsThePlanTakesItTo(t *testing.T) {
	sim := simulator{Spread: assumedSpread, scenarios: 4, episodes: 3}
	var estimates, variances []float64
	for number := range 2000 {
		shared := normals(seeded.New(number), sim.scenarios, sim.sharedScenario())
		both := append(sim.side(stats.A, 6, number, shared), sim.side(stats.B, 6, number, shared)...)
		estimates = append(estimates, stats.Difference(both).Estimate)
		variances = append(variances, math.Pow(sim.deviation(BetweenConditions, both), 2))
	}
	if got, want := stat.Variance(estimates, nil), stat.Mean(variances, nil); math.Abs(got/want-1) > 0.1 {
		t.Errorf("the estimates' variance is %.4f; want %.4f", got, want)
	}
}

func TestSimulatedPeopleAreAssignedInBalance(t *testing.T) {
	sim := simulator{Spread: assumedSpread, scenarios: 7, episodes: 5}
	plays, met := map[string]int{}, map[[2]string]bool{}
	for _, o := range sim.side(stats.A, 14, 0, make([]float64, 7)) {
		plays[o.Scenario]++
		met[[2]string{o.Person, o.Scenario}] = true
	}
	for scenario := range 7 {
		if plays[strconv.Itoa(scenario)] != 10 || len(met) != 70 {
			t.Fatalf("got %v, in %d pairs", plays, len(met))
		}
	}
}

func TestAPlanTakesAPilotsVariances(t *testing.T) {
	const design = "people = { episodes = 3, practice = 0, ask_reason = false }\nscenarios = { count = 6, envs = ['travel22'] }"
	pilot, main := newStudy(t, design), newStudy(t, design)
	options := SizingOptions{Margin: 0.3, Power: 0.8, Pilot: pilot.Dir}
	for i := range 6 {
		if i == 4 {
			_, err := main.Size(t.Context(), options)
			wantError(t, err, "too little for a pilot")
		}
		session, _ := enrol(pilot)
		for range 3 {
			finish(t, session, false, i%2 == 0)
		}
		check(session.Close())
	}
	borrowed := must(main.Size(t.Context(), options)).Spread
	own := must(pilot.Size(t.Context(), SizingOptions{Margin: 0.3, Power: 0.8})).Spread
	// All the variance is between people.
	if borrowed.Source != "pilot" || own.Source != "study" || own.Person != borrowed.Person || own.Person < 0.3 || own.Residual > 0.05 {
		t.Errorf("got %+v and %+v", borrowed, own)
	}
}
