package transcripts_test

import (
	"os"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

const ratedFixture = "fixtures/demo-experience.jsonl"

func TestVerifyNoticesAnEditedExperience(t *testing.T) {
	text, err := os.ReadFile(ratedFixture)
	testkit.Check(t, err)
	for _, c := range [][3]string{
		{`"goal_progress":2`, `"goal_progress":5`, "experience was changed"},
		{`"emotional_fit":3`, `"emotional_fit":4`, "experience was changed"},
		{`"cognitive_fit":null`, `"cognitive_fit":3`, "experience was changed"},
		{`"engagement":4`, `"engagement":null`, "experience was changed"},
		{`"evidence":"`, `"evidence":"Superb. `, "experience was changed"},
		{`,"leaves":true`, ``, "experience was changed"},
		{`"engagement":4`, `"engagement":4,"leaves":true`, "after the end"},
		{`"engagement":4`, `"engagement":9`, "from 1 to 5"},
		{`"experience":{`, `"other":{`, "experience is missing"},
		{`"experience":true`, `"experience":false`, "does not have that mode"},
	} {
		log, err := transcripts.Read(testkit.Write(t, t.TempDir(), "t.jsonl", strings.Replace(string(text), c[0], c[1], 1)))
		if err == nil {
			err = log.Verify()
		}
		testkit.WantError(t, err, c[2])
	}
}
