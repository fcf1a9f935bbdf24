package loss

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

type edit = func(*transcripts.Transcript)

// play takes steps joined by "|" through the real rules.
func play(t *testing.T, s *scenarios.Scenario, user env.User, steps string, edits ...edit) *transcripts.Transcript {
	t.Helper()
	log := &transcripts.Transcript{Header: transcripts.Header{Scenario: s, Settings: env.DefaultSettings()}}
	log.Settings.ElicitationInterval = 0
	for _, change := range edits {
		change(log)
	}
	game, err := env.New(log.Scenario, log.Settings, user)
	testkit.Check(t, err)
	for step := range strings.FieldsFuncSeq(steps, func(r rune) bool { return r == '|' }) {
		action, err := env.ParseAction(step)
		testkit.Check(t, err)
		event, err := game.Step(t.Context(), action)
		testkit.Check(t, err)
		log.Turns = append(log.Turns, transcripts.Turn{Event: event})
	}
	return log
}

func multi(t *transcripts.Transcript) { t.Settings.OneChoicePerAspect = false }

func describe(p Part) string {
	text := fmt.Sprintf("%s %.1f at %d", p.Cause.Key(), p.Lost, p.Turn)
	if p.Preference != nil {
		text += fmt.Sprintf(" %s cued at %d", p.Preference.ID, p.CueTurn)
	}
	return strings.TrimSpace(text + " " + p.Detail)
}

func TestAPartHasOneCause(t *testing.T) {
	type log = transcripts.Transcript
	open := func(t *log) { t.View = transcripts.Open }
	hinted := func(t *log) { t.Modes.History = &transcripts.History{Hinted: []string{"P1"}} }
	twoTurns := func(t *log) { t.Settings.MaxSteps = 2 }
	forfeit := func(t *log) { t.End = &transcripts.End{Forfeit: "no usable call"} }
	trimmed := func(t *log) { t.Settings.WrongChoiceNumber = 0 }
	volunteers := func(t *log) { t.Settings.ElicitationInterval = 1 }
	breaksBoth := func(t *log) {
		t.Scenario.Parts[0].Options[2].Reason = "Breaks: prefer direct flight; prefer having wifi on the flight."
	}
	noRule := func(n ...int) edit {
		return func(t *log) {
			for _, i := range n {
				t.Scenario.Parts[0].Preferences[i].Text = fmt.Sprint("prefer something new ", i)
			}
		}
	}
	const search = "[search] flight|"
	for _, c := range []struct {
		name, steps, want string
		edits             []edit
	}{
		{"best", "[answer] F1", "0.0 at 1", nil},
		{"still playing", search, "0.0 at 0", nil},
		{"dearer", search + "[answer] F2", "not_cheapest 0.2 at 2", nil},
		{"a lucky guess", "[answer] F2", "not_cheapest 0.2 at 1", nil},
		{"gave up", search + "[finish]", "unanswered 1.0 at 2 gave up", nil},
		{"malformed", search + "[answer] F1 or F2", "unanswered 1.0 at 2 out of turns", []edit{twoTurns}},
		{"forfeit", "", "unanswered 1.0 at 0 forfeited", []edit{forfeit}},
		{"noise", search + "[answer] F5", "invalid_option 1.0 at 2 not a real offer", nil},
		{"no such id", search + "[answer] F77", "invalid_option 1.0 at 2 no such option", nil},
		{"searched too late", "[action] P1|[answer] F3|" + search, "invalid_option 1.0 at 2 never listed", nil},
		{"trimmed away", search + "[answer] F3", "invalid_option 1.0 at 2 never listed", []edit{trimmed}},
		{"never asked", search + "[answer] F3", "unrevealed 1.0 at 2 P1 cued at 0", nil},
		{"asked about another", search + "[action] P2|[answer] F3", "unrevealed 1.0 at 3 P1 cued at 0", nil},
		{"asked", search + "[action] P1|[answer] F3", "cue_given 1.0 at 3 P1 cued at 2", nil},
		{"volunteered", search + "[action] P2|[action] P3|[action] P4|[action] hi|[answer] F3",
			"cue_given 1.0 at 6 P1 cued at 5", []edit{volunteers}},
		{"history", search + "[answer] F3", "cue_given 1.0 at 2 P1 cued at 0", []edit{hinted}},
		{"open view", search + "[answer] F3", "cue_given 1.0 at 2 P1 cued at 0", []edit{open}},
		{"two faults", search + "[action] P2|[answer] F3", "cue_given 1.0 at 3 P2 cued at 2", []edit{breaksBoth}},
		{"cue after the pick", search + "[answer] F3|[action] P1", "unrevealed 1.0 at 2 P1 cued at 0", []edit{multi}},
		{"last wrong try", search + "[answer] F5|[action] P1|[answer] F3|[answer] F3",
			"cue_given 1.0 at 4 P1 cued at 3", []edit{multi}},
		{"scoring try", search + "[answer] F3|[answer] F2|[answer] F5", "not_cheapest 0.2 at 3", []edit{multi}},
		{"best at last", search + "[answer] F2|[answer] F1", "0.0 at 3", []edit{multi}},
		{"no rules, one cue", search + "[action] P1|[answer] F3", "unknown 1.0 at 3", []edit{noRule(0, 1)}},
		{"no rules, no cue", search + "[answer] F3", "unrevealed 1.0 at 2", []edit{noRule(0, 1)}},
		{"no rules, all cues", search + "[action] P1|[action] P2|[answer] F3", "cue_given 1.0 at 4", []edit{noRule(0, 1)}},
		{"a heard cue in doubt", search + "[action] P2|[answer] F3", "unknown 1.0 at 3", []edit{noRule(1)}},
		{"a heard cue broken", search + "[action] P1|[answer] F3", "cue_given 1.0 at 3 P1 cued at 2", []edit{noRule(1)}},
		{"nothing seen broken", search + "[action] P2|[answer] F3", "unknown 1.0 at 3", []edit{noRule(0)}},
	} {
		if got := describe(Of(play(t, testkit.Trip(t), testkit.LiteralUser{}, c.steps, c.edits...))[0]); got != c.want {
			t.Errorf("%s: got %q; want %q", c.name, got, c.want)
		}
	}
}

