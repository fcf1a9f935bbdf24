package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"userbench/env"
	"userbench/internal/judge"
	"userbench/internal/runner"
	"userbench/internal/setup"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

var someSteps = []string{"[search] flight Boston to Lisbon May 3", "[action] Any thoughts on legroom?", "[action] Nonstop?", "[answer] F1", "[answer] H3"}

func take(t testing.TB, episode *runner.Episode, steps ...string) {
	for _, step := range steps {
		action, err := env.ParseAction(step)
		kit.Check(t, err)
		kit.Check(t, episode.Step(t.Context(), runner.Move{Action: action, Thought: "I wonder."}))
	}
}

// recorded plays steps under a player's name, and leaves the episode open.
func recorded(t testing.TB, d *setup.Setup, player string, steps ...string) *runner.Episode {
	d.Config.Play.Player = player
	episode, err := d.Play("trip", "plain")
	kit.Check(t, err)
	t.Cleanup(func() { _ = episode.Close() })
	episode.SkipSync()
	take(t, episode, steps...)
	return episode
}

func replaying(t testing.TB, d *setup.Setup, path string, atEnd bool) *person {
	log, err := transcripts.Read(path)
	kit.Check(t, err)
	p := sitDown(t, d, func(a *app) screen { return newReplay(a, path, log, atEnd) })
	p.resize(170, 45)
	return p
}

func TestScrubbingThroughAnEpisode(t *testing.T) {
	d := tripSetup(t)
	p := replaying(t, d, recorded(t, d, "ada", someSteps...).Path(), false).sees("0 of 5", "[▷]▪ ○ ◆ ★ ✗", "Not searched")
	p.press("right", "right").sees("2 of 5", "thinks, in private: I wonder.", "○ Nothing new", "F5 invalid", "4 yet to find out").press("left").sees("1 of 5").doesNotSee("legroom?")
	p.press("c").sees("3 of 5", "Found a wish: Direct flight").press("v").sees("as the player saw it", "Oslo").doesNotSee("5 invalid", "Direct flight", "Gym")
	p.press("v", "a").sees("4 of 5").press("end").sees("score 0.50").press("enter").sees("Picked H3").press("esc", "home").sees("0 of 5")
	p.press(" ").wait().wait().sees("2 of 5 ▶ 1×").press(" ").wait().sees("2 of 5")
}

func TestFollowingCopesWithAHalfWrittenLine(t *testing.T) {
	d := tripSetup(t)
	whole, err := os.ReadFile(recorded(t, d, "ada", someSteps...).Path())
	kit.Check(t, err)
	upTo := func(turn int) string {
		return string(whole[:strings.Index(string(whole), fmt.Sprintf(`"turn":%d,`, turn))+20])
	}
	dir := t.TempDir()
	p := replaying(t, d, kit.Write(t, dir, "live.jsonl", upTo(2)), true).sees("1 of 1", "following")
	kit.Write(t, dir, "live.jsonl", upTo(4))
	p.wait().sees("3 of 3").press("left")
	kit.Write(t, dir, "live.jsonl", string(whole))
	p.wait().sees("2 of 5")
}

func TestBranchingAndReviewingLeaveTheTranscriptAlone(t *testing.T) {
	d := tripSetup(t)
	parent := recorded(t, d, "ada", someSteps...)
	before, err := os.ReadFile(parent.Path())
	kit.Check(t, err)
	p := replaying(t, d, parent.Path(), false).press("m").sees("no verdict to review")
	p.press("right", "right", "m").sees("legroom", "▸ 5 miss (as judged)", "hit P2 flight: prefer having wifi").press("2").sees("reviewed: hit P2")
	p.press("t").sees("turn 2/20", "branch after turn 2").says("/answer F2", "/quit").sees("2 of 5")
	p.press("b").sees("oracle").press("end", "enter")
	for range 12 {
		p.wait()
	}
	p.sees("Score 1.00")

	after, err := os.ReadFile(parent.Path())
	kit.Check(t, err)
	marks, err := judge.LoadReview(parent.Path(), parent.Transcript())
	kit.Check(t, err)
	if string(before) != string(after) || len(marks.Marks) != 1 {
		t.Errorf("the transcript changed, or the marks are %v", marks.Marks)
	}
	paths, err := transcripts.Find(d.Config.Out)
	kit.Check(t, err)
	branches := 0
	for _, path := range paths {
		log, err := transcripts.Read(path)
		kit.Check(t, err)
		kit.Check(t, log.Verify())
		if log.Parent != nil && *log.Parent == (transcripts.Parent{ID: parent.Transcript().ID, Turn: 2}) && log.Excluded == "branch" {
			branches++
		}
	}
	if branches != 2 {
		t.Errorf("%d branches in %v", branches, paths)
	}
}

