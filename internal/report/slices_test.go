package report

import (
	"testing"

	"userbench/scenarios"
	"userbench/transcripts"
)

func TestAPersonsOpenEpisodeNamesNoPreference(t *testing.T) {
	for status, want := range map[transcripts.Status]int{transcripts.Unfinished: 0, transcripts.Errored: 0, transcripts.Finished: 1} {
		e := &Episode{
			Player:      transcripts.Actor{Kind: transcripts.Human, Name: "ada"},
			Status:      status,
			Preferences: []PreferenceResult{{Aspect: scenarios.Hotel, Text: "prefer having gym"}},
		}
		if got := partsOf(e, &Group{}, "preference"); len(got) != want {
			t.Errorf("%s: slices %v", status, got)
		}
	}
}
