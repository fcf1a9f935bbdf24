package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"userbench/internal/play"
	"userbench/internal/runner"
	"userbench/internal/setup"
)

// occupant is who the flags say is sending the steps.
type occupant struct{ script, human bool }

func (o *occupant) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.script, "script", false, "record the player as a program, although the input is a terminal")
	cmd.Flags().BoolVar(&o.human, "human", false, "record the player as a person, although the input is no terminal")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if o.script && o.human {
			return misuse(cmd, "--script and --human do not go together; choose one")
		}
		return nil
	}
}

// isScript is the one rule for who is playing: steps that nobody types are a program's.
func (a *app) isScript(o occupant) bool { return o.script || !o.human && !isTerminal(a.stdin) }

// setupFor loads the setup for whoever plays. A script's new episode is named for it, unless --player names it.
func (a *app) setupFor(o occupant, resuming bool) (*setup.Setup, error) {
	if a.isScript(o) && !resuming {
		name := setup.Override{Flag: "--script", Key: "play.player", Value: play.ScriptName}
		a.overrides = slices.Insert(a.overrides, 0, name)
	}
	s, err := a.setup()
	if err != nil {
		return nil, err
	}
	s.Script = a.isScript(o)
	return s, nil
}

// bareSetup can only mark scenarios as seen. It serves commands that work whatever state the config files are in.
func (a *app) bareSetup() *setup.Setup { return &setup.Setup{StateDir: setup.UserDir(), Warn: a.warn} }

// playLines plays an episode in prose or in JSON, and closes it.
func (a *app) playLines(ctx context.Context, s *setup.Setup, episode *runner.Episode, json bool) error {
	player := play.Player{Script: s.Script, Typed: isTerminal(a.stdin), Recheck: s.ExcludeIfSeen}
	if json {
		return failed(errors.Join(play.JSON(ctx, episode, a.stdin, a.stdout, player), episode.Close()))
	}
	err := play.Plain(ctx, episode, a.stdin, a.stdout, player)
	if !episode.Done() {
		line := s.ResumeCommand(episode, true)
		if !player.Script && !player.Typed {
			line += " --human"
		}
		a.say("\nThe episode is saved. To continue it, run: %s", line)
	}
	return failed(errors.Join(err, episode.Close()))
}