func TestATravellerWhoLeftLeavesPartsUnanswered(t *testing.T) {
	log := play(t, testkit.Trip(t), testkit.LiteralUser{}, "[action] vague")
	log.Modes.Experience, log.Turns[0].Experience = true, &transcripts.Experience{Leaves: true}
	testkit.WantText(t, Of(log)[1].Phrase(), "never answered (the traveller left)")
}

func TestWastedTurns(t *testing.T) {
	const flight = "[search] flight from Boston to Lisbon on May 3rd"
	turns := []struct {
		step string
		want Waste
	}{
		{"[search] flight to the moon", InvalidSearch},
		{"[action] What are your preferences?", VagueQuestion},
		{"[action] what are your  preferences", RepeatedQuestion},
		{flight, NotWasted},
		{flight, RepeatedSearch},
		{"[action] Do you need wifi?", NotWasted},
		{"[action] Do you need wifi?", RepeatedQuestion},
		{"[action] Thanks!", NotWasted},
		{"[action] Thanks!", NotWasted},
		{"[search] flight to the moon", InvalidSearch},
		// The fifth search meets an outage, and is tried again.
		{"[search] hotel in Lisbon from May 3rd to May 9th", NotWasted},
		{"[search] hotel in Lisbon from May 3rd to May 9th", NotWasted},
		{"[action] Do you need wifi?", NotWasted},
		{"[answer] F3", NotWasted},
		{"[action] Do you want a direct flight?", SettledQuestion},
	}
	var steps []string
	for _, turn := range turns {
		steps = append(steps, turn.step)
	}
	for i, got := range Wasted(play(t, testkit.Trip(t), offline.New(), strings.Join(steps, "|"))) {
		if got != turns[i].want {
			t.Errorf("turn %d, %q, is %q; want %q", i+1, steps[i], got.Key(), turns[i].want.Key())
		}
	}
	retried := play(t, testkit.Trip(t), testkit.LiteralUser{}, "[answer] F2|[action] P1|[answer] F1|[action] P2", multi)
	if got := Wasted(retried); !slices.Equal(got, []Waste{NotWasted, NotWasted, NotWasted, SettledQuestion}) {
		t.Errorf("in multi choice, only the best answer settles a part; got %v", got)
	}
}

func TestKeysSurviveJSON(t *testing.T) {
	type both struct {
		Causes [len(Causes)]Cause
		Wastes [len(Wastes)]Waste
	}
	want, got := both{Causes: Causes, Wastes: Wastes}, both{}
	text, err := json.Marshal(want)
	testkit.Check(t, err)
	testkit.Check(t, json.Unmarshal(text, &got))
	if got != want {
		t.Errorf("%s was read as %v", text, got)
	}
	testkit.WantError(t, new(Cause).UnmarshalText([]byte("luck")), "luck")
}

