package llm

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"testing"
	"time"

	"userbench/internal/config"
	"userbench/internal/llm/llmtest"
	"userbench/internal/meter"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

const (
	toolSchema = `{"type":"object","properties":{"thought":{"type":"string"},"choice":{"type":"string","enum":["ask","search"]}},"required":["thought","choice"]}`
	goodCall   = `{"thought":"née","choice":"ask"}`
)

func defaults(t testing.TB, overrides ...string) *config.Config {
	t.Helper()
	text, err := os.ReadFile("../../config.toml")
	testkit.Check(t, err)
	c, err := config.Load(config.Sources{Defaults: text})
	testkit.Check(t, err)
	for _, override := range overrides {
		testkit.Check(t, config.Merge(c, "test", "", []byte(override)))
	}
	return c
}

// rig is a client that notes its waits instead of sleeping.
type rig struct {
	*Client
	mu       sync.Mutex
	waits    []time.Duration
	warnings []string
}

func open(t testing.TB, name, baseURL string, overrides ...string) *rig {
	t.Helper()
	r := &rig{}
	var err error
	r.Client, err = Open(defaults(t, overrides...), name, baseURL, OnWarning(func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, text)
	}))
	testkit.Check(t, err)
	r.sleep = func(_ context.Context, d time.Duration) error {
		r.waits = append(r.waits, d)
		return nil
	}
	return r
}

func (r *rig) metered(request Request) (Reply, *transcripts.Usage, error) {
	ctx, m := meter.Start(context.Background())
	reply, err := r.Complete(ctx, request)
	return reply, m.Total(), err
}

func toolRequest() Request {
	return Request{
		Messages:    []Message{{Role: RoleSystem, Content: "Plan a trip."}, {Role: RoleUser, Content: "Hello"}},
		Tool:        &Tool{Name: "act", Parameters: json.RawMessage(toolSchema)},
		Temperature: new(0.0),
		MaxTokens:   500,
	}
}

func TestACallStreamedOrWhole(t *testing.T) {
	for _, whole := range []bool{false, true} {
		server := llmtest.New(t, llmtest.Reply{Text: "Let me ask.", Reasoning: "A question is best.", Arguments: goodCall, Input: 100, Output: 20, Whole: whole})
		request := toolRequest()
		var last Progress
		request.OnProgress = func(p Progress) { last = p }
		// The library's validator would refuse this model with tools.
		reply, usage, err := open(t, "gpt-6-astra", server.URL).metered(request)
		testkit.Check(t, err)
		if want := (Progress{"Let me ask.", "A question is best.", goodCall}); last != want || (Progress{reply.Text, reply.Reasoning, reply.Call.Arguments}) != want {
			t.Errorf("progress %+v, reply %+v", last, reply)
		}
		if usage.Calls != 1 || usage.Input != 100 || usage.Output != 20 || usage.Cost != nil {
			t.Errorf("usage %+v", usage)
		}
		sent := server.Requests()[0]
		for path, want := range map[string]string{
			"temperature": "0", "max_tokens": "500", "tool_choice": `"required"`, "tools.0.function.parameters": toolSchema,
			"@keys": `["max_tokens","messages","model","stream","stream_options","temperature","tool_choice","tools"]`,
		} {
			if got := sent.Get(path).Raw; got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}
