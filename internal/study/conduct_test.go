package study

import (
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"userbench/internal/report"
	"userbench/internal/txt"
)

func observed(t *testing.T) (session *Session, path string) {
	session, _ = enrol(newStudy(t, oneEpisode))
	open(session)
	return session, session.study.path(episodesFolder, session.Pseudonym, conductFile)
}

func conductOf(session *Session) Conduct {
	return must(readConduct(session.study.path(episodesFolder), session.Pseudonym))[1]
}

func TestConductCountsEachObservationOnceThroughACrash(t *testing.T) {
	session, path := observed(t)
	paste, away := Observation{ID: "a", Episode: 1, Pasted: "né\n\x1b"}, Observation{ID: "b", Episode: 1, AwaySeconds: 2.5}
	check(session.Observe([]Observation{paste, paste}))
	check(txt.AppendFile(path, []byte(`{"id":"b","episo`), privateFile))
	if got := conductOf(session); got.PastedCharacters != 4 {
		t.Errorf("with a torn line, got %+v", got)
	}
	check(session.Observe([]Observation{paste, away}))
	if got := conductOf(session); !reflect.DeepEqual(got, Conduct{Pasted: []string{paste.Pasted}, PastedCharacters: 4, AwaySeconds: 2.5}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnAbsurdObservationIsRefusedAlone(t *testing.T) {
	session, _ := observed(t)
	absurd := []Observation{
		{Episode: 1, AwaySeconds: 1}, {ID: "x", AwaySeconds: 1}, {ID: "x", Episode: 2, AwaySeconds: 1},
		{ID: "x", Episode: 1, AwaySeconds: -1}, {ID: "x", Episode: 1, AwaySeconds: math.NaN()},
		{ID: "x", Episode: 1, AwaySeconds: 1e12}, {ID: "x", Episode: 1, Pasted: strings.Repeat("x", pasteLimit+1)},
	}
	for i, o := range absurd {
		err := session.Observe([]Observation{o, {ID: strconv.Itoa(i), Episode: 1, AwaySeconds: 1}})
		if !errors.Is(err, ErrBadObservation) {
			t.Errorf("observation %d gave %v", i, err)
		}
	}
	if got := conductOf(session); got.AwaySeconds != float64(len(absurd)) || got.PastedCharacters != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestPastedTextIsBoundedAndStillCounted(t *testing.T) {
	session, path := observed(t)
	for i := range 5 {
		check(session.Observe([]Observation{{ID: strconv.Itoa(i), Episode: 1, Pasted: strings.Repeat("€", 50_000)}}))
	}
	got, size := conductOf(session), must(os.Stat(path)).Size()
	if got.PastedCharacters != 250_000 || size > pastedTextLimit+1000 || !utf8.ValidString(strings.Join(got.Pasted, "")) {
		t.Errorf("got %d characters in %d bytes", got.PastedCharacters, size)
	}
}

func TestConductDoesNotOutliveAWithdrawal(t *testing.T) {
	session, path := observed(t)
	pastes := []Observation{{ID: "a", Episode: 1, Pasted: "my name"}}
	check(session.Observe(pastes))
	check(session.closeEpisode())
	must(Withdraw(t.Context(), session.study.Dir, "", session.Pseudonym))
	if err := session.Observe(pastes); !errors.Is(err, ErrWithdrawn) || exists(filepath.Dir(path)) {
		t.Errorf("got %v, and the folder exists: %v", err, exists(filepath.Dir(path)))
	}
}

func TestAttentionAndConductRulesAgreeInStatusReportAndExport(t *testing.T) {
	s := newStudy(t, oneEpisode+`exclude = {failed_attention = 1, pasted_characters = 5, away_seconds = 60}
questions = [{id = "pick", text = "Pick 2.", kind = "scale", check = "attention", expect = ["2"]}]`)
	for _, who := range []struct {
		pick, pasted string
		away         float64
	}{{"2", "four", 59.9}, {"3", "", 0}, {"2", "five!", 0}, {"2", "", 60}} {
		session, _ := enrol(s)
		finish(t, session, true, true)
		check(session.Observe([]Observation{{ID: "a", Episode: 1, Pasted: who.pasted, AwaySeconds: who.away}}))
		check(session.Answer(After, 1, map[string]string{"pick": who.pick}))
		check(session.Close())
	}
	want := map[string]int{failedAttention: 1, pastedCharacters: 1, awaySeconds: 1}
	if st := must(s.Status(t.Context())); !maps.Equal(st.Episodes.Excluded, want) || len(st.Damaged) > 0 {
		t.Errorf("status excludes %v, and finds %v damaged", st.Episodes.Excluded, st.Damaged)
	}
	out := filepath.Join(t.TempDir(), "export")
	must(s.Export(t.Context(), ExportOptions{Out: out}))
	want[""] = 1
	for _, folder := range []string{s.Dir, out} {
		episodes, _, err := report.Load(t.Context(), folder)
		check(err)
		screened, _, err := Screen(episodes)
		got := map[string]int{}
		for _, e := range screened {
			got[e.Excluded]++
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("a report of %s excludes %v, %v", folder, got, err)
		}
	}
}

func TestLeavingBeforeAnAttentionCheckIsNoBetterThanFailingIt(t *testing.T) {
	for abandonMinutes, want := range map[string]int{"30": 1, "120": 0} {
		s := newStudy(t, "people = {episodes = 1, practice = 0, ask_reason = false, abandon_minutes = "+abandonMinutes+`}
exclude.failed_attention = 1
questions = [{id = "pick", text = "Pick 2.", kind = "scale", check = "attention", expect = ["2"]}]`)
		s.now = func() time.Time { return time.Now().Add(-time.Hour) }
		for _, answers := range []bool{true, false} {
			session, _ := enrol(s)
			finish(t, session, true, true)
			if answers {
				check(session.Answer(After, 1, map[string]string{"pick": "2"}))
			}
			check(session.Close())
			// This puts its turns long ago.
			path := s.episodePath(session.Pseudonym, 1)
			check(writePrivate(path, anonymous(must(os.ReadFile(path)))))
		}
		s.now = time.Now
		episodes, _, err := report.Load(t.Context(), s.Dir)
		check(err)
		screened, _, err := Screen(episodes)
		check(err)
		inReport := len(slices.DeleteFunc(screened, func(e report.Episode) bool { return e.Excluded != failedAttention }))
		if inStatus := must(s.Status(t.Context())).Episodes.Excluded[failedAttention]; inStatus != want || inReport != want {
			t.Errorf("an hour into %s minutes, status excludes %d and report %d; want %d", abandonMinutes, inStatus, inReport, want)
		}

		// A withdrawal counts the export again as it was, though by then the limit has passed.
		out := must(s.Export(t.Context(), ExportOptions{})).Folder
		settings := string(must(os.ReadFile(s.path(settingsFile))))
		must(rewrite(s, strings.Replace(settings, "minutes = "+abandonMinutes, "minutes = 1", 1)))
		check(must(Withdraw(t.Context(), s.Dir, must(s.Invite(1))[0], "")).Uncounted)
		summary := must(os.ReadFile(filepath.Join(out, summaryFile)))
		if got := gjson.GetBytes(summary, "episodes.excluded_by_rule."+failedAttention).Int(); got != int64(want) {
			t.Errorf("after a withdrawal, the export excludes %d; want %d", got, want)
		}
	}
}

func TestObservingDoesNotLockOutReaders(t *testing.T) {
	session, _ := observed(t)
	// A reader would keep out a writer.
	check(session.study.reading(func(*ledger) error {
		return session.Observe([]Observation{{ID: "a", Episode: 1, AwaySeconds: 1}})
	}))
	if got := conductOf(session); got.AwaySeconds != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestADesignOlderThanARuleHasItOff(t *testing.T) {
	s := newStudy(t, oneEpisode+"exclude.away_seconds = 1")
	p := must(s.plan())
	for _, rule := range []string{failedAttention, pastedCharacters, awaySeconds} {
		delete(p.Design, "exclude."+rule)
	}
	if rules := must(s.screen(p, &ledger{}, s.Dir)); rules.Exclusions != (Exclusions{}) {
		t.Errorf("got %+v", rules.Exclusions)
	}
}

func FuzzConductLog(f *testing.F) {
	f.Add([]byte("\uFEFF{\"id\":\"a\",\"episode\":1,\"away_seconds\":2}\r\n\n{\"id\":"))
	f.Fuzz(func(t *testing.T, content []byte) {
		log, err := parseConductLog(content)
		if err != nil {
			return
		}
		if again, err := parseConductLog(content[:log.whole]); err != nil || again.isTorn || !reflect.DeepEqual(again.records, log.records) {
			t.Errorf("without its torn line, it reads as %+v, %v", again, err)
		}
	})
}
