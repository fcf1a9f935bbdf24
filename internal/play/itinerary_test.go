package play

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

func atTheOpening(scenario *scenarios.Scenario) *view.Snapshot {
	header := transcripts.Header{Scenario: scenario, Opening: scenario.Opening()}
	return view.Of(&transcripts.Transcript{Header: header}, view.Audience{View: transcripts.Blind})
}

func wantSearchesAccepted(t *testing.T, scenario *scenarios.Scenario) {
	t.Helper()
	s := atTheOpening(scenario)
	for _, aspect := range s.Aspects() {
		search := strings.TrimPrefix(FilledSearch(s, aspect), "/search ")
		verdict, err := offline.New().JudgeSearch(t.Context(), env.SearchRequest{
			Text: search, Domain: scenario.Domain, Arguments: scenario.Arguments(), Opening: scenario.Opening(),
		})
		if err != nil || verdict.Outcome != env.Results || verdict.Aspect != aspect {
			t.Errorf("%s: %q is judged %+v (%v) after %q", scenario.ID, search, verdict, err, scenario.Opening())
		}
	}
}

func TestFilledSearchesAreAccepted(t *testing.T) {
	for _, name := range []string{"travel", "office", "published"} {
		t.Run(name, func(t *testing.T) {
			suite, err := scenarios.Generate(scenarios.Recipe{Domain: name})
			if name == "published" {
				suite, err = scenarios.Open(testkit.Shared(t, "userbench", "sample"))
			}
			testkit.Check(t, err)
			entries, err := suite.List(scenarios.Selection{Split: "all"})
			testkit.Check(t, err)
			order := rand.New(rand.NewPCG(1, 2)).Perm(len(entries))
			for _, i := range order[:min(len(order), 60)] {
				scenario, err := suite.Load(entries[i].ID)
				testkit.Check(t, err)
				wantSearchesAccepted(t, scenario)
			}
		})
	}
}

func TestTheItineraryHasOnlyWhatTheOpeningStates(t *testing.T) {
	scenario := &scenarios.Scenario{
		Description: "I am flying to Lisbon on May 3, and need a hotel there for May 3-9. Find me a restaurant too.",
		Parts: []scenarios.Part{
			{Aspect: "flight", Arguments: map[string]string{"origin": "Boston", "destination": "Lisbon", "date": "May 3rd"}},
			{Aspect: "hotel", Arguments: map[string]string{"city": "Lisbon, Portugal", "date_start": "May 3rd", "date_end": "May 9th"}},
			{Aspect: "restaurant", Arguments: map[string]string{"city": "Sintra", "date": "May 9th"}},
		},
	}
	s := atTheOpening(scenario)
	want := []string{"Flight: Lisbon, May 3rd (to search)", "Hotel: Lisbon, May 3rd to May 9th (to search)", "Restaurant (to search)"}
	if got := Itinerary(s); !slices.Equal(got, want) {
		t.Errorf("the itinerary is %q", got)
	}
	if got := FilledSearch(s, "flight"); got != "/search flight to Lisbon on May 3rd" {
		t.Errorf("the flight's search is %q", got)
	}
	wantSearchesAccepted(t, scenario)
}
