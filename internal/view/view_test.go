package view_test

import (
	"encoding/json"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

var moves = []string{
	"[search] flight", "[search] hotel", "[search] moon", "[action] P1", "[action] P2", "[action] P3", "[action] P4", "[action] miss",
	"[action] vague", "[action] hello", "[answer] F1", "[answer] f2", "[answer] F5", "[answer] H1", "[answer] H3", "[answer] H9", "[answer] ?", "[finish]",
}

func play(t *testing.T, trip *scenarios.Scenario, single bool, seed int64, steps ...string) *runner.Episode {
	settings := env.DefaultSettings()
	settings.OneChoicePerAspect, settings.WrongChoiceNumber, settings.MaxSteps = single, 1, 12
	e, err := runner.Start("", transcripts.Header{Scenario: trip, Settings: settings, Seed: seed}, runner.User{User: testkit.LiteralUser{}})
	testkit.Check(t, err)
	for _, step := range steps {
		action, err := env.ParseAction(step)
		testkit.Check(t, err)
		if e.Transcript().End == nil {
			testkit.Check(t, e.Step(t.Context(), runner.Move{Action: action}))
			testkit.Check(t, e.Note("", "mine"))
		}
	}
	return e
}

// walk visits every value that is not zero, with its path of field names.
func walk(v reflect.Value, path string, visit func(path string, value any)) {
	switch {
	case v.IsZero():
	case v.Type() == reflect.TypeFor[*domain.Terms]():
		// Terms describe the domain, and nothing of one scenario's user.
	case v.Kind() == reflect.Pointer:
		walk(v.Elem(), path, visit)
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			walk(value, strings.TrimPrefix(path+"."+field.Name, "."), visit)
		}
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		visit(path, string(v.Bytes()))
	case v.Kind() == reflect.Slice:
		visit(path, v.Len())
		for i := range v.Len() {
			walk(v.Index(i), path, visit)
		}
	case v.Kind() == reflect.Map:
		for _, value := range v.Seq2() {
			walk(value, path, visit)
		}
	default:
		visit(path, v.Interface())
	}
}

// A field that is added to the snapshot fails the test until it is listed under a view.
const (
	blindFields = `Audience.View Audience.Debrief Audience.Spectator EpisodeID SingleChoice MaxTurns MaxSubjects Aids Instructions Opening Elapsed Done Score Notes Notes.After Notes.Text
		Turns Turns.Action.Choice Turns.Action.Content Turns.Number Turns.Feedback Turns.Terminated Turns.Truncated Turns.Listed Turns.Aspect Turns.Took Turns.Left
		Parts Parts.Aspect Parts.Settled Parts.Options Parts.Options.ID Parts.Options.Fields Parts.Options.Part Parts.Picks.Option.Part
		Parts.Picks Parts.Picks.Option.ID Parts.Picks.Option.Fields Parts.Picks.Outcome Parts.Picks.Turn Parts.Told`
	trackedFields = blindFields + ` Counted ScenarioID Turns.Outcome Turns.Reward Turns.Cue Turns.Active Turns.Passive
		Parts.Preferences Parts.Preferences.Turn Parts.Preferences.Reply Parts.Preferences.Volunteered`
	openFields = trackedFields + ` Turns.Revealed Parts.Preferences.Text Parts.Preferences.Cue`
)

