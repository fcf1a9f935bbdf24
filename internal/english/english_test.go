package english

import (
	"testing"

	"userbench/transcripts"
)

func TestUnknownUsageIsNeverZero(t *testing.T) {
	priced := &transcripts.Usage{Calls: 1, Input: 12345, Output: 40, Cost: new(0.5)}
	silent := &transcripts.Usage{Calls: 1, Unreported: 1}
	for usage, want := range map[*transcripts.Usage]string{
		priced.Plus(priced): "24.7k in, 80 out, $1.0000",
		priced.Plus(silent): "at least 12.3k in, 40 out",
		silent:              "tokens unknown",
	} {
		if got := Usage(usage); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSentenceKeepsAPathAsItIs(t *testing.T) {
	for text, want := range map[string]string{"échec total": "Échec total.", "runs/a.jsonl: in use": "runs/a.jsonl: in use."} {
		if got := Sentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
