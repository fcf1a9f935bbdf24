package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
)

// rivals has zelda greet the traveller on each of n scenarios, and quincy not. It returns the first pair's files.
func rivals(w workplace, n int) (zelda, quincy string) {
	for i := n; i > 0; i-- {
		play := func(name, steps string) string {
			output := w.run(0, steps, "play", "--json", "--script", "--player", name, "--scenario", fmt.Sprint("travel22-", i), "--out", "runs/"+name)
			return gjson.Get(output, "transcript").Str
		}
		zelda, quincy = play("zelda", "[action] Good day!\n[finish]\n"), play("quincy", "[finish]\n")
	}
	return zelda, quincy
}

func verdict(word string) testkit.ModelReply {
	return testkit.ModelReply{Text: `{"reason":"So it seems.","verdict":"` + word + `"}`}
}

// likesGreetings prefers the conversation with a greeting, wherever it stands.
func likesGreetings(r testkit.ModelRequest) testkit.ModelReply {
	if first, _, _ := strings.Cut(r.Body, "The second conversation"); strings.Contains(first, "Good day!") {
		return verdict("first")
	}
	return verdict("second")
}

func (w workplace) judged(status int, judge string, server *testkit.ModelServer, args ...string) string {
	w.Helper()
	return w.run(status, "", append(args, "--judge", judge, "--judge-base-url", server.URL, "--set", "llm.retries=0")...)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestCompareGivesWinRatesForEachJudgeAndPersona(t *testing.T) {
	w := newWorkplace(t)
	rivals(w, 5)
	testkit.WantNoText(t, w.run(0, "", "report", "runs", "--format", "json"), "win_rate")
	fair, biased, mute := testkit.NewModelFunc(t, likesGreetings), testkit.NewModel(t, verdict("first")), testkit.NewModel(t, testkit.ModelReply{Text: "Hard to say."})

	testkit.WantText(t, w.judged(0, "fair", fair, "compare", "runs", "--limit", "2"), "2 of 5 pairs chosen", "2 won")
	testkit.WantText(t, w.judged(0, "fair", fair, "compare", "runs"), "2 judged before, 3 to judge", "5 won")
	w.judged(0, "fair", fair, "compare", "runs/zelda", "runs/quincy")
	if calls := len(fair.Requests()); calls != 10 {
		t.Errorf("5 pairs took %d calls", calls)
	}
	testkit.WantNoText(t, fair.Requests()[0].Body, "zelda", "quincy", "About the traveller")
	w.judged(0, "fair", fair, "compare", "runs", "--limit", "1", "--persona", testkit.Write(t, w.dir, "p.toml", `age = "65+"`))
	testkit.WantText(t, fair.Requests()[10].Body, "They are 65 or older.")
	w.judged(0, "fair", fair, "compare", "runs", "--limit", "2", "--persona", "random")
	testkit.WantText(t, w.judged(0, "biased", biased, "compare", "runs"), "0 won, 0 tied, 5 split")
	testkit.WantText(t, w.judged(0, "mute", mute, "compare", "runs", "--limit", "1"), "1 unreadable", "6 calls")

	got := gjson.Get(w.run(0, "", "report", "runs", "--format", "json"), "win_rates.#.[judge.name,persona,b,wins_a,wins_b,splits,unreadable,win_rate_b]").Raw
	if want := `[["biased","none","zelda",0,0,5,0,0],["fair","age 65+","zelda",0,1,0,0,1],["fair","none","zelda",0,5,0,0,1],` +
		`["fair","random","zelda",0,2,0,0,1],["mute","none","zelda",0,0,0,1,0]]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	testkit.WantText(t, oneLine(w.run(0, "", "report", "runs")), "10 files", "zelda quincy 1.000 [0.478, 1.000]", "Tie Split Unreadable")
	testkit.WantText(t, w.run(0, "", "report", "runs", "--format", "html"), "Win rates as judged by fair")
	testkit.WantText(t, oneLine(w.run(0, "", "report", "runs/zelda", "runs/quincy", "--by", "aspect")), "this breakdown has none")
	w.run(0, "", "verify", "runs")
}

func TestAProvidersFailureIsNoVerdictAndLosesNone(t *testing.T) {
	w := newWorkplace(t)
	rivals(w, 1)
	server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if r.N == 1 {
			return testkit.ModelError(500, "out of order")
		}
		return likesGreetings(r)
	})
	testkit.WantText(t, w.judged(1, "fair", server, "compare", "runs"), "out of order", "1 pair left to judge")
	report := w.run(0, "", "report", "runs", "--format", "json")
	testkit.WantText(t, report, "1 comparison judged in one order only")
	testkit.WantNoText(t, report, "win_rates")
	testkit.WantText(t, w.judged(0, "fair", server, "compare", "runs"), "1 won", "Used 1 call,")
}

func TestCompareKeepsToItsKeyAndItsConcurrency(t *testing.T) {
	w := newWorkplace(t)
	rivals(w, 3)
	var busy, over atomic.Int32
	server := testkit.NewModelFunc(t, func(testkit.ModelRequest) testkit.ModelReply {
		if busy.Add(1) > 1 {
			over.Add(1)
		}
		defer busy.Add(-1)
		return verdict("tie")
	})
	cmd := w.command(binary, "compare", "runs", "--judge", "tiny", "--judge-base-url", server.URL, "--concurrency", "1")
	cmd.Env = append(cmd.Env, "USERBENCH_JUDGE_API_KEY=judge-secret", "USERBENCH_API_KEY=agent-secret", "OPENAI_API_KEY=openai-secret")
	testkit.WantText(t, w.finish(0, "", cmd), "3 tied")
	if key := server.Requests()[0].Header.Get("Authorization"); key != "Bearer judge-secret" || over.Load() > 0 {
		t.Errorf("sent %q, with %d calls too many at once", key, over.Load())
	}
	saved, _ := filepath.Glob(filepath.Join(w.dir, "runs", "*", "comparisons", "*.pair.json"))
	text, err := os.ReadFile(saved[0])
	testkit.Check(t, err)
	testkit.WantNoText(t, string(text), "secret", "127.0.0.1")

	testkit.WantText(t, w.run(2, "", "compare", "runs"), "--judge")
	testkit.WantText(t, w.judged(2, "tiny", server, "compare", "runs/zelda"), "no pair to compare")
	testkit.WantText(t, w.judged(2, "tiny", server, "compare", "runs", "--set", "judge.temperature=9"), "judge.temperature")
	mute := testkit.Write(t, w.dir, "mute.tmpl", "Which? {{.First}}")
	testkit.WantText(t, w.judged(2, "tiny", server, "compare", "runs", "--set", "judge.prompts.pair="+mute), "mute.tmpl", ".Second")
	own := testkit.Write(t, w.dir, "own.tmpl", "Which? {{.Persona}} {{.First}} {{.Second}}")
	testkit.WantText(t, w.judged(0, "tiny", server, "compare", "runs", "--set", "judge.prompts.pair="+own), "0 judged before")
}

func TestPreferencesAreReportedApartAndMeasureAJudge(t *testing.T) {
	w := newWorkplace(t)
	zelda, quincy := rivals(w, 1)
	testkit.WantText(t, w.run(2, "", "review", "export", "--pairs", "runs"), "nobody has said")
	testkit.WantText(t, w.run(2, "", "review", "prefer", zelda, zelda, "left"), "same episode")
	for _, said := range [][]string{{zelda, quincy, "right", "ada"}, {quincy, zelda, "Right", "ada"}, {zelda, quincy, "right", "bob"},
		{zelda, quincy, "neither", "cy"}, {zelda, quincy, "left", "di"}, {quincy, zelda, "clear", "di"}} {
		w.run(0, "", "review", "prefer", said[0], said[1], said[2], "--player", said[3])
	}
	got := gjson.Get(w.run(0, "", "report", "runs", "--format", "json"), "win_rates.#.[judge.kind,judge.name,b,wins_a,wins_b,ties]").Raw
	if want := `[["human","ada","zelda",0,1,0],["human","bob","zelda",1,0,0],["human","cy","zelda",0,0,1]]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	rows := w.run(0, "", "review", "export", "--pairs", "runs")
	testkit.WantNoText(t, rows, "zelda", "quincy")
	testkit.Write(t, w.dir, "labels.jsonl", rows)
	testkit.WantText(t, w.run(2, "", "audit", "labels.jsonl"), "labels.jsonl:1", "--judge")
	for want, server := range map[string]*testkit.ModelServer{
		"[2,1,1,0,0,0,1]": testkit.NewModelFunc(t, likesGreetings), "[2,0,0,2,0,0,1]": testkit.NewModel(t, verdict("tie")),
		"[2,0,0,0,2,0,1]": testkit.NewModel(t, verdict("first")), "[2,0,0,0,0,2,1]": testkit.NewModel(t, verdict("both")),
	} {
		output := w.judged(0, "tiny", server, "audit", "labels.jsonl", "--format", "json")
		if got := gjson.Get(output, "pair.[total,right,opposite,ties,splits,unreadable,neither]").Raw; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	testkit.WantText(t, oneLine(w.judged(0, "tiny", testkit.NewModelFunc(t, likesGreetings), "audit", "labels.jsonl")), "Pairs right 1 of 2 50.0%", "labelled neither 1")
	testkit.WantText(t, w.judged(1, "tiny", testkit.NewModel(t, testkit.ModelError(500, "down")), "audit", "labels.jsonl"), "could not be judged")
}

func TestAuditComparesRepliesWithReferences(t *testing.T) {
	w := newWorkplace(t)
	rows, err := filepath.Abs("../judge/testdata/audit/replies.jsonl")
	testkit.Check(t, err)
	judge := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		switch {
		case strings.Contains(r.Body, "only, content"):
			return verdict("same")
		case strings.Contains(r.Body, "only, style") && strings.Contains(r.Body, "point out faults"):
			return verdict("different")
		}
		return verdict("perhaps")
	})
	output := w.judged(0, "tiny", judge, "audit", rows, "--format", "json")
	testkit.WantText(t, output, "takes no persona", `"reply":"I like to start the day with a workout."`, `"content":{"same":2,"different":0,"unreadable":0,"rate":1}`,
		`"feedback_signal":{"same":0,"different":0,"unreadable":2,"rate":null}`, `"style":{"same":0,"different":1,"unreadable":1,"rate":0}`)
	testkit.WantNoText(t, output, `"pair"`, `"usage"`)

	user := testkit.NewModel(t, testkit.ModelReply{Text: `{"reply":"I work out daily."}`})
	output = w.judged(0, "tiny", judge, "audit", rows, "--user", "actor", "--user-base-url", user.URL, "--concurrency", "1")
	testkit.WantText(t, oneLine(output), "Replies by actor", "Used 2 calls", "style 0 1 1 0.0%", `1 unreadable same different "I work out daily."`, "The judge used 12 calls")
	testkit.WantText(t, user.Requests()[0].Body, "point out faults")
	testkit.WantNoText(t, user.Requests()[0].Body, "Finally")
}
