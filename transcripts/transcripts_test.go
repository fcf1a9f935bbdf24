package transcripts_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"userbench/env"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

var steps = []env.Action{
	{Choice: env.Search, Content: "hotel"},
	{Choice: env.Ask, Content: "P1"},
	{Choice: env.Ask, Content: "<Olá> & 月\r\n\u2028\"\\"},
	{Choice: env.Answer, Content: "F2"},
	{Choice: env.Answer, Content: "H1"},
}

// record plays steps into a file, and returns its text and what reading it should give.
func record(t testing.TB) (string, *transcripts.Transcript) {
	at := time.Date(2026, 5, 3, 12, 0, 0, 0, time.UTC)
	want := &transcripts.Transcript{Header: transcripts.Header{
		Format: "userbench-transcript", Version: 1, ID: "e1", Started: at, View: transcripts.Tracked, Seed: 1<<62 + 1,
		Player: transcripts.Actor{Kind: transcripts.Human, Name: "Zoë"}, Settings: env.DefaultSettings(), Scenario: testkit.Trip(t),
	}}
	game, err := env.New(want.Scenario, want.Settings, testkit.LiteralUser{})
	testkit.Check(t, err)
	want.Opening = game.Reset(want.Seed)
	path := filepath.Join(t.TempDir(), "new", "e1.jsonl")
	recorder, err := transcripts.Create(path, want.Header)
	testkit.Check(t, err)
	add := func(record transcripts.Record) {
		testkit.Check(t, errors.Join(recorder.Append(record), want.Add(record)))
	}
	for i, action := range steps {
		event, err := game.Step(t.Context(), action)
		testkit.Check(t, err)
		add(transcripts.Turn{Event: event, By: want.Player, At: at, ThinkMS: 150, ReplyMS: 50}.Sealed())
		if i == 1 {
			add(transcripts.Note{After: 2, Aspect: "flight", Text: "não para"})
			add(transcripts.Mark{After: 2, Option: "H1", Mark: "star"})
			add(transcripts.Failure{After: 2, At: at, Message: "timeout"})
			add(transcripts.Resume{After: 2, At: at, Program: "v2"})
		}
	}
	add(transcripts.End{At: at, Score: game.Score()})
	testkit.Check(t, recorder.Close())
	text, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(text), want
}

func wantFile(t *testing.T, path string, want *transcripts.Transcript) {
	t.Helper()
	got, err := transcripts.Read(path)
	testkit.Check(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("read %+v\nwant %+v", got, want)
	}
	testkit.Check(t, got.Verify())
}

func utf16(t testing.TB, order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	testkit.Check(t, err)
	return encoded
}

func TestRoundTrip(t *testing.T) {
	text, want := record(t)
	wantFile(t, testkit.Write(t, t.TempDir(), "e.jsonl", text), want)
	if want.Score() != 0.9 || want.Status() != transcripts.Finished || want.Elapsed() != time.Second || want.Mixed() {
		t.Errorf("score %v, %s, %v, mixed %v", want.Score(), want.Status(), want.Elapsed(), want.Mixed())
	}
}

func TestFileAsItMayBeSavedReadsAndTakesMore(t *testing.T) {
	text, clean := record(t)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	torn := text + `{"type":"note","text":"` + "月"[:2]
	for name, c := range map[string]struct {
		text string
		torn bool
	}{
		"BOM":                   {text: "\ufeff" + text},
		"CRLF":                  {text: crlf},
		"UTF-16 LE":             {text: utf16(t, unicode.LittleEndian, unicode.UseBOM, crlf)},
		"UTF-16 BE, zeros":      {text: utf16(t, unicode.BigEndian, unicode.UseBOM, text) + "\x00\x00\x00"},
		"letter case":           {text: strings.Replace(text, `"type":"end"`, `"type":"End "`, 1)},
		"blank lines":           {text: "\n" + strings.ReplaceAll(text, "\n", " \n\t\n")},
		"no last newline":       {text: strings.TrimSpace(text)},
		"zeros":                 {text: text + "\x00\x00\x00"},
		"unknown record":        {text: text + `{"type":"survey"}` + "\n"},
		"half a rune, zeros":    {torn + "\x00\x00\x00\x00", true},
		"half a rune, newline":  {torn + "\n", true},
		"zeros inside the line": {torn + "\x00\x00" + "月"[1:] + `"}` + "\n", true},
		"torn UTF-16":           {utf16(t, unicode.LittleEndian, unicode.UseBOM, text+`{"type":`) + `"`, true},
	} {
		t.Run(name, func(t *testing.T) {
			path, want := testkit.Write(t, t.TempDir(), "e.jsonl", c.text), *clean
			want.Torn = c.torn
			wantFile(t, path, &want)
			recorder, _, err := transcripts.Reopen(path)
			testkit.Check(t, err)
			note := transcripts.Note{After: 5, Text: "é"}
			testkit.Check(t, errors.Join(recorder.Append(note), recorder.Close(), want.Add(note)))
			want.Torn = false
			wantFile(t, path, &want)
		})
	}
}

