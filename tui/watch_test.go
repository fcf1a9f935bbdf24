package tui

import (
	"context"
	"errors"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	kit "userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/transcripts"
)

// rote plays a fixed step for each turn number. before runs after it has drafted its thought.
type rote struct {
	steps  []string
	before func(context.Context) error
}

func (rote) Actor() transcripts.Actor {
	return transcripts.Actor{Kind: transcripts.Model, Name: "rote"}
}
func (rote) Audience() view.Audience { return view.Audience{View: transcripts.Blind} }

func (r *rote) Next(ctx context.Context, prompt runner.Prompt) (runner.Move, error) {
	prompt.Draft(runner.Move{Thought: "Half a tho"})
	if r.before != nil {
		if err := r.before(ctx); err != nil {
			return runner.Move{}, err
		}
	}
	action, err := env.ParseAction(r.steps[len(prompt.Turns)])
	return runner.Move{Action: action, Thought: "Half a thought, and the rest."}, err
}

func watching(t *testing.T) (*person, *rote, *runner.Episode) {
	d := tripSetup(t)
	agent := &rote{steps: []string{"[search] flight Boston to Lisbon May 3", "[action] Do you want a direct flight?", "[answer] F1", "[answer] H2"}}
	episode, err := d.Watch("", agent)
	kit.Check(t, err)
	p := sitDown(t, d, func(a *app) screen { return newWatch(a, agent, episode) })
	p.resize(170, 45)
	return p, agent, episode
}

func TestWatchingPlaysPausesStepsAndMovesOn(t *testing.T) {
	p, agent, _ := watching(t)
	agent.before = func(context.Context) error {
		p.sees("Turn 1 · rote", "Agent thinks, in private: Half a tho ")
		agent.before = nil
		return nil
	}
	p.sees("turn 0/20", "○ Direct flight").wait().sees("turn 1/20", "F1 best", "F5 invalid", "Search: Found 5")
	p.press(" ").wait().wait().sees("turn 1/20", "paused")
	p.press(".").wait().sees("turn 2/20", "Found a wish: Direct flight", "● Direct flight (turn 2)")
	p.press("+", "+", " ").sees("▶ 4×").wait().sees("Score 0.90")
	p.press("enter").sees("H2 fitted, but was not the cheapest: $50 too dear").press("n").sees("turn 0/20", "▶ 4×")
}

func TestTakingTheSeatMakesAMixedEpisode(t *testing.T) {
	p, _, episode := watching(t)
	p.wait().press("t").wait().sees("turn 1/20", "hand back").doesNotSee("5 invalid")
	p.says("Do you need a gym at the hotel?").press("ctrl+t").sees("mixed seat", "Turn 2 · human").wait().wait().sees("Score 0.90")
	saved, err := transcripts.Read(episode.Path())
	kit.Check(t, err)
	if kit.Check(t, saved.Verify()); !saved.Mixed() || saved.Turns[1].By.Kind != transcripts.Human || saved.Turns[2].By.Name != "rote" {
		t.Errorf("turns = %+v", saved.Turns)
	}
}

func TestAProviderFailurePausesAndAForfeitEnds(t *testing.T) {
	p, agent, episode := watching(t)
	agent.before = func(context.Context) error { return errors.New("the server is down") }
	p.wait().sees("The server is down", "space tries again").wait()
	if status := episode.Transcript().Status(); status != transcripts.Errored || len(episode.Transcript().Failures) != 1 {
		t.Errorf("status = %s", status)
	}
	agent.before = func(context.Context) error { return runner.Forfeit{Reason: "no usable call"} }
	p.press(" ").sees("Score 0.00", "forfeit: no usable call")
	kit.Check(t, episode.Transcript().Verify())
}

func TestTakingTheSeatStopsATurnThatIsUnderWay(t *testing.T) {
	p, agent, episode := watching(t)
	agent.before = func(ctx context.Context) error {
		p.press("t")
		return ctx.Err()
	}
	p.wait().sees("hand back", "turn 0/20")
	if failures := episode.Transcript().Failures; len(failures) > 0 {
		t.Errorf("failures = %v", failures)
	}
}

func TestASpectatorReadsAWholeTurnBesideAListing(t *testing.T) {
	p, _, _ := watching(t)
	p.resize(120, 36)
	p.wait().wait().sees("F1 best", "Turn 2 · rote", "Agent asks: Do you want a direct flight?", "Found a wish", "3 yet to find out")
}
