//go:build unix

package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	gossh "golang.org/x/crypto/ssh"

	"userbench/internal/testkit"
)

// hostedStudy is a study of one episode and no practice, served by the real program on loopback.
type hostedStudy struct {
	testing.TB
	dir, address string
	codes        []string
	server       *exec.Cmd
	log          strings.Builder
}

func hostStudy(t testing.TB, people int) *hostedStudy {
	h := &hostedStudy{TB: t, dir: t.TempDir()}
	testkit.Write(t, h.dir, "s/study.toml", "scenarios.count = 2\npeople.episodes = 1\npeople.practice = 0\n")
	codes, err := h.command(binary, "study", "invite", "s", "--count", strconv.Itoa(people)).Output()
	testkit.Check(t, err)
	h.codes = strings.Fields(string(codes))
	h.start()
	return h
}

func (h *hostedStudy) command(program string, args ...string) *exec.Cmd {
	// The limit only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = h.dir, append(isolated(h, h.dir), "TERM=xterm-256color")
	h.Cleanup(cancel)
	return cmd
}

func (h *hostedStudy) start() {
	server := h.command(binary, "study", "serve", "s")
	h.server, server.Stderr = server, &h.log
	out, err := server.StdoutPipe()
	testkit.Check(h, err)
	testkit.Check(h, server.Start())
	h.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	if h.address = strings.TrimSpace(line); err != nil || !strings.HasPrefix(h.address, "127.0.0.1:") {
		h.Fatalf("the first line is %q: %v", line, err)
	}
}

func (h *hostedStudy) stop(signal syscall.Signal) (status int) {
	testkit.Check(h, h.server.Process.Signal(signal))
	_ = h.server.Wait()
	return h.server.ProcessState.ExitCode()
}

// caller is a participant's end of a connection. After an error it does nothing, so goroutines can use it.
type caller struct {
	in      io.Writer
	out     *bufio.Reader
	hostKey string
	err     error
}

func (h *hostedStudy) call(code string) *caller {
	c := &caller{}
	c.err = func() error {
		client, err := gossh.Dial("tcp", h.address, &gossh.ClientConfig{User: "me", Auth: []gossh.AuthMethod{gossh.Password(code)},
			HostKeyCallback: func(_ string, _ net.Addr, key gossh.PublicKey) error {
				c.hostKey = gossh.FingerprintSHA256(key)
				return nil
			}})
		if err != nil {
			return err
		}
		h.Cleanup(func() { _ = client.Close() })
		session, err := client.NewSession()
		if err != nil {
			return err
		}
		// The pipes fail only on a session that has started.
		c.in, _ = session.StdinPipe()
		out, _ := session.StdoutPipe()
		c.out = bufio.NewReader(out)
		if err := session.RequestPty("xterm", 24, 80, nil); err != nil {
			return err
		}
		return session.Shell()
	}()
	return c
}

// does types keys, and reads until some text comes.
func (c *caller) does(keys, until string) *caller {
	if c.err != nil {
		return c
	}
	fmt.Fprint(c.in, keys)
	var seen strings.Builder
	for !strings.HasSuffix(seen.String(), until) {
		b, err := c.out.ReadByte()
		if err != nil {
			c.err = fmt.Errorf("%q never came (%w):\n%s", until, err, seen.String())
			break
		}
		seen.WriteByte(b)
	}
	return c
}

func (c *caller) enrols() *caller {
	return c.does("", "I agree").does("y", "Instructions").does("G\r", "This one counts").does("\r", "turn 0/20")
}

func (c *caller) returns(turn string) *caller { return c.does("", "Welcome back").does("\r", turn) }

