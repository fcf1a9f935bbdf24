package tui

import (
	"testing"

	"userbench/internal/batch"
	kit "userbench/internal/testkit"
	"userbench/scenarios"
)

// midBatch shows a batch whose first attempt is over, and whose second waits in its second turn until finish is called.
func midBatch(t *testing.T) (p *person, finish func()) {
	waiting, release, over := make(chan struct{}), make(chan struct{}), make(chan struct{})
	server := kit.NewModelFunc(t, func(r kit.ModelRequest) kit.ModelReply {
		if r.N == 3 {
			close(waiting)
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		return kit.ModelReply{Arguments: `{"thought":"t","choice":"answer","content":"` + []string{"F1", "H2"}[r.N%2] + `"}`, Input: 90, Output: 10}
	})
	d := tripSetup(t)
	d.Config.Agent.Name, d.Config.Agent.BaseURL = "mock", server.URL
	suite, err := d.Suite()
	kit.Check(t, err)
	b, err := batch.New(batch.Plan{
		Points: []batch.Point{{Setup: d}}, Suite: suite, Scenarios: []scenarios.Entry{{ID: "trip"}},
		Attempts: 2, Concurrency: 1, TokenBudget: 1000, Warn: func(string) {},
	})
	kit.Check(t, err)
	go func() {
		defer close(over)
		_ = b.Play(t.Context())
	}()
	t.Cleanup(func() { <-over })
	<-waiting
	return sitDown(t, d, func(a *app) screen { return newDashboard(a, b, over) }), func() {
		close(release)
		<-over
	}
}

func TestTheDashboardShowsTheBatchAndClosesWithIt(t *testing.T) {
	p, finish := midBatch(t)
	p.sees("Evaluating mock", "1/2 · about", "Errors none", "270 in, 30 out, 30% of the budget", "Score 0.900", "1 under way", "▸ trip #2 1/20 best")
	p.resize(smallest.width, smallest.height)
	p.sees("1/2", "Score 0.900", "▸ trip #2", "q stop")
	if p.press("esc").wait().quit {
		t.Fatal("esc stopped the run")
	}
	finish()
	if !p.wait().quit {
		t.Error("the dashboard outlived its batch")
	}
}

func TestAnEpisodeStaysOpenWhenItsBatchEnds(t *testing.T) {
	p, finish := midBatch(t)
	p.press("enter").sees("F1", "following").doesNotSee("H2 is", "in flight")
	finish()
	if p.wait().sees("2 of 2").quit {
		t.Fatal("the episode was closed while it was being read")
	}
	if !p.press("esc").quit {
		t.Error("the dashboard outlived its batch")
	}
}
