package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

// impatient is a traveller who chats, and leaves after the second turn. Each call uses 10 tokens in.
func impatient(t *testing.T) (server *testkit.ModelServer, flags []string) {
	server = testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		switch {
		case !strings.Contains(r.Body, "goal_progress"):
			return testkit.ModelReply{Text: `{"verdict":"chat","reply":"Hm."}`, Input: 10}
		case strings.Contains(r.Body, "overload"):
			return testkit.ModelError(400, "no")
		}
		decision := map[bool]string{true: "leave", false: "go_on"}[strings.Contains(r.Body, "number 2:")]
		return testkit.ModelReply{Input: 10, Text: fmt.Sprintf(`{"evidence":"Private grumble.","goal_progress":1,"emotional_fit":2,"cognitive_fit":3,"engagement":4,"decision":%q}`, decision)}
	})
	return server, []string{"--user", "mock", "--user-base-url", server.URL}
}

func exitsWith(t *testing.T, status int, dir, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, isolated(t, dir), strings.NewReader(input)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%q: exit status %d; want %d\n%s", args, cmd.ProcessState.ExitCode(), status, output)
	}
	return string(output)
}

func transcriptsIn(t *testing.T, dir, folder string) (paths []string, logs []*transcripts.Transcript) {
	paths, err := transcripts.Find(filepath.Join(dir, folder))
	testkit.Check(t, err)
	for _, path := range paths {
		log, err := transcripts.Read(path)
		testkit.Check(t, err)
		testkit.Check(t, log.Verify())
		logs = append(logs, log)
	}
	return paths, logs
}

func TestPersonaAndExperienceNeedAModelTraveller(t *testing.T) {
	dir := t.TempDir()
	for _, command := range []string{"play", "watch", "eval"} {
		for _, mode := range []string{"--persona=random", "--experience"} {
			testkit.WantText(t, exitsWith(t, exitBadInput, dir, "", command, mode), "need a model as the traveller", "--user")
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
		t.Errorf("a refused command left %q", left)
	}
}

func TestAPlayerIsToldOnlyThatTheTravellerLeft(t *testing.T) {
	_, traveller := impatient(t)
	for mode, told := range map[string]string{"--plain": "The traveller has left.", "--json": `"terminated":true,"truncated":false,"left":true`} {
		dir := t.TempDir()
		output := exitsWith(t, exitDone, dir, "Hello\nWell?\nStill there?\n", append([]string{"play", mode, "--view", "open", "--persona", "Random", "--experience"}, traveller...)...)
		during, _, _ := strings.Cut(output, "The episode is over")
		testkit.WantText(t, during, told)
		testkit.WantNoText(t, during, "persona", "schooling")
		testkit.WantNoText(t, output, "grumble", "engagement", "Still there")

		paths, logs := transcriptsIn(t, dir, "transcripts")
		if _, usage := logs[0].Usage(); len(logs[0].Turns) != 2 || logs[0].End == nil || usage.Input != 60 {
			t.Errorf("%d turns used %+v; want two, each of three calls", len(logs[0].Turns), usage)
		}
		testkit.WantText(t, exitsWith(t, exitDone, dir, "", "replay", paths[0]), "persona: feedback", "Evidence: Private grumble.", "engagement 4", "has left")
	}
}

func TestResumingKeepsThePersonaAndAFailedRatingUsesNoTurn(t *testing.T) {
	server, traveller := impatient(t)
	dir := t.TempDir()
	testkit.Write(t, dir, "mine/p.toml", `age = "65+"`)
	testkit.Write(t, dir, "mine/config.toml", "[modes]\npersona = 'p.toml'\nexperience = true")
	exitsWith(t, exitFailed, dir, "Hello\noverload\n", append([]string{"play", "--json", "--config", "mine/config.toml"}, traveller...)...)
	paths, _ := transcriptsIn(t, dir, "transcripts")
	resume := []string{"play", "--json", "--resume", paths[0], "--user-base-url", server.URL}
	for _, flag := range []string{"--persona=random", "--experience=false"} {
		testkit.WantText(t, exitsWith(t, exitBadInput, dir, "", append(resume, flag)...), "would change the episode's")
	}
	exitsWith(t, exitDone, dir, "", append(resume, "--persona", "mine/p.toml", "--experience")...)
	output := exitsWith(t, exitDone, dir, "Well?\n", resume...)
	testkit.WantText(t, output, `"turn":2`, `"left":true`)
	testkit.WantNoText(t, output, "goes on with")
	testkit.WantText(t, server.Requests()[len(server.Requests())-1].Body, "65 or older")
}

func TestARunIsNamedByThePersonasFacets(t *testing.T) {
	server, traveller := impatient(t)
	agent := testkit.NewModel(t, testkit.ModelReply{Arguments: `{"thought":"t","choice":"action","content":"Hello"}`})
	dir := t.TempDir()
	eval := func(name, persona, text string, runs, calls int) string {
		t.Helper()
		if text != "" {
			testkit.Write(t, dir, persona, text)
		}
		output := exitsWith(t, exitDone, dir, "", append([]string{"eval", "--agent", name, "--base-url", agent.URL, "--limit", "2", "--out", "out", "--experience", "--persona", persona}, traveller...)...)
		if folders, _ := filepath.Glob(filepath.Join(dir, "out", "*")); len(folders) != runs || len(server.Requests()) != calls {
			t.Fatalf("%s: %d calls, in %q", persona, len(server.Requests()), folders)
		}
		return output
	}
	testkit.WantText(t, eval("a", "p.toml", "age = '65+'\nregion = 'town'", 1, 12), "Abandoned", "100.0%")
	eval("a", "moved.toml", "# the same\r\nREGION = 'Town'\r\nage = '65+'\r\nspending = 'unknown'", 1, 12)
	eval("a", "p.toml", "age = '18-24'", 2, 24)
	eval("a", "random", "", 3, 36)
	eval("b", "random", "", 4, 48)
	eval("b", "random", "", 4, 48)
	testkit.WantNoText(t, fmt.Sprint(agent.Requests()), "grumble", "They are", "schooling")

	met := map[string]int{}
	_, logs := transcriptsIn(t, dir, "out")
	for _, log := range logs {
		if log.Modes.Persona.Drawn {
			met[fmt.Sprint(log.Modes.Persona.Facets)]++
		}
	}
	if len(met) != 2 {
		t.Errorf("two agents on two scenarios met %v", met)
	}
	testkit.WantText(t, exitsWith(t, exitDone, dir, "", "report", "out", "--by", "age", "--format", "html"), "Abandoned", "18-24", "Private grumble.")
}