func TestCutAtEveryByte(t *testing.T) {
	text, want := record(t)
	headerEnd := strings.Index(text, "\n")
	dir := t.TempDir()
	for cut := 1; cut <= len(text); cut++ {
		got, err := transcripts.Parse("e.jsonl", []byte(text[:cut]))
		if cut < headerEnd {
			testkit.WantError(t, err, "e.jsonl:1", "ends inside its header")
			continue
		}
		testkit.Check(t, err)
		kept := text[:strings.LastIndex(text[:min(cut+1, len(text))], "\n")+1]
		turns := strings.Count(kept, `{"type":"turn"`)
		if len(got.Turns) != turns || got.Torn != (cut > len(kept)) || got.Player != want.Player {
			t.Fatalf("cut at %d: %d turns, want %d; torn %v; player %v", cut, len(got.Turns), turns, got.Torn, got.Player)
		}
		// Every cut inside a line is repaired alike, so the disk sees the edges and a sample of the rest.
		if cut > len(kept)+1 && cut%97 != 0 {
			continue
		}
		path := testkit.Write(t, dir, "e.jsonl", text[:cut])
		recorder, got, err := transcripts.Reopen(path)
		testkit.Check(t, err)
		testkit.Check(t, recorder.Close())
		if repaired, _ := os.ReadFile(path); string(repaired) != kept {
			t.Fatalf("cut at %d: repaired to %d bytes, want %d", cut, len(repaired), len(kept))
		}
		game, err := got.Restore(testkit.LiteralUser{})
		testkit.Check(t, err)
		for _, turn := range want.Turns[turns:] {
			if event, err := game.Step(t.Context(), turn.Action); err != nil || !reflect.DeepEqual(event, turn.Event) {
				t.Fatalf("cut at %d: resumed to %+v, %v; want %+v", cut, event, err, turn.Event)
			}
		}
	}
}

func TestBadFileIsExplainedAndLeftAlone(t *testing.T) {
	text, _ := record(t)
	lines := strings.SplitAfter(text, "\n")
	edited := strings.Replace(text, `"content":"P1"`, `"content":"P2"`, 1)
	var indented bytes.Buffer
	testkit.Check(t, json.Indent(&indented, []byte(lines[0]), "", "  "))
	for _, c := range []struct {
		text, want string
		foreign    bool
	}{
		{"", "the file is empty", true},
		{"\ufeff\n \n", "the file is empty", true},
		{`{"kind":"ask"}`, ":1: not a userbench transcript", true},
		{"\x89PNG\x00\x01", ":1: not a userbench transcript", true},
		{indented.String(), "one record a line", true},
		{`{"format":"userbench-transcript","version":2,"scenario":7}`, "version 2, and this userbench reads up to 1; upgrade", false},
		{strings.Replace(text, `"tracked"`, `"x"`, 1), `:1: this line is damaged (there is no view "x")`, false},
		{lines[0] + lines[1][:40] + "\n" + lines[2], ":2: this line is damaged", false},
		{lines[0] + `"a remark`, ":2: this line is damaged", false},
		{lines[0] + lines[2], ":2: turn 2 stands where turn 1 should", false},
		{lines[0] + lines[1] + lines[1], ":3: turn 1 stands where turn 2 should", false},
		{text + lines[10], ":12: the episode ends twice", false},
		{strings.Replace(text, "não", "n\xe3o", 1), ":4: this is not UTF-8", false},
		{"\ufeff" + strings.Replace(text, "Zoë", "Zo\xeb", 1), ":1: this is not UTF-8", false},
		{utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, text), ":1: this is not UTF-8", false},
		{lines[0] + strings.TrimSpace(lines[1]) + "\xe6", ":2: this line is damaged", false},
		{lines[0] + `{"a":` + strings.Repeat("[", 1001), ":2: brackets nest past the limit", false},
		{lines[0] + `{"type":"turn","grid":[` + strings.Repeat("{},", 1_000_000), ":2: it is over the limit", false},
		{strings.Replace(text, `"P1","`, `"`+strings.Repeat("x", 20_001)+`","`, 1), "20000 characters", false},
		{edited + `{"type":"no`, "turn 2 differs", false},
		{strings.TrimSpace(edited), "turn 2 differs", false},
		{utf16(t, unicode.LittleEndian, unicode.UseBOM, edited), "turn 2 differs", false},
		{text + text, ":12: a second episode", false},
	} {
		path := testkit.Write(t, t.TempDir(), "e.jsonl", c.text)
		_, _, err := transcripts.Reopen(path)
		testkit.WantError(t, err, path, c.want)
		if after, _ := os.ReadFile(path); string(after) != c.text || errors.Is(err, transcripts.ErrNotTranscript) != c.foreign {
			t.Errorf("%v: the file changed, or the error is of the wrong kind", err)
		}
	}
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	text, _ := record(t)
	for _, c := range [][3]string{
		{`"seed":4611686018427387905`, `"seed":3`, "turn 1 differs: listed"},
		{`"max_steps":20`, `"max_steps":3`, "turn 3 differs: truncated"},
		{`"choice_best_reward":1`, `"choice_best_reward":2`, "turn 5 differs: reward"},
		{`"reward":0.2`, `"reward":0.3`, "turn 1 differs: reward"},
		{`"content":"P1"`, `"content":"P2"`, "turn 2 differs: its content"},
		{`"feedback":"Changing`, `"feedback":"Missing`, "turn 2 differs: its content"},
		{`"by":{"kind":"human"`, `"by":{"kind":"model"`, "turn 1 differs: its content"},
		{`"outcome":"chat"`, `"outcome":"vague"`, "turn 3 differs: its content, verdict"},
		{`"verdict":{"outcome":"chat"},`, ``, "turn 3 differs: the simulated user could not judge the message: no verdict"},
		{`"preference":"P1"`, `"preference":"P2"`, "turn 2 differs: revealed"},
		{`"active":1`, `"active":2`, "turn 2 differs: active"},
		{`"passive":0`, `"passive":1`, "turn 1 differs: passive"},
		{`"content":"F2"`, `"content":"F1"`, "turn 4 differs: outcome"},
		{`"outcome":"correct","aspect":"flight"`, `"outcome":"correct","aspect":"hotel"`, "turn 4 differs: aspect"},
		{`"picked":"F2"`, `"picked":"F1"`, "turn 4 differs: picked"},
		{`"terminated":true`, `"terminated":false`, "turn 5 differs: terminated"},
		{`{"type":"turn","turn":5`, `{"type":"gone","turn":5`, "over after turn 4, but the rules play on"},
		{`"score":0.9`, `"score":1`, "the score differs"},
	} {
		edited, err := transcripts.Parse("e", []byte(strings.ReplaceAll(text, c[0], c[1])))
		testkit.Check(t, err)
		testkit.WantError(t, edited.Verify(), c[2])
	}
}

