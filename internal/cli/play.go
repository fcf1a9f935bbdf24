package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/play"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/transcripts"
	"userbench/tui"
)

type playFlags struct {
	*app
	scenario, resume *string
	plain, json      bool
	practice, score  bool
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
script's, unless --human is given.

What you play at a terminal is saved in episodes/ in your config folder, and the home screen finds
it from any folder. Piped steps and --json are saved in transcripts/runs. --out overrides both.`,
		Example: `  userbench play --practice
  userbench play --score
  userbench play --envs travel22 --view blind
  userbench play --resume EPISODE.jsonl
  userbench play --json --scenario travel33-17 < steps.txt`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if p.plain && p.json {
				return misuse(cmd, "--plain and --json do not go together; choose one")
			}
			if p.practice && p.score || (p.practice || p.score) && (p.json || *p.scenario != "" || *p.resume != "") {
				return misuse(cmd, "--practice and --score deal their own scenarios, on the screen or in prose; "+
					"give one of them, without --scenario, --resume or --json")
			}
			s, err := p.setupFor(p.who, *p.resume != "")
			if err != nil {
				return err
			}
			if p.json && *p.resume == "" && cmd.Flags().Changed("aids") && s.Config.Play.Aids != transcripts.NoAids {
				return misuse(cmd, "--json gives no aids; leave --aids out, or play with --plain")
			}
			s.Attended = isTerminal(p.stdin) && !p.json
			via := "plain"
			if p.json {
				via = "json"
			} else if p.hasScreen() && !p.plain && !s.Script {
				via = "screen"
			} else if !isTerminal(p.stdin) {
				via = "pipe"
			}
			sitting, err := p.sit(cmd.Context(), s, via)
			if err != nil {
				return err
			}
			if via == "screen" {
				return failed(tui.Sit(cmd.Context(), s, sitting))
			}
			return p.playLines(cmd.Context(), s, sitting, via)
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
	cmd.Flags().BoolVar(&p.practice, "practice", false, "play an easy scenario that does not count, with a coach the first time")
	cmd.Flags().BoolVar(&p.score, "score", false, "start or continue a run of five new scenarios that sets your score")
	p.who.flags(cmd)
	return cmd
}

func (p *playFlags) sit(ctx context.Context, s *setup.Setup, via string) (setup.Sitting, error) {
	switch {
	case p.practice:
		return s.Practice(via)
	case p.score:
		return s.ScoreRun(ctx, via)
	}
	episode, err := p.open(s, via)
	if err != nil {
		return setup.Sitting{}, err
	}
	return s.SittingOf(episode), nil
}

func (p *playFlags) open(s *setup.Setup, via string) (*runner.Episode, error) {
	if *p.resume == "" {
		return s.Play(*p.scenario, via)
	}
	t, err := transcripts.Read(*p.resume)
	if err != nil {
		return nil, err
	}
	if flag, what := p.firstChange(s, t.Header); flag != "" {
		return nil, fmt.Errorf("%s would change the episode's %s, and its score would no longer mean what it says; leave %[1]s out, or start a new episode without --resume", flag, what)
	}
	return s.Resume(*p.resume)
}

// firstChange finds a flag that disagrees with a recorded episode. Repeating the flags that started it is fine.
func (p *playFlags) firstChange(s *setup.Setup, header transcripts.Header) (flag, what string) {
	if *p.scenario != "" && !strings.EqualFold(strings.TrimSpace(*p.scenario), header.Scenario.ID) {
		return "--scenario", "scenario"
	}
	own := *s.Config
	own.Rules, own.Seed, own.User.Name = header.Settings, header.Seed, header.User.Name
	own.Play.View, own.Play.Aids, own.Play.Player = header.View, header.AidsGiven(), header.Player.Name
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
			"aids":           asked.Play.Aids != own.Play.Aids,
			"player":         asked.Play.Player != own.Play.Player,
		} {
			if changed {
				return override.Flag, what
			}
		}
	}
	// A persona is compared by its facets, wherever its file now lies.
	for _, override := range p.overrides {
		switch override.Key {
		case "modes.experience":
			if s.Config.Modes.Experience != header.Modes.Experience {
				return override.Flag, "experience mode"
			}
		case "modes.persona":
			if asked, err := s.Persona(header.Scenario, header.Seed); err != nil || !reflect.DeepEqual(asked, header.Modes.Persona) {
				return override.Flag, "persona"
			}
		}
	}
	return "", ""
}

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
func (a *app) playLines(ctx context.Context, s *setup.Setup, sitting setup.Sitting, via string) error {
	player := play.Player{Script: s.Script, Typed: isTerminal(a.stdin), Recheck: s.ExcludeIfSeen}
	if via == "json" {
		return failed(errors.Join(play.JSON(ctx, sitting.Episode, a.stdin, a.stdout, player), sitting.Episode.Close()))
	}
	next := func() (setup.Sitting, error) { return s.ScoreRun(ctx, via) }
	left, err := play.PlainSittings(ctx, sitting, next, a.stdin, a.stdout, player)
	if left != nil {
		line := s.ResumeCommand(left, true)
		if !player.Script && !player.Typed {
			line += " --human"
		}
		a.say("\nThe episode is saved. To continue it, run: %s", line)
	}
	return failed(err)
}
