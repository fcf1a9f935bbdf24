package study

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"userbench/internal/setup"
	"userbench/transcripts"
)

func alter(path string, change func(string) string) {
	check(os.WriteFile(path, []byte(change(string(must(os.ReadFile(path))))), privateFile))
}

func TestAnExportIsAnonymousByDefault(t *testing.T) {
	w := work(t)
	check(w.leaver.Close())
	recorder, _, err := transcripts.Reopen(w.episodePath(w.leaver.Pseudonym, 2))
	check(err)
	check(recorder.Append(transcripts.Note{Text: "Robin's note"}))
	check(recorder.Append(transcripts.Failure{At: w.now(), Message: "/home/Robin is full"}))
	check(recorder.Close())
	named := w.export(t, filepath.Join(t.TempDir(), "named"))
	// It also takes them out of an earlier export that had them.
	w.export(t, "")
	folder := must(w.Export(t.Context(), ExportOptions{})).Folder
	identifying := regexp.MustCompile(`Robin|said keen|DONE-|\d{8}-\d{6}`)
	clock := regexp.MustCompile(`T\d\d:\d\d:\d\d`)
	for path, text := range contents(folder) {
		text = strings.ReplaceAll(text, "T00:00:00Z", "")
		if found := identifying.FindString(text) + clock.FindString(text); found != "" {
			t.Errorf("%s holds %q", path, found)
		}
	}
	for _, paths := range [][]string{{folder}, {w.Dir}, {folder, named}} {
		r, _ := reportOn(t, paths...)
		if *r.Groups[0].Score != 1 || r.Totals.Episodes != 3 || len(r.Records) != 9 || len(r.Damaged) > 0 {
			t.Errorf("%v gave %+v of %d, and %v", paths, r.Totals, len(r.Records), r.Damaged)
		}
	}
}

func TestExportUndoesNoEdit(t *testing.T) {
	w := work(t)
	folder := w.export(t, "")
	at := func(name string) string { return filepath.Join(folder, name) }
	edited := []string{at(readmeFile), at(methodsFile), at(peopleFile), at(exportedName(episodeFile(w.leaver.Pseudonym, 1)))}
	for _, path := range edited {
		alter(path, func(text string) string { return text + "\n" })
	}
	deleted := at(exportedName(episodeFile(w.keen.Pseudonym, 1)))
	check(os.Remove(deleted))
	newcomer, _ := enrol(w.Study)
	finish(t, newcomer, true, true)
	finish(t, newcomer, true, true)
	check(newcomer.Close())
	own := at(exportedName(practiceFile(newcomer.Pseudonym, 1)))
	check(writePrivate(own, []byte("mine")))
	before := contents(folder)
	for _, identifying := range []bool{false, true} {
		done := must(w.Export(t.Context(), ExportOptions{Identifying: identifying}))
		after, kept := contents(folder), slices.Sorted(slices.Values(append(edited, deleted, own)))
		for _, path := range kept {
			if after[path] != before[path] {
				t.Errorf("%s was written", path)
			}
		}
		if !slices.Equal(done.Kept, kept) || !strings.Contains(after[at(episodesFile)], newcomer.Pseudonym) {
			t.Errorf("it kept %v, and wrote %s", done.Kept, after[at(episodesFile)])
		}
	}
}

func TestAnInterruptedExportIsNotTakenForAnEdit(t *testing.T) {
	w := work(t)
	x := openExport(w.export(t, ""), must(w.read()))
	x.Complete, x.Pending = false, map[string]string{peopleFile: x.digest([]byte("newer"))}
	check(x.save())
	check(writePrivate(x.path(peopleFile), []byte("newer")))
	if done := must(w.Export(t.Context(), ExportOptions{})); len(done.Kept) > 0 || !markerIn(x.folder).Complete {
		t.Errorf("it kept %v", done.Kept)
	}
}

