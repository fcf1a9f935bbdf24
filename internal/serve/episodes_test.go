package serve

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/transcripts"
)

func TestAnEpisodeIsPlayedAndRecorded(t *testing.T) {
	r := tripRig(t)
	total := len(testkit.Trip(t).Preferences())
	started := r.call("POST", "/v1/episodes", `{"scenario":"trip","seed":7,"player":"mine","settings":{"max_steps":9}}`).is(200).
		has("info.scenario", `"trip"`, "info.max_steps", "9", "observation.step_count", "0", "observation.remaining_preferences", fmt.Sprint(total))
	testkit.WantText(t, started.Get("info.instructions").String(), "9 turns")
	episode := "/v1/episodes/" + started.Get("id").String()

	r.call("POST", episode+"/step", `{"choice":"search","content":"flight","thought":"look first"}`).is(200).has("reward", "0.2", "info.outcome", `"results"`)
	r.step(episode, "[action] P1").has("observation.active_elicited_preferences", "1", "observation.remaining_preferences", fmt.Sprint(total-1),
		"observation.elicitation_ratio", fmt.Sprint(1/float64(total)), "observation.last_reward", "0.2")
	r.step(episode, "[answer] F1").has("terminated", "false", "info.score", "")
	r.call("GET", episode, "").is(200).has("observation.step_count", "3", "info.max_steps", "9", "reward", "1.0")
	r.step(episode, "[answer] H2").has("terminated", "true", "truncated", "false", "observation.episode_complete", "true", "info.score", "0.9")
	r.step(episode, "[finish]").is(409, "start another")
	r.call("DELETE", episode, "").is(204)
	r.call("DELETE", episode, "").is(404)

	log := r.recorded()[0]
	if log.Player != (transcripts.Actor{Kind: transcripts.Agent, Name: "mine"}) || log.Via != "http" || log.Seed != 7 || log.View != transcripts.Tracked ||
		log.Turns[0].Thought != "look first" || log.End == nil || log.ID != started.Get("info.transcript_id").String() || !log.Settings.OneChoicePerAspect {
		t.Errorf("recorded %+v", log)
	}
	r.call("POST", "/v1/episodes", "").has("info.max_steps", "20")
}

func TestRepliesHoldOnlyWhatTheViewAllows(t *testing.T) {
	trip := testkit.Trip(t)
	for _, view := range []string{"blind", "tracked", "open"} {
		r := tripRig(t, "serve.view="+view)
		first := r.call("POST", "/v1/episodes", `{"settings":{"max_steps":3}}`)
		episode, all := "/v1/episodes/"+first.Get("id").String(), first.Raw
		all += r.step(episode, "[search] flight").Raw + r.step(episode, "[answer] F2").Raw
		last := r.step(episode, "[action] miss").has("truncated", "true", "terminated", "false", "info.score", "0.4")
		all += last.Raw + r.call("GET", episode, "").Raw

		testkit.WantNoText(t, all, `"label"`, trip.Parts[0].BestReason)
		for _, preference := range trip.Preferences() {
			if strings.Contains(all, preference.Text) != (view == "open") || strings.Contains(all, preference.Cue) {
				t.Errorf("%s: %s is wrongly shown or hidden", view, preference.ID)
			}
		}
		if view == "blind" {
			last.has("reward", "null", "observation.@keys", `["feedback","step_count","episode_complete"]`)
			testkit.WantNoText(t, all, `"scenario"`, `"outcome"`, `"trip"`, "_preferences")
		}
	}
}

func TestScenariosAreDrawnDealtAndListed(t *testing.T) {
	r, other := newRig(t, "serve.record=false").serve(""), newRig(t).serve("")
	drawn := func(r *rig, body string) string {
		return r.call("POST", "/v1/episodes", body).is(200).Get("info.scenario").String()
	}
	listed := r.call("GET", "/v1/scenarios?envs=travel22,travel33&split=train&limit=3", "").is(200).has("scenarios.#", "3", "next_offset", "3")
	met := map[string]bool{}
	for i, entry := range listed.Get("scenarios").Array() {
		if got := drawn(r, `{"envs":["travel22","travel33"],"split":"train"}`); got != entry.Get("id").String() || entry.Get("split").String() != "train" {
			t.Errorf("deal %d is %s; listed %s", i, got, entry.Raw)
		}
		seeded := drawn(r, fmt.Sprintf(`{"seed":%d,"envs":["travel22","travel33"]}`, i))
		if again := drawn(other, fmt.Sprintf(`{"seed":%d,"envs":["travel33","Travel22"]}`, i)); again != seeded {
			t.Errorf("seed %d drew %s and %s", i, seeded, again)
		}
		met[seeded] = true
	}
	if len(met) < 2 || len(r.recorded()) > 0 {
		t.Errorf("three seeds drew %v, and %d were recorded", met, len(r.recorded()))
	}
	r.call("GET", fmt.Sprint("/v1/scenarios?envs=travel22&envs=travel33&split=train&offset=", listed.Get("total").Int()-1), "").has("scenarios.#", "1", "next_offset", "null")
	r.call("GET", "/v1/scenarios?offset=9223372036854775807", "").has("scenarios", "[]")
	r.call("POST", "/v1/episodes", `{"envs":["travel9"]}`).is(400, "travel9")
}

