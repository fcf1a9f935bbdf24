package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// assembly builds a reply from the chunks of a stream, or from one whole response.
type assembly struct {
	text, reasoning, refusal strings.Builder
	reasoningField           string
	details                  []*detail
	calls                    []*partialCall
	finish                   string
	// whole says that a complete message came, not deltas.
	whole bool
	usage gjson.Result
	// model and fingerprint are what the server says that it ran.
	model, fingerprint string
}

type partialCall struct {
	id, name, index string
	arguments       strings.Builder
	extra           json.RawMessage
}

// detail is an item of OpenRouter's reasoning_details, whose text comes in pieces.
type detail struct {
	fields    map[string]json.RawMessage
	textField string
	text      strings.Builder
}

var detailTextFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

func (a *assembly) add(chunk gjson.Result) *failure {
	fields := chunk.Map()
	if fields["usage"].IsObject() {
		a.usage = fields["usage"]
	}
	a.model = cmp.Or(a.model, fields["model"].Str)
	a.fingerprint = cmp.Or(a.fingerprint, fields["system_fingerprint"].Str)
	if isError(fields["error"]) || fields["object"].Str == "error" || fields["type"].Str == "error" ||
		chunk.IsArray() && chunk.Get("0.error").Exists() {
		return classify(http.StatusOK, nil, []byte(chunk.Raw))
	}
	first := fields["choices"].Get("0")
	choice := first.Map()
	// Some streams repeat the whole message beside the last delta.
	if choice["delta"].IsObject() {
		a.addDelta(choice["delta"])
	} else if choice["message"].IsObject() {
		*a = assembly{whole: true, usage: a.usage, finish: a.finish, model: a.model, fingerprint: a.fingerprint}
		a.addDelta(choice["message"])
	}
	a.finish = cmp.Or(strings.ToLower(choice["finish_reason"].Str), a.finish)
	if isError(choice["error"]) {
		return classify(http.StatusOK, nil, []byte(first.Raw))
	}
	if a.finish != "" && endingOf(a.finish) == endAbort {
		return &failure{kind: errPassing, detail: "the server gave up on the reply: " + a.finish}
	}
	return nil
}

func isError(value gjson.Result) bool {
	return value.Str != "" || value.IsObject() && len(value.Map()) > 0
}

func (a *assembly) addDelta(delta gjson.Result) {
	for key, value := range delta.ForEach {
		switch key.Str {
		case "content":
			a.text.WriteString(value.Str)
			if value.IsArray() {
				for _, part := range value.Array() {
					a.text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
				}
			}
		case "refusal":
			a.refusal.WriteString(value.Str)
		case "reasoning", reasoningContent:
			// A server that sends both names sends the same text twice.
			if value.Str != "" && a.reasoning.Len() == 0 || value.Type == gjson.String && a.reasoningField == "" {
				a.reasoningField = strings.Clone(key.Str)
			}
			if key.Str == a.reasoningField {
				a.reasoning.WriteString(value.Str)
			}
		case "reasoning_details":
			for _, item := range value.Array() {
				a.addDetail(item)
			}
		case "function_call":
			if value.IsObject() && len(delta.Get("tool_calls").Array()) == 0 {
				a.addCall(gjson.Parse(`{"function":`+value.Raw+`}`), false)
			}
		case "tool_calls":
			for i, item := range value.Array() {
				a.addCall(item, i > 0)
			}
		}
	}
	if extra := delta.Get("extra_content"); extra.IsObject() && len(a.calls) > 0 && a.calls[0].extra == nil {
		a.calls[0].extra = compact(extra.Raw)
	}
}

func (a *assembly) addDetail(item gjson.Result) {
	next := &detail{textField: detailTextFields[item.Get("type").Str]}
	if !item.IsObject() || json.Unmarshal([]byte(item.Raw), &next.fields) != nil {
		return
	}
	if n := len(a.details); n > 0 && next.textField != "" && a.details[n-1].textField == next.textField &&
		string(a.details[n-1].fields["index"]) == string(next.fields["index"]) {
		for name, value := range next.fields {
			if text := string(value); text != "null" && text != `""` {
				a.details[n-1].fields[name] = value
			}
		}
	} else {
		a.details = append(a.details, next)
	}
	if next.textField != "" {
		a.details[len(a.details)-1].text.WriteString(item.Get(next.textField).Str)
	}
}

// addCall copes with ids and indexes that are missing, repeated or always 0.
func (a *assembly) addCall(item gjson.Result, followsAnother bool) {
	// Only one call is used, so this bounds the search below and loses nothing.
	const mostCalls = 64
	if !item.IsObject() {
		return
	}
	id, index, name := item.Get("id").Str, item.Get("index").String(), item.Get("function.name").Str
	arguments := item.Get("function.arguments").String()
	var call *partialCall
	for _, earlier := range slices.Backward(a.calls) {
		sameIndex := index == "" || earlier.index == "" || index == earlier.index
		// Some servers mint an id for each fragment, so a new id counts only with a name.
		if sameIndex && (id == "" || earlier.id == "" || id == earlier.id || name == "" && index != "") {
			call = earlier
			break
		}
	}
	if call == nil || name != "" && call.name != "" && (followsAnother || arguments != "" && isObject(call.arguments.String())) {
		if len(a.calls) == mostCalls {
			return
		}
		call = &partialCall{index: index}
		a.calls = append(a.calls, call)
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments.WriteString(arguments)
	if extra := item.Get("extra_content"); extra.IsObject() {
		call.extra = compact(extra.Raw)
	}
}

// compact gives JSON the form that it has after a trip through a transcript.
func compact(raw string) json.RawMessage {
	text, _ := json.Marshal(json.RawMessage(validText(raw)))
	return text
}

func (a *assembly) progress() Progress {
	text, thought := splitThinking(withoutPartialTag(a.text.String()))
	p := Progress{Text: text, Reasoning: cmp.Or(a.reasoning.String(), thought)}
	if len(a.calls) > 0 {
		p.Arguments = a.calls[0].arguments.String()
	}
	return p
}

// selfEvidentlyComplete is for streams that end properly but give no finish reason.
func (a *assembly) selfEvidentlyComplete() bool {
	p := a.progress()
	return isObject(p.Arguments) || len(a.calls) == 0 && isObject(p.Text)
}

func validText(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

// said is the reply's words, before it is sorted.
func (a *assembly) said() Reply {
	text, thought := splitThinking(validText(a.text.String()))
	reasoning := validText(a.reasoning.String())
	r := Reply{Text: strings.TrimSpace(text), Reasoning: cmp.Or(reasoning, thought), Refusal: validText(a.refusal.String())}
	r.Message = Message{
		Role: RoleAssistant, Content: cmp.Or(r.Text, r.Refusal),
		Reasoning: reasoning, ReasoningField: a.reasoningField, ReasoningDetails: a.joinedDetails(),
	}
	return r
}

func (a *assembly) joinedDetails() json.RawMessage {
	if len(a.details) == 0 {
		return nil
	}
	items := make([]map[string]json.RawMessage, len(a.details))
	for i, d := range a.details {
		items[i] = d.fields
		if d.textField != "" {
			items[i][d.textField], _ = json.Marshal(d.text.String())
		}
	}
	return compact(Encode(items))
}

// unusedID invents nine letters and digits, the form that the strictest chat templates demand.
func unusedID(id string, history []Message) string {
	hasID := func(m Message) bool { return m.Call != nil && m.Call.ID == id }
	for n := len(history); id == "" || slices.ContainsFunc(history, hasID); n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	return id
}
