package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/BurntSushi/toml"

	"userbench/internal/testkit"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	toolSchema = `{"type":"object","properties":{"thought":{"type":"string"},"choice":{"type":"string","enum":["ask","search"]}},"required":["thought","choice"]}`
	goodCall   = `{"thought":"née","choice":"ask"}`
)

// defaults reads the tables of config.toml that concern models.
func defaults(t testing.TB, overrides ...string) Settings {
	t.Helper()
	var settings Settings
	_, err := toml.DecodeFile("../../config.toml", &settings)
	testkit.Check(t, err)
	for _, override := range overrides {
		testkit.Check(t, txt.MergeTOML(&settings, "test", "", []byte(override)))
	}
	return settings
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
	ctx, m := StartMeter(context.Background())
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
		server := testkit.NewModel(t, testkit.ModelReply{Text: "Let me ask.", Reasoning: "A question is best.", Arguments: goodCall, Input: 100, Output: 20, Whole: whole})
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
			"@keys": `["messages","max_tokens","model","stream","stream_options","temperature","tool_choice","tools"]`,
		} {
			if got := sent.Get(path).Raw; got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}

var fine = testkit.ModelReply{Arguments: goodCall, Input: 100, Output: 20}

func refusal(status int, body string, header ...string) testkit.ModelReply {
	reply := testkit.ModelReply{Status: status, Body: body, Header: map[string]string{}}
	for pair := range slices.Chunk(header, 2) {
		reply.Header[pair[0]] = pair[1]
	}
	return reply
}

func TestWaitsAsTheServerAsks(t *testing.T) {
	const quota = `[{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","details":[{"retryDelay": "34s"}]}}]`
	for name, c := range map[string]struct {
		reply testkit.ModelReply
		wait  float64
	}{
		"seconds":       {refusal(429, "", "Retry-After", "7"), 7},
		"milliseconds":  {refusal(429, "", "Retry-After-Ms", "2500", "Retry-After", "9"), 2.5},
		"date":          {refusal(503, "", "Retry-After", time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)), 60},
		"in the body":   {refusal(429, quota), 34},
		"reset":         {refusal(429, "", "X-Ratelimit-Reset", "12"), 12},
		"timestamp":     {refusal(429, "", "X-Ratelimit-Reset", "1741305600000"), 1},
		"temporary 402": {refusal(402, "", "Retry-After", "5"), 5},
		"408":           {refusal(408, ""), 1},
		"409":           {refusal(409, ""), 1},
		"529":           {refusal(529, "<html>overloaded</html>"), 1},
	} {
		r := open(t, "m", testkit.NewModel(t, c.reply, fine).URL)
		_, usage, err := r.metered(toolRequest())
		if err != nil || len(r.waits) != 1 || math.Abs(r.waits[0].Seconds()/c.wait-1) > 0.26 || usage.Calls != 1 {
			t.Errorf("%s: waits %v, usage %+v, %v", name, r.waits, usage, err)
		}
	}
}

func TestRetriesAreBounded(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelError(500, "oops"))
	r := open(t, "m", server.URL)
	_, usage, err := r.metered(toolRequest())
	testkit.WantError(t, err, "HTTP 500", "oops", "attempt 7")
	if Fatal(err) || usage != nil || len(server.Requests()) != 7 || !slices.IsSorted(r.waits) || len(r.warnings) != 1 {
		t.Errorf("usage %v, waits %v, warnings %q", usage, r.waits, r.warnings)
	}
	r = open(t, "m", testkit.NewModel(t, refusal(429, "", "Retry-After", "3600")).URL)
	_, _, err = r.metered(toolRequest())
	testkit.WantError(t, err, "1h0m0s", "llm.max_wait_seconds")
	if len(r.waits) > 0 || !Fatal(err) {
		t.Errorf("waited %v", r.waits)
	}
}

