package cli

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"userbench/internal/txt"
	"userbench/scenarios"
)

// completeFlag gives a flag its completions. With none, the shell offers files.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if complete == nil {
		return
	}
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err)
	}
}

func words(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func files(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

var folders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// completeKeys offers each key of the defaults, and a rule by its bare name.
func (a *app) completeKeys(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	meta, _ := toml.Decode(string(a.defaults), new(map[string]any))
	var offers []string
	for _, key := range meta.Keys() {
		name := strings.TrimPrefix(key.String(), "rules.")
		switch kind := meta.Type(key...); {
		case kind == "Hash" || name == "app":
		case kind == "Bool" && strings.HasPrefix(typed, name+"="):
			return startingWith(typed, []string{name + "=true", name + "=false"}), cobra.ShellCompDirectiveNoFileComp
		default:
			offers = append(offers, name+"=")
		}
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeEnvs completes the last name in a list.
func (a *app) completeEnvs(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var offers []string
	for _, entry := range a.completable(func(scenarios.Selection) scenarios.Selection { return scenarios.Selection{Split: "all"} }) {
		if !slices.Contains(strings.Split(earlier, ","), entry.Env) {
			offers = append(offers, earlier+entry.Env)
		}
	}
	return startingWith(typed, slices.Compact(offers)), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeScenarios(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	for _, entry := range a.completable(func(configured scenarios.Selection) scenarios.Selection { return configured }) {
		offers = append(offers, txt.Line(entry.ID))
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp
}

// completable lists scenarios by the flags typed so far. Errors are left for the command itself to report.
func (a *app) completable(choose func(scenarios.Selection) scenarios.Selection) []scenarios.Entry {
	d, err := a.setup()
	if err != nil {
		return nil
	}
	suite, err := d.Suite()
	if err != nil {
		return nil
	}
	entries, _ := suite.List(choose(d.Selection()))
	return entries
}

func startingWith(typed string, offers []string) []string {
	return slices.DeleteFunc(offers, func(offer string) bool { return !strings.HasPrefix(offer, typed) })
}
