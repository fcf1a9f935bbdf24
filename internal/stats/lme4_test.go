package stats

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"userbench/internal/seeded"
)

var export = flag.String("export", "", "write the studies that testdata/lme4.R fits to `FILE`")

func TestAgreesWithLme4(t *testing.T) {
	stored, err := os.ReadFile("testdata/lme4.csv")
	if err != nil {
		t.Fatal(err)
	}
	fits := strings.Fields(string(stored))[1:]
	rows, study := []string{"study,kind,person,scenario,side,value"}, 0
	for _, kind := range []string{mean, agent, conditions, samePeople} {
		for _, d := range []design{
			{people: 10, episodes: 3, scenarios: 12},
			{people: 15, episodes: 4, scenarios: 12},
			{people: 30, episodes: 4, scenarios: 40},
			{people: 100, episodes: 2, scenarios: 24},
			{people: 25, episodes: 6, scenarios: 20, ragged: true},
		} {
			d.kind, d.level, d.gap = kind, 0.6, 0.2
			random := seeded.New("lme4", d.String())
			for range 3 {
				observations, sum := d.simulate(random), 0.0
				for _, o := range observations {
					rows = append(rows, fmt.Sprintf("%d,%s,%s,%s,%d,%.1f", study, kind, o.Person, o.Scenario, o.Side, o.Value))
					sum += o.Value
				}
				if study++; *export != "" {
					continue
				}
				var number int
				var sumInR, widthInR float64
				_, err := fmt.Sscanf(fits[study-1], "%d,%f,%f", &number, &sumInR, &widthInR)
				if err != nil || math.Abs(sum-sumInR) > 0.01 {
					t.Fatalf("study %d is not the one that R fitted; see testdata/lme4.R", study-1)
				}
				r, _ := d.estimate(observations)
				low, high := r.Interval()
				ratio := (high - low) / widthInR
				t.Logf("%v: %.3f of lme4's width", d, ratio)
				if math.Abs(ratio-1) > 0.15 {
					t.Errorf("%v is %.3f wide, and %.3f in lme4", d, high-low, widthInR)
				}
			}
		}
	}
	if *export != "" {
		if err := os.WriteFile(*export, []byte(strings.Join(rows, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
