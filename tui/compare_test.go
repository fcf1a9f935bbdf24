package tui

import (
	"bytes"
	"os"
	"testing"

	kit "userbench/internal/testkit"
)

func TestAPreferenceIsKeptChangedAndShownOnReturn(t *testing.T) {
	d := tripSetup(t)
	ada, bob := recorded(t, d, "ada", someSteps...).Path(), recorded(t, d, "bob", "[answer] F3", "[answer] H3").Path()
	unfinished := recorded(t, d, "cy", someSteps[0]).Path()
	before, err := os.ReadFile(ada)
	kit.Check(t, err)
	comparing := func(paths ...string) *person {
		logs, err := d.ReadAndMarkSeen(paths...)
		kit.Check(t, err)
		return sitDown(t, d, func(a *app) screen { return newComparison(a, paths, logs) })
	}
	comparing(ada, bob).sees("1 prefer left", "x clear").doesNotSee("You prefer").press("0").sees("You prefer neither").press("1", "end").sees("You prefer the left")
	comparing(bob, ada).sees("You prefer the right").press("x").doesNotSee("You prefer")
	comparing(ada, bob).doesNotSee("You prefer").press("2")
	d.Config.Play.Player = "another"
	comparing(ada, bob).doesNotSee("You prefer")
	comparing(ada, unfinished).press("1").sees("not finished").doesNotSee("You prefer")
	if after, _ := os.ReadFile(ada); !bytes.Equal(before, after) {
		t.Error("the transcript changed")
	}
}
