package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"userbench/scenarios"
)

func showCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a scenario's opening, and its hidden state on request",
		ValidArgsFunction: a.completeScenarios,
	}
	a.selectionFlags(cmd)
	id := a.scenarioFlag(cmd)
	spoilers := cmd.Flags().Bool("spoilers", false, "also show the preferences, and the options with their labels")
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		if *id != "" {
			ids = append(ids, *id)
		}
		if err := needs("one scenario id, such as travel33-17", 1, 1)(cmd, ids); err != nil {
			return err
		}
		return a.show(ids[0], *spoilers)
	}
	return cmd
}

func (a *app) show(id string, spoilers bool) error {
	d, err := a.setup()
	if err != nil {
		return err
	}
	suite, err := d.Suite()
	if err != nil {
		return err
	}
	s, err := suite.Load(id)
	if err != nil {
		return err
	}
	var parts []string
	for _, aspect := range s.Aspects() {
		parts = append(parts, aspect.Noun())
	}
	a.say("Scenario: %s", s.ID)
	a.say("Suite:    %s", s.Suite)
	a.say("Env:      %s (%s)", s.Env, scenarios.Tier(s.Env))
	a.say("Parts:    %s", strings.Join(parts, ", "))
	a.say("Opening:  %s", s.Opening())
	if !spoilers {
		a.say("\nAdd --spoilers for the preferences and the options.")
		return nil
	}
	d.MarkSeen(s)
	a.say("Story:    %s", cmp.Or(s.Story, "none"))
	for _, part := range s.Parts {
		a.spoil(part)
	}
	return nil
}

func (a *app) spoil(part scenarios.Part) {
	var arguments []string
	for _, name := range slices.Sorted(maps.Keys(part.Arguments)) {
		arguments = append(arguments, name+": "+part.Arguments[name])
	}
	a.say("\n%s (%s)", strings.ToUpper(part.Aspect.Noun()), strings.Join(arguments, "; "))
	detail := func(heading, text string) {
		if text != "" {
			a.say("       %s: %s", heading, text)
		}
	}
	for _, preference := range part.Preferences {
		a.say("  %-4s %s (%s)", preference.ID, preference.Text, preference.Category)
		detail("cue", preference.Cue)
		detail("rule", preference.Rule)
	}
	for _, option := range part.Options {
		a.say("  %-4s %s %s", option.ID, option.Label, string(option.Fields))
		detail("reason", option.Reason)
		if option.Label == scenarios.Best {
			detail("best because", part.BestReason)
		}
	}
}
