package llm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"userbench/internal/testkit"
)

var writtenCalls = []string{
	"<tool_call>\n<function=act>\n<parameter=thought>\nnée\n</parameter>\n<parameter=choice>\nask\n</parameter>\n</function>\n</tool_call>",
	`<invoke name="act"><parameter name="thought">née</parameter><parameter name="choice">ask</parameter></invoke>`,
	`<tool_call>act<arg_key>thought</arg_key><arg_value>née</arg_value><arg_key>choice</arg_key><arg_value>ask</arg_value></tool_call>`,
	`<start_function_call>call:act{thought:<escape>née<escape>,choice:<escape>ask<escape>}`,
	`<act><thought>née</thought><choice>ask</choice></act>`,
	`[act(thought='née', choice="ask")]`,
	`{'name': 'act', 'arguments': {'thought': 'née', 'choice': 'ask'}}`,
	`<|channel|>commentary to=functions.act<|message|>` + goodCall,
	`{"tool_calls":[{"function":{"name":"functions.act","arguments":` + goodCall + `}}]}`,
	`{"type":"tool_use","name":"act","input":` + goodCall + `}`,
	goodCall + " That is: " + goodCall,
}

func TestAWrittenCallIsPlayedFromAnyFieldUnlessStrict(t *testing.T) {
	for _, text := range writtenCalls {
		for _, sent := range []testkit.ModelReply{{Text: text}, {Reasoning: text}, {Text: "<think>" + text}} {
			r, request := open(t, "m", testkit.NewModel(t, sent).URL), toolRequest()
			if got, _, err := r.metered(request); err != nil || !got.Salvaged || got.Call.Arguments != goodCall {
				t.Errorf("%+v: got %+v, %v", sent, got, err)
			}
			request.Strict = true
			if got, _, err := r.metered(request); err != nil || got.Call != nil || got.Fault.Cause != CallAsText {
				t.Errorf("%+v, strictly: got %+v, %v", sent, got, err)
			}
		}
	}
}

