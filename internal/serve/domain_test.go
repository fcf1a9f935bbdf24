package serve

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

func TestAnotherDomainOverHTTP(t *testing.T) {
	r := newRig(t, "scenarios.domain=office").serve("")
	r.call("GET", "/v1/scenarios?envs=office22&limit=1", "").is(200).has("scenarios.0.id", `"office22-1"`)
	r.call("POST", "/v1/episodes", `{"scenario":"travel22-1"}`).is(400, "no_scenario")
	started := r.call("POST", "/v1/episodes", `{"scenario":"office22-1"}`).is(200)
	testkit.WantNoText(t, strings.ToLower(started.Raw), "travel", "trip")
	scenario, err := r.pool.source.load("office22-1")
	testkit.Check(t, err)
	episode := "/v1/episodes/" + started.Get("id").String()
	r.step(episode, "[answer] "+scenario.Parts[0].Best().ID).is(200)
	r.step(episode, "[answer] "+scenario.Parts[1].Best().ID).is(200).has("info.score", "1.0")
}

func TestMCPToolsSpeakOfTheServersDomain(t *testing.T) {
	pool := newRig(t, "scenarios.domain=office").pool
	in, send := io.Pipe()
	replies, out := io.Pipe()
	done := make(chan error)
	go func() { done <- MCP(t.Context(), pool, in, out) }()
	var said string
	lines := bufio.NewReader(replies)
	for _, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
	} {
		_, err := io.WriteString(send, request+"\n")
		testkit.Check(t, err)
		reply, err := lines.ReadString('\n')
		testkit.Check(t, err)
		said += reply
	}
	testkit.Check(t, send.Close())
	testkit.Check(t, <-done)
	testkit.WantText(t, said, "interact_with_env", "team lead")
	testkit.WantNoText(t, said, "traveller", "trip")
}
