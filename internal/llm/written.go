package llm

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A server whose parser does not fit its model passes the model's own notation through. This file reads those.

// envelopes are the fields that a call, or its arguments, may be wrapped in.
var envelopes = []string{
	"tool_calls", "tool_call", "function", "function_call", "functionCall", "tool_use",
	"arguments", "parameters", "params", "args", "input", "tool_input", "action_input",
}

// notations each match one argument, as its name and its value.
var notations = []struct {
	pair   *regexp.Regexp
	decode func(string) string
}{
	{
		pair:   anyCase(`<[^<>\s/]*param(?:eter)?(?:\s*=|\s+name\s*=)\s*["']?(\w+)[^<>]*>(.*?)</[^<>\s]*(?:param(?:eter)?|function)>`),
		decode: strings.TrimSpace,
	},
	{pair: anyCase(`<arg_key>\s*(\w+)\s*</arg_key>\s*<arg_value>(.*?)</arg_value>`), decode: strings.TrimSpace},
	{pair: anyCase(`(\w+):(?:<escape>|<\|"\|>)(.*?)(?:<escape>|<\|"\|>)`), decode: strings.TrimSpace},
	{pair: anyCase(`<(\w+)>([^<]*)</\w+>`), decode: strings.TrimSpace},
	{pair: anyCase(`(\w+)["']?\s*[=:]\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*[,)}]`), decode: unquote},
}

