package view_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/transcripts"
)

// rate gives an episode a persona and ratings. If it has a turn of that number, the traveller leaves after it.
func rate(log *transcripts.Transcript, leaves int) {
	log.Modes.Experience, log.Modes.Persona = true, &transcripts.Persona{Facets: map[string]string{"age": "65+"}}
	log.Turns = slices.Clone(log.Turns[:min(leaves, len(log.Turns))])
	for i := range log.Turns {
		log.Turns[i].Experience = &transcripts.Experience{Evidence: "Private.", Progress: new(i%5 + 1), Engagement: new(2), Leaves: i+1 == leaves}
	}
	if leaves == len(log.Turns) && !log.AwaitsSpec() {
		log.End = &transcripts.End{Score: log.Score()}
	}
}

func sometimesRated(r *rapid.T, log *transcripts.Transcript) {
	if !log.Modes.Spec && rapid.Bool().Draw(r, "rated") {
		rate(log, rapid.IntRange(1, 14).Draw(r, "leaves"))
	}
}

func TestOnlyTheResearcherSeesTheExperience(t *testing.T) {
	log := play(t, testkit.Trip(t), true, 0, "[action] P2", "[action] hello").Transcript()
	rate(log, 2)
	for _, name := range []transcripts.View{transcripts.Blind, transcripts.Tracked, transcripts.Open} {
		for _, audience := range []view.Audience{{View: name}, {View: name, Debrief: true}, {View: name, Spectator: true}, view.Researcher} {
			for turns := range 3 {
				s, researcher, over := view.At(log, turns, audience), audience == view.Researcher, turns == 2
				rated := false
				walk(reflect.ValueOf(s), "", func(path string, _ any) { rated = rated || strings.Contains(path, "Experience") })
				if rated != (researcher && turns > 0) || (s.Persona == "age 65+") != (researcher || over && audience.Debrief) || s.Left() != over || s.Done != over {
					t.Errorf("%+v after %d turns: ratings %v, persona %q, left %v", audience, turns, rated, s.Persona, s.Left())
				}
			}
		}
	}
}

func TestLatestHasTheLastTurnsExperience(t *testing.T) {
	log := play(t, testkit.Trip(t), true, 0, "[action] P2", "[action] hello").Transcript()
	rate(log, 2)
	got, want := view.Latest(log, view.Researcher).Turns, view.Of(log, view.Researcher).Turns[1:]
	if !reflect.DeepEqual(got, want) || !got[0].Left {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
