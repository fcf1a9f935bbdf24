package study

import (
	"errors"
	"strings"
	"testing"

	"userbench/env"
)

func TestThePathFromConsentToCompletion(t *testing.T) {
	s := newStudy(t, "people.episodes = 2")
	code := must(s.Invite(1))[0]
	seat := must(s.SignIn(" " + strings.ToLower(strings.ReplaceAll(code, "-", " "))))
	defer func() { check(seat.Close()) }()
	if _, err := s.SignIn(code); !errors.Is(err, ErrSeatTaken) {
		t.Errorf("a second sign-in gave %v", err)
	}
	var path []string
	for stage := must(seat.Stage()); stage.Step != Finished; stage = must(seat.Stage()) {
		path = append(path, string(stage.Step))
		if _, err := seat.Debriefs(); !errors.Is(err, ErrWrongStage) {
			t.Errorf("debriefs at %s gave %v", stage.Step, err)
		}
		switch stage.Step {
		case Consent:
			check(seat.Consent(len(path) > 1))
		case Instructions:
			if !strings.HasPrefix(stage.Text, "Please work alone") || !strings.HasSuffix(stage.Text, env.Instructions(s.frozen.Scenarios[0], s.Settings.Rules)) {
				t.Errorf("the instructions are %q", stage.Text)
			}
			check(seat.Begin())
		case Reason:
			check(seat.SaveReason(""))
		default:
			episode, audience, err := seat.Play("json", false)
			check(err)
			header := episode.Transcript().Header
			if practice := stage.Step == Practice; audience.Debrief != practice || (header.Excluded == "practice") != practice || header.Player.Name != seat.Pseudonym {
				t.Errorf("%s has audience %+v, player %v and exclusion %q", stage.Step, audience, header.Player, header.Excluded)
			}
			step(t, episode, env.Finish, "")
		}
	}
	if got := strings.Join(path, " "); got != "consent consent instructions practice episode reason episode reason" {
		t.Errorf("the path was %s", got)
	}
	if first := must(seat.Stage()); first.CompletionCode == "" || first != must(seat.Stage()) || len(must(seat.Debriefs())) != 2 {
		t.Errorf("the end is %+v", first)
	}
}

func TestLeavingLosesNoTurn(t *testing.T) {
	s := newStudy(t, "people.practice = 0")
	seat, code := enrol(s)
	step(t, open(seat), env.Search, "a hotel")
	check(seat.Close())
	seat = must(s.SignIn(code))
	defer func() { check(seat.Close()) }()
	if stage := must(seat.Stage()); stage != (Stage{Step: Episode, Number: 1, Of: 4, Begun: true}) || len(open(seat).Transcript().Turns) != 1 {
		t.Errorf("came back to %+v", stage)
	}
}