var (
	toolName     = regexp.MustCompile(`^\W*(?:(?:functions?|tools?|default_api)[.:/])?([\w-]+)`)
	quoteEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`, "\n", `\n`)
)

// unquote reads a string in single or double quotes, as Python writes it.
func unquote(quoted string) string {
	inner := quoted[1 : len(quoted)-1]
	if text, err := strconv.Unquote(`"` + quoteEscapes.Replace(inner) + `"`); err == nil {
		return text
	}
	return inner
}

// isNamed sees through a namespace, a leaked marker and a name that was streamed twice.
func (t *Tool) isNamed(name string) bool {
	match := toolName.FindStringSubmatch(strings.ToLower(name))
	return match != nil && slices.Contains([]string{"", "commentary", "json"}, strings.ReplaceAll(match[1], t.Name, "")) &&
		strings.HasPrefix(match[1], t.Name)
}

// argumentsIn reads the arguments field of a call, which may be encoded twice, repeated, wrapped or preceded by {}.
func (t *Tool) argumentsIn(raw string) (arguments string, whole bool) {
	if inner := gjson.Parse(raw); inner.Type == gjson.String && gjson.Valid(raw) {
		raw = validText(inner.Str)
	}
	if rest, found := strings.CutPrefix(strings.TrimSpace(raw), "{}"); found && rest != "" {
		raw = rest
	}
	if found := t.callsIn(raw); len(found) == 1 && isObject(found[0]) {
		return found[0], true
	}
	return raw, isObject(raw)
}

// callsIn lists the arguments of the different calls that are written in a text. It stops at two.
func (t *Tool) callsIn(text string) []string {
	schema := gjson.ParseBytes(t.Parameters)
	var calls []string
	add := func(call string) {
		if len(calls) < 2 && !slices.ContainsFunc(calls, func(other string) bool { return t.same(call, other) }) {
			calls = append(calls, call)
		}
	}
	for _, object := range objects(text) {
		t.unwrap(gjson.Parse(object), schema, 0, false, add)
	}
	for _, notation := range notations {
		if len(calls) > 0 || t.Name == "" || !strings.Contains(text, t.Name) {
			break
		}
		for _, call := range paired(text[strings.Index(text, t.Name):], notation.pair, notation.decode, schema) {
			if t.accepts(gjson.Parse(call), schema, true) {
				add(call)
			}
		}
	}
	return calls
}

// unwrap finds the arguments in a JSON value. named says that an envelope has named the tool.
func (t *Tool) unwrap(value, schema gjson.Result, depth int, named bool, found func(string)) {
	const deepest = 5
	if value.Type == gjson.String && isObject(value.Str) {
		value = gjson.Parse(validText(value.Str))
	}
	name := value.Get("name")
	switch {
	case depth > deepest:
	case value.IsArray():
		for _, item := range value.Array() {
			t.unwrap(item, schema, depth+1, named, found)
		}
	case !value.IsObject(), name.Exists() && !t.isNamed(name.Str):
	case t.accepts(value, schema, named || name.Exists()):
		found(value.Raw)
	default:
		for key, inner := range value.ForEach {
			if key.Str == t.Name || slices.Contains(envelopes, key.Str) {
				t.unwrap(inner, schema, depth+1, named || name.Exists() || key.Str == t.Name, found)
			}
		}
	}
}

// paired gathers the arguments that pair matches into JSON objects. A name that comes again starts the next call.
func paired(text string, pair *regexp.Regexp, decode func(string) string, schema gjson.Result) []string {
	const mostPairs = 256
	properties := schema.Get("properties").Map()
	var calls, names []string
	for _, match := range pair.FindAllStringSubmatch(text, mostPairs) {
		name, value := match[1], decode(match[2])
		property, listed := properties[name]
		if !listed {
			continue
		}
		if property.Get("type").Str == "string" || !json.Valid([]byte(value)) {
			value = string(gjson.AppendJSONString(nil, value))
		}
		field := strconv.Quote(name) + ":" + value + "}"
		if last := len(calls) - 1; last < 0 || slices.Contains(names, name) {
			calls, names = append(calls, "{"+field), nil
		} else {
			calls[last] = strings.TrimSuffix(calls[last], "}") + "," + field
		}
		names = append(names, name)
	}
	return calls
}

// accepts checks an object against the tool's schema. Unless the tool was named, it allows
// no unlisted property, so that a stray object is not taken for a call.
func (t *Tool) accepts(value, schema gjson.Result, named bool) bool {
	fields, properties := value.Map(), schema.Get("properties").Map()
	for name, field := range fields {
		if property, listed := properties[name]; listed && !fits(field, property) || !listed && !named {
			return false
		}
	}
	lacks := func(name gjson.Result) bool { return name.Str != t.Aside && !fields[name.Str].Exists() }
	return len(fields) > 0 && !slices.ContainsFunc(schema.Get("required").Array(), lacks)
}

// fits checks a property's type and enum.
func fits(value, property gjson.Result) bool {
	isValue := func(item gjson.Result) bool {
		return strings.EqualFold(item.String(), strings.TrimSpace(value.String()))
	}
	if enum := property.Get("enum"); enum.IsArray() && !slices.ContainsFunc(enum.Array(), isValue) {
		return false
	}
	switch property.Get("type").Str {
	case "string":
		return value.Type == gjson.String
	case "number", "integer":
		return value.Type == gjson.Number
	case "boolean":
		return value.IsBool()
	case "array":
		return value.IsArray()
	}
	return true
}

// same says whether two calls do the same thing.
func (t *Tool) same(a, b string) bool {
	for name := range gjson.GetBytes(t.Parameters, "properties").Map() {
		if name != t.Aside && gjson.Get(a, name+"|@ugly").String() != gjson.Get(b, name+"|@ugly").String() {
			return false
		}
	}
	return true
}

var thinkTags = [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"[THINK]", "[/THINK]"}}

// splitThinking separates a leading thought from the answer. The opening tag is often missing,
// because the chat template wrote it.
func splitThinking(content string) (text, thought string) {
	trimmed := strings.TrimSpace(content)
	for _, tag := range thinkTags {
		rest, opened := strings.CutPrefix(trimmed, tag[0])
		before, after, closed := strings.Cut(rest, tag[1])
		// Inside a call written in tags, a thought is an argument.
		isArgument := tag[0] == "<thought>" && strings.Contains(before, tag[0])
		if opened || closed && !isArgument && !quotedInJSON(rest, len(before)) {
			return strings.TrimSpace(after), strings.TrimSpace(before)
		}
	}
	return content, ""
}

// quotedInJSON says whether an offset lies within a JSON object, where a tag is only a quotation.
func quotedInJSON(text string, offset int) bool {
	for start, object := range objects(text) {
		if start+len(object) > offset {
			return start < offset
		}
	}
	return false
}

// withoutPartialTag holds back the start of a tag whose end has not arrived.
func withoutPartialTag(text string) string {
	tail := text[max(len(text)-len("</thinking>"), 0):]
	if i := strings.LastIndexAny(tail, "<["); i >= 0 {
		for _, pair := range thinkTags {
			for _, tag := range pair {
				if tag != tail[i:] && strings.HasPrefix(tag, tail[i:]) {
					return strings.TrimSuffix(text, tail[i:])
				}
			}
		}
	}
	return text
}

func isObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && json.Valid([]byte(text))
}

// objects yields the outermost JSON objects in text, with their offsets.
func objects(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; ; {
			skip := strings.IndexByte(text[at:], '{')
			if skip < 0 {
				return
			}
			at += skip
			var object json.RawMessage
			switch err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&object).(type) { //nolint:errorlint // Decode does not wrap.
			case nil:
				if !yield(at, string(object)) {
					return
				}
				at += len(object)
			case *json.SyntaxError:
				// Going on from the fault keeps this linear.
				at += max(int(err.Offset)-1, 1)
			default:
				return
			}
		}
	}
}

// JSONObjects lists the outermost JSON objects in a reply, whatever prose, fences, tags or
// markers surround them. A leading thought is skipped.
func JSONObjects(text string) []string {
	text, _ = splitThinking(text)
	var found []string
	for _, object := range objects(text) {
		found = append(found, object)
	}
	return found
}
