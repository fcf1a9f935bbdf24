package study

import (
	"os"
	"testing"

	"userbench/env"
	"userbench/internal/setup"
	"userbench/internal/testkit"
)

func TestFrozenStudyOutlivesNewDefaultsAndKeys(t *testing.T) {
	s := newStudy(t, "user.max_tokens = 2048")
	session, _ := enrol(s)
	check(session.Close())
	frozen := must(s.plan())
	delete(frozen.Design, "user.protocol")
	check(writeJSON(s.path(frozenFile), frozen))

	if got := must(rewrite(s, "")).Settings.User.MaxTokens; got != 2048 {
		t.Errorf("the cap became %d", got)
	}
	_, err := rewrite(s, "user.protocol = 'paper'")
	wantError(t, err, `user.protocol = "lenient"`)
	if got := newStudy(t, "").Settings.User.MaxTokens; got != 16384 {
		t.Errorf("a new study's cap is %d", got)
	}
}

func TestAStudyFrozenWithoutARuleGoesOnWithoutIt(t *testing.T) {
	settings := "user = { name = 'tiny', base_url = '" + testkit.NewModel(t).URL + "' }\n"
	local := must(setup.LoadConfig(setup.Sources{Defaults: must(os.ReadFile("../../config.toml"))}))
	s := must(Open(newStudy(t, settings+"rules = { max_subjects = 0, conversation = false }").Dir, local))
	session, code := enrol(s)
	check(session.Close())
	testkit.WantNoText(t, string(must(os.ReadFile(s.path(frozenFile)))), "max_subjects", "rules.conversation")

	_, err := rewrite(s, settings+"rules.max_subjects = 1")
	wantError(t, err, "no rules.max_subjects")
	must(rewrite(s, settings))
	session = must(must(Open(s.Dir, local)).SignIn(code))
	defer func() { check(session.Close()) }()
	want := env.DefaultSettings()
	want.MaxSubjects, want.Conversation = 0, false
	if got := open(session).Transcript().Settings; got != want {
		t.Errorf("it goes on under %+v", got)
	}
}

func TestANewStudyStatesTheRuleOnSubjects(t *testing.T) {
	s := newStudy(t, "")
	testkit.WantText(t, must(s.plan()).instructions(s.Settings), "A message counts for one subject")
}
