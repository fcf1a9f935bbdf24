package study

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/txt"
)

func TestPayments(t *testing.T) {
	s := newSite(t, "[exclude]\nmin_questions = 1", 9)
	playAll(t, s.join(t, "perfect"), true, true)
	playAll(t, s.join(t, "half"), true, false)
	playAll(t, s.join(t, "nothing"), false, false)
	playAll(t, s.join(t, "left"), true)
	unlucky := s.join(t, "unlucky")
	playAll(t, unlucky, false, true)
	must(unlucky.Stage())
	check(os.Remove(s.episodePath(unlucky.Pseudonym, 1)))
	check(s.signIn(t, must(s.arrive("no", "", ""))).Consent(false))
	must(s.arrive("twice", "", ""))
	must(s.arrive("twice", "", ""))
	invited, _ := enrol(s.Study)
	check(invited.Close())

	p := must(s.Payments(t.Context(), 2.01))
	var bonuses, approved strings.Builder
	check(p.WriteBonuses(&bonuses))
	check(p.WriteApproved(&approved))
	for got, want := range map[string]string{
		bonuses.String():  "half,1.01\nperfect,2.01\nunlucky,2.01\n",
		approved.String(): "half\nnothing\nperfect\nunlucky\n",
		fmt.Sprint(p.Approve[0].Flags, p.Approve[3].Flags):                                  "[min_questions] [lost_transcript min_questions]",
		fmt.Sprint(len(p.Unfinished), len(p.Declined), len(p.NotBegun), len(p.ScreenedOut)): "1 1 1 0",
	} {
		if got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}

func TestAWithdrawnWorkerLeavesNoTrace(t *testing.T) {
	s := newSite(t, `
[[questions]]
id = "job"
when = "before"
kind = "text"
text = "What do you do?"`, 5)
	var pseudonym string
	for _, name := range []string{"stays", "goes"} {
		session := s.join(t, "worker-"+name)
		check(session.Answer(Before, 1, map[string]string{"job": "answer-" + name}))
		playAll(t, session, true)
		open(session)
		check(session.Observe([]Observation{{ID: "1", Episode: 2, Pasted: "pasted-" + name + ",\n\"more\""}}))
		finish(t, session, true, true)
		check(session.Close())
		pseudonym = session.Pseudonym
	}
	must(s.Export(t.Context(), ExportOptions{Identifying: true}))
	for path, text := range contents(s.Dir) {
		if strings.Contains(text, "worker-") && path != s.path(ledgerFile) {
			t.Errorf("%s has a worker's id", path)
		}
	}
	saved := s.path("bonuses.csv")
	check(os.WriteFile(saved, []byte("worker-goes,1.00\n"), privateFile))

	done := must(WithdrawWorker(t.Context(), s.Dir, "Worker-Goes"))
	if len(done.Mentions) != 1 || done.Mentions[0] != saved || done.Uncounted != nil {
		t.Errorf("got %+v; want only the saved list named", done)
	}
	check(os.Remove(saved))
	everything := fmt.Sprint(contents(s.Dir))
	if strings.Contains(everything, pseudonym) {
		t.Error("the pseudonym is left")
	}
	for _, kind := range []string{"worker-", "answer-", "pasted-"} {
		if strings.Contains(everything, kind+"goes") || !strings.Contains(everything, kind+"stays") {
			t.Errorf("%sgoes is left, or %sstays is lost", kind, kind)
		}
	}
}

func TestAWorkerStoppedByTheStudyIsPointedOut(t *testing.T) {
	s := newSite(t, "", 2)
	playAll(t, s.join(t, "left"), true)
	stuck := s.join(t, "stuck")
	playAll(t, stuck, true)
	step(t, open(stuck), env.Search, "a hotel")
	check(stuck.Close())
	check(txt.AppendFile(s.episodePath(stuck.Pseudonym, 2), []byte("damage\nmore\n"), privateFile))
	cautions := must(s.Payments(t.Context(), 1)).Cautions()
	if len(cautions) != 1 || !strings.HasPrefix(cautions[0], "stuck was stopped by a fault") {
		t.Errorf("got %q", cautions)
	}
}
