package study

import (
	"errors"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/setup"
)

func TestVersion1IsUnchangedUntilWrittenAndThenLosesNothing(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("testdata/demonstration")))
	stored := contents(dir)
	s := must(Open(dir, &setup.Config{}))
	must(s.Status(t.Context()))
	before := must(s.read())
	if before.Version != 1 || !maps.Equal(stored, contents(dir)) {
		t.Fatal("reading changed the folder")
	}
	if s.Settings.Text != firstText {
		t.Errorf("the text became %q", s.Settings.Text)
	}

	check(s.update(func(*ledger) error { return nil }))
	after := must(must(Open(dir, &setup.Config{})).read())
	if after.Version != 2 || after.Salt != before.Salt || !reflect.DeepEqual(after.People, before.People) {
		t.Errorf("%+v became %+v", before, after)
	}
	if frozen := s.path(frozenFile); contents(dir)[frozen] != stored[frozen] {
		t.Error("the design was rewritten")
	}
}

func TestAStageDuringAnEpisodeNeitherParsesNorLocksOutReaders(t *testing.T) {
	s := newStudy(t, "")
	session, _ := enrol(s)
	defer func() { check(session.Close()) }()
	step(t, open(session), env.Search, "a hotel")
	before := must(s.read())
	// Another reader would keep out a writer.
	check(s.reading(func(*ledger) error {
		if stage := must(session.Stage()); stage.Step != Practice || !stage.Begun {
			t.Errorf("got %+v", stage)
		}
		return nil
	}))
	if must(s.read()) != before {
		t.Error("the ledger was parsed again")
	}
}

func TestAChangeByAnotherProcessIsSeenAtOnce(t *testing.T) {
	s := newStudy(t, "")
	must(s.Invite(1))
	other, path := must(Open(s.Dir, &setup.Config{})), s.path(ledgerFile)
	must(s.read())
	was := must(os.Stat(path))
	check(other.update(func(l *ledger) error { l.Revoked = 7; return nil }))
	// The file has the size and time that it had.
	check(os.Chtimes(path, was.ModTime(), was.ModTime()))
	if got := must(s.read()).Revoked; got != 7 {
		t.Errorf("got %d", got)
	}
}

func TestAChangeThatWasNotSavedIsNotSeen(t *testing.T) {
	s := newStudy(t, "")
	session, _ := enrol(s)
	defer func() { check(session.Close()) }()
	err := session.at(nil, func(l *ledger, who *person, _ Stage) error {
		who.Answers = map[string]string{"a": "saved"}
		check(s.save(l))
		who.Answers["a"] = "not saved"
		return errors.ErrUnsupported
	})
	if got := must(s.read()).People[0].Answers["a"]; got != "saved" || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestTheLedgerIsNeverSavedLargerThanItCanBeRead(t *testing.T) {
	s := newStudy(t, "")
	session, _ := enrol(s)
	defer func() { check(session.Close()) }()
	answer := func(text string) error {
		return session.at(nil, func(l *ledger, who *person, _ Stage) error {
			who.Answers = map[string]string{"a": text}
			return s.save(l)
		})
	}
	braces := `\"` + strings.Repeat("{", objectLimit+1)
	check(answer(braces))
	wantError(t, answer(strings.Repeat("x", storedLimit)), ledgerFile, "64 MiB", "was not made")
	for _, reader := range []*Study{s, must(Open(s.Dir, &setup.Config{}))} {
		if got := must(reader.read()).People[0].Answers["a"]; got != braces {
			t.Errorf("the answer became %.20q", got)
		}
	}
	check(answer("short"))
}

func TestSavingOnePersonWritesWhatSavingEveryoneWould(t *testing.T) {
	s := newStudy(t, oneEpisode)
	for range 3 {
		session, _ := enrol(s)
		finish(t, session, true, true)
		must(session.Stage())
		check(session.Close())
		if got, want := contents(s.Dir)[s.path(ledgerFile)], string(must(encodeJSON(must(s.read())))); got != want {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
	}
}
