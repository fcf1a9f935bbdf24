package tui

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

// readsOf is what Bubble Tea would read, if chunks came a gap apart on a fake clock.
func readsOf(t *testing.T, gap time.Duration, chunks ...string) (reads []string) {
	synctest.Test(t, func(t *testing.T) {
		source, keyboard := io.Pipe()
		go func() {
			for _, chunk := range chunks {
				_, _ = io.WriteString(keyboard, chunk)
				time.Sleep(gap)
			}
			_ = keyboard.Close()
		}()
		in, buffer := newInput(t.Context(), source), make([]byte, 256)
		for {
			n, err := in.Read(buffer)
			if err != nil {
				return
			}
			reads = append(reads, string(buffer[:n]))
		}
	})
	return reads
}

func TestInputMarksOnlyPastes(t *testing.T) {
	marked := func(text string) string { return ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd }
	for want, chunks := range map[string][]string{
		marked("a\rb\rc\r"):       {"a\rb\rc\r"},
		marked("one\r\ntwo\r\n"):  {"one\r", "\ntw", "o", "\r\n"},
		marked("\rone\r"):         {"\rone\r"},
		marked("x\ry") + "\r":     {ansi.BracketedPasteStart + "x\r", "y" + ansi.BracketedPasteEnd + "\r"},
		"one line\r":              {"one line\r"},
		"\t\x1b[B\ry":             {"\t\x1b[B\ry"},
		"\x1b[A" + marked("a\nb"): {"\x1b[Aa\nb"},
	} {
		if got := strings.Join(readsOf(t, time.Millisecond, chunks...), ""); got != want {
			t.Errorf("%q came as %q; want %q", chunks, got, want)
		}
	}
	if got := strings.Join(readsOf(t, 30*time.Millisecond, "a", "\r", "b", "\r"), ""); got != "a\rb\r" {
		t.Errorf("quick typing came as %q", got)
	}
}

func TestInputKeepsMouseEventsWhole(t *testing.T) {
	for _, wheel := range []string{"\x1b[<65;100;20M", "\x1b[Ma!!"} {
		flood := strings.Repeat(wheel, 500)
		for cut := range len(wheel) {
			reads := readsOf(t, 200*time.Millisecond, wheel+wheel[:cut], wheel[cut:]+flood)
			for _, read := range reads {
				if strings.ReplaceAll(read, wheel, "") != "" {
					t.Fatalf("cut at %d, a read was %q", cut, read)
				}
			}
			if got := strings.Count(strings.Join(reads, ""), wheel); got != 502 {
				t.Errorf("cut at %d, %d events came; want 502", cut, got)
			}
		}
	}
}

func FuzzMarkPastes(f *testing.F) {
	f.Add([]byte("a\rb\x1b[<65;1;1M\x1b\r\xff"))
	f.Fuzz(func(t *testing.T, burst []byte) {
		if bytes.Contains(burst, []byte("\x1b[20")) {
			t.Skip()
		}
		unmark := strings.NewReplacer(ansi.BracketedPasteStart, "", ansi.BracketedPasteEnd, "")
		if got := unmark.Replace(string(markPastes(burst))); got != string(burst) {
			t.Errorf("%q became %q", burst, got)
		}
	})
}

func TestDisputedClustersAreDrawnSimply(t *testing.T) {
	for text, want := range map[string]string{
		"👍🏽": "👍", "👨\u200d👩\u200d👧": "👨", "🇵🇹": "PT", "❤\ufe0f": "❤ ", "e\u0301": "é",
		"a\u202eb\u200b": "ab", "日本 ไม่ ★": "日本 ไม่ ★", "\x1b[1m👍🏽\x1b[0m": "\x1b[1m👍\x1b[0m",
	} {
		if got := steady(text); got != want || cells(got) != cells(text) {
			t.Errorf("%+q is drawn as %+q; want %+q, in %d cells", text, got, want, cells(text))
		}
	}
	p, _ := playing(t, transcripts.Tracked)
	p.says("Nice 👍🏽").sees("Nice 👍").doesNotSee("🏽")
	kit.WantText(t, p.app.top().(*playScreen).snapshot.Turns[0].Content, "👍🏽")
}

func TestMouseKeyReleasesAndRetakes(t *testing.T) {
	p := atHome(t, tripSetup(t))
	for _, want := range []tea.Msg{tea.DisableMouse(), tea.EnableMouseCellMotion()} {
		if got := p.app.press(tea.KeyMsg{Type: tea.KeyF3})(); got != want {
			t.Errorf("f3 sent %T; want %T", got, want)
		}
	}
}

func TestRemoteTerminalCannotSuspend(t *testing.T) {
	p := atHome(t, tripSetup(t))
	remote, stop := openTerminal(t.Context(), strings.NewReader(""), io.Discard)
	defer stop()
	p.app.terminal = remote
	if p.app.press(tea.KeyMsg{Type: tea.KeyCtrlZ}) != nil {
		t.Error("ctrl+z would stop the server")
	}
}

func TestSuspensionStopsTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, episode := playing(t, transcripts.Tracked)
		time.Sleep(7 * time.Second)
		restart := p.app.stopClock()
		time.Sleep(time.Hour)
		restart()
		p.sees("0:07")
		if got := episode.Thinking(); got != 7*time.Second {
			t.Errorf("thinking took %v; want 7s", got)
		}
	})
}