func TestNoTurnIsLostToATakeoverOrARestart(t *testing.T) {
	t.Parallel()
	h := hostStudy(t, 1)
	first := h.call(h.codes[0]).enrols().does("hello\r", "turn 1/20")
	testkit.Check(t, first.err)
	testkit.Check(t, h.call(h.codes[0]).returns("turn 1/20").does("hello\r", "turn 2/20").err)
	testkit.Check(t, first.does("", "\x1b[?1049l").does("", "another window").err)
	h.stop(syscall.SIGKILL)

	h.start()
	third := h.call(h.codes[0]).returns("turn 2/20").does("hello\r", "turn 3/20")
	if status := h.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d", status)
	}
	testkit.Check(t, third.does("", "\x1b[?1049l").does("", "server is stopping").err)

	h.start()
	testkit.WantError(t, h.call("WRONG-GUESS").err, "unable to authenticate")
	last := h.call(h.codes[0]).returns("turn 3/20").does("/finish\r", "Finish with no").does("\r", "is over").does("\r", "Why did you")
	testkit.Check(t, last.does("\r", "DONE-").does("q", "\x1b[?1049l").does("", "Completion code: DONE-").err)
	if last.hostKey != first.hostKey {
		t.Error("the host key changed")
	}
	h.stop(syscall.SIGINT)
	testkit.WantText(t, h.log.String(), first.hostKey, "moved to a new connection")
	testkit.WantNoText(t, h.log.String(), h.codes[0], "WRONG")
	verified, err := h.command(binary, "verify", "s/episodes").Output()
	testkit.Check(t, err)
	testkit.WantText(t, string(verified), "4 turns, finished")
}

func TestTheOpenSSHClient(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("ssh is not installed")
	}
	t.Parallel()
	h := hostStudy(t, 1)
	askpass := testkit.Write(t, h.dir, "askpass", "#!/bin/sh\necho \"$CODE\"\n")
	testkit.Check(t, os.Chmod(askpass, 0o700))
	ssh := func(code string, args ...string) *exec.Cmd {
		cmd := h.command("ssh", append([]string{
			"-F", os.DevNull, "-o", "UserKnownHostsFile=" + filepath.Join(h.dir, "known"), "-o", "StrictHostKeyChecking=accept-new",
			"-o", "PubkeyAuthentication=no", "-o", "NumberOfPasswordPrompts=1", "ssh://anyone@" + h.address,
		}, args...)...)
		cmd.Env = append(cmd.Env, "SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force", "CODE="+code)
		return cmd
	}
	target, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	defer func() { _ = target.Close() }()
	for want, cmd := range map[string]*exec.Cmd{
		"Permission denied":             ssh("wrong"),
		"needs a terminal":              ssh(h.codes[0], "-T"),
		"exec request failed":           ssh(h.codes[0], "true"),
		"subsystem request failed":      ssh(h.codes[0], "-s", "sftp"),
		"stdio forwarding failed":       ssh(h.codes[0], "-W", target.Addr().String()),
		"remote port forwarding failed": ssh(h.codes[0], "-N", "-o", "ExitOnForwardFailure=yes", "-R", "127.0.0.1:0:"+target.Addr().String()),
	} {
		output, err := cmd.CombinedOutput()
		testkit.WantError(t, err)
		testkit.WantText(t, string(output), want)
	}

	visit := func(method string, play func(*caller) *caller) {
		cmd := ssh(h.codes[0], "-o", "PreferredAuthentications="+method)
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
		testkit.Check(t, err)
		defer terminal.Close()
		testkit.Check(t, play(&caller{in: terminal, out: bufio.NewReader(terminal)}).does("\x03", "Your place is saved").err)
		_, _ = io.Copy(io.Discard, terminal)
		testkit.Check(t, cmd.Wait())
	}
	visit("password", func(c *caller) *caller { return c.enrols().does("hello\r", "turn 1/20") })
	visit("keyboard-interactive", func(c *caller) *caller { return c.returns("turn 1/20") })
}

func TestAStudyOnThisComputersTerminal(t *testing.T) {
	w := newWorkplace(t)
	testkit.Write(t, w.dir, "s/study.toml", "scenarios.count = 1\npeople.episodes = 1\npeople.practice = 0\n")
	code := strings.Fields(w.run(0, "", "study", "invite", "s", "--count", "1"))[0]
	at := func(term *terminal) *caller { return &caller{in: term.pty, out: bufio.NewReader(term.pty)} }

	term := w.terminal("study", "play", "s", "--code", code)
	c := at(term).enrols()
	testkit.WantText(t, w.run(1, "", "study", "play", "s", "--code", code), "in use in another window")
	testkit.Check(t, c.does("\x03", "\x1b[?1049l").does("", "Your place is saved").err)
	term.exit()

	term = w.terminal("study", "play", "s", "--code", code, "--plain")
	c = at(term).does("", "when you are ready").does("\n", "Episode 1 of 1, turn 1 of 20: ").does("/finish\n", "same line again")
	testkit.Check(t, c.does("/finish\n", "Why did you").does("\n", "Completion code: DONE-").err)
	term.exit()
}
