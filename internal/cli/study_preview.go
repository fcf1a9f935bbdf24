package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"userbench/internal/serve"
	"userbench/internal/study"
)

func studyPreviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preview DIR",
		Short: "Go through a study in your browser, without freezing or counting anything",
		Long: `Go through a study in your browser, without freezing or counting anything.

The first line printed is the address to open, and no code is needed. The preview runs on a
scratch copy, which is erased when you stop it. Restart it after editing study.toml.`,
		Example: "  userbench study preview pilot",
	}
	listen := textFlag(cmd, "listen", "listen on this `HOST:PORT` (default: 127.0.0.1 and a free port)", cobra.NoFileCompletions)
	condition := textFlag(cmd, "condition", "show the condition with this `NAME` (default: each in turn)", cobra.NoFileCompletions)
	cmd.RunE = a.withStudy(func(ctx context.Context, s *study.Study) (err error) {
		if err := s.Check(); err != nil {
			return err
		}
		preview, erase, err := s.PreviewIn(*condition)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, failed(erase())) }()
		return a.serveWeb(ctx, cmp.Or(*listen, "127.0.0.1:0"), serve.WebConfig{Study: preview, Preview: true})
	})
	return cmd
}
