package llm

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

func fullRequest() Request {
	request := toolRequest()
	request.Schema = &Schema{JSON: json.RawMessage(toolSchema)}
	request.Messages = append(request.Messages,
		Message{Role: RoleAssistant, Call: &ToolCall{ID: "a", Name: "act", Arguments: goodCall}}, Message{Role: RoleTool, CallID: "a"},
		Message{Role: RoleAssistant, Model: "m", Reasoning: "hm", ReasoningField: "reasoning"}, Message{Role: RoleUser})
	return request
}

func TestARefusedParameterIsChangedRememberedAndRecorded(t *testing.T) {
	// A server refuses while its path exists, or with a leading "!" while it does not.
	for _, c := range []struct {
		status                 int
		message, path, dropped string
	}{
		{400, "`temperature` is deprecated for this model.", "temperature", "temperature"},
		{400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", "!max_completion_tokens", "max_tokens"},
		{400, "Thinking mode does not support this tool_choice", "tool_choice", "tool_choice"},
		{404, "No endpoints found that support the provided 'tool_choice' value.", "tool_choice", "tool_choice"},
		{422, "extra_forbidden: stream_options, input: {'temperature': 0}", "stream_options", "stream_options"},
		{400, "Your organization must be verified to stream this model.", "stream", "stream"},
		{400, "This response_format type is unavailable now", "response_format.json_schema.strict", "json_schema"},
		{500, "Unsupported param: response_format", "response_format", "json_schema response_format"},
		{400, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses.", "!reasoning_effort", "reasoning_effort"},
		{400, "System role not supported", `messages.#(role=="system")`, "system_role"},
		{400, "The `reasoning_content` in the thinking mode must be passed back to the API.", "!messages.2.reasoning_content", ""},
		{400, "Function call is missing a thought_signature in functionCall parts.", "!messages.2.tool_calls.0.extra_content", ""},
		{400, "property 'reasoning' is unsupported", "messages.4.reasoning", "reasoning_replay"},
	} {
		server := testkit.NewModelFunc(t, func(r testkit.ModelRequest) testkit.ModelReply {
			if path, absent := strings.CutPrefix(c.path, "!"); r.Get(path).Exists() != absent {
				return testkit.ModelError(c.status, c.message)
			}
			return fine
		})
		r, changes := open(t, "m", server.URL), len(strings.Fields(c.dropped))
		for range 2 {
			_, usage, err := r.metered(fullRequest())
			testkit.Check(t, err)
			if strings.Join(usage.Dropped, " ") != c.dropped || usage.Calls != 1 {
				t.Errorf("%s: usage %+v", c.message, usage)
			}
		}
		if len(server.Requests()) != 2+max(changes, 1) || len(r.warnings) != changes || len(r.waits) > 0 {
			t.Errorf("%s: %d requests, warnings %q", c.message, len(server.Requests()), r.warnings)
		}
	}
}

func TestAChangeThatDidNotHelpIsForgotten(t *testing.T) {
	no := testkit.ModelError(400, "Bad message in a request with temperature 0")
	server := testkit.NewModel(t, no, no, fine)
	r := open(t, "m", server.URL)
	_, _, err := r.metered(toolRequest())
	testkit.WantError(t, err, "Bad message")
	_, usage, err := r.metered(toolRequest())
	if err != nil || usage.Dropped != nil || !server.Requests()[2].Get("temperature").Exists() || r.warnings != nil {
		t.Errorf("usage %+v, warnings %q, %v", usage, r.warnings, err)
	}
}

func TestAModelThatCannotTurnOffReasoningIsFatal(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelError(400, "Function tools with reasoning_effort are not supported."), testkit.ModelError(400, "'reasoning_effort' does not support 'none' with this model."))
	if _, _, err := open(t, "m", server.URL).metered(toolRequest()); !Fatal(err) || !errors.Is(err, errNoTools) {
		t.Error(err)
	}
}

func TestAnExtraThatIsNotJSONIsNeverSent(t *testing.T) {
	server := testkit.NewModel(t, fine)
	r := open(t, "mine:m", "", "[providers.mine]\nextra = {top_p = nan}\nbase_url = '"+server.URL+"'")
	_, usage, err := r.metered(toolRequest())
	testkit.WantError(t, err, "not valid JSON")
	if usage != nil || r.waits != nil || len(server.Requests()) > 0 {
		t.Errorf("usage %+v, waits %v", usage, r.waits)
	}
}

func TestARefusedExtraIsTheUsersToFix(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelError(400, `Unknown name "seed"`))
	_, _, err := open(t, "mine:m", "", "[providers.mine]\nextra = {seed = 7}\nbase_url = '"+server.URL+"'").metered(toolRequest())
	testkit.WantError(t, err, "providers.mine.extra.seed")
	if !Fatal(err) || server.Requests()[0].Get("seed").Int() != 7 {
		t.Errorf("sent %s", server.Requests()[0].Body)
	}
}
