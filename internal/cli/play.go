package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/transcripts"
	"userbench/tui"
)

type playFlags struct {
	*app
	scenario, resume *string
	plain, json      bool
	who              occupant
}

func playCommand(a *app) *cobra.Command {
	p := &playFlags{app: a}
	cmd := &cobra.Command{
		Use:   "play",
		Short: "Play an episode",
		Long: `Play an episode: the scenario you name, or the next one that you have not met.

Plain text is a question; /search, /answer, /note and /finish do the rest. Every turn is saved
as it is played. Without a terminal, play behaves as --plain. Piped steps are recorded as a
script's, unless --human is given.`,
		Example: `  userbench play --envs travel22 --view blind
  userbench play --resume transcripts/runs/EPISODE.jsonl
  userbench play --json --scenario travel33-17 < steps.txt`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if p.plain && p.json {
				return misuse(cmd, "--plain and --json do not go together; choose one")
			}
			return p.run(cmd.Context())
		},
	}
	a.selectionFlags(cmd)
	a.episodeFlags(cmd)
	a.personFlags(cmd)
	a.modeFlags(cmd)
	p.scenario = a.scenarioFlag(cmd)
	p.resume = textFlag(cmd, "resume", "continue the episode in this transcript `FILE`", files("jsonl"))
	cmd.Flags().BoolVar(&p.plain, "plain", false, "play line by line in prose, as for a screen reader")
	cmd.Flags().BoolVar(&p.json, "json", false, "read one step a line, and print one JSON object a line")
	p.who.flags(cmd)
	return cmd
}

func (p *playFlags) run(ctx context.Context) error {
	s, err := p.setupFor(p.who, *p.resume != "")
	if err != nil {
		return err
	}
	via := "plain"
	if p.json {
		via = "json"
	} else if p.hasScreen() && !p.plain && !s.Script {
		via = "screen"
	} else if !isTerminal(p.stdin) {
		via = "pipe"
	}
	episode, err := p.open(s, via)
	if err != nil {
		return err
	}
	if via == "screen" {
		return failed(tui.Play(ctx, s, episode))
	}
	return p.playLines(ctx, s, episode, p.json)
}

func (p *playFlags) open(s *setup.Setup, via string) (*runner.Episode, error) {
	if *p.resume == "" {
		return s.Play(*p.scenario, via)
	}
	t, err := transcripts.Read(*p.resume)
	if err != nil {
		return nil, err
	}
	flag, what := p.firstChange(*s.Config, t.Header)
	if flag == "" {
		flag, what = p.travellerChange(s, t.Header)
	}
	if flag != "" {
		return nil, fmt.Errorf("%s would change the episode's %s, and its score would no longer mean what it says; leave %[1]s out, or start a new episode without --resume", flag, what)
	}
	return s.Resume(*p.resume)
}

// firstChange finds a flag that disagrees with a recorded episode. Repeating the flags that started it is fine.
func (p *playFlags) firstChange(own setup.Config, header transcripts.Header) (flag, what string) {
	if *p.scenario != "" && !strings.EqualFold(strings.TrimSpace(*p.scenario), header.Scenario.ID) {
		return "--scenario", "scenario"
	}
	own.Rules, own.Seed, own.User.Name = header.Settings, header.Seed, header.User.Name
	own.Play.View, own.Play.Player = header.View, header.Player.Name
	own.Modes.History, own.Modes.Spec = header.Modes.History != nil, header.Modes.Spec
	for _, override := range p.overrides {
		asked := own
		// The value was checked when the config was loaded; only its effect matters here.
		_ = asked.Set(override.Key, override.Value)
		for what, changed := range map[string]bool{
			"rules":          asked.Rules != own.Rules,
			"modes":          asked.Modes.History != own.Modes.History || asked.Modes.Spec != own.Modes.Spec,
			"seed":           asked.Seed != own.Seed,
			"simulated user": asked.User.Name != own.User.Name,
			"view":           asked.Play.View != own.Play.View,
			"player":         asked.Play.Player != own.Play.Player,
		} {
			if changed {
				return override.Flag, what
			}
		}
	}
	return "", ""
}
