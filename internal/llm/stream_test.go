package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

const stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`

func events(chunks ...string) string { return "data: " + strings.Join(chunks, "\n\ndata: ") + "\n\n" }
func delta(fields string) string     { return `{"choices":[{"delta":{` + fields + `}}]}` }
func finish(reason string) string    { return strings.Replace(stop, "stop", reason, 1) }
func content(text string) string     { return delta(`"content":` + strconv.Quote(text)) }

func call(fields, name, arguments string) string {
	return delta(`"tool_calls":[{` + fields + `"function":{"name":"` + name + `","arguments":` + strconv.Quote(arguments) + `}}]`)
}

func replyTo(t *testing.T, body string) Reply {
	t.Helper()
	reply, _, err := open(t, "m", testkit.NewModel(t, refusal(200, body)).URL, "llm.retries = 0").metered(toolRequest())
	testkit.Check(t, err)
	return reply
}

var head, tail = goodCall[:5], goodCall[5:]

var goodStreams = map[string]string{
	"marker in the name":     events(call(``, "act<|channel|>commentary", goodCall), stop),
	"namespace":              events(call(``, "functions.act", goodCall), stop),
	"no name":                events(call(``, "", goodCall), stop),
	"{} first":               events(call(``, "act", "{}"), call(``, "", head), call(``, "", tail), stop),
	"{} first, named":        events(call(``, "act", "{}"), call(``, "act", goodCall), stop),
	"sent twice":             events(call(``, "act", goodCall), call(``, "", goodCall), stop),
	"fenced":                 events(call(``, "act", "```json\n"+goodCall+"\n```"), stop),
	"function_call":          events(delta(`"function_call":{"name":"act","arguments":`+goodCall+`}`), finish("function_call")),
	"whole at the cap":       events(call(``, "act", goodCall), finish("length")),
	"reasoning past the cap": events(call(``, "act", goodCall), finish("tool_calls"), `{"usage":{"prompt_tokens":9,"completion_tokens":40,"total_tokens":2549}}`),
	"no index or id":         events(call(``, "act", head), call(``, "", tail), stop),
	"name repeated":          events(call(`"id":"a",`, "act", head), call(`"id":"a",`, "act", tail), call(`"id":"a",`, "act", ""), stop),
	"an id per fragment":     events(call(`"index":0,"id":"a",`, "act", head), call(`"index":0,"id":"b",`, "", tail), stop),
	"every index 0":          events(call(`"index":0,"id":"a",`, "act", goodCall), call(`"index":0,"id":"b",`, "act", "{}"), stop),
	"duplicate ids":          events(call(`"id":"a",`, "act", goodCall), call(`"id":"a",`, "act", "{}"), stop),
	"interleaved":            events(call(`"index":0,"id":"a",`, "act", head), call(`"index":1,"id":"b",`, "act", "{"), call(`"index":0,`, "", tail), call(`"index":1,`, "", "}"), stop),
	"object arguments":       events(delta(`"tool_calls":[{"function":{"name":"act","arguments":`+goodCall+`}}]`), stop),
	"encoded twice":          events(call(``, "act", strconv.Quote(goodCall)), stop),
	"empty choices":          events(`{"choices":[]}`, call(``, "act", goodCall), finish("eos"), `{"choices":[{"finish_reason":null}]}`, `{"choices":null}`, "[DONE]"),
	"keep-alives":            strings.Repeat(": wait\n\n", 1000) + "data:\n\nevent: x\n" + events(call(``, "act", goodCall), stop),
	"null error":             events(`{"error":null,`+call(``, "act", goodCall)[1:], stop),
	"BOM, CRLF, no ending":   "\ufeffdata:" + call(``, "act", goodCall) + "\r\n\r\ndata:" + stop,
	"an event over lines":    "data: {\ndata: " + call(``, "act", goodCall)[1:] + "\n\n" + events(stop),
	"done with no reason":    events(call(``, "act", goodCall), "[DONE]"),
	"whole, after blanks":    "\n\n{\n \"choices\": [{\"message\": {\"content\": null,\n\"tool_calls\":[{\"function\":{\"name\":\"act\",\"arguments\":" + goodCall + "}}]}}]\n}",
}

func TestEveryFormOfOneCall(t *testing.T) {
	for name, body := range goodStreams {
		t.Run(name, func(t *testing.T) {
			if r := replyTo(t, body); r.Call == nil || r.Call.Arguments != goodCall || r.Call.Name != "act" || r.Call.ID == "" || r.Salvaged {
				t.Errorf("got %+v, call %+v", r, r.Call)
			}
		})
	}
}

func TestABrokenReplyIsDiscardedCountedAndRetried(t *testing.T) {
	begun := events(content("Hel"))
	for body, cause := range map[string]string{
		begun:                          "ended before",
		begun + events("[DONE]"):       "ended before",
		begun + `data: {"choices":[{"`: "ended before",
		begun + events("{oops"):        "not JSON",
		"\n\n":                         "ended before",
		`{"choices":[]}`:               "ended before",
		`{"error":{"code":502,"message":"upstream died"}}`:                             "upstream died",
		begun + ": hi\n" + events(`{"error":"plain text"}`):                            "plain text",
		begun + events(`{"id":"1","error":{"message":"late key"},"choices":[]}`, stop): "late key",
		begun + events(`{"choices":[{"error":{"message":"in choice"}}]}`, stop):        "in choice",
		begun + "error: no JSON here\n\n":                                              "no JSON here",
		begun + `{"error":{"message":"bare line"}}`:                                    "bare line",
		begun + events(finish("error"), "[DONE]"):                                      "gave up",
		begun + events(finish("insufficient_system_resource"), "[DONE]"):               "insufficient",
	} {
		r := open(t, "m", testkit.NewModel(t, refusal(200, body), testkit.ModelReply{Text: "Fine"}).URL, "prices.m = {input = 1, output = 1}")
		request := toolRequest()
		var shown []string
		request.OnProgress = func(p Progress) { shown = append(shown, p.Text) }
		reply, usage, err := r.metered(request)
		testkit.Check(t, err)
		testkit.WantText(t, strings.Join(r.warnings, ""), cause)
		if reply.Text != "Fine" || shown[len(shown)-1] != "Fine" || usage.Calls != 2 || usage.Unreported != 1 || usage.Cost != nil {
			t.Errorf("%q: text %q, shown %q, usage %+v", body, reply.Text, shown, usage)
		}
	}
}

func TestACallThatTheServerCannotParseIsTheModelsFailure(t *testing.T) {
	for _, answer := range []testkit.ModelReply{
		testkit.ModelError(400, "1 validation error for list[FunctionDefinition]\n Invalid JSON: EOF while parsing a string"),
		testkit.ModelError(500, "error parsing tool call: raw='{'"),
		refusal(200, events(content(goodCall), `{"error":{"code":500,"message":"Failed to parse input at pos 12"}}`)),
	} {
		r := open(t, "m", testkit.NewModel(t, answer).URL)
		if reply, usage, err := r.metered(toolRequest()); err != nil || reply.Fault.Cause != GarbledCall || usage.Unreported != 1 || r.waits != nil {
			t.Errorf("reply %+v, usage %+v, %v", reply, usage, err)
		}
	}
}

func TestAFinishedReplyIsKeptIfTheStreamThenStalls(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelReply{Status: 200, Body: events(content("Hi"), stop), Hang: true})
	if reply, usage, err := open(t, "m", server.URL, "llm.idle_seconds = 0.3").metered(toolRequest()); err != nil || reply.Text != "Hi" || usage.Calls != 1 {
		t.Errorf("reply %+v, usage %+v, %v", reply, usage, err)
	}
}

func TestOnlyACallThatFitsIsSalvaged(t *testing.T) {
	for text, want := range map[string]bool{
		goodCall: true,
		"Use {braces}:\n```json\n" + goodCall + "\n```":                                true,
		`<tool_call>{"name":"act","arguments":` + goodCall + `}</tool_call>`:           true,
		`[TOOL_CALLS][{"name":"act","arguments":` + strconv.Quote(goodCall) + `}]`:     true,
		`<|python_tag|>{"type":"function","name":"act","parameters":` + goodCall + `}`: true,
		`{"function":{"name":"act","arguments":` + goodCall + `}}`:                     true,
		`<think>{"thought":"draft","choice":"search"}</think>` + goodCall:              true,
		`{"name":"other","arguments":` + goodCall + `}`:                                false,
		`{"thought":"x","choice":"dance"}`:                                             false,
		`{"thought":1,"choice":"ask"}`:                                                 false,
		`{"choice":"ask"}`:                                                             false,
	} {
		if got := replyTo(t, events(content(text), stop)); got.Salvaged != want || (got.Call != nil) != want || want && got.Call.Arguments != goodCall {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestTheFirstJSONObject(t *testing.T) {
	const quoting = `{"said":"</think>{} }"}`
	for text, want := range map[string]string{
		quoting: quoting, "Sure: " + quoting: quoting, `{"draft":1}</think>{"a":{"b":2}}.`: `{"a":{"b":2}}`,
		`{"cut":{"a":1}`: "", "none": "", strings.Repeat(`{"a":`, 100000): "",
	} {
		if got := JSONObjects(text); (got != nil) != (want != "") || got != nil && got[0] != want {
			t.Errorf("%.60s gives %q", text, got)
		}
	}
}

func TestProgressHidesATagSplitOverChunks(t *testing.T) {
	request := toolRequest()
	request.OnProgress = func(p Progress) { testkit.WantNoText(t, p.Text+p.Reasoning, "<") }
	server := testkit.NewModel(t, refusal(200, events(content("<th"), content("ink>hm<"), content("/think>Hi"), stop)))
	_, _, err := open(t, "m", server.URL).metered(request)
	testkit.Check(t, err)
}

func TestAStoredMessageReplaysToItsOwnModelOnly(t *testing.T) {
	const signature = `{"google":{"thought_signature":"c2ln"}}`
	for _, field := range []string{"reasoning", "reasoning_content"} {
		server := testkit.NewModel(t, refusal(200, events(
			delta(`"`+field+`":"a","reasoning_details":[{"type":"reasoning.text","text":"a","index":0}]`),
			delta(`"`+field+`":"b","reasoning_details":[{"type":"reasoning.text","text":"b","index":0,"signature":"s"},{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`),
			call(`"index":0,"id":"same",`, "act", goodCall), delta(`"tool_calls":[{"extra_content": `+signature+`}]`),
			call(`"index":1,"id":"second",`, "act", "{}"), stop)))
		request := toolRequest()
		reply, _, err := open(t, "m", server.URL).metered(request)
		testkit.Check(t, err)
		request.Messages = append(request.Messages, stored(t, reply.Message), Message{Role: RoleTool, CallID: reply.Call.ID}, Message{Role: RoleAssistant})
		for _, model := range []string{"m", "other"} {
			again, _, err := open(t, model, server.URL).metered(request)
			if testkit.Check(t, err); again.Call.ID == reply.Call.ID {
				t.Errorf("id %s is used twice", again.Call.ID)
			}
		}
		plain := `{"role":"assistant","tool_calls":[{"id":"same","type":"function","function":{"name":"act","arguments":` + strconv.Quote(goodCall) + `}`
		own := plain + `,"extra_content":` + signature + `}],"` + field + `":"ab","reasoning_details":[{"index":0,"signature":"s","text":"ab","type":"reasoning.text"},{"data":"x","type":"reasoning.encrypted"},{"data":"y","type":"reasoning.encrypted"}]}`
		for i, want := range []string{own, plain + `}]}`} {
			sent := server.Requests()[i+1]
			if got := sent.Get("messages.2").Raw; got != want || sent.Get("messages.3.content").Str == "" || sent.Get("messages.4.content").Str == "" {
				t.Errorf("got  %s\nwant %s", sent.Get("messages").Raw, want)
			}
		}
	}
}

func stored(t *testing.T, m Message) (back Message) {
	t.Helper()
	text, err := json.Marshal(m)
	testkit.Check(t, err)
	testkit.Check(t, json.Unmarshal(text, &back))
	if !reflect.DeepEqual(back, m) {
		t.Errorf("%+v came back as %+v", m, back)
	}
	return back
}

func TestUsageAndCost(t *testing.T) {
	for raw, want := range map[string]transcripts.Usage{
		`"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":null`:                                              {Input: 100, Output: 10, Cost: new(300e-6)},
		`"prompt_tokens":100,"completion_tokens":10,"total_tokens":150`:                                                        {Input: 100, Output: 50, Cost: new(700e-6)},
		`"prompt_tokens":100,"completion_tokens":10,"prompt_cache_hit_tokens":40`:                                              {Input: 100, Output: 10, Cached: 40, Cost: new(260e-6)},
		`"prompt_tokens":100,"completion_tokens":10,"cost":0.5`:                                                                {Input: 100, Output: 10, Cost: new(0.5)},
		`"prompt_tokens":100,"completion_tokens":10,"cost":0,"cost_details":{"upstream_inference_cost":0.4}`:                   {Input: 100, Output: 10, Cost: new(0.4)},
		`"prompt_tokens":100,"completion_tokens":10,"cost":0.4,"cost_details":{"upstream_inference_cost":0.4}`:                 {Input: 100, Output: 10, Cost: new(0.4)},
		`"prompt_tokens":100,"completion_tokens":10,"cost":0.02,"is_byok":true,"cost_details":{"upstream_inference_cost":0.4}`: {Input: 100, Output: 10, Cost: new(0.42)},
		`"prompt_tokens":0,"completion_tokens":0`:                                                                              {Unreported: 1},
		`"prompt_tokens":100`: {Input: 100, Unreported: 1},
		`"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":40,"cache_write_tokens":10},"completion_tokens_details":{"reasoning_tokens":4}`: {Input: 100, Output: 10, Cached: 40, Reasoning: 4, Cost: new(270e-6)},
	} {
		server := testkit.NewModel(t, refusal(200, events(content("Hi"), `{"usage":{"prompt_tokens":100,"completion_tokens":1}}`, stop, `{"usage":{`+raw+`}}`, `{"usage":null}`)))
		_, got, err := open(t, "m", server.URL, "prices.m = {input = 2, output = 10, cached = 1, cache_write = 3}").metered(toolRequest())
		testkit.Check(t, err)
		if got.Cost != nil && want.Cost != nil && math.Abs(*got.Cost-*want.Cost) < 1e-12 {
			want.Cost = got.Cost
		}
		if want.Calls = 1; !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v", raw, got)
		}
	}
}

func TestWarnsOnceWhenThePromptStopsGrowing(t *testing.T) {
	r := open(t, "m", testkit.NewModel(t, testkit.ModelReply{Text: "a", Input: 3000}, testkit.ModelReply{Text: "b", Input: 4000}, testkit.ModelReply{Text: "c", Input: 3900}).URL)
	request := toolRequest()
	for _, want := range []int{0, 0, 1, 1} {
		reply, _, err := r.metered(request)
		if testkit.Check(t, err); len(r.warnings) != want {
			t.Fatalf("warnings %q, want %d", r.warnings, want)
		}
		request.Messages = append(request.Messages, reply.Message, Message{Role: RoleUser, Content: "More"})
	}
	testkit.WantText(t, r.warnings[0], "OLLAMA_CONTEXT_LENGTH")
}

func FuzzStream(f *testing.F) {
	for _, body := range goodStreams {
		f.Add(body)
	}
	f.Add(events(delta(`"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"<"}],"tool_calls":[{"extra_content":{"a": 1}}]`)))
	f.Fuzz(func(t *testing.T, body string) {
		x := &exchange{idle: time.NewTimer(time.Hour), patience: time.Hour}
		lines := bufio.NewReader(newDataLines(x, io.NopCloser(strings.NewReader(body))))
		chunks := chunksFrom(func() ([]byte, error) {
			line, err := lines.ReadBytes('\n')
			return bytes.TrimPrefix(line, []byte("data: ")), err
		})
		var a assembly
		for chunk := (json.RawMessage{}); chunks.Decode(&chunk) == nil; {
			if a.add(gjson.ParseBytes(chunk)) == nil {
				a.progress()
			}
		}
		reply, _ := a.sort(toolRequest(), false)
		if m := stored(t, reply.Message); m.Call != nil && (!isObject(m.Call.Arguments) || m.Call.ID == "") {
			t.Errorf("stored %+v", m.Call)
		}
		if classify(400, nil, []byte(body)).kind == nil {
			t.Error("an error has no kind")
		}
	})
}

func FuzzJSONObjects(f *testing.F) {
	for _, text := range writtenCalls {
		f.Add(text)
	}
	f.Add(`<think>{</think> {x} {"a":"}"} {"name":"act","arguments":` + goodCall + `}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, object := range JSONObjects(text) {
			if !isObject(object) || !strings.Contains(text, object) {
				t.Errorf("found %q", object)
			}
		}
		for _, arguments := range toolRequest().Tool.callsIn(validText(text)) {
			if !isObject(arguments) || !gjson.Get(arguments, "choice").Exists() {
				t.Errorf("salvaged %q", arguments)
			}
		}
	})
}