func TestOneWriterAtATime(t *testing.T) {
	_, want := record(t)
	path := filepath.Join(t.TempDir(), "e.jsonl")
	first, err := transcripts.Create(path, want.Header)
	testkit.Check(t, err)
	if _, _, err := transcripts.Reopen(path); !errors.Is(err, transcripts.ErrInUse) {
		t.Errorf("second writer: %v", err)
	}
	_, err = transcripts.Create(path, want.Header)
	testkit.WantError(t, err, path, "already exists")
	wantFile(t, path, &transcripts.Transcript{Header: want.Header})
	testkit.Check(t, first.Close())
	second, _, err := transcripts.Reopen(path)
	testkit.Check(t, err)
	testkit.Check(t, second.Close())
}

func TestCreateReportsWhatItCannotSave(t *testing.T) {
	_, want := record(t)
	file := testkit.Write(t, t.TempDir(), "file", "")
	_, err := transcripts.Create(filepath.Join(file, "e.jsonl"), want.Header)
	testkit.WantError(t, err, "cannot save", file, "--out")
	want.View = "all"
	_, err = transcripts.Create(file+".jsonl", want.Header)
	testkit.WantError(t, err, `no view "all"`)
}

func TestFindListsEachTranscriptOnce(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	for _, name := range []string{"a.jsonl", "._a.jsonl", "b.jsonl/c.JSONL", "notes.txt", "other.txt"} {
		testkit.Write(t, dir, name, "")
	}
	testkit.Write(t, elsewhere, "d.jsonl", "")
	for name, target := range map[string]string{"latest.jsonl": "a.jsonl", "loop": ".", "linked": elsewhere, "broken": "gone"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	t.Chdir(dir)
	got, err := transcripts.Find(".", dir, "a.jsonl", "notes.txt")
	testkit.Check(t, err)
	if want := []string{"a.jsonl", filepath.Join("b.jsonl", "c.JSONL"), filepath.Join("linked", "d.jsonl"), "notes.txt"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
	_, err = transcripts.Find("missing")
	testkit.WantError(t, err, "missing", "check the path")
}

func FuzzParse(f *testing.F) {
	text, _ := record(f)
	for _, seed := range []string{text, text[:len(text)-9], "{", "\xff\xfe{\x00", "[]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		got, err := transcripts.Parse("name", content)
		if err != nil {
			testkit.WantError(t, err, "name:")
			return
		}
		if score := got.Score(); score < 0 || score > 1 {
			t.Errorf("score %v", score)
		}
		if game, err := got.Restore(nil); err == nil && game.Score() != got.Score() {
			t.Errorf("verified, yet the rules give %v and the records %v", game.Score(), got.Score())
		}
	})
}
