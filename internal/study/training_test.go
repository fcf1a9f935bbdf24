package study

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/report"
)

const trainingStudy = "[scenarios]\ncount = 2\n[people]\nepisodes = 1\npractice = 0\nallow_training = %t\n"

func wantForTraining(t *testing.T, allowed int, refused map[Refusal]int, paths ...string) {
	t.Helper()
	episodes, _, err := report.Load(t.Context(), paths...)
	check(err)
	episodes, _, err = Screen(episodes)
	check(err)
	got, gotRefused, err := ForTraining(episodes)
	if err != nil || len(got) != allowed || !maps.Equal(gotRefused, refused) {
		t.Errorf("%d are allowed and %v refused (%v); want %d and %v", len(got), gotRefused, err, allowed, refused)
	}
}

func TestConsentToTrainingIsShownFrozenAndExported(t *testing.T) {
	for _, allows := range []bool{false, true} {
		s := newStudy(t, fmt.Sprintf(trainingStudy, allows))
		newcomer := must(s.SignIn(must(s.Invite(1))[0]))
		shown := must(newcomer.Stage()).Text
		session, _ := enrol(s)
		finish(t, session, true, true)
		out := must(s.Export(t.Context(), ExportOptions{Out: filepath.Join(t.TempDir(), "out")})).Folder
		for _, text := range []string{shown, string(must(os.ReadFile(filepath.Join(out, methodsFile))))} {
			if strings.Contains(text, TrainingNotice) != allows {
				t.Errorf("with allow_training = %t, the text is:\n%s", allows, text)
			}
		}
		_, err := rewrite(s, fmt.Sprintf(trainingStudy, !allows))
		wantError(t, err, fmt.Sprint("people.allow_training = ", allows))
		for _, folder := range []string{s.Dir, out} {
			if allows {
				wantForTraining(t, 1, nil, folder)
			} else {
				wantForTraining(t, 0, map[Refusal]int{NotAgreed: 1}, folder)
			}
		}
		check(session.Close())
		check(newcomer.Close())
	}
}

func TestNoCopyOutlivesAWithdrawalForTraining(t *testing.T) {
	s := newStudy(t, fmt.Sprintf(trainingStudy, true))
	var leaver string
	for range 2 {
		session, _ := enrol(s)
		finish(t, session, true, true)
		check(session.Close())
		leaver = session.Pseudonym
	}
	copied, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	must(s.Export(t.Context(), ExportOptions{Out: out}))
	check(os.CopyFS(copied, os.DirFS(s.path(episodesFolder, leaver))))
	wantForTraining(t, 0, map[Refusal]int{Strayed: 1}, copied)

	must(Withdraw(t.Context(), s.Dir, "", leaver))
	wantForTraining(t, 1, map[Refusal]int{Gone: 1}, s.Dir, out)
	must(s.Export(t.Context(), ExportOptions{Out: out}))
	check(os.CopyFS(s.path(episodesFolder, leaver), os.DirFS(copied)))
	check(os.CopyFS(filepath.Join(out, transcriptsFolder, leaver), os.DirFS(copied)))
	wantForTraining(t, 1, map[Refusal]int{Gone: 1}, s.Dir)
	wantForTraining(t, 1, map[Refusal]int{Gone: 1}, out)
}
