package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"userbench/internal/study"
	"userbench/internal/testkit"
)

// export returns the rows, and what was said about them.
func (w workplace) export(args ...string) (rows []gjson.Result, notes string) {
	w.Helper()
	cmd := w.command(binary, append([]string{"export"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if (err == nil) != (len(output) > 0) {
		w.Fatalf("%v, with %d bytes written:\n%s", err, len(output), &stderr)
	}
	for line := range strings.Lines(string(output)) {
		rows = append(rows, gjson.Parse(line))
	}
	return rows, stderr.String()
}

func (w workplace) evalTrain(args ...string) {
	w.Helper()
	w.run(exitDone, "", append([]string{"eval", "--split", "train", "--limit", "1", "--out", "runs"}, args...)...)
}

// asTRL makes the two changes that TRL's format needs: content is never absent, and arguments are an object.
func asTRL(t *testing.T, sent gjson.Result) (messages []any) {
	testkit.Check(t, json.Unmarshal([]byte(sent.Raw), &messages))
	for _, each := range messages {
		message := each.(map[string]any)
		if message["content"] == nil {
			message["content"] = ""
		}
		calls, _ := message["tool_calls"].([]any)
		for _, call := range calls {
			function := call.(map[string]any)["function"].(map[string]any)
			function["arguments"] = gjson.Parse(function["arguments"].(string)).Value()
		}
	}
	return messages
}

func TestExportedMessagesAreWhatTheServerGot(t *testing.T) {
	_, traveller := impatient(t)
	for name, flags := range map[string][]string{
		"standard": nil,
		"history":  {"--history"},
		"spec":     {"--spec"},
		"persona":  append([]string{"--persona", "random"}, traveller...),
		"office":   {"--domain", "office"},
		"paper":    {"--set", "agent.protocol=paper"},
		"reprompt": nil,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkplace(t)
			server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
				switch turn := int(r.Get(`messages.#(role=="tool")#|#`).Int()); {
				case name == "reprompt" && r.N == 1:
					return testkit.ModelReply{Text: "Let me think."}
				case r.Get("tools.0.function.name").Str == "submit_spec":
					return testkit.ModelReply{Arguments: `{"wishes":[]}`}
				case turn == 0 && name != "persona":
					search, _ := json.Marshal(r.Get("messages.1.content").Str)
					return testkit.ModelReply{Text: "One moment.", Arguments: fmt.Sprintf(`{"thought":"<é>","choice":"search","content":%s}`, search)}
				default:
					return testkit.ModelReply{Arguments: fmt.Sprintf(`{"thought":"Turn %d","choice":"action","content":"Any wishes?"}`, turn+1)}
				}
			})
			w.evalTrain(append([]string{"--agent", "tiny", "--base-url", server.URL, "--set", "max_steps=4"}, flags...)...)
			rows, notes := w.export("runs", "--as", "sft")
			turns := slices.DeleteFunc(server.Requests(), func(r testkit.ModelRequest) bool { return r.Get("tools.0.function.name").Str == "submit_spec" })
			last := turns[len(turns)-1]
			if len(rows) != 1 {
				t.Fatalf("%d rows:\n%s", len(rows), notes)
			}
			got, want := rows[0].Get("messages").Value().([]any), asTRL(t, last.Get("messages"))
			if len(got) != 9 || !reflect.DeepEqual(got[:8], want) {
				t.Errorf("exported\n%v\nbut sent\n%v", got, want)
			}
			if thought := rows[0].Get("messages.8.tool_calls.0.function.arguments.thought").Str; thought != "Turn 4" {
				t.Errorf("the last call's thought is %q", thought)
			}
			if !reflect.DeepEqual(rows[0].Get("tools").Value(), last.Get("tools").Value()) {
				t.Errorf("exported the tools %s, but sent %s", rows[0].Get("tools"), last.Get("tools"))
			}
			testkit.WantText(t, notes, map[string]string{"spec": "list of wishes", "reprompt": "unusable replies"}[name])
		})
	}
}

func TestExportHoldsNothingHidden(t *testing.T) {
	w := newWorkplace(t)
	w.evalTrain("--agent", "oracle")
	rows, _ := w.export("runs", "--as", "sft")
	_, logs := transcriptsIn(t, w.dir, "runs")
	for _, turn := range logs[0].Turns {
		testkit.WantNoText(t, rows[0].Raw, strings.Split(turn.Thought, `"`)[0])
	}
	testkit.WantNoText(t, rows[0].Raw, `"label"`, `"best"`)

	play := []string{"play", "--plain", "--human", "--split", "train", "--out", "own", "--scenario"}
	const steps = "/note private hunch\nHello\n/finish\n"
	id := func(offset int) string { return fmt.Sprint("travel22-", 400+offset) }
	w.run(exitDone, steps, append(play, logs[0].Scenario.ID)...)
	w.run(exitDone, steps, append(play, id(1), "--view", "open")...)
	w.run(exitDone, steps, append(play, id(2), "--view", "tracked")...)
	w.run(exitDone, steps, append(play, id(3), "--view", "blind")...)
	w.run(exitDone, "Hello\n", append(play, id(4))...)
	// With no turn to search in, the oracle picks from what it alone knows.
	w.run(exitDone, "", "eval", "--agent", "oracle", "--limit", "1", "--set", "max_steps=1", "--out", "own")
	rows, notes := w.export("own", "--as", "sft", "--split", "all")
	if len(rows) != 1 || rows[0].Get("scenario").Str != id(3) || rows[0].Get("messages.#").Int() != 3 {
		t.Fatalf("got %v\n%s", rows, notes)
	}
	testkit.WantNoText(t, rows[0].Raw, "hunch", "finish")
	testkit.WantText(t, notes, `1 episode: excluded from reports as "seen"`, "2 episodes: played in the open or tracked view",
		"1 episode: unfinished", "1 episode: the oracle's")
}

