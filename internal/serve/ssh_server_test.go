package serve

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	gossh "golang.org/x/crypto/ssh"

	kit "userbench/internal/testkit"
)

func TestOnlyARightCodeSignsInAndNoCodeIsLogged(t *testing.T) {
	s := serve(t, nil)
	typed := func(code string) gossh.AuthMethod {
		return gossh.KeyboardInteractive(func(_, _ string, _ []string, _ []bool) ([]string, error) { return []string{code}, nil })
	}
	for _, wrong := range []gossh.AuthMethod{gossh.Password("hunter2"), gossh.Password(""), typed("hunter2"), gossh.PublicKeys(s.key)} {
		_, err := s.dial(wrong)
		kit.WantError(t, err, "unable to authenticate")
	}
	_, err := s.dial(typed("code-ada"))
	kit.Check(t, err)
	kit.Check(t, s.seat("ada").types("q").sees("Goodbye.\r\n").Wait())
	if got := s.logged(); got != "ada connected\nada left\n" {
		t.Errorf("logged %q", got)
	}
}

func TestNothingButTheProgramIsOffered(t *testing.T) {
	s := serve(t, nil)
	playing, client := s.seat("ada"), s.signIn("ada")
	for name, try := range map[string]func(*gossh.Session) error{
		"a command":   func(session *gossh.Session) error { return session.Start("true") },
		"a subsystem": func(session *gossh.Session) error { return session.RequestSubsystem("sftp") },
		"a variable":  func(session *gossh.Session) error { return session.Setenv("A", "b") },
	} {
		session, err := client.NewSession()
		kit.Check(t, err)
		if try(session) == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	for _, request := range []string{"auth-agent-req@openssh.com", "x11-req", "shell", "exec", "pty-req", "window-change"} {
		if granted, err := playing.SendRequest(request, true, nil); granted || err != nil {
			t.Errorf("%s: granted %v, %v", request, granted, err)
		}
	}
	target, err := net.Listen("tcp", "127.0.0.1:0")
	kit.Check(t, err)
	defer func() { _ = target.Close() }()
	_, err = client.Dial("tcp", target.Addr().String())
	kit.WantError(t, err, "unsupported channel type")
	_, err = client.Listen("tcp", "127.0.0.1:0")
	kit.WantError(t, err, "denied")
	playing.types("a").sees("key a")
}

func TestASessionWithoutATerminalIsToldSo(t *testing.T) {
	session, err := serve(t, nil).signIn("ada").NewSession()
	kit.Check(t, err)
	var told strings.Builder
	session.Stderr = &told
	kit.Check(t, session.Shell())
	kit.WantError(t, session.Wait(), "status 1")
	kit.WantText(t, told.String(), "needs a terminal")
}

func TestWindowSizesAreBounded(t *testing.T) {
	v := serve(t, nil).seat("ada")
	kit.Check(t, v.WindowChange(1<<30, 1<<30))
	kit.Check(t, v.sees("[400 150]").WindowChange(0, 0))
	v.sees("[80 24]")
}

func TestReconnectingTakesOverEvenWhenTheServerIsFull(t *testing.T) {
	s := serve(t, func(l *SSHLimits) { l.Seats = 1 })
	first := s.seat("ada")
	s.visit("bob").sees("server is full")
	second := s.seat("ada")
	first.sees("from another window")
	second.types("q").sees("Goodbye")
	s.seat("bob")
}

func TestAStalledClientIsDroppedAndHoldsNothing(t *testing.T) {
	s := serve(t, func(l *SSHLimits) { l.Write = 300 * time.Millisecond })
	stalled := s.seat("ada").types("#")
	s.seat("bob").types("a").sees("key a")
	kit.WantError(t, stalled.Wait())
	kit.WantText(t, s.logged(), "ada stopped reading")

	s = serve(t, func(l *SSHLimits) { l.Write = time.Hour })
	s.seat("ada").types("#").sees("\x00")
	s.seat("ada").types("a").sees("key a")
}

func TestRedrawsDoNotPutOffTheIdleTimeout(t *testing.T) {
	serve(t, func(l *SSHLimits) { l.Idle = 200 * time.Millisecond }).visit("ada").sees("no key was pressed")
}

func TestTooMuchInputEndsTheSession(t *testing.T) {
	serve(t, func(l *SSHLimits) { l.Input = 100 }).seat("ada").types(strings.Repeat("a", 101)).sees("too much text")
}

func TestAPanicEndsOneSession(t *testing.T) {
	s := serve(t, nil)
	bob := s.seat("bob")
	told, _ := io.ReadAll(s.seat("ada").types("!").out)
	kit.WantText(t, string(told), "Something went wrong")
	kit.WantNoText(t, string(told), "/srv")
	bob.types("a").sees("key a")
	s.seat("ada")
	kit.WantText(t, s.logged(), "ada: internal error: boom at /srv/study")
	bob.sees("server is stopping")
}

func TestConnectionsThatNeverReachTheProgramAreClosed(t *testing.T) {
	silent := func(s *site) net.Conn {
		c, err := net.Dial("tcp", s.address)
		kit.Check(t, err)
		t.Cleanup(func() { _ = c.Close() })
		kit.Check(t, c.SetDeadline(time.Now().Add(20*time.Second)))
		return c
	}
	_, err := io.ReadAll(silent(serve(t, func(l *SSHLimits) { l.Handshake = 50 * time.Millisecond })))
	kit.Check(t, err)

	s := serve(t, func(l *SSHLimits) { l.Waiting = 2 })
	playing, oldest, signedIn := s.seat("ada"), silent(s), s.signIn("ada")
	silent(s)
	s.seat("bob")
	_, err = io.ReadAll(oldest)
	kit.Check(t, err)
	kit.WantError(t, signedIn.Wait())
	playing.types("a").sees("key a")
}

func TestOneConnectionHasFewSessions(t *testing.T) {
	client := serve(t, nil).signIn("ada")
	for range maxChannels {
		_, err := client.NewSession()
		kit.Check(t, err)
	}
	_, err := client.NewSession()
	kit.WantError(t, err, "too many sessions")
}

func TestTheHostKeyPersistsAndIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	fingerprint := func() string {
		key, err := HostKey(path)
		kit.Check(t, err)
		info, err := os.Stat(path)
		if kit.Check(t, err); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("mode %v", info.Mode())
		}
		return gossh.FingerprintSHA256(key.PublicKey())
	}
	first := fingerprint()
	text, err := os.ReadFile(path)
	kit.Check(t, err)
	kit.Check(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600))
	kit.Check(t, os.Chmod(path, 0o644))
	if fingerprint() != first {
		t.Error("the key changed")
	}
	kit.Check(t, os.WriteFile(path, text[:40], 0o600))
	_, err = HostKey(path)
	kit.WantError(t, err, path, "restore it")
}
