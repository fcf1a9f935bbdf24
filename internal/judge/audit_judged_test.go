package judge

import (
	"os"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

func judgedSample(t testing.TB) (text []byte) {
	for _, name := range []string{"pairs", "replies"} {
		rows, err := os.ReadFile("testdata/audit/" + name + ".jsonl")
		testkit.Check(t, err)
		text = append(text, rows...)
	}
	return text
}

func TestKindsMixAndOldRowsIgnoreTheNewFields(t *testing.T) {
	text := strings.NewReplacer(`"pair"`, `" Pair"`, `"want":"a"`, `"want":"A"`, `"action"`, `"ACTION"`).Replace(string(judgedSample(t)))
	rows, err := ParseRows("rows.jsonl", []byte(text+ask("chat", `"want":"chat","persona":"shy","turns":3,"a":1,"reference":[]`)))
	testkit.Check(t, err)
	plain, judged := SplitRows(rows)
	if len(plain) != 1 || len(judged) != 4 || judged[0].pair.Want != "a" || judged[0].persona.Facets["age"] != "65+" || judged[2].reply.Preference.Cue == "" {
		t.Errorf("got %+v and %+v", plain, judged)
	}
}

func TestBadJudgedRowsNameTheirLine(t *testing.T) {
	const pair, reply = `{"kind":"pair","want":"a","a":{"turns":[]},`, `{"kind":"reply","text":"Hi","reference":"Hello",`
	for row, want := range map[string]string{
		`{"kind":"pair","want":"tie"}`:                            `"want" is "tie"`,
		pair + `"b":null}`:                                        `"b" is missing`,
		pair + `"b":"text"}`:                                      `"b" cannot hold a JSON string; see the format in docs/modes.md`,
		pair + `"b":{"turns":[null]}}`:                            `in "b", turn 1 is empty`,
		pair + `"b":{"turns":[{"choice":"\nSay first"}]}}`:        `the "choice" of turn 1`,
		`{"kind":"reply","text":"Hi"}`:                            `"reference" is missing`,
		`{"kind":"reply","reference":"Hi"}`:                       `"text" is missing`,
		reply + `"persona":{"age":30}}`:                           `"persona": age is "30"`,
		reply + `"volunteered":true}`:                             `no "preference"`,
		reply + `"preference":{"aspect":"boat"}}`:                 `"preference.aspect" is "boat"`,
		reply + `"preference":{"aspect":"hotel","text":"gym"}}`:   `"preference.cue" is missing`,
		reply + `"opening":"` + strings.Repeat("x", 20001) + `"}`: "too long",
	} {
		_, err := ParseRows("rows.jsonl", []byte("\n"+row))
		testkit.WantError(t, err, "rows.jsonl:2: ", want)
	}
}
