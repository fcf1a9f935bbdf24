package study

import (
	"encoding/csv"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/judge"
	"userbench/internal/report"
	"userbench/internal/runner"
	"userbench/internal/setup"
)

// worked is a study of three people, whose scores are:
//
//	keen      1, 1
//	careless  1, and 0 with no search
//	leaver    0, and an episode still open
type worked struct {
	*Study
	keen, careless, leaver *Session
	codes                  []string
}

const formula = `=HYPERLINK("x"), said keen`

// Windows cannot erase a file that is open.
const openFilesStay = runtime.GOOS == "windows"

func work(t *testing.T) *worked {
	w := &worked{Study: newStudy(t, "people.episodes = 2\nexclude.did_not_finish = true\nexclude.min_searches = 1\n[scenarios]\ncount = 6\nenvs = ['travel22']")}
	for _, session := range []**Session{&w.keen, &w.careless, &w.leaver} {
		var code string
		*session, code = enrol(w.Study)
		w.codes = append(w.codes, code)
		t.Cleanup(func() { check((*session).Close()) })
		finish(t, *session, true, false)
	}
	play := func(session *Session, search, well bool, reason string) {
		finish(t, session, search, well)
		check(session.SaveReason(reason))
		must(session.Stage())
	}
	play(w.keen, true, true, formula)
	play(w.keen, true, true, "")
	play(w.careless, true, true, "")
	play(w.careless, false, false, "")
	play(w.leaver, true, false, "my name is Robin")
	step(t, open(w.leaver), env.Search, "a hotel")
	return w
}

func (w *worked) export(t *testing.T, out string) string {
	return must(w.Export(t.Context(), ExportOptions{Out: out, Identifying: true})).Folder
}

func reportOn(t *testing.T, paths ...string) (*report.Report, string) {
	episodes, damaged, err := report.Load(t.Context(), paths...)
	check(err)
	episodes, notes, err := Screen(episodes)
	check(err)
	return must(report.Build(episodes, damaged, report.Options{})), strings.Join(notes, " ")
}

func column(path, name string) (cells []string) {
	rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(path))))).ReadAll())
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	slices.Sort(cells)
	return cells
}

func TestStatusGivesTheScoreWithAndWithoutExclusions(t *testing.T) {
	st := must(work(t).Status(t.Context()))
	if *st.With.Score != 1 || st.With.Episodes != 3 || st.With.People != 2 || *st.Without.Score != 0.6 || st.Without.Episodes != 5 || *st.Without.ScoreWithFailures != 0.5 {
		t.Errorf("got %v on %d, and %v on %d", *st.With.Score, st.With.Episodes, *st.Without.Score, st.Without.Episodes)
	}
	if st.People != (PeopleCounts{Invited: 3, Consented: 3, Finished: 2}) || !maps.Equal(st.Episodes.Excluded, map[string]int{didNotFinish: 2, minSearches: 1}) {
		t.Errorf("got %+v and %+v", st.People, st.Episodes)
	}
}

func TestTimeAndQuestionRules(t *testing.T) {
	for _, rule := range []string{minSeconds, minQuestions} {
		s := newStudy(t, "exclude."+rule+" = 15\n"+quick)
		session, _ := enrol(s)
		finish(t, session, true, true)
		check(session.Close())
		if st := must(s.Status(t.Context())); st.With != nil || *st.Without.Score != 1 || st.Episodes.Excluded[rule] != 1 {
			t.Errorf("%s gave %+v", rule, st.Episodes)
		}
	}
}

func TestReportAgreesWithStatusWhereverItLooks(t *testing.T) {
	w := work(t)
	inside, outside := w.export(t, ""), w.export(t, filepath.Join(t.TempDir(), "out"))
	for _, paths := range [][]string{{w.Dir}, {w.path(episodesFolder)}, {inside}, {filepath.Join(outside, transcriptsFolder)}, {w.Dir, outside}} {
		if r, notes := reportOn(t, paths...); len(r.Groups) != 1 || *r.Groups[0].Score != 1 || r.Totals.Episodes != 3 || r.Totals.Duplicates+len(r.Damaged) != 0 || !strings.Contains(notes, "leave out") {
			t.Errorf("%v gave %+v, %v and %q", paths, r.Totals, r.Damaged, notes)
		}
	}
	// The exports still say that the leaver did not finish.
	finish(t, w.leaver, true, true)
	if r, _ := reportOn(t, w.Dir); *r.Groups[0].Score != 0.8 || *must(w.Status(t.Context())).With.Score != 0.8 {
		t.Errorf("after the leaver's return, report gives %v", *r.Groups[0].Score)
	}
	copied := t.TempDir()
	check(os.CopyFS(copied, os.DirFS(w.path(episodesFolder))))
	if _, notes := reportOn(t, copied); !strings.Contains(notes, "were not applied") {
		t.Errorf("a bare copy got the notes %q", notes)
	}
}

func TestTwoStudiesOfOneDesignDoNotPool(t *testing.T) {
	if r, _ := reportOn(t, work(t).Dir, work(t).Dir); len(r.Groups) != 2 {
		t.Errorf("%d groups", len(r.Groups))
	}
}

