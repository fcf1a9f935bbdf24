package agent_test

import (
	"math"
	"testing"

	"userbench/env"
	"userbench/internal/agent"
	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func TestScoresOnTheTestSplit(t *testing.T) {
	split := builtin(t, wholeSplit)
	checks := map[string]func(*testing.T, *transcripts.Transcript){
		"random": wantNoQuestions, "cheapest": wantNoQuestions, "asker": wantSoundAsking, "oracle": wantPerfect,
	}
	means := map[string]float64{}
	for _, name := range agent.ScriptNames() {
		if name == "buddy" {
			continue // it thinks for longer, and has a sample of its own
		}
		agent := newAgent(t, name)
		for _, scenario := range split {
			log := standard().play(t, agent, scenario)
			means[name] += log.Score() / float64(len(split))
			checks[name](t, log)
			if searches, answers := len(turnsOf(log, env.Search)), turnsOf(log, env.Answer); searches != len(scenario.Parts) || len(answers) != searches {
				t.Errorf("%s, %s: %d searches and %d answers", name, scenario.ID, searches, len(answers))
			}
			for _, turn := range turnsOf(log, env.Answer) {
				if option, _ := scenario.Part(turn.Aspect).Option(turn.Picked); option.Label == scenarios.Noise && name != "random" {
					t.Errorf("%s, %s: picked %s, which is noise", name, scenario.ID, option.ID)
				}
			}
		}
		t.Logf("%-8s %.3f", name, means[name])
	}
	// The margin is three standard errors.
	if math.Abs(means["random"]-2.6/18) > 0.03 {
		t.Errorf("random scores %.3f; want about 0.144", means["random"])
	}
	if means["random"] >= means["asker"] || means["cheapest"] >= means["asker"] || means["asker"] >= means["oracle"] {
		t.Errorf("the means are out of order: %v", means)
	}
}

func wantNoQuestions(t *testing.T, log *transcripts.Transcript) {
	t.Helper()
	if asked := turnsOf(log, env.Ask); len(asked) > 0 {
		t.Errorf("%s: asked %q", log.Scenario.ID, asked[0].Content)
	}
}

func wantPerfect(t *testing.T, log *transcripts.Transcript) {
	t.Helper()
	asked := turnsOf(log, env.Ask)
	for _, turn := range asked {
		if turn.Outcome != env.Hit {
			t.Errorf("%s: %q was %s", log.Scenario.ID, turn.Content, turn.Outcome)
		}
	}
	if log.Score() != 1 || len(asked) != len(log.Scenario.Preferences()) {
		t.Errorf("%s: oracle scored %v with %d questions", log.Scenario.ID, log.Score(), len(asked))
	}
}

// wantSoundAsking checks that asker repeats nothing, asks nothing it was told, and uses all that it hears.
func wantSoundAsking(t *testing.T, log *transcripts.Transcript) {
	t.Helper()
	c, err := domain.Open("")
	testkit.Check(t, err)
	spent, told := map[string]bool{}, map[scenarios.Aspect]int{}
	for _, turn := range turnsOf(log, env.Ask) {
		if spent[turn.Content] || turn.Outcome != env.Hit && turn.Outcome != env.Miss {
			t.Errorf("%s: %q was %s; already covered: %v", log.Scenario.ID, turn.Content, turn.Outcome, spent[turn.Content])
		}
		spent[turn.Content] = true
		for _, preference := range log.Scenario.Preferences() {
			if preference.ID == turn.Revealed {
				spent[c.Find(string(preference.Aspect), preference.Text).Question] = true
				told[preference.Aspect]++
			}
		}
	}
	for _, turn := range turnsOf(log, env.Answer) {
		if told[turn.Aspect] == len(log.Scenario.Part(turn.Aspect).Preferences) && turn.Outcome != env.Best {
			t.Errorf("%s: told everything, yet %s was %s", log.Scenario.ID, turn.Picked, turn.Outcome)
		}
	}
}
