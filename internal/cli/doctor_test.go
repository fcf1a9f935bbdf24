package cli

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"userbench/internal/doctor"
	"userbench/internal/llm"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

var goodCall = testkit.ModelReply{Arguments: `{"thought":"Be polite.","choice":"action","content":"Hello"}`}

func runDoctor(t *testing.T, dir string, vars []string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command(binary, append([]string{"doctor"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(isolated(t, dir), vars...), &out, &errs
	_ = cmd.Run() // the status says how it went
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func doctorReport(t *testing.T, dir string, vars []string, args ...string) (r doctor.Report) {
	t.Helper()
	stdout, stderr, status := runDoctor(t, dir, vars, append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(stdout), &r); err != nil || status != min(r.Faults, 1) {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	return r
}

func findings(r doctor.Report, name string, status doctor.Status) (text string) {
	for _, c := range r.Checks {
		if c.Name == name && c.Status == status {
			text += c.Detail + "\n"
		}
	}
	return text
}

func TestDoctorAloneLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	stdout, _, status := runDoctor(t, dir, nil)
	testkit.WantText(t, stdout, "471 episodes left", "No model is called", "No faults found")
	if left, _ := os.ReadDir(dir); status != 0 || len(left) > 0 {
		t.Errorf("status %d, and it left %v", status, left)
	}
}

func TestDoctorSaysWhereValuesCameFrom(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "config.toml", "app = 'userbench'\nseed = 0\n[rules]\nmax_steps = 9\nmax_questions = 3\n")
	testkit.Write(t, dir, "more.toml", "[rules]\nmax_steps = 8\n")
	r := doctorReport(t, dir, []string{"OPENAI_BASE_URL=http://localhost:1/v1"},
		"--config", "more.toml", "--limit", "2", "--sweep", "elicitation_interval=1,2")
	for _, want := range [][3]string{
		{"seed", "0", "config.toml"}, {"rules.max_questions", "3", "config.toml"}, {"rules.max_steps", "8", "more.toml"},
		{"eval.limit", "2", "--limit"}, {"rules.elicitation_interval", "1,2", "--sweep"}, {"agent.name", "asker", "default"},
		{"providers.openai.base_url", "http://localhost:1/v1", "$OPENAI_BASE_URL"},
	} {
		if !slices.Contains(r.Settings, doctor.Setting{Key: want[0], Value: want[1], From: want[2]}) {
			t.Errorf("%v is missing from %v", want, r.Settings)
		}
	}
	if all := doctorReport(t, dir, nil, "--all", "--limit", "1"); r.Estimate.Episodes != 4 || len(all.Settings) < 4*len(r.Settings) {
		t.Errorf("%d episodes, and %d settings of %d", r.Estimate.Episodes, len(r.Settings), len(all.Settings))
	}
	testkit.WantText(t, findings(doctorReport(t, dir, nil, "--set", "max_step=1"), "config", doctor.Fault), "max_step")
}

func TestDoctorNamesEachFix(t *testing.T) {
	always := func(reply testkit.ModelReply) string { return testkit.NewModel(t, reply).URL }
	small := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		if len(r.Body) > 4*2048 {
			return testkit.ModelError(400, "the request exceeds the available context size")
		}
		return goodCall
	})
	dropping := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelReply{Arguments: goodCall.Arguments, Input: min(len(r.Body)/4, 2048)}
	})
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, c := range []struct{ url, check, fix string }{
		{always(testkit.ModelError(401, "no")), "agent", "set USERBENCH_API_KEY"},
		{always(testkit.ModelError(404, "model not found")), "agent", "check the model's name"},
		{always(testkit.ModelError(400, "tools param requires --jinja")), "agent", "tool calling on"},
		{always(testkit.ModelReply{Text: "Hello!"}), "agent", "chat template"},
		{always(testkit.ModelReply{Arguments: `{"choice":"dance"}`}), "agent", "stronger model"},
		{closed.URL, "agent", "server is running"},
		{small.URL, "context", "--ctx-size"},
		{dropping.URL, "context", "OLLAMA_CONTEXT_LENGTH"},
	} {
		r := doctorReport(t, t.TempDir(), nil, "--agent", "m", "--base-url", c.url, "--limit", "1", "--set", "llm.backoff_seconds=0")
		testkit.WantText(t, findings(r, c.check, doctor.Fault), c.fix)
	}
	r := doctorReport(t, t.TempDir(), nil, "--agent", "m", "--base-url", always(testkit.ModelReply{Hang: true}), "--limit", "1", "--wait", "0.05")
	testkit.WantText(t, findings(r, "agent", doctor.Fault), "--wait")
}

