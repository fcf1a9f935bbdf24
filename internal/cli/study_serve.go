package cli

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	gossh "golang.org/x/crypto/ssh"

	"userbench/internal/serve"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/tui"
)

func studyServeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Host a study over SSH, so that participants install nothing",
		Long: `Host a study over SSH, so that participants install nothing.

The first line printed is HOST:PORT. Any user name will do, and the invitation code is the
password. The log goes to stderr.`,
		Example: `  userbench study serve pilot
  userbench study serve pilot --listen 0.0.0.0:2222`,
	}
	listen := textFlag(cmd, "listen", "listen on this `HOST:PORT` (default: 127.0.0.1 and a free port)", cobra.NoFileCompletions)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.study(args[0])
		if err != nil {
			return err
		}
		if err := s.Check(); err != nil {
			return studyError(err)
		}
		return a.serveStudy(cmd.Context(), s, *listen)
	}
	return cmd
}

func (a *app) serveStudy(ctx context.Context, s *study.Study, address string) error {
	key, err := serve.HostKey(s.HostKeyPath())
	if err != nil {
		return err
	}
	listener, err := listenForParticipants(address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	// A log that is piped to a program which has gone must not end everyone's session.
	signal.Ignore(syscall.SIGPIPE)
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
}

func listenForParticipants(address string) (net.Listener, error) {
	if address == "" {
		address = "127.0.0.1:0"
	}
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