func TestExport(t *testing.T) {
	w := work(t)
	check(os.WriteFile(w.HostKeyPath(), []byte("the host key"), privateFile))
	folder := w.export(t, "")
	for _, c := range []struct{ file, column, want string }{
		{episodesFile, "score", ",,,1,1,1"},
		{episodesFile, "score_without_exclusions", ",0,0,1,1,1"},
		{episodesFile, "reason_may_identify", ",,,,'" + formula + ",my name is Robin"},
		{peopleFile, "score", ",1,1"},
		{peopleFile, "score_without_exclusions", "0,0.5,1"},
		{peopleFile, "completed", "false,true,true"},
	} {
		if got := strings.Join(column(filepath.Join(folder, c.file), c.column), ","); got != c.want {
			t.Errorf("%s of %s is %q", c.column, c.file, got)
		}
	}
	if !slices.Contains(column(filepath.Join(folder, peopleFile), "completion_code"), must(w.keen.Stage()).CompletionCode) {
		t.Error("a completion code is missing")
	}
	files := contents(folder)
	for _, want := range []string{"| applied | 3 | 2 | 1.000 |", "| not applied | 5 | 3 | 0.600 |", "| 3 | 0 | 3 | 2 | 0 |", "> You are a travel agent."} {
		if !strings.Contains(files[filepath.Join(folder, methodsFile)], want) {
			t.Errorf("the methods lack %q", want)
		}
	}
	for path, text := range files {
		for _, secret := range []string{w.codes[0], hashCode(w.codes[0]), must(w.read()).Salt, "the host key", w.Dir} {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %q", path, secret)
			}
		}
	}
	if !maps.Equal(files, contents(w.export(t, ""))) {
		t.Error("a second export differs")
	}
	for _, out := range []string{w.Dir, w.path(episodesFolder, "new"), work(t).export(t, "")} {
		_, err := w.Export(t.Context(), ExportOptions{Out: out})
		wantError(t, err, "--out")
	}
}

func TestWithdrawErasesSomeoneMidEpisode(t *testing.T) {
	w := work(t)
	export, name, episode := w.export(t, w.path("deep", "er")), w.leaver.Pseudonym, open(w.leaver)
	copied, own := w.path("copy.jsonl"), w.path("paid.txt")
	for path, text := range map[string]string{
		copied: string(must(os.ReadFile(episode.Path()))), judge.ReviewPath(copied): "Robin", judge.ReviewPath(episode.Path()): "Robin",
		w.path(".tmp-1"): string(must(os.ReadFile(w.path(ledgerFile)))), own: name, w.path(settingsFile): "not toml",
	} {
		check(os.WriteFile(path, []byte(text), privateFile))
	}
	if openFilesStay {
		check(w.leaver.Close())
	}
	done := must(Withdraw(t.Context(), w.Dir, strings.ToLower(w.codes[2]), ""))
	if !slices.Equal(done.Mentions, []string{own}) || !slices.Equal(done.Exports, []string{export}) {
		t.Errorf("got %+v", done)
	}
	if episode.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Finish}}) == nil {
		t.Error("the episode went on")
	}
	if _, err := w.leaver.Play("json", false); !errors.Is(err, ErrWithdrawn) && !openFilesStay {
		t.Errorf("playing on gave %v", err)
	}
	if _, err := w.SignIn(w.codes[2]); !errors.Is(err, ErrBadCode) {
		t.Errorf("signing in gave %v", err)
	}
	w.export(t, export)
	for path, text := range contents(w.Dir) {
		if path != own && (strings.Contains(path+text, name) || strings.Contains(text, "Robin") || strings.Contains(text, hashCode(w.codes[2]))) {
			t.Errorf("%s remains", path)
		}
	}
	if st := must(w.Status(t.Context())); st.People != (PeopleCounts{Invited: 3, Consented: 3, Finished: 2, Withdrawn: 1}) || *st.Without.Score != 0.75 || len(w.coverage(must(w.read()))) != 4 {
		t.Errorf("got %+v and %v", st.People, *st.Without.Score)
	}
	for _, nobody := range []string{name, "..", ""} {
		_, err := Withdraw(t.Context(), w.Dir, "", nobody)
		wantError(t, err, "no person")
	}
}

func TestALostTranscriptIsNamed(t *testing.T) {
	w := work(t)
	check(os.Remove(w.episodePath(w.keen.Pseudonym, 1)))
	if st := must(w.Status(t.Context())); len(st.Damaged) != 1 || st.Episodes.Finished != 4 {
		t.Errorf("got %v and %+v", st.Damaged, st.Episodes)
	}
}

func TestTheStoredFormat(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "study")
	check(os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "demonstration"))))
	s := must(Open(dir, &setup.Config{}))
	st := must(s.Status(t.Context()))
	if st.People != (PeopleCounts{Invited: 3, Declined: 1, Consented: 2, Finished: 1, Withdrawn: 1}) || st.Episodes.ByScript != 1 || st.Without != nil || len(st.Damaged) > 0 {
		t.Errorf("got %+v", st)
	}
	ledger := string(must(os.ReadFile(s.path(ledgerFile))))
	for text, want := range map[string]string{
		strings.Replace(ledger, `"version":1`, `"version":3`, 1): "upgrade it", ledger[:50]: "damaged", "{}": "damaged", strings.Replace(ledger, `"p-`, `"../`, 1): "damaged",
	} {
		check(os.WriteFile(s.path(ledgerFile), []byte(text), privateFile))
		_, err := s.Invite(1)
		wantError(t, err, ledgerFile, want)
	}
	check(os.Remove(s.path(frozenFile)))
	_, err := Open(dir, &setup.Config{})
	wantError(t, err, "frozen.json is missing")
}