func TestExportTakesTheTrainSplitAndSaysWhatItLeftOut(t *testing.T) {
	w := newWorkplace(t)
	w.run(exitDone, "", "eval", "--agent", "oracle", "--limit", "2", "--out", "runs")
	testkit.WantText(t, w.run(exitBadInput, "", "export", "runs", "--as", "sft"), "2 episodes: in the test split", "eval --split train")
	rows, notes := w.export("runs", "--as", "SFT", "--split", "test")
	if testkit.WantText(t, notes, "cannot be scored there"); len(rows) != 2 || rows[0].Get("score").Raw != "1.000000" {
		t.Errorf("got %d rows", len(rows))
	}
	testkit.WantText(t, w.run(exitBadInput, "", "export", "runs", "--as", "dpo", "--split", "all"), "2 episodes: in no pair", "--pass-k")
	testkit.WantText(t, w.run(exitBadInput, "", "export", "runs"), "--as sft")
	for _, bad := range []string{"80", "-1", "NaN"} {
		testkit.WantText(t, w.run(exitBadInput, "", "export", "runs", "--as", "sft", "--min-score", bad), "from 0 to 1")
	}
}

func TestEachSideOfAPairIsAWholeEpisodeOfOneGame(t *testing.T) {
	w := newWorkplace(t)
	w.evalTrain("--agent", "oracle")
	w.evalTrain("--agent", "random", "--set", "wrong_choice_number=3")
	if rows, _ := w.export("runs", "--as", "dpo"); len(rows) > 0 {
		t.Error("episodes under different rules were paired")
	}
	w.evalTrain("--agent", "random", "--seed", "7")
	w.evalTrain("--agent", "asker", "--seed", "7")
	w.evalTrain("--agent", "cheapest", "--seed", "8")
	episodes, _ := w.export("runs", "--as", "sft")
	pairs, _ := w.export("runs", "--as", "dpo")
	if len(pairs) == 0 || len(pairs) >= len(episodes) {
		t.Fatalf("%d pairs from %d episodes", len(pairs), len(episodes))
	}
	for _, pair := range pairs {
		for _, side := range []string{"chosen", "rejected"} {
			whole := slices.Concat(pair.Get("prompt").Value().([]any), pair.Get(side).Value().([]any))
			played := slices.ContainsFunc(episodes, func(e gjson.Result) bool {
				return reflect.DeepEqual(e.Get("messages").Value(), whole) && e.Get("score").Num == pair.Get("score_"+side).Num
			})
			if !played || pair.Get(side+".0.role").Str != "assistant" {
				t.Errorf("the %s side is not the rest of an episode from one of its turns", side)
			}
		}
		if pair.Get("score_chosen").Num <= pair.Get("score_rejected").Num {
			t.Error("the chosen side is no better")
		}
	}
	paths, _ := transcriptsIn(t, w.dir, "runs")
	slices.Reverse(paths)
	if again, _ := w.export(append(paths, "--as", "dpo")...); !reflect.DeepEqual(again, pairs) {
		t.Error("the order of the paths changed the output")
	}
	best, _ := w.export("runs", "--as", "dpo", "--min-score", "1")
	if len(best) == 0 || slices.ContainsFunc(best, func(pair gjson.Result) bool { return pair.Get("score_chosen").Num < 1 }) {
		t.Errorf("--min-score 1 gave %d pairs, or a worse one", len(best))
	}
}

func TestAStudyTrainsOnlyWithConsent(t *testing.T) {
	w := newWorkplace(t)
	for name, allowed := range map[string]bool{"yes": true, "no": false} {
		w.run(exitDone, "", "study", "init", name)
		testkit.Write(t, filepath.Join(w.dir, name), "study.toml", fmt.Sprintf(
			"[scenarios]\ncount = 2\nsplit = 'train'\n[people]\nepisodes = 1\npractice = 0\nask_reason = false\nallow_training = %t", allowed))
		code, err := w.command(binary, "study", "invite", name, "--count", "1").Output()
		testkit.Check(t, err)
		shown := w.run(exitDone, "yes\n\nHello\n/finish\n", "study", "play", name, "--plain", "--human", "--code", strings.TrimSpace(string(code)))
		told := strings.Contains(strings.Join(strings.Fields(shown), " "), study.TrainingNotice)
		if rows, notes := w.export(name, "--as", "sft"); told != allowed || (len(rows) == 1) != allowed {
			t.Errorf("with allow_training = %t, told is %t and there are %d rows:\n%s%s", allowed, told, len(rows), shown, notes)
		}
	}
	released, err := filepath.Abs("testdata/release/study")
	testkit.Check(t, err)
	testkit.WantText(t, w.run(exitBadInput, "", "export", released, "--as", "sft", "--split", "all"), "consent does not allow training")
}
