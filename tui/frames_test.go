package tui

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"userbench/transcripts"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.shrinktime", "2s")
	os.Exit(m.Run())
}

var styles = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// checkFrame fails if the frame overflows the window, or holds any control but a style.
func checkFrame(t interface{ Fatalf(string, ...any) }, a *app) {
	frame := a.View()
	if frame == "" {
		return
	}
	lines := strings.Split(frame, "\n")
	if len(lines) != a.size.height {
		t.Fatalf("%d lines at %v", len(lines), a.size)
	}
	if a.size.width >= smallest.width && a.size.height >= smallest.height {
		// The root would cut a screen that overflowed, and so hide the fault.
		if lines = a.top().view(a.size); len(lines) > a.size.height {
			t.Fatalf("the screen drew %d lines at %v", len(lines), a.size)
		}
	}
	for _, line := range lines {
		if cells(line) > a.size.width || strings.ContainsFunc(styles.ReplaceAllString(line, ""), unicode.IsControl) {
			t.Fatalf("at %v: %q", a.size, line)
		}
	}
}

// fumble presses keys, sends lines and resizes at random, and checks every frame.
func fumble(rt *rapid.T, p *person, keys, lines []string) {
	for range rapid.IntRange(1, 25).Draw(rt, "moves") {
		switch rapid.IntRange(0, 3).Draw(rt, "kind") {
		case 0:
			p.resize(rapid.IntRange(0, 220).Draw(rt, "width"), rapid.IntRange(0, 70).Draw(rt, "height"))
		case 1:
			p.pastes(rapid.SampledFrom(lines).Draw(rt, "line")).press("enter")
		default:
			p.press(rapid.SampledFrom(keys).Draw(rt, "key"))
		}
		if p.quit {
			return
		}
		if checkFrame(rt, p.app); p.onFrame != nil {
			p.onFrame()
		}
	}
}

func TestNoFrameOverflowsAnySize(t *testing.T) {
	keys := []string{"tab", "tab", "shift+tab", "enter", "esc", "up", "down", "left", "right", "pgup", "end", "s", "r", "f", "d", "x", "y", "b", "2", "?", "/"}
	lines := []string{
		"/search flight", "/search hotel", "P1", "P3", "/answer F5", "/answer H4", "/finish", "fail", "/options hotel cost<0", "/note " + strings.Repeat("長い👩‍👩‍👧", 40),
		strings.Repeat("a-b-", 200), "\x1b]0;title\x07\x1b[2J\u009b1m\b\r\nnext", "/\x1b[31mred",
	}
	rapid.Check(t, func(rt *rapid.T) {
		p, _ := playing(t, rapid.SampledFrom([]transcripts.View{transcripts.Blind, transcripts.Tracked, transcripts.Open}).Draw(rt, "view"))
		if rapid.Bool().Draw(rt, "searched") {
			p.says("/search flight", "/search hotel", "/answer F2")
		}
		fumble(rt, p, keys, lines)
	})
}
