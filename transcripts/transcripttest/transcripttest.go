// Package transcripttest turns transcripts into Go tests.
package transcripttest

import (
	"testing"

	"userbench/env"
	"userbench/transcripts"
)

// Verify runs a subtest for each transcript in paths, which are files or folders, and fails if there is none.
// If user is not nil, it must also repeat every recorded verdict, which makes the transcripts a regression test of a judge.
func Verify(t *testing.T, user env.User, paths ...string) {
	t.Helper()
	files, err := transcripts.Find(paths...)
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts in %q: %v", paths, err)
	}
	for _, path := range files {
		t.Run(path, func(t *testing.T) {
			transcript, err := transcripts.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			judgements, err := transcript.Judgements()
			if err != nil {
				t.Fatal(err)
			}
			if user != nil {
				rejudge(t, user, judgements)
			}
		})
	}
}

func rejudge(t *testing.T, user env.User, judgements []transcripts.Judgement) {
	for _, j := range judgements {
		if verdict, changed, err := j.Again(t.Context(), user); err != nil {
			t.Errorf("turn %d: %v", j.Turn, err)
		} else if changed {
			t.Errorf("turn %d: the verdict was %+v, and is now %+v", j.Turn, j.Verdict, verdict)
		}
	}
}