func TestBrowsingFilteringAndComparing(t *testing.T) {
	d := tripSetup(t)
	recorded(t, d, "ada", someSteps...)
	recorded(t, d, "bob", "[answer] F3", "[answer] H3")
	open := recorded(t, d, "cy", someSteps[0])
	kit.Write(t, d.Config.Out, "deep/notes.jsonl", `{"a":1}`)
	p := atHome(t, d).press("r").sees("4 of 4", "ada trip 0.50 finished 5", "cy trip - unfinished 1", "unreadable")
	p.press("s").sees("▸ bob").press("r").sees("▸ ada")
	p.press("f").says("failed").sees("1 of 4", "bob").press("f", "ctrl+u").says("finished score>=0.5").sees("1 of 4", "▸ ada")
	p.press("c").sees("Compare ada").doesNotSee("unreadable").press("enter")
	p.resize(100, 60)
	p.sees("Side by side", "● Direct flight: asked on turn 3 │ ○ Direct flight: never asked", "F1 is the best", "unlisted option: F3")

	follower := sitDown(t, d, func(a *app) screen { return newBrowser(a, []string{d.Config.Out}, true) }).sees("following")
	take(t, open, "[finish]")
	follower.wait().sees("cy trip 0.00 finished 2")
}

func TestAFreshInstallOffersADemonstration(t *testing.T) {
	atHome(t, tripSetup(t)).press("r").sees("a demonstration", "asker").press("end").sees("score 1.00")
}

func TestNoSpectatorFrameOverflowsOrCarriesControls(t *testing.T) {
	const evil = "\x1b]0;x\x07\x1b[2J\u009b\b\n"
	d := tripSetup(t)
	path := recorded(t, d, "ada"+evil, append([]string{"[action] " + evil + "?"}, someSteps...)...).Path()
	recorded(t, d, evil, someSteps[0])
	text, err := os.ReadFile(path)
	kit.Check(t, err)
	const escaped = `\u001b[2J\u0007\n`
	kit.Write(t, d.Config.Out, "tampered.jsonl", strings.NewReplacer(
		`"miss"`, `"miss`+escaped+`"`, `"wrong","aspect"`, `"wrong`+escaped+`","aspect"`, `"picked":"H3"`, `"picked":"H3`+escaped+`"`, `Giveaway`, escaped, `Oslo`, escaped,
		`"offline"`, `"`+escaped+`"`, `"flight"}`, `"flight`+escaped+`"}`, `I wonder`, escaped, `"choice":"answer"`, `"choice":"`+escaped+`"`).Replace(string(text)))
	keys := []string{"enter", "enter", "down", "right", "end", "end", "left", "tab", "c", "a", "v", "m", "d", "s", "?", " ", "esc"}
	rapid.Check(t, func(rt *rapid.T) {
		p := atHome(t, d).press("r")
		p.press(rapid.SampledFrom([][]string{nil, {"enter", "end"}, {"down", "enter", "end"}, {"c", "enter"}}).Draw(rt, "start")...)
		checkFrame(rt, p.app)
		fumble(rt, p, keys, []string{evil})
	})
}

func BenchmarkFrameLateInAnEpisode(b *testing.B) {
	d := tripSetup(b)
	d.Config.Rules.MaxSteps = 300
	episode := recorded(b, d, "ada", someSteps[0])
	for range 220 {
		take(b, episode, "[action] Would you like a window seat on the flight, or does that not matter to you?")
	}
	p := replaying(b, d, episode.Path(), false)
	cost := map[int]time.Duration{}
	for b.Loop() {
		for _, turn := range []int{20, 200} {
			p.app.top().(*replay).seek(turn)
			started := time.Now()
			p.app.View()
			cost[turn] += time.Since(started)
		}
	}
	b.ReportMetric(float64(cost[200])/float64(cost[20]), "turn-200/turn-20")
}

func BenchmarkBrowserFirstScreen(b *testing.B) {
	d := tripSetup(b)
	text, err := os.ReadFile("../transcripts/fixtures/demo-asker.jsonl")
	kit.Check(b, err)
	for i := range 10000 {
		kit.Write(b, d.Config.Out, filepath.Join("run", fmt.Sprint(i, ".jsonl")), string(text))
	}
	var first, all time.Duration
	for b.Loop() {
		p := atHome(b, d)
		p.holding = true
		started := time.Now()
		p.send(p.app.push(newBrowser(p.app, []string{d.Config.Out}, false))())
		p.sees("asker")
		first += time.Since(started)
		p.release()
		all += time.Since(started)
	}
	b.ReportMetric(float64(first)/float64(all), "first-screen/whole-list")
	b.ReportMetric(float64(first.Milliseconds())/float64(b.N), "first-ms")
}
