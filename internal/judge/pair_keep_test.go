package judge

import (
	"errors"
	"os"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func copyOfDemonstration(t *testing.T) string {
	text, err := os.ReadFile(demonstration)
	testkit.Check(t, err)
	return testkit.Write(t, t.TempDir(), "e.jsonl", string(text))
}

// judgeAt judges episode a against the others, with a server that fails after budget calls.
func judgeAt(t *testing.T, endpoint, path string, budget int, others ...string) (calls int, failure error) {
	run := Tournament{Transcripts: []string{path}, Started: func(int) {}}
	run.Judged = func(_ Pair, err error) { failure = errors.Join(failure, err) }
	run.Judge = judgeWith(t, func(string) (string, error) {
		if calls == budget {
			return "", errors.New("down")
		}
		calls++
		return `{"reason":"Alike.","verdict":"tie"}`, nil
	})
	run.Judge.actor.Endpoint, run.Judge.actor.Setup = endpoint, "temperature=0 max_tokens=16384"
	if endpoint == "" {
		run.Judge.actor.Setup = "temperature=0 max_tokens=2048"
	}
	var pairs []Pair
	for _, id := range others {
		pairs = append(pairs, Pair{A: Episode{ID: "a", Path: path}, B: Episode{ID: id, Path: path}})
	}
	_, err := run.Do(t.Context(), pairs)
	testkit.Check(t, err)
	return calls, failure
}

func TestVerdictsWithNoEndpointAreResumedByOneServer(t *testing.T) {
	path := copyOfDemonstration(t)
	for _, step := range []struct {
		endpoint     string
		budget, want int
	}{{"", 3, 3}, {"one", 9, 3}, {"one", 9, 0}, {"two", 9, 6}, {"one", 9, 0}} {
		if calls, _ := judgeAt(t, step.endpoint, path, step.budget, "b", "c", "d"); calls != step.want {
			t.Fatalf("%+v made %d calls", step, calls)
		}
	}
	records, _ := LoadRecords([]string{path})
	ties := map[string]int{}
	for _, r := range records {
		if r.Outcome() == Tie {
			ties[r.Judge.Endpoint]++
		}
	}
	if len(records) != 6 || ties["one"] != 3 || ties["two"] != 3 {
		t.Errorf("%d records, with the ties %v", len(records), ties)
	}
}

func TestADamagedOrEditedRecordIsNeverReplaced(t *testing.T) {
	for _, edit := range [][2]string{{"{", ""}, {`"tiny"`, `"large"`}, {"{", `{"remark":"mine",`}, {`"version": 1`, `"version": 2`}} {
		path := copyOfDemonstration(t)
		_, _ = judgeAt(t, "one", path, 1, "b")
		records, _ := LoadRecords([]string{path})
		file := records[0].pathBeside(path)
		text, err := os.ReadFile(file)
		testkit.Check(t, err)
		edited := strings.Replace(string(text), edit[0], edit[1], 1)
		testkit.Check(t, os.WriteFile(file, []byte(edited), 0o600))
		calls, failure := judgeAt(t, "one", path, 9, "b", "c")
		testkit.WantError(t, failure, file)
		if after, _ := os.ReadFile(file); string(after) != edited || calls != 2 {
			t.Errorf("%q: %d calls, and the file holds %s", edit, calls, after)
		}
	}
}

func TestARecordReadsInAnyLetterCase(t *testing.T) {
	sound, err := os.ReadFile("testdata/comparisons/model.pair.json")
	testkit.Check(t, err)
	edited := strings.NewReplacer(`"model"`, `"Model"`, `"choice": "b"`, `"choice": " B"`).Replace(string(sound))
	r, err := parseRecord("name", []byte(edited))
	testkit.Check(t, err)
	if r.Outcome() != B {
		t.Errorf("got %q", r.Outcome())
	}
}

func TestABallotLeavesADamagedRecordAlone(t *testing.T) {
	path := copyOfDemonstration(t)
	person := transcripts.Actor{Kind: transcripts.Human, Name: "Ada"}
	ballot := &Ballot{blank: Record{A: "a", B: "b", Judge: person}, home: path, away: path}
	testkit.Check(t, ballot.Put(A))
	testkit.Check(t, os.WriteFile(ballot.Path(), []byte("{"), 0o600))
	for _, choice := range []Choice{B, ""} {
		testkit.WantError(t, ballot.Put(choice), ballot.Path())
	}
	if after, _ := os.ReadFile(ballot.Path()); string(after) != "{" {
		t.Errorf("the file holds %q", after)
	}
}
