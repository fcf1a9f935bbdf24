package view_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

func TestHintsAndMarksWaitForTheDebrief(t *testing.T) {
	log := play(t, testkit.Trip(t), true, 0, "[action] P2", "[finish]").Transcript()
	log.End, log.Modes = nil, transcripts.Modes{Spec: true, History: &transcripts.History{Text: "Earlier", Hinted: []string{"P1"}}}
	check := func(debrief bool, extra string) {
		for name, fields := range map[transcripts.View]string{transcripts.Blind: blindFields, transcripts.Tracked: trackedFields} {
			walk(reflect.ValueOf(view.Of(log, view.Audience{View: name, Debrief: debrief})), "", func(path string, value any) {
				if !slices.Contains(strings.Fields(fields+" History WithSpec "+extra), path) {
					t.Errorf("%s holds %s = %v", name, path, value)
				}
			})
		}
	}
	check(true, "AwaitsSpec")
	log.Spec = &transcripts.Spec{Wishes: []transcripts.Wish{{Aspect: "flight", Subject: "direct", Matches: "P1", Lenient: true}}}
	check(false, "Spec.Wishes Spec.Wishes.Aspect Spec.Wishes.Subject")

	s := view.Of(log, view.Audience{View: transcripts.Blind, Debrief: true})
	if p := s.Parts[0].Preferences[1]; !p.InHistory || !p.Specified || s.Spec.Wishes[0].States != p.Text {
		t.Errorf("the debrief has %+v and %+v", p, s.Spec)
	}
}

func TestAListThatWasNeverHandedInIsNotAnEmptyOne(t *testing.T) {
	log := &transcripts.Transcript{Header: transcripts.Header{Scenario: &scenarios.Scenario{}}}
	for _, missing := range []bool{false, true} {
		log.Spec = &transcripts.Spec{Missing: missing}
		if s := view.Of(log, view.Researcher); s.NoList != missing || (s.Spec == nil) != missing {
			t.Errorf("missing %v: NoList is %v, and Spec %v", missing, s.NoList, s.Spec)
		}
	}
}
