package study

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"userbench/env"
)

func TestThePathFromConsentToCompletion(t *testing.T) {
	s := newStudy(t, "people.episodes = 2")
	code := must(s.Invite(1))[0]
	session := must(s.SignIn(" " + strings.ToLower(strings.ReplaceAll(code, "-", " "))))
	defer func() { check(session.Close()) }()
	if _, err := s.SignIn(code); !errors.Is(err, ErrSignedInElsewhere) {
		t.Errorf("a second sign-in gave %v", err)
	}
	var path []string
	for stage := must(session.Stage()); stage.Step != Finished; stage = must(session.Stage()) {
		path = append(path, string(stage.Step))
		if _, err := session.Debriefs(); !errors.Is(err, ErrWrongStage) {
			t.Errorf("debriefs at %s gave %v", stage.Step, err)
		}
		switch stage.Step {
		case Consent:
			check(session.Consent(len(path) > 1))
		case Instructions:
			if !strings.HasPrefix(stage.Text, "Please work alone") || !strings.HasSuffix(stage.Text, env.Instructions(s.frozen.Scenarios[0], s.Settings.Rules)) {
				t.Errorf("the instructions are %q", stage.Text)
			}
			check(session.Begin())
		case Reason:
			check(session.SaveReason(""))
		default:
			episode, err := session.Play("json", false)
			check(err)
			header := episode.Transcript().Header
			if practice := stage.Step == Practice; (header.Excluded == "practice") != practice || header.Player.Name != session.Pseudonym {
				t.Errorf("%s has player %v and exclusion %q", stage.Step, header.Player, header.Excluded)
			}
			step(t, episode, env.Finish, "")
		}
	}
	if got := strings.Join(path, " "); got != "consent consent instructions practice episode reason episode reason" {
		t.Errorf("the path was %s", got)
	}
	if first := must(session.Stage()); first.CompletionCode == "" || first != must(session.Stage()) || len(must(session.Debriefs())) != 2 {
		t.Errorf("the end is %+v", first)
	}
}

func TestLeavingLosesNoTurn(t *testing.T) {
	s := newStudy(t, "people.practice = 0")
	session, code := enrol(s)
	step(t, open(session), env.Search, "a hotel")
	check(session.Close())
	session = must(s.SignIn(code))
	defer func() { check(session.Close()) }()
	if stage := must(session.Stage()); stage != (Stage{Step: Episode, Number: 1, Of: 4, Begun: true}) || len(open(session).Transcript().Turns) != 1 {
		t.Errorf("came back to %+v", stage)
	}
}

func TestACrashBeforeTheHeaderKeepsTheAssignment(t *testing.T) {
	for name, left := range map[string]string{"nothing": "", "half a header": `{"type":"header","format":"userbench-transcript","ver`, "zeros": "\x00\x00"} {
		s := newStudy(t, "people.practice = 0")
		session, _ := enrol(s)
		first := open(session)
		check(first.Close())
		check(os.WriteFile(first.Path(), []byte(left), privateFile))
		if again := open(session).Transcript().Scenario.ID; again != first.Transcript().Scenario.ID || len(must(s.read()).People[0].Assigned) != 1 {
			t.Errorf("after leaving %s, the scenario became %s", name, again)
		}
		check(session.Close())
	}
}

func TestAPersonCannotContinueAScriptsEpisode(t *testing.T) {
	session, _ := enrol(newStudy(t, ""))
	defer func() { check(session.Close()) }()
	episode, err := session.Play("json", true)
	check(err)
	step(t, episode, env.Search, "a hotel")
	_, err = session.Play("json", false)
	wantError(t, err, "begun by a script")
}

func TestCodesAreNotStored(t *testing.T) {
	s := newStudy(t, "")
	codes := must(s.Invite(0))
	if len(codes) != 18 {
		t.Errorf("24 scenarios, 3 times over, at 4 each gave %d codes", len(codes))
	}
	_, err := s.Invite(0)
	wantError(t, err, "--count")
	for path, text := range contents(s.Dir) {
		if strings.Contains(text, codes[0]) || strings.Contains(text, strings.ReplaceAll(codes[0], "-", "")) {
			t.Errorf("%s holds a code", path)
		}
		if mode := must(os.Stat(path)).Mode().Perm(); mode != privateFile && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
	typed := strings.NewReplacer("0", "o", "1", "l", "-", " – ").Replace(codes[0])
	if must(s.Identify(typed)) != must(s.Identify(codes[0])) {
		t.Errorf("%q is someone else", typed)
	}
	for _, wrong := range []string{"", codes[0][1:], codes[0] + "2", hashCode(codes[0]), must(s.Identify(codes[0]))} {
		if _, err := s.SignIn(wrong); !errors.Is(err, ErrBadCode) {
			t.Errorf("%q gave %v", wrong, err)
		}
	}
}
