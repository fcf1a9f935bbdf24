package judge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

const sound = `{"version":1,"episode":"e","marks":[{"turn":1,"want":"chat"}]}`

func TestPutLeavesADamagedOrEditedReviewAlone(t *testing.T) {
	log := &transcripts.Transcript{Header: transcripts.Header{ID: "e"}}
	for text, want := range map[string]string{
		"":         "is not a review",
		sound[:30]: "is not a review",
		strings.Replace(sound, `"turn"`, `"why":"small talk","turn"`, 1): `"why"`,
		strings.Replace(sound, "chat", "ch\xe2t", 1):                     ":1: this is not UTF-8",
		`{"marks":` + strings.Repeat("[", 101):                           "limit of 100 levels",
	} {
		dir := t.TempDir()
		path := testkit.Write(t, dir, "e.review.json", text)
		_, err := SaveMark(filepath.Join(dir, "e.jsonl"), log, Mark{Turn: 2, Want: "miss"})
		testkit.WantError(t, err, path, want)
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%q became %q", text, after)
		}
	}
}

func TestMarksReadInAnyLetterCase(t *testing.T) {
	r, err := parseReview("name", "e", []byte(strings.Replace(sound, `"chat"`, `" Hit","preference":"p2"`, 1)))
	testkit.Check(t, err)
	if want := (Mark{Turn: 1, Want: "hit", Preference: "P2"}); r.Marks[0] != want {
		t.Errorf("got %+v, want %+v", r.Marks[0], want)
	}
}

func FuzzReview(f *testing.F) {
	f.Add([]byte(sound))
	f.Fuzz(func(t *testing.T, text []byte) {
		if r, err := parseReview("name", "e", text); err != nil {
			testkit.WantError(t, err, "name")
		} else if r.Episode != "e" || r.Version > reviewVersion {
			t.Errorf("accepted %+v", r)
		}
	})
}
