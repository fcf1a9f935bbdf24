package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/llm"
)

func TestDraftShowsWhatHasArrived(t *testing.T) {
	for _, c := range []struct {
		progress llm.Progress
		thought  string
		action   env.Action
	}{
		{llm.Progress{Reasoning: "Hmm", Arguments: `{"thought":"`}, "Hmm", env.Action{}},
		{llm.Progress{Reasoning: "Hmm", Arguments: `{"thought" : "Ask\nab\u00`}, "Ask\nab", env.Action{}},
		{llm.Progress{Arguments: `{"thought":"a","choice":"sea`}, "a", env.Action{}},
		{llm.Progress{Arguments: `{"n":[{"content":1}],"choice":"search","content":"hot`}, "", env.Action{Choice: env.Search, Content: "hot"}},
		{llm.Progress{Text: "Let me see"}, "Let me see", env.Action{}},
		{llm.Progress{Text: `<tool_call>{"name":"f","arguments":{"thought":"a","choice":"answer","content":"F`}, "a", env.Action{Choice: env.Answer, Content: "F"}},
	} {
		if got := draft(c.progress); got.Thought != c.thought || got.Action != c.action {
			t.Errorf("%+v gave %+v", c.progress, got)
		}
	}
}

// Cut anywhere, a call shows a start of its thought, and never less than it showed before.
func FuzzDraft(f *testing.F) {
	f.Add(`say "hi" \ <é> 😀`+"\n", `{"thought":"\ud83d\ude00`)
	f.Add("", `x"thought"{`)
	f.Fuzz(func(t *testing.T, thought, junk string) {
		draft(llm.Progress{Text: junk})
		draft(llm.Progress{Arguments: junk})
		thought = strings.ReplaceAll(strings.ToValidUTF8(thought[:min(len(thought), 100)], ""), "\ufffd", "")
		whole, _ := json.Marshal(map[string]string{"thought": thought})
		arguments, shown := strings.ReplaceAll(string(whole), "😀", `\ud83d\ude00`), ""
		for end := range len(arguments) + 1 {
			got := draft(llm.Progress{Arguments: arguments[:end]}).Thought
			if !strings.HasPrefix(thought, got) || len(got) < len(shown) {
				t.Fatalf("%q shows %q after %q", arguments[:end], got, shown)
			}
			shown = got
		}
		if shown != thought {
			t.Errorf("the whole call shows %q; want %q", shown, thought)
		}
	})
}
