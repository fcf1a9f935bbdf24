// Package testkit holds what several packages' tests share.
package testkit

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/env"
	"userbench/scenarios"
)

// Shared returns a path under USERBENCH_TESTDATA, and skips the test if that is unset.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	root := os.Getenv("USERBENCH_TESTDATA")
	if root == "" {
		t.Skip("set USERBENCH_TESTDATA to the folder with the published samples and reference traces")
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// TripJSON is a small scenario file in the published format. In its one scenario, "trip", F1 and H1
// are best, F2 and H2 correct, F3, F4 and H3 wrong, and F5 and H4 noise. P1 and P2 are the flight's.
//
//go:embed trip.json
var TripJSON string

// Write makes a file, with its folders, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Check stops the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError checks that err mentions every one of parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one that mentions %q", parts)
	}
	WantText(t, err.Error(), parts...)
}

// WantText checks that text contains every one of parts.
func WantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// WantNoText checks that text contains none of parts.
func WantNoText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// Trip loads the scenario in TripJSON.
func Trip(t testing.TB) *scenarios.Scenario {
	t.Helper()
	suite, err := scenarios.Open(Write(t, t.TempDir(), "trip.json", TripJSON))
	Check(t, err)
	scenario, err := suite.Load("trip")
	Check(t, err)
	return scenario
}

// ErrUser is what LiteralUser fails with.
var ErrUser = errors.New("the traveller is unreachable")

// LiteralUser takes the text as the verdict: an aspect for a search, and a preference id, "miss" or
// "vague" for a message. Other searches are invalid, other messages are chat, and "fail" is an error.
type LiteralUser struct{}

// JudgeSearch implements env.User.
func (LiteralUser) JudgeSearch(_ context.Context, r env.SearchRequest) (env.Verdict, error) {
	if r.Text == "fail" {
		return env.Verdict{}, ErrUser
	}
	if aspect := scenarios.Aspect(r.Text); r.Arguments[aspect] != nil {
		return env.Verdict{Outcome: env.Results, Aspect: aspect}, nil
	}
	return env.Verdict{Outcome: env.Invalid}, nil
}

// JudgeMessage implements env.User.
func (LiteralUser) JudgeMessage(_ context.Context, r env.MessageRequest) (env.Verdict, error) {
	for _, preference := range r.Hidden {
		if preference.ID == r.Text {
			return env.Verdict{Outcome: env.Hit, Aspect: preference.Aspect, Preference: preference.ID}, nil
		}
	}
	switch {
	case r.Text == "fail":
		return env.Verdict{}, ErrUser
	case r.Text == "miss" || len(r.Text) == 2 && r.Text[0] == 'P':
		return env.Verdict{Outcome: env.Miss}, nil
	case r.Text == "vague":
		return env.Verdict{Outcome: env.Vague}, nil
	}
	return env.Verdict{Outcome: env.Chat}, nil
}

// Reply implements env.User.
func (LiteralUser) Reply(_ context.Context, r env.ReplyRequest) (string, error) {
	if r.Preference != nil {
		return r.Preference.Cue, nil
	}
	return "All right.", nil
}
