package agent_test

import (
	"math"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Each rung must beat the one below on the same scenarios, with a 95% interval that excludes 0.
func TestTheLadderInEveryDomain(t *testing.T) {
	const sample = 100
	rungs := []struct {
		name  string
		check func(*testing.T, *transcripts.Transcript)
	}{
		{"random", wantNoQuestions}, {"idler", wantOnlyChat}, {"asker", wantSoundAsking},
		{"buddy", wantSoundAsking}, {"oracle", wantPerfect},
	}
	for _, name := range domain.Shipped() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			suite, err := scenarios.Generate(scenarios.Recipe{Domain: name})
			testkit.Check(t, err)
			split := deal(t, suite, sample)
			below := make([]float64, len(split))
			for _, rung := range rungs {
				player := newAgent(t, rung.name)
				var scores, leads []float64
				for i, scenario := range split {
					log := standard().play(t, player, scenario)
					rung.check(t, log)
					wantOneAnswerEach(t, log)
					scores, leads = append(scores, log.Score()), append(leads, log.Score()-below[i])
				}
				score, _ := meanAndMargin(scores)
				lead, margin := meanAndMargin(leads)
				t.Logf("%-6s %.3f, ahead by %.3f ± %.3f", rung.name, score, lead, margin)
				if lead <= margin || rung.name == "buddy" && score < 0.80 {
					t.Errorf("%s scores too little", rung.name)
				}
				below = scores
			}
		})
	}
}

func meanAndMargin(values []float64) (mean, margin float64) {
	var sum, squares float64
	for _, value := range values {
		sum, squares = sum+value, squares+value*value
	}
	n := float64(len(values))
	return sum / n, 1.96 * math.Sqrt((squares-sum*sum/n)/(n-1)/n)
}

func TestCheapestAsksNothingAndAvoidsNoise(t *testing.T) {
	player := newAgent(t, "cheapest")
	for _, scenario := range builtin(t, 100) {
		log := standard().play(t, player, scenario)
		wantNoQuestions(t, log)
		wantOneAnswerEach(t, log)
	}
}

// wantOneAnswerEach checks that each part took one search and one answer, which only random may spend on noise.
func wantOneAnswerEach(t *testing.T, log *transcripts.Transcript) {
	t.Helper()
	name, scenario := log.Player.Name, log.Scenario
	searches, answers := turnsOf(log, env.Search), turnsOf(log, env.Answer)
	if len(searches) != len(scenario.Parts) || len(answers) != len(searches) {
		t.Errorf("%s, %s: %d searches and %d answers", name, scenario.ID, len(searches), len(answers))
	}
	for _, turn := range answers {
		if option, _ := scenario.Part(turn.Aspect).Option(turn.Picked); option.Label == scenarios.Noise && name != "random" {
			t.Errorf("%s, %s: picked %s, which is noise", name, scenario.ID, option.ID)
		}
	}
}

func wantOnlyChat(t *testing.T, log *transcripts.Transcript) {
	t.Helper()
	for _, turn := range turnsOf(log, env.Ask) {
		if turn.Outcome != env.Chat {
			t.Errorf("%s: %q was %s", log.Scenario.ID, turn.Content, turn.Outcome)
		}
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

// wantSoundAsking checks that an agent repeats nothing, asks nothing it was told, and uses all that it hears.
func wantSoundAsking(t *testing.T, log *transcripts.Transcript) {
	t.Helper()
	c, err := log.Scenario.Domain.Load()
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
	// buddy may hedge, since it cannot know that it has heard everything.
	if log.Player.Name == "buddy" {
		return
	}
	for _, turn := range turnsOf(log, env.Answer) {
		if told[turn.Aspect] == len(log.Scenario.Part(turn.Aspect).Preferences) && turn.Outcome != env.Best {
			t.Errorf("%s: told everything, yet %s was %s", log.Scenario.ID, turn.Picked, turn.Outcome)
		}
	}
}
