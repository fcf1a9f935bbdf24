package env_test

import (
	"context"
	"fmt"
	"log"

	"userbench/env"
	"userbench/env/offline"
	"userbench/scenarios"
)

// This player reads the scenario, so that the example is short. A real one is sent
// only the opening that Reset returns and each event's Feedback.
func Example() {
	suite, err := scenarios.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	scenario, err := suite.Load("travel22-1")
	if err != nil {
		log.Fatal(err)
	}
	game, err := env.New(scenario, env.DefaultSettings(), offline.New())
	if err != nil {
		log.Fatal(err)
	}
	game.Reset(0)

	actions := []env.Action{{Choice: env.Ask, Content: "What are your preferences?"}}
	for _, part := range scenario.Parts {
		actions = append(actions, env.Action{Choice: env.Answer, Content: part.Best().ID})
	}
	for _, action := range actions {
		event, err := game.Step(context.Background(), action)
		if err != nil {
			log.Fatal(err) // the turn was not used, so the step could be tried again
		}
		fmt.Println(event.Turn, event.Outcome, event.Reward, event.Terminated)
	}
	fmt.Println("score:", game.Score())
	// Output:
	// 1 vague 0 false
	// 2 best 1 false
	// 3 best 1 true
	// score: 1
}
