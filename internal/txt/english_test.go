package txt

import (
	"testing"
)

func TestSentenceKeepsAPathAsItIs(t *testing.T) {
	for text, want := range map[string]string{"échec total": "Échec total.", "runs/a.jsonl: in use": "runs/a.jsonl: in use."} {
		if got := Sentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
