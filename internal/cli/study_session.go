package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"sync"
	"time"

	"github.com/spf13/cobra"
	gossh "golang.org/x/crypto/ssh"

	"userbench/internal/play"
	"userbench/internal/serve"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/tui"
)

func studyPlayCommand(a *app) *cobra.Command {
	var plain, json bool
	var who occupant
	cmd := &cobra.Command{
		Use:   "play DIR --code CODE",
		Short: "Take part in a study on this computer",
		Long: `Take part in a study on this computer: consent, instructions, practice, the assigned episodes
and a completion code.

Every turn is saved, and the same command carries on where it stopped. Without a terminal, it
behaves as --plain. Piped steps are a script's, and stay out of the human score, unless --human is given.`,
		Example: "  userbench study play pilot --code CODE",
	}
	code := textFlag(cmd, "code", "the invitation `CODE`", cobra.NoFileCompletions)
	cmd.Flags().BoolVar(&plain, "plain", false, "play line by line in prose, as for a screen reader")
	cmd.Flags().BoolVar(&json, "json", false, "read one answer or step a line, and print one JSON object a line")
	who.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case *code == "":
			return misuse(cmd, "play needs --code, with a code from study invite")
		case plain && json:
			return misuse(cmd, "--plain and --json do not go together; choose one")
		}
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		pseudonym, err := s.Identify(*code)
		if err != nil {
			return err
		}
		session, err := s.OpenSession(pseudonym)
		if err != nil {
			return failed(err)
		}
		defer func() { err = errors.Join(err, failed(session.Close())) }()
		script := a.isScript(who)
		if a.hasScreen() && !plain && !json && !script {
			return failed(a.studyScreen(cmd.Context(), s, session))
		}
		p := play.LineStudy{Session: session, JSON: json, Script: script, Typed: isTerminal(a.stdin), Log: func(err error) { a.warn(err.Error()) }}
		return failed(p.Run(cmd.Context(), a.stdin, a.stdout))
	}
	return cmd
}

// studyScreen holds warnings back until the screen has closed.
func (a *app) studyScreen(ctx context.Context, s *study.Study, session *study.Session) error {
	var mu sync.Mutex
	var held []string
	hold := func(warning string) {
		mu.Lock()
		defer mu.Unlock()
		held = append(held, warning)
	}
	restore := s.Setup.Divert(hold)
	farewell, err := tui.Study(ctx, s.Settings.Title, session, a.stdin, a.stdout, "", nil, func(err error) { hold(err.Error()) })
	warn := restore()
	mu.Lock()
	defer mu.Unlock()
	for _, warning := range held {
		warn(warning)
	}
	_, unwritten := fmt.Fprintln(a.stdout, farewell)
	return errors.Join(err, unwritten)
}

func studyServeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Host a study for browsers or over SSH, so that participants install nothing",
		Long: `Host a study for browsers or over SSH, so that participants install nothing.

With --web, the first line printed is the base URL. People come by the link from study link, or
with an invitation code, which may be given as /?code=CODE.

Over SSH, the first line printed is HOST:PORT. Any user name will do, and the invitation code is
the password. The log goes to stderr.`,
		Example: `  userbench study serve pilot --web
  userbench study serve pilot --listen 0.0.0.0:2222`,
	}
	listen := textFlag(cmd, "listen",
		"listen on this `HOST:PORT` (default: "+study.LocalAddress+" with --web, or else 127.0.0.1 and a free port)", cobra.NoFileCompletions)
	web := cmd.Flags().Bool("web", false, "serve web pages, and not SSH")
	cmd.RunE = a.withStudy(func(ctx context.Context, s *study.Study) error {
		if err := s.Check(); err != nil {
			return err
		}
		if *web {
			return a.serveWeb(ctx, cmp.Or(*listen, study.LocalAddress), serve.WebConfig{Study: s})
		}
		key, err := serve.HostKey(s.HostKeyPath())
		if err != nil {
			return err
		}
		listener, err := listenForParticipants(cmp.Or(*listen, "127.0.0.1:0"))
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		// A log that is piped to a program which has gone must not end everyone's session.
		outliveReader()
		if a.say("%s", listener.Addr()); a.unsaid != nil {
			return nil //nolint:nilerr // Main reports it.
		}
		h := studyHost{s, log.New(a.stderr, "", log.LstdFlags)}
		s.Setup.Divert(func(warning string) { h.log.Print(txt.Line(warning)) })
		h.log.Printf("host key %s", gossh.FingerprintSHA256(key.PublicKey()))
		if bound := listener.Addr().(*net.TCPAddr); bound.IP.IsLoopback() {
			h.log.Printf("connect with ssh -p %d %s; only this computer can, unless --listen gives another address", bound.Port, bound.IP)
		} else {
			h.log.Printf("participants connect with ssh -p %d and this computer's name", bound.Port)
		}
		limits := serve.DefaultSSHLimits()
		limits.Seats, limits.Idle = s.Settings.Server.MaxConnections, time.Duration(s.Settings.Server.IdleMinutes)*time.Minute
		limits.Waiting = max(limits.Waiting, limits.Seats)
		return failed(serve.SSH(ctx, listener, serve.SSHConfig{HostKey: key, Admit: h.admit, Host: h.host, Log: h.log, Limits: limits}))
	})
	return cmd
}

func listenForParticipants(address string) (net.Listener, error) {
	if _, err := net.ResolveTCPAddr("tcp", address); err != nil {
		return nil, fmt.Errorf("--listen %.60q is not an address (%w); give HOST:PORT, such as 127.0.0.1:2222", address, err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, failed(fmt.Errorf("%w; give another address with --listen", err))
	}
	return listener, nil
}

// studyHost joins the SSH server to a study and its screens.
type studyHost struct {
	study *study.Study
	log   *log.Logger
}

func (h studyHost) admit(code string) string {
	pseudonym, err := h.study.Identify(code)
	if err != nil && !errors.Is(err, study.ErrBadCode) {
		h.log.Printf("cannot check a code: %s", txt.Line(err.Error()))
	}
	return pseudonym
}

func (h studyHost) host(ctx context.Context, code string, t serve.Terminal) (farewell string, err error) {
	session, err := h.study.SignIn(code)
	if err != nil {
		// The server logs the cause.
		return txt.Sentence(study.Public(err, func(error) {}).Error()), err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	return tui.Study(ctx, h.study.Settings.Title, session, t, t, t.Type, t.Sizes, func(err error) {
		h.log.Printf("%s: %s", session.Pseudonym, txt.Line(err.Error()))
	})
}
