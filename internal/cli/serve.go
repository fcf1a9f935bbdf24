package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"userbench/internal/serve"
	"userbench/internal/setup"
)

type serveFlags struct {
	*app
	mcp, noRecord, exitWithStdin bool
}

func serveCommand(a *app) *cobra.Command {
	s := &serveFlags{app: a}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Let outside agents play, over HTTP or MCP",
		Long: `Let outside agents play, over HTTP or MCP.

The first line printed is the base URL, and /openapi.json describes the routes. To listen
beyond this machine, set ` + serve.TokenEnv + `; clients send it as a bearer token.
With --mcp, serve speaks the Model Context Protocol on stdin and stdout instead.`,
		Example: `  userbench serve --listen 127.0.0.1:8000
  userbench serve --split train --no-record
  userbench serve --mcp --out ~/userbench-runs`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if s.noRecord {
				a.overrides = append(a.overrides, setup.Override{Flag: "--no-record", Key: "serve.record", Value: "false"})
			}
			if s.mcp && cmd.Flags().Changed("listen") {
				return misuse(cmd, "--mcp uses stdin and stdout; leave out --listen")
			}
			loaded, err := a.setup()
			if err != nil {
				return err
			}
			if s.mcp && cmd.Flags().Changed("view") {
				loaded.Config.Serve.MCPView = loaded.Config.Serve.View
			}
			via, run := "http", s.overHTTP
			if s.mcp {
				via, run = "mcp", s.overMCP
			}
			pool, err := serve.NewPool(loaded, via)
			if err != nil {
				return err
			}
			defer pool.Close()
			return run(cmd.Context(), pool)
		},
	}
	a.selectionFlags(cmd)
	a.episodeFlags(cmd)
	a.settings(cmd,
		setting{name: "listen", key: "serve.listen", usage: "listen on this `HOST:PORT` (default: 127.0.0.1 and a free port)", complete: words()},
		setting{name: "view", key: "serve.view", usage: "`VIEW` that replies hold: blind, tracked or open (default: tracked, or blind with --mcp)", complete: words("blind", "tracked", "open")},
		setting{name: "player", key: "serve.player", usage: "record episodes under this `NAME`, unless the client gives one (default: a new agent for each server and client)", complete: words()},
	)
	cmd.Flags().BoolVar(&s.mcp, "mcp", false, "speak MCP on stdin and stdout, in place of HTTP")
	cmd.Flags().BoolVar(&s.noRecord, "no-record", false, "write no transcripts, as for training")
	cmd.Flags().BoolVar(&s.exitWithStdin, "exit-with-stdin", false, "shut down when stdin closes, so that the server never outlives the program that started it")
	return cmd
}

func (s *serveFlags) overHTTP(ctx context.Context, pool *serve.Pool) error {
	front, err := serve.Listen(pool, os.Getenv(serve.TokenEnv))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.exitWithStdin {
		go func() {
			_, _ = io.Copy(io.Discard, s.stdin) // a stdin that fails is as good as closed
			stop()
		}()
	}
	outliveReader()
	if s.say("%s", front.URL()); s.unsaid != nil {
		stop()
	}
	s.sayWhereToWatch(pool)
	return failed(front.Serve(ctx))
}

func (s *serveFlags) overMCP(ctx context.Context, pool *serve.Pool) error {
	outliveReader()
	s.sayWhereToWatch(pool)
	return failed(serve.MCP(ctx, pool, s.stdin, s.stdout))
}

// outliveReader keeps a write to a dead parent's pipe from killing the server before it has shut down.
func outliveReader() { signal.Ignore(syscall.SIGPIPE) }

func (s *serveFlags) sayWhereToWatch(pool *serve.Pool) {
	if pool.Folder() != "" {
		s.warn("to follow the episodes, run: " + setup.WatchCommand(pool.Folder()))
	}
}