func TestTheModelsFaults(t *testing.T) {
	for body, cause := range map[string]string{
		events(call(``, "act", head), finish("tool_calls")):                   GarbledCall,
		events(finish("MALFORMED_FUNCTION_CALL")):                             GarbledCall,
		events(call(``, "act", "{}"), stop):                                   BadArguments,
		events(call(``, "actor", goodCall), stop):                             UnknownTool,
		events(delta(`"refusal":"No."`), stop):                                Refused,
		events(content("hm</thi"), content("nk>\nHi"), stop):                  NoCall,
		events(delta(`"content":[{"type":"text","text":"a"}]`), stop):         NoCall,
		events(content(goodCall+`{"thought":"née","choice":"search"}`), stop): SeveralCalls,
	} {
		if got := replyTo(t, body); got.Fault == nil || got.Fault.Cause != cause || got.Message.Call != nil {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestTheServersFaultsAreErrorsForEveryCaller(t *testing.T) {
	strict, text := toolRequest(), toolRequest()
	strict.Strict, text.Tool = true, nil
	for _, c := range []struct {
		sent testkit.ModelReply
		kind error
	}{
		{testkit.ModelReply{}, errEmpty},
		{testkit.ModelReply{Text: " \n", Reasoning: "Hm."}, errEmpty},
		{testkit.ModelReply{Finish: "tool_calls"}, errEmpty},
		{testkit.ModelReply{Text: "So", Finish: "OTHER"}, errEmpty},
		{testkit.ModelReply{Text: "So", Finish: "sensitive"}, ErrFiltered},
		{testkit.ModelReply{Arguments: goodCall, Finish: "guardrail_intervened"}, ErrFiltered},
		{testkit.ModelReply{Text: "So", Finish: "model_context_window_exceeded"}, ErrContextOverflow},
	} {
		for _, request := range []Request{toolRequest(), strict, text} {
			if _, usage, err := open(t, "m", testkit.NewModel(t, c.sent).URL).metered(request); !errors.Is(err, c.kind) || Fatal(err) || usage == nil {
				t.Errorf("%+v gave %v", c.sent, err)
			}
		}
	}
}

func TestAnAnswerInTheReasoningIsRead(t *testing.T) {
	request := Request{Schema: &Schema{JSON: []byte(toolSchema)}}
	got, _, err := open(t, "m", testkit.NewModel(t, testkit.ModelReply{Reasoning: "So: " + goodCall}).URL).metered(request)
	if err != nil || got.Text != goodCall {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestACutOffReplyIsAnErrorAndThenStopsTheRun(t *testing.T) {
	for _, sent := range []testkit.ModelReply{
		{Reasoning: "Perhaps " + goodCall, Finish: "length"},
		{Arguments: head, Output: 500},
		testkit.ModelError(400, "Could not finish the message because max_tokens or model output limit was reached."),
	} {
		server := testkit.NewModel(t, sent)
		r, request := open(t, "m", server.URL), toolRequest()
		for i, prompt := range []string{"a", "a", "a", "b", "c"} {
			request.Messages[1].Content = prompt
			_, _, err := r.metered(request)
			testkit.WantError(t, err, "agent.max_tokens")
			if Fatal(err) != (prompt == "c") || server.Requests()[i].Get("max_tokens").Int() != 500 {
				t.Errorf("call %d: %v", i, err)
			}
		}
		request.Strict = true
		if got, _, err := r.metered(request); err != nil || got.Fault.Cause != CutOff {
			t.Errorf("strictly: %+v, %v", got, err)
		}
	}
}

func TestARefusedCapIsFittedAndRecorded(t *testing.T) {
	for _, c := range []struct {
		message              string
		room, sent, requests int
	}{
		{"max_tokens is too large: 16384. This model supports at most 4096 completion tokens.", 4096, 4096, 3},
		{"Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192, 8192, 3},
		{"Range of max_tokens should be [1, 2000]", 2000, 2000, 3},
		{"maxOutputTokens is 16384 but the supported range is from 1 (inclusive) to 8193 (exclusive)", 8192, 8192, 3},
		{"max_tokens is too large", 5000, 4096, 4},
		{"This model's maximum context length is 8192 tokens. However, you requested 16584 tokens (200 in the messages, 16384 in the completion).", 7992, 7992, 4},
		{"'max_tokens' is too large: 16384. This model's maximum context length is 8192 tokens and your request has 192 input tokens", 8000, 8000, 4},
		{"The prompt and max_tokens exceed the context window", 5000, 4096, 6},
	} {
		server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
			if int(r.Get("max_tokens").Int()) > c.room {
				return testkit.ModelError(400, c.message)
			}
			return fine
		})
		r, request := open(t, "m", server.URL), toolRequest()
		request.MaxTokens = 16384
		for range 2 {
			if _, usage, err := r.metered(request); err != nil || !slices.Contains(usage.Dropped, "output_cap") {
				t.Errorf("%s: %+v, %v", c.message, usage, err)
			}
		}
		if all := server.Requests(); len(all) != c.requests || int(all[len(all)-1].Get("max_tokens").Int()) != c.sent {
			t.Errorf("%s: %d requests, ending %s", c.message, len(all), all[len(all)-1].Get("max_tokens"))
		}
	}
}

func TestTheServersModelIsRecordedAndOllamasTruncationIsAnError(t *testing.T) {
	const chunk = `{"model":"/home/me/m-0806","system_fingerprint":"fp_ollama","usage":{"prompt_tokens":4000,"completion_tokens":5}}`
	r, request := open(t, "m", testkit.NewModel(t, refusal(200, events(content("Hi"), stop, chunk))).URL), toolRequest()
	reply, usage, err := r.metered(request)
	if err != nil || fmt.Sprint(usage.Models, usage.Fingerprints) != "[m-0806] [fp_ollama]" {
		t.Errorf("%+v, %v", usage, err)
	}
	request.Messages = append(request.Messages, reply.Message, Message{Role: RoleUser, Content: "More"})
	if _, _, err = r.metered(request); !errors.Is(err, ErrContextOverflow) {
		t.Error(err)
	}
}

func TestSilenceIsToldEvenAfterTheServerHasAnswered(t *testing.T) {
	for _, silent := range []testkit.ModelReply{{Hang: true}, {Status: 200, Body: ": wait\n\n", Hang: true}} {
		r := open(t, "m", testkit.NewModel(t, silent).URL)
		told := make(chan string, 1)
		r.reached.Store(true)
		r.noticeAfter, r.onWarning = time.Millisecond, func(text string) { told <- text }
		go func() { _, _ = r.Complete(t.Context(), toolRequest()) }()
		if text := <-told; !strings.Contains(text, "still waiting") {
			t.Error(text)
		}
	}
}

func TestAReplyThatGoesOnAndOnIsTold(t *testing.T) {
	r := open(t, "m", testkit.NewModel(t, testkit.ModelReply{Text: "and on and on"}).URL)
	var told atomic.Bool
	r.noticeAfter = time.Nanosecond
	r.onWarning = func(text string) { told.CompareAndSwap(false, strings.Contains(text, "repeats itself")) }
	if _, err := r.Complete(t.Context(), toolRequest()); err != nil || !told.Load() {
		t.Errorf("told: %v; %v", told.Load(), err)
	}
}

func TestOnlyAnAgentsCutOffReplyIsQuoted(t *testing.T) {
	for _, request := range []Request{toolRequest(), {Messages: toolRequest().Messages, Schema: &Schema{Name: "verdict"}}} {
		r := open(t, "m", testkit.NewModel(t, testkit.ModelReply{Text: "and on and on", Finish: "length"}).URL)
		_, err := r.Complete(t.Context(), request)
		if !errors.Is(err, ErrCutOff) || strings.Contains(err.Error(), "and on and on") != (request.Tool != nil) {
			t.Error(err)
		}
	}
}