func TestDoctorGoesOnAfterAFault(t *testing.T) {
	dir := t.TempDir()
	user := testkit.NewModel(t, testkit.ModelReply{Text: `{"verdict":"chat"}`})
	judge := testkit.NewModel(t, testkit.ModelReply{Text: "I cannot say."})
	// Only the lack of a key keeps this provider from being called, so its address is a mock's.
	keyed := []string{"--agent", "openai:m", "--set", "providers.openai.base_url=" + judge.URL}
	r := doctorReport(t, dir, nil, append(keyed, "--data", "missing.json", "--out", testkit.Write(t, dir, "file", ""),
		"--user", "u", "--user-base-url", user.URL, "--judge", "j", "--judge-base-url", judge.URL)...)
	for name, fix := range map[string]string{"data": "check the path", "output": "--out", "agent": "OPENAI_API_KEY", "judge": "stronger"} {
		testkit.WantText(t, findings(r, name, doctor.Fault), fix)
	}
	testkit.WantText(t, findings(r, "traveller", doctor.OK), "usable reply")
	r = doctorReport(t, dir, nil, append(keyed, "--limit", "1", "--set", "prices.m.input=1", "--set", "prices.m.output=2")...)
	typical := r.Estimate.Seats[0].Typical
	if want := float64(typical.Input+2*typical.Output) / 1e6; r.Faults != 1 || want == 0 || math.Abs(*typical.Dollars-want) > 1e-5 {
		t.Errorf("with no key: %+v", r)
	}
}

func TestDoctorReportsEachSeatsCall(t *testing.T) {
	const reply = `{"model":"served-7b","usage":{"prompt_tokens":900,"completion_tokens":12},` +
		`"choices":[{"finish_reason":"stop","message":{"content":"{\"verdict\":\"VERDICT\"}"}}]}`
	says := func(verdict string) *testkit.ModelServer {
		return testkit.NewModel(t, testkit.ModelReply{Status: 200, Body: strings.Replace(reply, "VERDICT", verdict, 1)})
	}
	user, judge := says("chat"), says("tie")
	r := doctorReport(t, t.TempDir(), nil, "--limit", "1",
		"--user", "u", "--user-base-url", user.URL, "--judge", "j", "--judge-base-url", judge.URL)
	for name, server := range map[string]*testkit.ModelServer{"traveller": user, "judge": judge} {
		testkit.WantText(t, findings(r, name, doctor.OK), "900 tokens in, 12 out", "served as served-7b")
		if calls := len(server.Requests()); calls != 1 {
			t.Errorf("the %s got %d calls", name, calls)
		}
	}
}

func TestDoctorPrintsNoKey(t *testing.T) {
	echo := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		return testkit.ModelError(401, "\x1b[2Jbad "+r.Header.Get("Authorization")+" "+r.URL+" "+r.Get("auth").Raw)
	})
	config := testkit.Write(t, t.TempDir(), "c.toml", `agent.extra.auth = { users = [{ id = "SECRET-four" }] }`)
	refused, _, _ := runDoctor(t, t.TempDir(), nil, "--set", `agent.extra={id="SECRET-seven"}`)
	testkit.WantText(t, refused, "FAULT")
	testkit.WantNoText(t, refused, "SECRET-")
	for _, format := range []string{"text", "json"} {
		stdout, stderr, _ := runDoctor(t, t.TempDir(), []string{"USERBENCH_API_KEY=SECRET-one", "USERBENCH_SUITE_SECRET=SECRET-two"},
			"--all", "--format", format, "--limit", "1", "--agent", "m", "--base-url", echo.URL+"/SECRET-in-the-path?k=SECRET-three",
			"--config", config, "--set", "providers.gemini.key_env=SECRET-five",
			"--user", "u", "--user-base-url", strings.Replace(echo.URL, "//", "//me:SECRET-six@", 1))
		testkit.WantText(t, stdout, "access was denied", "user name or password")
		testkit.WantNoText(t, stdout+stderr, "SECRET-", "\x1b", `\u001b`)
	}
}

func recordedIn(t *testing.T, dir string) (all []*transcripts.Transcript) {
	paths, err := transcripts.Find(dir)
	testkit.Check(t, err)
	for _, path := range paths {
		recorded, err := transcripts.Read(path)
		testkit.Check(t, err)
		all = append(all, recorded)
	}
	return all
}

