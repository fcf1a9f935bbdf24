package llm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Fault is a reply that the model itself made unusable.
type Fault struct {
	// Cause is one of the fixed phrases below, which reports count.
	Cause string
	// Detail is worded for the model, and for the record of a forfeit.
	Detail string
}

func (f *Fault) Error() string { return f.Detail }

// The causes of a Fault.
const (
	NoCall       = "no tool call"
	CallAsText   = "call written as text"
	SeveralCalls = "conflicting calls"
	GarbledCall  = "garbled call"
	UnknownTool  = "unknown tool"
	BadArguments = "bad arguments"
	Refused      = "refusal"
	CutOff       = "cut off by the output cap"
)

// ending is what a finish reason says about a reply.
type ending int

const (
	endUnknown ending = iota
	endNormal
	endCall
	endCap
	endWindow
	endFilter
	endGarbled
	endAbort
)

const (
	malformedCall = "malformed_function_call"
	capReached    = "length"
)

// endings sorts finish reasons. The first match wins.
var endings = []struct {
	reason *regexp.Regexp
	end    ending
}{
	{anyCase(`^(` + malformedCall + `|unexpected_tool_call)$`), endGarbled},
	{anyCase(`filter|safety|sensitive|prohibited|recitation|block|spii|moderat|guardrail|policy|censor|refusal|toxic`), endFilter},
	{anyCase(`context|model_length|overflow`), endWindow},
	{anyCase(`length|max_?(\w+_)?tokens?|token_limit|truncat`), endCap},
	{anyCase(`error|abort|insufficient|timeout|cancel|overload|fail|interrupt`), endAbort},
	{anyCase(`^(tool_|function_call$)`), endCall},
	{anyCase(`^(stop|eos|end|complete|finished|normal|$)`), endNormal},
}

func endingOf(reason string) ending {
	for _, known := range endings {
		if known.reason.MatchString(reason) {
			return known.end
		}
	}
	return endUnknown
}

// sort decides whose fault a reply is, for every caller. It is usable, or has the model's Fault,
// or is the server's failure. spentCap says that the output used up the cap, whatever the finish reason.
func (a *assembly) sort(request Request, spentCap bool) (Reply, *failure) {
	r, end := a.said(), endingOf(a.finish)
	if end == endFilter {
		return Reply{}, &failure{kind: ErrFiltered, detail: "the reply ended with " + a.finish}
	}
	// vLLM can report a call that the cap cut short as finished.
	if spentCap && end != endWindow && (r.Text == "" || len(a.calls) > 0) {
		end = endCap
	}
	// A thought that was interrupted holds only drafts.
	settled := r.Reasoning
	if end == endCap || end == endWindow {
		settled = ""
	}
	var usable bool
	if request.Tool != nil {
		r.Fault = a.findCall(&r, request, settled)
		usable = r.Call != nil
	} else {
		usable = a.findAnswer(&r, request.Schema, settled, end)
	}
	switch {
	case usable:
	case end == endWindow:
		return Reply{}, &failure{kind: ErrContextOverflow, detail: "the reply ended with " + a.finish}
	case end == endCap && request.Strict:
		r.Cut, r.Fault = true, &Fault{Cause: CutOff, Detail: "it was cut off by the output cap"}
	case end == endCap:
		written := r.Text
		for _, call := range a.calls {
			written += validText(call.arguments.String())
		}
		return Reply{}, &failure{kind: ErrCutOff, detail: written}
	case end == endUnknown:
		return Reply{}, &failure{kind: errEmpty, detail: "it ended early, with " + a.finish}
	case r.Fault != nil:
	case end == endGarbled:
		r.Fault = &Fault{Cause: GarbledCall, Detail: "the server could not parse its call"}
	case r.Refusal != "":
		r.Fault = &Fault{Cause: Refused, Detail: "it was a refusal"}
	case r.Text == "":
		return Reply{}, &failure{kind: errEmpty, detail: "it was empty"}
	case end == endCall || len(a.calls) > 0:
		return Reply{}, &failure{kind: errEmpty, detail: "it announced a call and held none"}
	default:
		r.Fault = &Fault{Cause: NoCall, Detail: "it had no tool call"}
	}
	return r, nil //nolint:nilerr // The model's Fault is part of the reply, not a failed call.
}

// findCall sets r.Call if the reply holds a call. Otherwise it says what is wrong with any attempt at one.
func (a *assembly) findCall(r *Reply, request Request, reasoning string) (fault *Fault) {
	tool := request.Tool
	take := func(call ToolCall) *Fault {
		call.ID, call.Name = unusedID(call.ID, request.Messages), tool.Name
		r.Call, r.Message.Call = &call, &call
		return nil
	}
	for _, call := range a.calls {
		raw := validText(call.arguments.String())
		arguments, whole := tool.argumentsIn(raw)
		switch {
		case strings.TrimSpace(raw) == "":
		case call.name != "" && !tool.isNamed(call.name):
			detail := fmt.Sprintf("it called %.40q, which is not a tool", call.name)
			fault = cmp.Or(fault, &Fault{Cause: UnknownTool, Detail: detail})
		case !whole:
			fault = cmp.Or(fault, &Fault{Cause: GarbledCall, Detail: "its arguments were not a JSON object"})
		case len(gjson.Parse(arguments).Map()) == 0:
			fault = cmp.Or(fault, &Fault{Cause: BadArguments, Detail: "its arguments were empty"})
		default:
			return take(ToolCall{ID: validText(call.id), Arguments: arguments, Extra: call.extra})
		}
	}
	written := tool.callsIn(r.Text)
	if len(written) == 0 && fault == nil && r.Refusal == "" {
		written = tool.callsIn(reasoning)
	}
	switch {
	case len(written) == 0:
		return fault
	case request.Strict:
		return &Fault{Cause: CallAsText, Detail: "its call was written as text"}
	case len(written) > 1:
		return &Fault{Cause: SeveralCalls, Detail: "it held several different calls, written as text"}
	}
	r.Salvaged, r.Message.Content = true, ""
	return take(ToolCall{Arguments: written[0]})
}

// findAnswer says whether a reply to a request with no tool can be read. An answer that came in another field becomes its text.
func (a *assembly) findAnswer(r *Reply, schema *Schema, reasoning string, end ending) bool {
	if r.Text == "" && r.Refusal == "" && schema != nil {
		if len(a.calls) > 0 {
			reasoning = validText(a.calls[0].arguments.String())
		}
		form := Tool{Parameters: schema.JSON}
		if found := form.callsIn(reasoning); len(found) == 1 {
			r.Text, r.Message.Content = found[0], found[0]
		}
	}
	if slices.Contains([]ending{endNormal, endCall}, end) {
		return r.Text != ""
	}
	// In an unfinished text, an object among other words may be a quotation.
	return isObject(strings.TrimPrefix(strings.Trim(r.Text, "`"), "json"))
}