func TestErrorsOfEveryShape(t *testing.T) {
	for _, c := range []struct {
		status     int
		body       string
		kind       error
		wantInText string
	}{
		{401, `{"error":{"message":"Incorrect API key"}}`, errKey, "set USERBENCH_API_KEY"},
		{401, ``, errKey, "OPENAI_API_KEY"},
		{403, `<html><style>p{}</style><h1>Forbidden</h1></html>`, errKey, "(HTTP 403): Forbidden;"},
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, errKey, "not valid"},
		{404, `{"error":"model 'm' not found"}`, errUnknownModel, "'m' not found; check the model's name"},
		{400, `{"error":{"message":"Model Not Exist"}}`, errUnknownModel, "Model Not Exist"},
		{404, `{"detail":"Not Found"}`, errUnknownModel, "/v1"},
		{200, `{"error":"Unexpected endpoint or method."}`, errUnknownModel, "/v1"},
		{405, ``, errNotAnAPI, "base URL"},
		{429, `{"error":{"message":"Quota","type":"insufficient_quota","code":null}}`, errBilling, "add credit"},
		{429, `{"error":{"message":"Quota","code":"credit_balance_exhausted"}}`, errBilling, "add credit"},
		{402, `{"error":{"message":"Insufficient Balance","code":402}}`, errBilling, "add credit"},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, errBilling, "add credit"},
		{400, `{"error":{"message":"You have reached your specified API usage limits."}}`, errBilling, "usage limits"},
		{403, `{"error":{"message":"Key limit exceeded"}}`, errBilling, "add credit"},
		{429, `{"error":{"message":"Rate limit exceeded: free-models-per-day"}}`, errBilling, "resets"},
		{429, `{"error":{"message":"Rate limit reached. Please try again in 7h12m3.5s."}}`, errLongWait, "7h12m"},
		{400, `{"error":{"message":"gemma does not support tools"}}`, errNoTools, "tool calling"},
		{500, `{"error":{"message":"tools param requires --jinja flag"}}`, errNoTools, "--jinja"},
		{400, `{"error":{"message":"Too much","code":"context_length_exceeded"}}`, ErrContextOverflow, "context size"},
		{400, `{"object":"error","message":"This model's maximum context length is 2048 tokens."}`, ErrContextOverflow, "2048"},
		{403, `{"error":{"message":"Input must be less than the context length of the model"}}`, ErrContextOverflow, "too long"},
		{500, `{"error":{"message":"No room","type":"exceed_context_size_error"}}`, ErrContextOverflow, "No room"},
		{200, "error: {\"code\":400,\"message\":\"the request exceeds the available context size\"}\n\n", ErrContextOverflow, "exceeds"},
		{200, ": wait\n\ndata: {\"error\":{\"code\":402,\"message\":\"No funds\"}}\n\n", errBilling, "No funds"},
		{400, `{"error":{"message":"Blocked","code":"content_filter"}}`, ErrFiltered, "filter"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"the real cause"}}}`, errRejected, "the real cause"},
		{400, "\x1b[2J" + strings.Repeat("long ", 50000), errRejected, "long long"},
	} {
		server := testkit.NewModel(t, refusal(c.status, c.body))
		_, _, err := open(t, "m", server.URL).metered(toolRequest())
		testkit.WantError(t, err, c.wantInText)
		fatal := !slices.Contains([]error{ErrContextOverflow, ErrFiltered, errRejected}, c.kind)
		if !errors.Is(err, c.kind) || Fatal(err) != fatal || len(server.Requests()) != 1 || len(err.Error()) > 700 || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%d %.80s: after %d requests, %v", c.status, c.body, len(server.Requests()), err)
		}
	}
}

func TestADeadServerIsFatalAtOnceUnlessItHasWorked(t *testing.T) {
	var fresh, used *rig
	t.Run("while it runs", func(t *testing.T) {
		server := testkit.NewModel(t, fine)
		fresh, used = open(t, "m", server.URL), open(t, "m", server.URL)
		_, _, err := used.metered(toolRequest())
		testkit.Check(t, err)
	})
	for r, waits := range map[*rig]int{fresh: 1, used: 6} {
		_, _, err := r.metered(toolRequest())
		testkit.WantError(t, err, "cannot be reached", "is running")
		if !Fatal(err) || len(r.waits) != waits {
			t.Errorf("waits %v, want %d", r.waits, waits)
		}
	}
}

func TestAPageThatIsNoAPI(t *testing.T) {
	for _, page := range []string{"<!doctype html><title>Sign in</title>", `{"status":"Sign in"}`} {
		r := open(t, "m", testkit.NewModel(t, refusal(200, page)).URL)
		_, _, err := r.metered(toolRequest())
		testkit.WantError(t, err, "Sign in", "base URL")
		if !Fatal(err) || len(r.waits) != 1 {
			t.Errorf("waits %v", r.waits)
		}
	}
}

func TestSilenceEndsAnAttempt(t *testing.T) {
	stalled := testkit.ModelReply{Status: 200, Body: events(delta(`"content":"Hel"`)), Hang: true}
	_, usage, err := open(t, "m", testkit.NewModel(t, stalled).URL, "llm = {idle_seconds = 0.2, retries = 1}").metered(toolRequest())
	testkit.WantError(t, err, "llm.idle_seconds")
	if usage.Calls != 2 || usage.Unreported != 2 {
		t.Errorf("usage %+v", usage)
	}
	_, _, err = open(t, "m", testkit.NewModel(t, stalled).URL, "llm = {call_seconds = 0.2, retries = 0}").metered(toolRequest())
	testkit.WantError(t, err, "llm.call_seconds")
	_, _, err = open(t, "m", testkit.NewModel(t, testkit.ModelReply{Hang: true}).URL, "llm.idle_seconds = 0.05").metered(toolRequest())
	if !Fatal(err) {
		t.Errorf("a server that never answers gives %v", err)
	}
}

func TestCancellingIsNotAFailureButIsCounted(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelReply{Status: 200, Body: events(delta(`"content":"Hel"`)), Hang: true})
	ctx, m := StartMeter(t.Context())
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request := toolRequest()
	request.OnProgress = func(Progress) { cancel() }
	if _, err := open(t, "m", server.URL).Complete(ctx, request); !errors.Is(err, context.Canceled) || Fatal(err) || m.Total().Unreported != 1 {
		t.Errorf("%v, usage %+v", err, m.Total())
	}
}

func TestBurstsReuseConnections(t *testing.T) {
	const width, bursts = 64, 4
	var arrived [bursts]sync.WaitGroup
	for i := range arrived {
		arrived[i].Add(width)
	}
	server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
		arrived[r.N/width].Done()
		arrived[r.N/width].Wait()
		return fine
	})
	r := open(t, "m", server.URL)
	for range bursts {
		var calls sync.WaitGroup
		for range width {
			calls.Go(func() {
				if _, _, err := r.metered(toolRequest()); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	if got := server.Connections(); got >= 2*width {
		t.Errorf("%d calls opened %d connections", width*bursts, got)
	}
}

// BenchmarkOverhead reports a call's time over that of posting the same bytes and discarding the answer.
func BenchmarkOverhead(b *testing.B) {
	server := testkit.NewModel(b, testkit.ModelReply{Arguments: `{"thought":"` + strings.Repeat("word ", 160) + `"}`})
	r, request := open(b, "m", server.URL), toolRequest()
	for range 20 {
		request.Messages = append(request.Messages, Message{Role: RoleUser, Content: strings.Repeat("option ", 150)})
	}
	_, err := r.Complete(b.Context(), request)
	testkit.Check(b, err)
	body := []byte(server.Requests()[0].Body)
	var client, bare time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := r.Complete(b.Context(), request)
		testkit.Check(b, err)
		middle := time.Now()
		response, err := http.Post(server.URL, "application/json", bytes.NewReader(body))
		testkit.Check(b, err)
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		client, bare = client+middle.Sub(start), bare+time.Since(middle)
	}
	b.ReportMetric(float64(client)/float64(bare), "x-bare-http")
}