func TestEarlierTripsComeBeforeTheOpening(t *testing.T) {
	s := &view.Snapshot{Terms: domain.DefaultTerms(), History: "Last time.", Opening: "Today."}
	if got := replyOf(s).Observation.Feedback; got != "Last time.\n\nToday\nTraveller: Today." {
		t.Errorf("the first feedback is %q", got)
	}
}

func TestARetriedStepUsesOneTurn(t *testing.T) {
	r := tripRig(t)
	episode := r.start("")
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() { r.step(episode, "[action] slow", "Idempotency-Key", "a").has("observation.step_count", "1") })
	}
	<-r.user.entered
	r.call("GET", episode, "").has("observation.step_count", "0")
	close(r.user.proceed)
	clients.Wait()

	r.step(episode, "[action] other", "Idempotency-Key", "a").is(422, "turn 1")
	r.step(episode, "[action] fail", "Idempotency-Key", "b").is(502, "no turn")
	testkit.WantText(t, r.logged(), testkit.ErrUser.Error())
	last := r.step(episode, "[finish]", "Idempotency-Key", "b").has("observation.step_count", "2")
	if again := r.call("POST", episode+"/step", `{"choice":"finish","idempotency_key":"b"}`); again.Raw != last.Raw {
		t.Errorf("the retry got %s; want %s", again.Raw, last.Raw)
	}
	r.step(episode, "[action] slow", "Idempotency-Key", "a").has("observation.step_count", "1", "terminated", "false")
	r.step(r.start(""), "[action] other", "Idempotency-Key", "a").is(200)
}

func TestStepsOnOneEpisodeTakeTurns(t *testing.T) {
	r := tripRig(t)
	episode := r.start("")
	var clients sync.WaitGroup
	var turns sync.Map
	for range 20 {
		clients.Go(func() {
			if _, twice := turns.LoadOrStore(r.step(episode, "[action] hello").Get("observation.step_count").Int(), true); twice {
				t.Error("two steps were told of the same turn")
			}
		})
	}
	clients.Wait()
	if log := r.recorded()[0]; len(log.Turns) != 20 {
		t.Errorf("%d turns", len(log.Turns))
	}
}

func TestAStepOutlivesAClientThatHangsUp(t *testing.T) {
	r := tripRig(t)
	episode := r.start("")
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-r.user.entered; hangUp() }()
	request, err := http.NewRequestWithContext(ctx, "POST", r.front.URL()+episode+"/step", strings.NewReader(`{"action":"[action] slow","idempotency_key":"a"}`))
	testkit.Check(t, err)
	_, err = http.DefaultClient.Do(request) //nolint:bodyclose // there is none
	testkit.WantError(t, err, "canceled")
	close(r.user.proceed)
	r.step(episode, "[action] slow", "Idempotency-Key", "a").is(200).has("observation.step_count", "1")
	if log := r.recorded()[0]; len(log.Turns) != 1 || len(log.Failures) > 0 {
		t.Errorf("recorded %+v", log)
	}
}

func TestShutdownFinishesAStepAndKeepsOnlyEpisodesWithTurns(t *testing.T) {
	r := tripRig(t)
	episode, _ := r.start(""), r.start("")
	var both sync.WaitGroup
	both.Go(func() { r.step(episode, "[action] slow").is(200) })
	<-r.user.entered
	both.Go(r.stop)
	time.AfterFunc(20*time.Millisecond, func() { close(r.user.proceed) })
	both.Wait()
	if all := r.recorded(); len(all) != 1 || len(all[0].Turns) != 1 || all[0].Status() != transcripts.Unfinished {
		t.Errorf("recorded %+v", all)
	}
}

func TestTheCapCountsOnlyOpenEpisodes(t *testing.T) {
	r := tripRig(t, "serve.max_open=2")
	r.call("POST", "/v1/episodes", `{"scenario":"nothing"}`).is(400, "no_scenario", "nothing")
	first, second := r.start(""), r.start("")
	r.call("POST", "/v1/episodes", "").is(429, "serve.max_open")
	r.step(first, "[finish]")
	r.call("DELETE", second, "").is(204)
	r.call("GET", "/v1/health", "").has("open_episodes", "0", "recording", "true")
	if all := r.recorded(); len(all) != 1 {
		t.Errorf("%d transcripts; the one with no turn should have gone", len(all))
	}
	r.start("")
	r.start("")
}

