package study

import (
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

func methodsOf(t *testing.T, s *Study) string {
	folder := must(s.Export(t.Context(), ExportOptions{})).Folder
	return contents(folder)[filepath.Join(folder, methodsFile)]
}

func TestMethodsAccountsForEveryEpisode(t *testing.T) {
	page := methodsOf(t, work(t).Study)
	testkit.WantText(t, page,
		"Of the 5 finished episodes, 3 were scored and 2 were left out by an exclusion rule.",
		"Of the 5 episodes that people finished, before any exclusion rule, 5 came",
		"People finished 2 of these 3 episodes.", "minimum width", "Intervals section")
	testkit.WantNoText(t, page, "scored human episode", "are included")
}

func TestMethodsAccountsForEveryPerson(t *testing.T) {
	s := newSite(t, "[[conditions]]\nname = 'a'\n[[conditions]]\nname = 'b'\nview = 'tracked'\n", 9)
	must(s.Invite(1))
	check(s.signIn(t, must(s.arrive("decliner", "one", ""))).Consent(false))
	play := func(worker string, episodes int) string {
		session := s.signIn(t, must(s.arrive(worker, "one", "")))
		check(session.Consent(true))
		check(session.Begin())
		for range episodes {
			finish(t, session, true, true)
		}
		check(session.Close())
		return session.Pseudonym
	}
	play("finisher", 2)
	testkit.WantText(t, methodsOf(t, s.Study), "are included. There were no such episodes.")
	play("leaver", 1)
	must(Withdraw(t.Context(), s.Dir, "", play("withdrawer", 2)))
	testkit.WantText(t, methodsOf(t, s.Study),
		"Of the 5 invited, 1 was given a personal invitation code, 3 came by a recruiting link and 1 was later erased",
		"Of the 5 invited, 3 consented, 1 declined and 1 had not answered.",
		"Of the 3 who consented, 1 finished, 1 had not finished and 1 withdrew.",
		"filled 2 of 9 places", "The conditions hold 2 of the 3 who consented",
		"are included. Of the 1 finished episode of the 1 who had not finished, 1 was scored.")
}

func TestAnAnonymousExportShowsConsent(t *testing.T) {
	s := newStudy(t, quick)
	session, _ := enrol(s)
	check(session.Close())
	people := filepath.Join(must(s.Export(t.Context(), ExportOptions{})).Folder, peopleFile)
	for name, want := range map[string]string{"consented": noTime, "gave_consent": "true"} {
		if got := strings.Join(column(people, name), ";"); got != want {
			t.Errorf("%s is %q; want %q", name, got, want)
		}
	}
}