func TestWithdrawalChangesOnlyThatPerson(t *testing.T) {
	w := work(t)
	folder, outside := w.export(t, ""), w.export(t, filepath.Join(t.TempDir(), "out"))
	name, completion := w.keen.Pseudonym, must(w.keen.Stage()).CompletionCode
	people := filepath.Join(folder, peopleFile)
	alter(people, func(text string) string { return strings.ReplaceAll(text, name, "someone") })
	alter(filepath.Join(outside, episodesFile), func(text string) string { return strings.ReplaceAll(text, "Robin", "X") })
	alter(filepath.Join(folder, methodsFile), func(string) string { return "ours" })
	// What was played since the export must not come into it.
	finish(t, w.leaver, true, true)
	must(w.leaver.Stage())
	want := contents(folder)
	check(w.keen.Close())
	done := must(Withdraw(t.Context(), w.Dir, "", name))

	for path, text := range want {
		lines := slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
			return strings.Contains(line, name) || strings.Contains(line, completion)
		})
		if want[path] = strings.Join(lines, ""); strings.Contains(path, name) {
			delete(want, path)
		}
	}
	got := contents(folder)
	summary, marker := filepath.Join(folder, summaryFile), filepath.Join(folder, markerFile)
	want[summary], want[marker] = got[summary], got[marker]
	if !maps.Equal(got, want) || !slices.Equal(done.Stale, []string{filepath.Join(folder, methodsFile)}) || len(done.Mentions) > 0 {
		t.Errorf("got %+v and %s", done, got[people])
	}
	if !strings.Contains(got[summary], `"episodes":{"finished":3,"in_progress":1`) || !strings.Contains(got[summary], `"withdrawn":1`) {
		t.Errorf("got %s", got[summary])
	}
	for path, text := range contents(w.export(t, outside)) {
		if strings.Contains(path+text, name) || strings.Contains(text, "Robin") {
			t.Errorf("%s holds too much", path)
		}
	}
}

func TestRowsAreCutFromAnySpreadsheet(t *testing.T) {
	wide := func(text string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			out = append(out, byte(unit), byte(unit>>8))
		}
		return string(out)
	}
	same := func(text string) string { return text }
	const head, theirs, other = "why,who\n", "\"two\nlines, \"\"café\"\"\",\"P-1\"\n", "ask p-1 at the café,p-2\n"
	for _, layout := range []*strings.Replacer{
		strings.NewReplacer(), strings.NewReplacer(",", ";", "\n", "\r\n"), strings.NewReplacer(",", "\t", "\n", "\r"),
	} {
		for _, encode := range []func(string) string{
			same, wide, strings.NewReplacer("é", "\xe9").Replace, func(text string) string { return "\ufeff" + text },
		} {
			table := encode(layout.Replace(head + theirs + other + theirs))
			got := withoutRows([]byte(table), func(cell string) bool { return cell == "p-1" })
			if want := encode(layout.Replace(head + other)); string(got) != want {
				t.Errorf("got %q; want %q", got, want)
			}
		}
	}
}

func FuzzWithoutRows(f *testing.F) {
	f.Add([]byte("a;b\r\n\"p\";\"x\ny\"\n"))
	f.Add([]byte("\xff\xfea\x00\n\x00p"))
	f.Fuzz(func(t *testing.T, table []byte) {
		if got := withoutRows(table, func(string) bool { return false }); !bytes.Equal(got, table) {
			t.Errorf("got %q", got)
		}
	})
}

func TestOversizedBooksAreRefused(t *testing.T) {
	s := newStudy(t, "")
	for text, want := range map[string]string{
		`{"people":` + strings.Repeat("[", 1<<20):                   "depth",
		`{"people":[` + strings.Repeat("{},", objectLimit) + "{}]}": "over the limit",
	} {
		check(writePrivate(s.path(ledgerFile), []byte(text)))
		_, err := s.Invite(1)
		wantError(t, err, ledgerFile, want)
	}
}

func TestAMovedTravellerNeedsConfirming(t *testing.T) {
	// No call is made to either address.
	at := func(port string) string {
		return quick + "[user]\nname = 'm'\nbase_url = 'http://127.0.0.1:" + port + "/v1'"
	}
	for _, recorded := range []bool{true, false} {
		s := newStudy(t, at("1"))
		session, code := enrol(s)
		check(session.Close())
		p := must(s.plan())
		if !recorded {
			p.Traveller.Endpoint = ""
			check(writeJSON(s.path(frozenFile), p))
		}
		check(must(Open(s.Dir, &setup.Config{})).Check())
		moved := must(rewrite(s, at("2")))
		wantError(t, moved.Check(), "study moved")
		check(moved.ConfirmMove())
		must(moved.Conditions())
		session = must(moved.SignIn(code))
		if person, agent := open(session).Transcript().User, must(moved.Setup.User("m")).Actor; person != p.Traveller || agent != p.Traveller {
			t.Errorf("got %v and %v; want %v", person, agent, p.Traveller)
		}
		check(session.Close())
		wantError(t, must(rewrite(s, at("1"))).Check(), "study moved")
	}
}