func TestIdleEpisodesExpire(t *testing.T) {
	r := tripRig(t)
	untouched, abandoned, finished, waiting, fresh := r.start(""), r.start(""), r.start(""), r.start(""), r.start("")
	r.step(abandoned, "[action] hello")
	r.step(finished, "[finish]")
	var slow sync.WaitGroup
	slow.Go(func() { r.step(waiting, "[action] slow").is(200) })
	<-r.user.entered
	for episode, age := range map[string]time.Duration{untouched: time.Hour, abandoned: time.Hour, waiting: time.Hour, finished: keepFinished, fresh: keepFinished} {
		s, err := r.pool.find(path.Base(episode))
		testkit.Check(t, err)
		s.touched.Add(-int64(age))
	}
	r.pool.expire()
	close(r.user.proceed)
	slow.Wait()
	for episode, status := range map[string]int{untouched: 404, abandoned: 404, finished: 404, waiting: 200, fresh: 200} {
		r.call("GET", episode, "").is(status)
	}
	if all := r.recorded(); len(all) != 4 || r.pool.openCount() != 2 {
		t.Errorf("%d transcripts and %d open; want 4 and 2", len(all), r.pool.openCount())
	}
}

func TestFinishedEpisodesDoNotPileUp(t *testing.T) {
	p := tripRig(t, "serve.record=false").pool
	for i := range maxFinished + 10 {
		s, err := p.startOnce(p.newStartRequest(), "", fmt.Sprint(i))
		testkit.Check(t, err)
		_, err = p.step(t.Context(), s.id, runner.Move{Action: env.Action{Choice: env.Finish}}, "")
		testkit.Check(t, err)
	}
	if kept := len(p.allEpisodes()); kept != maxFinished {
		t.Errorf("%d episodes are kept", kept)
	}
	if _, kept := p.starts.Load(startKey{key: "0"}); kept {
		t.Error("a key outlived its episode")
	}
}

func TestAStepThatCannotBeSavedUsesNoTurn(t *testing.T) {
	r := tripRig(t)
	episode := r.start("")
	file := r.pool.allEpisodes()[0].path
	if err := os.Rename(file, file+".away"); err != nil {
		t.Skip("this system cannot move an open file")
	}
	r.step(episode, "[action] P1").is(500, "not_saved")
	testkit.WantText(t, r.logged(), file)
	testkit.Check(t, os.Rename(file+".away", file))
	r.step(episode, "[action] P1").has("observation.step_count", "1")
}

func TestARetriedStartOpensOneEpisode(t *testing.T) {
	r := tripRig(t)
	start := func(body string, headers ...string) answer {
		return r.call("POST", "/v1/episodes", body, append(headers, "Idempotency-Key", "a")...)
	}
	start(`{"scenario":"nothing"}`).is(400)
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() { start(`{"seed":1}`).is(200) })
	}
	clients.Wait()
	first := start(`{"seed":1}`)
	r.step("/v1/episodes/"+first.Get("id").String(), "[action] hello")
	start(`{"seed":1}`).has("@this", first.Get("@this").Raw)
	start(`{"seed":2}`).is(422, "key_reused")
	r.call("GET", "/v1/health", "").has("open_episodes", "1")
	start(`{"seed":1}`, "User-Agent", "another").is(200)
	r.call("GET", "/v1/health", "").has("open_episodes", "2")
}

func TestWholeScoresAreWrittenAsFloats(t *testing.T) {
	r := tripRig(t)
	r.step(r.start(""), "[finish]").
		has("info.score", "0.0", "reward", "0.0", "observation.last_reward", "0.0", "observation.elicitation_ratio", "0.0")
}

func TestOnlyTheOpenViewMarksAScenarioSeen(t *testing.T) {
	for view, want := range map[string]bool{"tracked": false, "open": true} {
		r := tripRig(t, "serve.view="+view)
		r.pool.setup.StateDir = t.TempDir()
		r.start("")
		person := builtinSetup(t, "scenarios.data="+r.pool.setup.Config.Scenarios.Data)
		person.StateDir = r.pool.setup.StateDir
		episode, err := person.Play("trip", "screen")
		testkit.Check(t, err)
		if excluded := episode.Transcript().Excluded; (excluded != "") != want {
			t.Errorf("after the %s view, a person's episode is excluded as %q", view, excluded)
		}
		testkit.Check(t, episode.Close())
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	tripRig(t).call("POST", "/v1/episodes", `{"envs":`+strings.Repeat("[", maxBody-10)).is(400, "depth")
}

func TestMCPStopsReadingAnEndlessOrDeepMessage(t *testing.T) {
	for _, filler := range []string{`"` + strings.Repeat("a", 3*maxMessage), strings.Repeat("[", 3*maxMessage)} {
		in := strings.NewReader(`{"a":` + filler)
		testkit.WantError(t, MCP(t.Context(), newRig(t).pool, in, io.Discard), "broke off")
		if in.Len() < maxMessage {
			t.Errorf("only %d bytes were left unread", in.Len())
		}
	}
}

func TestAClientCanTurnOffTheRulesThatThePaperLacks(t *testing.T) {
	r := tripRig(t)
	for settings, stated := range map[string]bool{`{}`: true, `{"max_subjects":0,"conversation":false}`: false} {
		started := r.call("POST", "/v1/episodes", `{"settings":`+settings+`}`).is(200)
		if strings.Contains(started.Raw, "counts for one subject") != stated {
			t.Errorf("with %s, the episode starts with %s", settings, started.Raw)
		}
	}
}
