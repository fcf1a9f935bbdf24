package study

import (
	"testing"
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
