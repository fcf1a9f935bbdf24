package transcripts_test

import (
	"testing"

	"userbench/env"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

func TestAnotherJudgeIsAskedExactlyWhatTheFirstWas(t *testing.T) {
	log, err := transcripts.Read("fixtures/demo-resumed.jsonl")
	kit.Check(t, err)
	judgements, err := log.Judgements()
	kit.Check(t, err)
	if len(judgements) != 8 {
		t.Fatalf("%d judgements; want four searches, the outage left out, and four messages", len(judgements))
	}
	for _, j := range judgements {
		// This judge takes only the bare "hotel" that was found invalid, and finds every message chat.
		_, changed, err := j.Again(t.Context(), kit.LiteralUser{})
		kit.Check(t, err)
		if same := j.Verdict.Outcome == env.Chat; changed == same {
			t.Errorf("turn %d, %s: changed is %v", j.Turn, j.Verdict.Outcome, changed)
		}
	}
	if last := judgements[7].Message; len(last.Told) != 1 || len(last.Hidden) != 3 || len(last.History) != 8 {
		t.Errorf("the last request is %+v", last)
	}
}