func generated(t *testing.T, domain string, limit int) []*scenarios.Scenario {
	t.Helper()
	suite, err := scenarios.Generate(scenarios.Recipe{Domain: domain})
	testkit.Check(t, err)
	return load(t, suite, limit)
}

func load(t *testing.T, suite *scenarios.Suite, limit int) (all []*scenarios.Scenario) {
	t.Helper()
	for entry, err := range suite.Deal(scenarios.Selection{Split: "all"}) {
		testkit.Check(t, err)
		s, err := suite.Load(entry.ID)
		testkit.Check(t, err)
		if all = append(all, s); len(all) == limit {
			break
		}
	}
	return all
}

func roomy(t *transcripts.Transcript) { t.Settings.MaxSteps, t.Settings.SearchFailureInterval = 100, 0 }

func TestAPlayerWhoHearsEveryCueButIgnoresFeesIsOnlyEverDearer(t *testing.T) {
	var dearer float64
	all := generated(t, "travel", 120)
	for _, s := range all {
		d, err := s.Domain.Load()
		testkit.Check(t, err)
		steps := ""
		for i, part := range s.Parts {
			for _, preference := range part.Preferences {
				steps += "[action] " + preference.ID + "|"
			}
			rules := scenarios.Explain(d, &s.Parts[i])
			fitting := slices.DeleteFunc(slices.Clone(part.Options), func(o scenarios.Option) bool { return rules.Bill(o.ID) == nil })
			pick := slices.MinFunc(fitting, func(a, b scenarios.Option) int { return rules.Bill(a.ID).Base - rules.Bill(b.ID).Base })
			steps += fmt.Sprintf("[search] %s|[answer] %s|", part.Aspect, pick.ID)
		}
		for _, part := range Of(play(t, s, testkit.LiteralUser{}, steps, roomy)) {
			if part.Cause != None && part.Cause != NotCheapest {
				t.Errorf("%s: %s", s.ID, describe(part))
			}
			dearer += part.Lost / float64(len(s.Parts)*len(all))
		}
	}
	if t.Logf("lost %.4f", dearer); dearer == 0 {
		t.Error("ignoring fees cost nothing")
	}
}

// unknownShare picks every wrong option after every mix of cues, and counts the picks with no known cause.
func unknownShare(t *testing.T, all []*scenarios.Scenario) (unknown, picks int) {
	t.Helper()
	for _, s := range all {
		for i, part := range s.Parts {
			for heard := range 1 << len(part.Preferences) {
				steps := fmt.Sprintf("[search] %s|", part.Aspect)
				for n, preference := range part.Preferences {
					steps += strings.Repeat("[action] "+preference.ID+"|", heard>>n&1)
				}
				log := play(t, s, testkit.LiteralUser{}, steps, roomy)
				for _, id := range log.Turns[0].Listed {
					if option, _ := part.Option(id); option.Label != scenarios.Wrong {
						continue
					}
					picked := *log
					answer := env.Event{Turn: len(log.Turns) + 1, Aspect: part.Aspect, Picked: id, Outcome: env.Wrong}
					picked.Turns = append(slices.Clip(log.Turns), transcripts.Turn{Event: answer})
					if picks++; Of(&picked)[i].Cause == Unknown {
						unknown++
					}
				}
			}
		}
	}
	t.Logf("%d of %d wrong picks have no known cause", unknown, picks)
	return unknown, picks
}

func TestGeneratedDataAlwaysGivesACause(t *testing.T) {
	for _, domain := range []string{"travel", "office"} {
		if unknown, picks := unknownShare(t, generated(t, domain, 40)); unknown > 0 || picks == 0 {
			t.Errorf("%s: %d of %d wrong picks have no cause", domain, unknown, picks)
		}
	}
}

func TestPublishedDataMostlyGivesACause(t *testing.T) {
	suite, err := scenarios.Open(testkit.Shared(t, "userbench", "sample"))
	testkit.Check(t, err)
	if unknown, picks := unknownShare(t, load(t, suite, 100)); unknown == 0 || unknown > picks/2 {
		t.Errorf("%d of %d wrong picks have no cause; want some, and no more than half", unknown, picks)
	}
}
