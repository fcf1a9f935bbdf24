package play

import (
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

func command(kind CommandKind, choice env.Choice, content string) Command {
	return Command{Kind: kind, Action: env.Action{Choice: choice, Content: content}}
}

func TestParse(t *testing.T) {
	longest := strings.Repeat("é", env.MaxContent)
	for line, want := range map[string]Command{
		" Wifi and/or a meal?\r\n": command(StepCommand, env.Ask, "Wifi and/or a meal?"),
		"[1] wifi?":                command(StepCommand, env.Ask, "[1] wifi?"),
		"\ufeff[ Search ] hotel":   command(StepCommand, env.Search, "hotel"),
		"[action] /quit":           command(StepCommand, env.Ask, "/quit"),
		"[action] " + longest:      command(StepCommand, env.Ask, longest),
		"/S\thotel\nin Lisbon":     command(StepCommand, env.Search, "hotel\nin Lisbon"),
		"/answer  f3":              command(StepCommand, env.Answer, "f3"),
		"/finish":                  command(StepCommand, env.Finish, ""),
		"/note gym":                command(Note, "", "gym"),
		"/o hotel wifi":            command(Options, "", "hotel wifi"),
		"/tracker":                 command(Status, "", ""),
		"/help":                    command(Help, "", ""),
		"/q":                       command(Quit, "", ""),
	} {
		if got, err := ParseCommand(line); err != nil || got != want {
			t.Errorf("Parse(%.40q) = %.40v, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{
		"/": "no command", "/serch x": "no command /serch", "/note": "say what to note", "[serch] x": "use search",
		"/note x" + longest: "shorten it", longest + "x": "shorten it",
	} {
		_, err := ParseCommand(line)
		testkit.WantError(t, err, want)
	}
}

func TestCutAspect(t *testing.T) {
	for text, want := range map[string]string{
		"hotel: gym": "hotel|gym", " Hotels,gym": "hotel|gym", "hotel:gym": "hotel|gym", "car": "rental_car|",
		"Rental  cars suv": "rental_car|suv", "rental_car suv": "rental_car|suv",
		"flight wifi": "|flight wifi", "carpet": "|carpet", "car-free": "|car-free", "rental hotel": "|rental hotel", "": "|",
	} {
		if aspect, rest := CutAspect(text, []scenarios.Aspect{scenarios.Hotel, scenarios.RentalCar}); string(aspect)+"|"+rest != want {
			t.Errorf("CutAspect(%q) = %q, %q", text, aspect, rest)
		}
	}
}

// after returns the blind view of a five-turn episode after some lines, which are split at ";".
func after(t testing.TB, single bool, lines string) *view.Snapshot {
	settings := env.DefaultSettings()
	settings.OneChoicePerAspect, settings.MaxSteps = single, 5
	e, err := runner.Start("", transcripts.Header{Scenario: testkit.Trip(t), Settings: settings}, runner.User{User: testkit.LiteralUser{}})
	testkit.Check(t, err)
	for line := range strings.SplitSeq(lines, ";") {
		parsed, err := ParseCommand(line)
		testkit.Check(t, err)
		testkit.Check(t, e.Step(t.Context(), runner.Move{Action: parsed.Action}))
	}
	return e.Snapshot(e.PlayerAudience())
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		before, line, want string
		certain, multi     bool
	}{
		{before: "hi", line: "Wifi?"},
		{before: "hi", line: "/search hotel in NEW YORK CITY"},
		{before: "/s flight", line: "/answer f1"},
		{before: "/s flight;/a F2", line: "/answer F1", multi: true},
		{before: "/a F2;/a H2", line: "/finish", multi: true},
		{before: "/s flight;hi;hi", line: "/answer F1"},
		{before: "hi", line: "", want: "Type a question", certain: true},
		{before: "hi", line: "/search", want: "Say what to search", certain: true},
		{before: "hi", line: "f3", want: "type /answer F3", certain: true},
		{before: "hi", line: "/answer F1 H1", want: "one option id", certain: true},
		{before: "hi", line: "/answer C1", want: "no rental car", certain: true},
		{before: "/s flight", line: "/answer F9", want: "F9 is not among", certain: true},
		{before: "/a F3", line: "/answer F1", want: "settled: you picked F3", certain: true},
		{before: "/a F1", line: "/answer F2", want: "settled: you picked F1", certain: true, multi: true},
		{before: "/a F2", line: "/answer f2", want: "already tried F2", certain: true, multi: true},
		{before: "hi", line: "/answer H1", want: "H1 unseen"},
		{before: "hi", line: "Search hotel", want: "Without its slash, /search"},
		{before: "hi", line: "/search hotel in CITY from DATE to DATE", want: "CITY is a blank"},
		{before: "hi", line: "/finish", want: "the flight and hotel?"},
		{before: "hi;hi;hi", line: "Wifi?", want: "need every turn"},
		{before: "hi;hi;hi;hi", line: "/search hotel", want: "need every turn"},
	} {
		parsed, err := ParseCommand(c.line)
		testkit.Check(t, err)
		warning := Check(after(t, !c.multi, c.before), parsed.Action)
		if (warning == nil) != (c.want == "") || warning != nil && (warning.Certain != c.certain || !strings.Contains(warning.Message, c.want)) {
			t.Errorf("%q after %q: %+v, want %q", c.line, c.before, warning, c.want)
		}
	}
}

func TestHowToPlayFollowsTheSettings(t *testing.T) {
	testkit.WantText(t, strings.Join(HowToPlay(after(t, true, "hi")), " "), "5 turns", "it is final", "/search flight")
	testkit.WantText(t, strings.Join(HowToPlay(after(t, false, "hi")), " "), "try several")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"/a f1", "[search] hotel", "rental car: x", "/note \xff", "[", "/finish"} {
		f.Add(seed)
	}
	s := after(f, false, "/s flight;/a F2")
	f.Fuzz(func(t *testing.T, line string) {
		if _, rest := CutAspect(line, []scenarios.Aspect{"hotel", "rental_car"}); !strings.Contains(line, rest) {
			t.Errorf("CutAspect invented %q", rest)
		}
		parsed, err := ParseCommand(line)
		if err != nil || parsed.Kind != StepCommand {
			return
		}
		if again, err := env.ParseAction(parsed.String()); err != nil || again != parsed.Action {
			t.Errorf("the rules read %+v as %+v, %v", parsed, again, err)
		}
		if warning := Check(s, parsed.Action); warning != nil && warning.Message == "" {
			t.Error("a warning has no message")
		}
	})
}

func TestAPersonIsToldTheRuleOnSubjects(t *testing.T) {
	s := after(t, true, "hi")
	testkit.WantText(t, strings.Join(HowToPlay(s), " "), "first subject counts")
	s.MaxSubjects = 3
	testkit.WantText(t, strings.Join(HowToPlay(s), " "), "first 3 subjects count")
	s.MaxSubjects = 0
	testkit.WantNoText(t, strings.Join(HowToPlay(s), " "), "subject")
}
