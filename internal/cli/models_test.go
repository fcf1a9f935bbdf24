package cli

import (
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"userbench/internal/testkit"
)

func outputIn(t *testing.T, dir string, args ...string) string {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = dir, isolated(t, dir)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestAuditOfAModelIsBoundedAndMetered(t *testing.T) {
	var busy, over atomic.Int32
	server := testkit.NewModelFunc(t, func(testkit.ModelRequest) testkit.ModelReply {
		if busy.Add(1) > 2 {
			over.Add(1)
		}
		defer busy.Add(-1)
		time.Sleep(5 * time.Millisecond) // lets calls overlap
		return testkit.ModelReply{Text: `{"verdict":"chat"}`, Input: 100, Output: 5}
	})
	dir := t.TempDir()
	testkit.Write(t, dir, "rows.jsonl", strings.Repeat(`{"kind":"ask","text":"Hello","aspects":["hotel"],"want":"chat"}`+"\n", 6))
	args := []string{"audit", "rows.jsonl", "--user", "tiny", "--user-base-url", server.URL, "--concurrency", "2"}
	testkit.WantText(t, outputIn(t, dir, args...), "6 of 6", "Judged by tiny", "6 calls, 600 in, 30 out")
	testkit.WantText(t, outputIn(t, dir, append(args, "--format", "json")...), `"usage":{"calls":6,"input_tokens":600,"output_tokens":30}`)
	if over.Load() > 0 {
		t.Error("more than 2 rows were judged at once")
	}
}

func TestFlagsSeatModels(t *testing.T) {
	agent := testkit.NewModel(t, testkit.ModelReply{Arguments: `{"thought":"Be polite.","choice":"action","content":"Hello"}`})
	user := testkit.NewModel(t, testkit.ModelReply{Text: `{"verdict":"chat","reply":"Good morning."}`})
	traveller := []string{"--user", "judge", "--user-base-url", user.URL, "--scenario", "travel22-1"}
	watch := append([]string{"watch", "--agent", "tiny", "--base-url", agent.URL, "--temperature", "0.5", "--set", "max_steps=1"}, traveller...)
	testkit.WantText(t, outputIn(t, t.TempDir(), watch...), "Be polite.", "Good morning.")
	if a, u := agent.Requests()[0].Get("temperature").Raw, user.Requests()[0].Get("temperature").Raw; a != "0.5" || u != "0" {
		t.Errorf("the agent got temperature %s, and the traveller %s", a, u)
	}
	testkit.WantText(t, outputIn(t, t.TempDir(), append([]string{"play", "--plain"}, traveller...)...), "--resume", "--user-base-url "+user.URL)
}
