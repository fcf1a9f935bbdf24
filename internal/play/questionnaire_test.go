package play

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/setup"
	"userbench/internal/study"
	kit "userbench/internal/testkit"
)

func TestLineModesAskQuestionnairesAndScreenOut(t *testing.T) {
	const settings = `scenarios.count = 4
questions = [
  {id = "trips", text = "Trips a year?", when = "before", choices = ["2", "1", "More"]},
  {id = "job", text = "Your job?", when = "before", optional = true},
  {id = "goal", text = "The goal?", when = "comprehension", choices = ["Speed", "Fit"], expect = ["Fit"]},
]`
	const piped = "yes\n3\nmore\n/back\n1\n/nonsense\n/skip\n/instructions\n1\nspeed\n"
	for name, c := range map[string]struct {
		walk  LineStudy
		input string
		want  []string
	}{
		"pipe":  {LineStudy{}, piped, []string{"one of the choices", "You had answered: More", "1. Speed", "last try", "cannot continue"}},
		"json":  {LineStudy{JSON: true}, piped, []string{`"when":"comprehension","try":2`, `"choices":["2","1","More"]`, `"stage":"screened_out"`}},
		"typed": {LineStudy{Typed: true}, "yes\n\n1\n\n\n2\n/back\n1\n\n1\n\n", []string{"needs an answer", "hand in", "cannot continue"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Dir(kit.Write(t, t.TempDir(), "study.toml", settings))
			s, err := study.Open(dir, &setup.Config{})
			kit.Check(t, err)
			codes, err := s.Invite(1)
			kit.Check(t, err)
			c.walk.Session, err = s.SignIn(codes[0])
			kit.Check(t, err)
			t.Cleanup(func() { _ = c.walk.Session.Close() })
			c.walk.Log = func(err error) { t.Error(err) }
			var out strings.Builder
			kit.Check(t, c.walk.Run(t.Context(), strings.NewReader(c.input), &out))
			kit.WantText(t, out.String(), c.want...)
			ledger, err := os.ReadFile(filepath.Join(dir, "people.json"))
			kit.Check(t, err)
			kit.WantText(t, string(ledger), `{"goal":"Speed","trips":"1"}`)
		})
	}
}

func TestLineModesGiveTheWayBackToARecruitingSite(t *testing.T) {
	const address = "https://example.org/done?cc=A1"
	var out strings.Builder
	buffered := bufio.NewWriter(&out)
	for _, p := range []studyPrinter{&prose{out: buffered}, jsonPrinter{out: buffered}} {
		p.turnAway("declined", study.DeclinedNotice, study.Stage{ReturnURL: address})
	}
	kit.Check(t, buffered.Flush())
	kit.WantText(t, out.String(), "\n"+address+"\n", `"return_url":"`+address+`"`)
}
