package llm

import (
	"encoding/json"
	"iter"
	"strings"
)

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
