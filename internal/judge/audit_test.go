package judge

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"userbench/env"
	"userbench/scenarios"
)

// echo gives the verdict that a row's text spells out.
type echo struct{ env.User }

func (echo) JudgeSearch(_ context.Context, r env.SearchRequest) (env.Verdict, error) {
	if r.Text == "invalid" {
		return env.Verdict{Outcome: env.Invalid, Aspect: scenarios.Hotel}, nil
	}
	return env.Verdict{Outcome: env.Results, Aspect: scenarios.Aspect(r.Text)}, nil
}

func (echo) JudgeMessage(_ context.Context, r env.MessageRequest) (env.Verdict, error) {
	switch {
	case r.Text == "fail":
		return env.Verdict{}, errors.New("no answer")
	case strings.HasPrefix(r.Text, "P"):
		return env.Verdict{Outcome: env.Hit, Preference: r.Text[:2]}, nil
	}
	return env.Verdict{Outcome: env.Outcome(r.Text)}, nil
}

func ask(text, rest string) string {
	return `{"kind":"ask","text":"` + text + `","aspects":["hotel"],"focus":null,"style":"any",` +
		`"preferences":[{"aspect":"hotel","text":"gym"},{"aspect":"hotel","text":"pool"}],` + rest + "}\n"
}

func search(text, want string) string {
	return `{"kind":"search","text":"` + text + `","arguments":{"hotel":{"city":"Oslo"}},"want":"` + want + `"}` + "\n"
}

var sample = ask("P1", `"want":"hit","accept":[0]`) + ask("P2", `"want":"hit","accept":[0]`) + "\n" +
	ask(`P1\u001b[2J`, `"want":"miss"`) + ask("chat", `"want":"chat"`) + search("hotel", "hotel") + search("invalid", "hotel")

func run(t *testing.T, text string) (AuditResult, error) {
	t.Helper()
	rows, err := ParseRows("rows.jsonl", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Audit(t.Context(), echo{}, rows, 3)
}

func TestResultAsJSONAndAsATable(t *testing.T) {
	result, err := run(t, sample)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(result)
	var table strings.Builder
	if err := result.WriteTable(&table); err != nil {
		t.Fatal(err)
	}
	output := string(encoded) + strings.Join(strings.Fields(table.String()), " ")
	for _, want := range []string{
		`{"ask":{"total":4,"right":2},"search":{"total":2,"right":1},"false_reveals":{"total":2,"count":1,"rate":0.5}`,
		`{"kind":"ask","want":"miss","got":"hit","count":1}`,
		`"wrong":[{"line":2,"want":"hit","got":"other_hit","text":"P2","revealed":"pool"},{"line":4,`,
		`{"line":7,"want":"hotel","got":"invalid"`,
		"Questions right 2 of 4 50.0%", "got chat hit miss other_hit chat 1 0 0 0 hit 0 1 0 1", `4 miss hit "P1\x1b[2J" revealed "gym"`,
	} {
		if !strings.Contains(output, want) {
			t.Errorf("%s is not in %s", want, output)
		}
	}
}

func TestARateWithNoRowsIsAbsent(t *testing.T) {
	result, _ := run(t, search("hotel", "hotel"))
	if encoded, _ := json.Marshal(result); strings.Contains(string(encoded), "rate") || !strings.Contains(string(encoded), `"wrong":[]`) {
		t.Errorf("got %s", encoded)
	}
}

func TestAJudgeThatFailsGivesNoFigure(t *testing.T) {
	for _, text := range []string{"fail", "P9"} {
		if _, err := run(t, sample+ask(text, `"want":"chat"`)); err == nil || !strings.Contains(err.Error(), "line 8") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestBadRowsNameTheirLine(t *testing.T) {
	for row, want := range map[string]string{
		`{"kind":"ask"`:                        "not valid JSON",
		`[{"kind":"ask"}]`:                     "not a JSON object",
		`{"kind":"guess"}`:                     `"kind" is "guess"`,
		`{"kind":"ask","text":3}`:              `"text" cannot hold a JSON number`,
		`{"kind":"ask","text":"x"}`:            `"aspects" is missing`,
		`{"kind":"search","text":"x"}`:         `"arguments" is missing`,
		ask("", `"want":"chat"`):               `"text" is missing`,
		ask("x", `"want":"yes"`):               `"want" is "yes"`,
		ask("x", `"want":"hit"`):               `nothing in "accept"`,
		ask("x", `"want":"hit","accept":[2]`):  `"accept" holds 2`,
		ask("x", `"accept":[null]`):            `"accept" holds null`,
		ask("x", `"focus":"flight"`):           `"focus" is "flight"`,
		search("x", "flight"):                  `"want" is "flight"`,
		search(strings.Repeat("x", 20001), ""): "too long",
	} {
		_, err := ParseRows("rows.jsonl", []byte("\n"+search("x", "hotel")+row))
		if err == nil || !strings.HasPrefix(err.Error(), "rows.jsonl:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", row, err, want)
		}
	}
	if _, err := ParseRows("rows.jsonl", []byte("\n")); err == nil {
		t.Error("an empty file was accepted")
	}
}

func TestAFileFromWindowsReadsTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	saved := "\ufeff" + strings.NewReplacer("\n", "\r\n", `"ask"`, `"ASK"`, `"hotel":{"city"`, `"Hotel":{"City"`).Replace(sample)
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := ReadRows(path)
	if want, _ := ParseRows(path, []byte(sample)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzAuditRows(f *testing.F) {
	f.Add([]byte(sample))
	f.Add(judgedSample(f))
	f.Fuzz(func(t *testing.T, text []byte) {
		rows, _ := ParseRows("rows.jsonl", text)
		for _, row := range rows {
			written, _ := json.Marshal(map[string]any{AskKind: row, SearchKind: row, PairKind: row.pair, ReplyKind: row.reply}[row.Kind])
			if again, err := ParseRows("written", written); err != nil || again[0].Text != row.Text || again[0].Kind != row.Kind {
				t.Fatalf("%s did not read back: %v", written, err)
			}
		}
	})
}