// mimic is a model that plays as a script did. It is not the script that doctor rehearses with.
func mimic(t *testing.T, selection []string) *testkit.ModelServer {
	dir := t.TempDir()
	outputIn(t, dir, append([]string{"eval", "--agent", "buddy", "--out", "o"}, selection...)...)
	played := recordedIn(t, filepath.Join(dir, "o"))
	return testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		opens := func(e *transcripts.Transcript) bool {
			return strings.Contains(r.Get("messages.1.content").Str, e.Opening)
		}
		turns := played[slices.IndexFunc(played, opens)].Turns
		turn := turns[min(int(r.Get("messages.#").Int()-2)/2, len(turns)-1)]
		return testkit.ModelReply{Arguments: llm.Encode(map[string]any{"thought": turn.Thought, "choice": turn.Choice, "content": turn.Content})}
	})
}

// obliging is a traveller who accepts each search for a part that it names, and takes one message in three as a hit.
func obliging(r testkit.ModelRequest) testkit.ModelReply {
	verdicts, said := r.Get("response_format.json_schema.schema.properties.verdict.enum").Array(), r.Get("messages.@reverse.0.content").Str
	answer := map[string]string{"reason": "That is how it reads.", "verdict": "miss", "reply": "I would say so, on the whole."}
	if len(verdicts) > 0 && verdicts[len(verdicts)-1].Str == "invalid" {
		_, search, _ := strings.Cut(said, `"Find `)
		answer["verdict"] = "invalid"
		for _, part := range verdicts {
			if strings.Contains(search[:min(len(search), 30)], strings.TrimPrefix(part.Str, "rental_")) {
				answer["verdict"] = part.Str
			}
		}
	} else if len(verdicts) > 0 && len(said)%3 == 0 {
		answer["verdict"] = verdicts[0].Str
	}
	return testkit.ModelReply{Text: llm.Encode(answer)}
}

// With -v, this gives the estimate as a share of what the run then used.
func TestDoctorEstimatesARun(t *testing.T) {
	selection := []string{"--limit", "48"}
	for seat, flags := range map[string][]string{
		"agent":     {"--agent", "m", "--base-url", mimic(t, selection).URL},
		"traveller": {"--user", "m", "--user-base-url", testkit.NewModelFunc(t, obliging).URL},
	} {
		dir := t.TempDir()
		flags = append(append(flags, "--out", "o"), selection...)
		estimate := doctorReport(t, dir, nil, flags...).Estimate.Seats[0]
		outputIn(t, dir, append([]string{"eval"}, flags...)...)
		var used *transcripts.Usage
		for _, episode := range recordedIn(t, filepath.Join(dir, "o")) {
			agent, user := episode.Usage()
			used = used.Plus(agent).Plus(user)
		}
		compare := func(what string, typical, most int64, used int) {
			share := float64(typical) / float64(used)
			t.Logf("%s %s: typical is %.2f of the %d used, and most %.1f", seat, what, share, used, float64(most)/float64(used))
			if share < 0.5 || share > 2 || most < int64(used) {
				t.Errorf("the estimate of the %s's %s is far off", seat, what)
			}
		}
		compare("calls", estimate.Typical.Calls, estimate.Most.Calls, used.Calls)
		compare("input", estimate.Typical.Input, estimate.Most.Input, used.Input)
		compare("output", estimate.Typical.Output, estimate.Most.Output, used.Output)
	}
}

func TestDoctorLeavesOutFinishedEpisodes(t *testing.T) {
	dir := t.TempDir()
	flags := []string{"--agent", "m", "--set", "max_steps=2", "--base-url", testkit.NewModel(t, goodCall).URL}
	outputIn(t, dir, append([]string{"eval", "--limit", "2"}, flags...)...)
	flags = append(flags, "--limit", "5")
	r := doctorReport(t, dir, nil, flags...)
	if e := r.Estimate; r.Faults > 0 || e.Finished != 2 || e.Episodes != 3 || e.Seats[0].Most.Calls != 3*2*3 {
		t.Errorf("%+v\n%+v", r.Checks, e)
	}
	moved := append(flags, "--base-url", testkit.NewModel(t, goodCall).URL)
	testkit.WantText(t, findings(doctorReport(t, dir, nil, moved...), "run", doctor.Fault), "--server-moved")
	if r = doctorReport(t, dir, nil, append(moved, "--server-moved")...); r.Faults > 0 || r.Estimate.Episodes != 3 {
		t.Errorf("%+v", r.Checks)
	}
}
