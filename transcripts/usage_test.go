package transcripts

import "testing"

func TestUnknownUsageIsNeverZero(t *testing.T) {
	priced := &Usage{Calls: 1, Input: 12345, Output: 40, Cost: new(0.5)}
	silent := &Usage{Calls: 1, Unreported: 1}
	for usage, want := range map[*Usage]string{
		priced.Plus(priced): "24.7k in, 80 out, $1.0000",
		priced.Plus(silent): "at least 12.3k in, 40 out",
		silent:              "tokens unknown",
	} {
		if got := usage.Words(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
