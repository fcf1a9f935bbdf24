package study

import (
	"strings"
	"testing"

	"userbench/internal/testkit"
	"userbench/transcripts"
)

func TestAStudysAidsAreGivenAndFrozen(t *testing.T) {
	s := newStudy(t, "aids = 'Table'")
	session, _ := enrol(s)
	if got := must(session.Play("screen", false)).Transcript().Aids; got != transcripts.TableAids {
		t.Errorf("the episode records the aids %q", got)
	}
	check(session.Close())
	_, err := rewrite(s, "aids = 'full'")
	wantError(t, err, `aids = "table"`)
}

func TestAStudyFrozenWithoutAidsHasThemAll(t *testing.T) {
	s := newStudy(t, "")
	session, code := enrol(s)
	check(session.Close())
	frozen := must(s.plan())
	delete(frozen.Design, "aids")
	check(writeJSON(s.path(frozenFile), frozen))

	_, err := rewrite(s, "aids = 'none'")
	wantError(t, err, `aids = "full"`)
	session = must(must(rewrite(s, "")).SignIn(code))
	defer func() { check(session.Close()) }()
	if got := must(session.Play("screen", false)).Transcript(); got.Aids != transcripts.FullAids || got.Study != frozen.ID {
		t.Errorf("the episode has the aids %q, in study %s", got.Aids, got.Study)
	}
}

func TestAStudysScoreDoesNotPoolThoseWhoPlayedAsJSON(t *testing.T) {
	s := newStudy(t, "aids = 'table'\npeople = { episodes = 1, practice = 0, ask_reason = false }")
	for _, c := range []struct{ via, aids, note string }{{"json", "none", "without aids"}, {"screen", "table", "leaves those out"}} {
		session, _ := enrol(s)
		must(session.Play(c.via, false))
		finish(t, session, true, true)
		check(session.Close())
		st := must(s.Status(t.Context()))
		if st.Without.People != 1 || st.Without.Conditions["aids"] != c.aids {
			t.Errorf("after %s, the score is of %d people with the aids %s", c.via, st.Without.People, st.Without.Conditions["aids"])
		}
		testkit.WantText(t, strings.Join(st.Notes, " "), c.note)
	}
}