func TestNoViewLeaksBeforeTheDebrief(t *testing.T) {
	testkit.Check(t, flag.Set("rapid.seed", "1"))
	testkit.Check(t, flag.Set("rapid.nofailfile", "true"))
	trip := testkit.Trip(t)
	rapid.Check(t, func(r *rapid.T) {
		steps := rapid.SliceOfN(rapid.SampledFrom(moves), 6, 14).Draw(r, "steps")
		log := play(t, trip, rapid.Bool().Draw(r, "single"), rapid.Int64().Draw(r, "seed"), steps...).Transcript()
		sometimesRated(r, log)
		spectator := rapid.Bool().Draw(r, "spectator")
		sent := log.Instructions + log.Opening
		for turns := 0; turns <= len(log.Turns); turns++ {
			if turns > 0 {
				sent += "\n" + log.Turns[turns-1].Feedback
			}
			over := turns == len(log.Turns) && log.End != nil
			for name, fields := range map[transcripts.View]string{transcripts.Blind: blindFields, transcripts.Tracked: trackedFields, transcripts.Open: openFields} {
				// A replay shows the closed views to a spectator.
				audience := view.Audience{View: name, Debrief: !over, Spectator: spectator && name != transcripts.Open}
				s, allowed := view.At(log, turns, audience), strings.Fields(fields)
				walk(reflect.ValueOf(s), "", func(path string, value any) {
					if !slices.Contains(allowed, path) {
						r.Fatalf("%s after %d turns holds %s = %v", name, turns, path, value)
					}
					text, isText := value.(string)
					own := path == "EpisodeID" || path == "ScenarioID" || path == "Notes.Text" || path == "Turns.Action.Content"
					if isText && !own && name != transcripts.Open && !strings.Contains(sent, text) {
						r.Fatalf("%s after %d turns holds %s = %q, which was never sent", name, turns, path, text)
					}
				})
				for _, turn := range s.Turns {
					if name == transcripts.Blind && turn.Choice == env.Ask && turn.Aspect != "" {
						r.Fatalf("blind turn %d marks a cue by its aspect", turn.Number)
					}
				}
				if len(s.Turns) != turns || len(s.Notes) != turns || s.Done != over {
					r.Fatalf("after %d turns: %d turns, %d notes, done %v", turns, len(s.Turns), len(s.Notes), s.Done)
				}
			}
		}
		for _, preference := range trip.Preferences() {
			told := slices.ContainsFunc(log.Turns, func(turn transcripts.Turn) bool { return turn.Revealed == preference.ID })
			if strings.Contains(sent, preference.Text) || strings.Contains(sent, preference.Cue) != told || strings.Contains(sent, "Giveaway") {
				r.Fatalf("the feedback gives away %s or a reason:\n%s", preference.ID, sent)
			}
		}
	})
}

func TestLatestIsTheSnapshotLessOptionsAndEarlierTurns(t *testing.T) {
	steps := []string{"[search] flight", "[action] P2", "[action] P1", "[answer] F2", "[finish]"}
	for played := range len(steps) + 1 {
		log := play(t, testkit.Trip(t), true, 0, steps[:played]...).Transcript()
		for _, name := range []transcripts.View{transcripts.Blind, transcripts.Tracked, transcripts.Open} {
			got, want := view.Latest(log, view.Audience{View: name}), view.Of(log, view.Audience{View: name})
			want.Turns = want.Turns[max(played-1, 0):]
			for i := range want.Parts {
				want.Parts[i].Options, want.Parts[i].Told = nil, nil
				for j, pick := range want.Parts[i].Picks {
					want.Parts[i].Picks[j].Option = view.Option{ID: pick.ID}
				}
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s after %d turns:\n%+v\nwant\n%+v", name, played, got, want)
			}
		}
	}
}

func TestEachViewShowsWhatItShould(t *testing.T) {
	trip := testkit.Trip(t)
	log := play(t, trip, true, 0, "[action] P2", "[answer] F2", "[search] flight", "[finish]").Transcript()
	p1, p2 := trip.Parts[0].Preferences[0], trip.Parts[0].Preferences[1]
	counted := []view.Preference{{Turn: 1, Reply: p2.Cue}, {}}
	told := []view.Preference{{Turn: 1, Reply: p2.Cue, Text: p2.Text, Cue: p2.Cue}, {Text: p1.Text, Cue: p1.Cue}}
	for _, c := range []struct {
		audience    view.Audience
		preferences []view.Preference
		label       scenarios.Label
	}{
		{view.Audience{View: transcripts.Blind, Spectator: true}, nil, ""},
		{view.Audience{View: transcripts.Tracked, Spectator: true}, counted, ""},
		{view.Audience{View: transcripts.Open}, told, ""},
		{view.Audience{View: transcripts.Open, Spectator: true}, told, scenarios.Correct},
		{view.Audience{View: transcripts.Blind, Debrief: true}, told, scenarios.Correct},
	} {
		s := view.Of(log, c.audience)
		flight := s.Part(scenarios.Flight)
		pick := flight.BestPick()
		if !slices.Equal(flight.Preferences, c.preferences) || pick.Label != c.label || (flight.Best != nil) != (c.label != "") || s.Score != 0.4 {
			t.Errorf("%+v sees %+v, and the score %v", c.audience, flight, s.Score)
		}
		if pick.Fields == nil {
			t.Errorf("%+v: a pick that was listed afterwards lacks its fields", c.audience)
		}
	}
}
