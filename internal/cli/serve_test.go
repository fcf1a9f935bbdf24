package cli

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func serveProcess(t *testing.T, args ...string) (cmd *exec.Cmd, stderr *strings.Builder) {
	cmd, stderr = exec.CommandContext(t.Context(), binary, append([]string{"serve", "--data", "trip.json"}, args...)...), new(strings.Builder)
	cmd.Dir, cmd.Stderr = t.TempDir(), stderr
	cmd.Env = isolated(t, cmd.Dir)
	testkit.Write(t, cmd.Dir, "trip.json", testkit.TripJSON)
	return cmd, stderr
}

func TestServePrintsItsURLAndExitsWithStdin(t *testing.T) {
	cmd, _ := serveProcess(t, "--exit-with-stdin", "--no-record")
	stdin, err := cmd.StdinPipe()
	testkit.Check(t, err)
	stdout, err := cmd.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil || !regexp.MustCompile(`^http://127\.0\.0\.1:\d+\n$`).MatchString(line) {
		t.Fatalf("first line %q: %v", line, err)
	}
	response, err := http.Get(strings.TrimSpace(line) + "/v1/health")
	testkit.Check(t, err)
	defer response.Body.Close()
	var health map[string]any
	testkit.Check(t, json.NewDecoder(response.Body).Decode(&health))
	if health["view"] != "tracked" || health["recording"] != false {
		t.Errorf("health %v", health)
	}
	testkit.Check(t, stdin.Close())
	testkit.Check(t, cmd.Wait())
}

// mcpClient returns a way to call tools, which gives their text, with "error: " before an error's.
func mcpClient(t *testing.T, cmd *exec.Cmd) (*mcp.ClientSession, func(tool, arguments string) string) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session, func(tool, arguments string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		testkit.Check(t, err)
		var texts []string
		for _, content := range result.Content {
			texts = append(texts, content.(*mcp.TextContent).Text)
		}
		if result.IsError {
			return "error: " + strings.Join(texts, "\n")
		}
		return strings.Join(texts, "\n")
	}
}

func TestAnMCPClientPlaysBlindAndIsRecorded(t *testing.T) {
	cmd, stderr := serveProcess(t, "--mcp")
	session, call := mcpClient(t, cmd)
	const turn = "interact_with_env"
	testkit.WantText(t, call(turn, `{"thought":"","choice":"answer","content":"F1"}`), "error: ", "start_episode")
	testkit.WantText(t, call("list_scenarios", `{}`), `"id":"trip"`)
	testkit.WantText(t, call("start_episode", `{"settings":{"out":"x"}}`), "error: ", `"out"`)
	opening := call("start_episode", `{"settings":{"max_steps":9}}`)
	testkit.WantText(t, opening, "9 turns", testkit.Trip(t).Opening())
	first := regexp.MustCompile(`id is (\w+)`).FindStringSubmatch(opening)[1]
	testkit.WantText(t, call(turn, `{"thought":"","choice":"ask","content":"x"}`), "error: ", "search, action")
	blind := call(turn, `{"thought":"a lucky guess","choice":"answer","content":"F1"}`)

	call("start_episode", `{}`)
	testkit.WantText(t, call("end_episode", `{}`), "dropped")
	testkit.WantText(t, call("end_episode", `{"episode":"`+first+`"}`), "0.500")
	testkit.WantText(t, call(turn, `{"thought":"","choice":"answer","content":"H1","episode":"`+first+`"}`), "error: ", "over")
	testkit.Check(t, session.Close())

	paths, err := transcripts.Find(cmd.Dir)
	if err != nil || len(paths) != 1 {
		t.Fatalf("transcripts %q: %v", paths, err)
	}
	log, err := transcripts.Read(paths[0])
	testkit.Check(t, err)
	testkit.Check(t, log.Verify())
	if log.Via != "mcp" || log.View != transcripts.Blind || log.Player.Kind != transcripts.Agent || log.End == nil ||
		log.Turns[0].Thought != "a lucky guess" || log.Turns[0].Feedback != blind {
		t.Errorf("recorded %+v; the client saw %q", log, blind)
	}
	testkit.WantText(t, stderr.String(), "userbench watch ", log.ID+".jsonl")
}

func TestMCPTakesAnotherView(t *testing.T) {
	cmd, _ := serveProcess(t, "--mcp", "--view", "open")
	_, call := mcpClient(t, cmd)
	testkit.WantText(t, call("start_episode", `{}`), testkit.Trip(t).Preferences()[0].Text)
	testkit.WantText(t, call("interact_with_env", `{"thought":"","choice":"answer","content":"F2"}`), "reward 0.8")
}

// The SDK's client reads a schema into a map, so the order has to be read off the wire.
func TestMCPPutsTheThoughtFirstAndNothingElseOnStdout(t *testing.T) {
	cmd, _ := serveProcess(t, "--mcp")
	stdin, err := cmd.StdinPipe()
	testkit.Check(t, err)
	stdout, err := cmd.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, cmd.Start())
	_, err = stdin.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`))
	testkit.Check(t, err)
	order := ""
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		message := gjson.Parse(lines.Text())
		if message.Get("jsonrpc").String() != "2.0" {
			t.Errorf("stdout has %q", lines.Text())
		}
		if message.Get("id").Int() == 2 {
			order = message.Get(`result.tools.#(name=="interact_with_env").inputSchema.properties.@keys`).Raw
			testkit.WantNoText(t, lines.Text(), "$ref")
			testkit.Check(t, stdin.Close())
		}
	}
	testkit.Check(t, cmd.Wait())
	testkit.WantText(t, order, `["thought","choice","content","episode"]`)
}
