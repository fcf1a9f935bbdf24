package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"userbench/internal/agent"
	"userbench/internal/domain"
	"userbench/internal/report"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/scenarios"
)

const paperPreset = "paper"

var errPaperNeedsData = errors.New("--preset paper needs the published scenarios; " +
	"clone github.com/SalesforceAIResearch/UserBench, and add --data PATH/TO/UserBench")

// text is a string flag that refuses a blank, so that an unset shell variable cannot quietly select the default.
type text string

func (t *text) String() string { return string(*t) }
func (t *text) Type() string   { return "string" }

func (t *text) Set(value string) error {
	if strings.TrimSpace(value) == "" {
		return errors.New("it needs a value")
	}
	*t = text(value)
	return nil
}

// textFlag adds a flag that is empty only if it was not given.
func textFlag(cmd *cobra.Command, name, usage string, complete cobra.CompletionFunc) *string {
	value := new(string)
	cmd.Flags().Var((*text)(value), name, usage)
	completeFlag(cmd, name, complete)
	return value
}

// format is a flag that takes one of a few words.
type format struct {
	chosen  string
	choices []string
}

func (f *format) String() string { return f.chosen }
func (f *format) Type() string   { return "string" }

func (f *format) Set(value string) error {
	if value = strings.ToLower(strings.TrimSpace(value)); !slices.Contains(f.choices, value) {
		return errors.New("use " + strings.Join(f.choices, " or "))
	}
	f.chosen = value
	return nil
}

// formatFlag adds --format. The first choice is the default.
func formatFlag(cmd *cobra.Command, choices ...string) *string {
	f := &format{choices[0], choices}
	cmd.Flags().Var(f, "format", "output `FORMAT`: "+strings.Join(choices, " or "))
	completeFlag(cmd, "format", words(choices...))
	return &f.chosen
}

// setting is a flag that stands for a config key, so the config checks its value and holds its default.
type setting struct {
	name, key string
	// usage names the flag's value in backquotes.
	usage    string
	complete cobra.CompletionFunc
	// list lets the flag be repeated, each time adding to its value.
	list bool
	// toggle lets the flag stand alone, for true.
	toggle bool
}

// override sets a setting's flag. Overrides keep the order in which they were typed, so the last wins.
func (a *app) override(o setting) func(string) error {
	var given []string
	return func(value string) error {
		if err := new(text).Set(value); err != nil {
			return err
		}
		key := o.key
		if key == "" {
			var found bool
			if key, value, found = strings.Cut(value, "="); !found {
				return errors.New("write KEY=VALUE, such as max_steps=30")
			}
		}
		if o.list {
			given = append(given, value)
			value = strings.Join(given, ",")
		}
		a.overrides = append(a.overrides, setup.Override{Flag: "--" + o.name, Key: key, Value: value})
		return nil
	}
}

// settings adds flags that override config keys.
func (a *app) settings(cmd *cobra.Command, settings ...setting) {
	for _, s := range settings {
		if s.toggle {
			cmd.Flags().BoolFunc(s.name, s.usage, a.override(s))
		} else {
			cmd.Flags().Func(s.name, s.usage, a.override(s))
		}
		completeFlag(cmd, s.name, s.complete)
	}
}

// configFlags are inherited by every command.
func (a *app) configFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var((*text)(&a.configFile), "config", "read settings from this TOML `FILE`, over the usual ones")
	flags.Func("set", "change a rule or a dotted config key, as `KEY=VALUE`; repeatable", a.override(setting{name: "set"}))
	a.preset.choices = []string{paperPreset}
	flags.Var(&a.preset, "preset", "use the built-in setting with this `NAME`, over every config file: paper")
	completeFlag(root, "preset", words(a.preset.choices...))
	completeFlag(root, "config", files("toml"))
	completeFlag(root, "set", a.completeKeys)
}

// domainFlag says what generated scenarios are about.
func (a *app) domainFlag(cmd *cobra.Command) {
	usage := "the domain, as `NAME|DIR`: " + strings.Join(domain.Shipped(), ", ") + ", or a folder of your own (default: " + domain.Default + ")"
	a.settings(cmd, setting{name: "domain", key: "scenarios.domain", usage: usage, complete: completeDomains})
}

// selectionFlags choose a set of scenarios.
func (a *app) selectionFlags(cmd *cobra.Command) {
	a.domainFlag(cmd)
	a.settings(cmd,
		setting{name: "data", key: "scenarios.data", usage: "`PATH` of published data: a clone, its data folder or one JSON file (default: the built-in scenarios)"},
		setting{name: "envs", key: "scenarios.envs", usage: "only these envs, as a `LIST` such as travel22,travel334", complete: a.completeEnvs, list: true},
		setting{name: "split", key: "scenarios.split", usage: "`SPLIT` to take scenarios from: test, train or all", complete: words("test", "train", "all")},
	)
}

// scenarioFlag names one scenario, in place of the selection.
func (a *app) scenarioFlag(cmd *cobra.Command) *string {
	return textFlag(cmd, "scenario", "only the scenario with this `ID`, such as travel33-17", a.completeScenarios)
}

// userFlags choose the simulated user.
func (a *app) userFlags(cmd *cobra.Command) {
	a.settings(cmd,
		setting{name: "user", key: "user.name", usage: "`NAME` of the simulated traveller: offline, or a model such as openai:gpt-4o", complete: words("offline")},
		setting{name: "user-base-url", key: "user.base_url", usage: "`URL` of your own server for the traveller's model", complete: words()},
	)
}

// agentFlags choose the agent.
func (a *app) agentFlags(cmd *cobra.Command) {
	a.settings(cmd,
		setting{name: "agent", key: "agent.name", usage: "`NAME` of the agent: " + strings.Join(agent.ScriptNames(), ", ") + ", or a model such as openai:gpt-4o", complete: words(agent.ScriptNames()...)},
		setting{name: "scaffold", key: "agent.scaffold", usage: "`NAME` of a planner that plays while the model only reads the traveller's words: buddy, or none", complete: words("buddy", "none")},
		setting{name: "base-url", key: "agent.base_url", usage: "`URL` of your own server for the agent's model", complete: words()},
		setting{name: "temperature", key: "agent.temperature", usage: "the agent's temperature `T`: 0 to 2, or none to send no temperature", complete: words("0", "1", "none")},
	)
}

// outFlag says where transcripts go.
func (a *app) outFlag(cmd *cobra.Command) {
	a.settings(cmd, setting{name: "out", key: "out", usage: "write transcripts to this `DIR`", complete: folders})
}

// episodeFlags are for any command that starts episodes.
func (a *app) episodeFlags(cmd *cobra.Command) {
	a.userFlags(cmd)
	a.outFlag(cmd)
	a.settings(cmd, setting{name: "seed", key: "seed", usage: "seed `N` for the option order and the volunteered preferences", complete: words()})
}

// personFlags are for commands that seat a person.
func (a *app) personFlags(cmd *cobra.Command) {
	a.settings(cmd,
		setting{name: "player", key: "play.player", usage: "record episodes under this `NAME`", complete: words()},
		setting{name: "view", key: "play.view", usage: "`VIEW` of the hidden state: blind, tracked or open", complete: words("blind", "tracked", "open")},
		setting{name: "aids", key: "play.aids", usage: "`AIDS` that a model does not get: none, table or full", complete: words("none", "table", "full")},
	)
}

// sources are the layers of the config.
func (a *app) sources() setup.Sources {
	return setup.Sources{
		Defaults:  a.defaults,
		UserDir:   setup.UserDir(),
		WorkDir:   ".",
		File:      a.configFile,
		Paper:     a.paper,
		UsePaper:  a.preset.chosen == paperPreset,
		Overrides: a.overrides,
		Warn:      a.warn,

		SuiteSecret: os.Getenv(setup.SuiteSecretEnv),
	}
}

// setup merges the config files and the flags.
func (a *app) setup() (*setup.Setup, error) {
	c, err := setup.LoadConfig(a.sources())
	if err != nil {
		return nil, err
	}
	if folder := shadowedFolder(c.Scenarios.Domain); folder != "" {
		a.warn(fmt.Sprintf("using the shipped domain %s; for your folder of that name, write %s", c.Scenarios.Domain, folder))
	}
	s := setup.New(c)
	// Only a command that opens scenarios needs them, so report and replay work without.
	if a.preset.chosen == paperPreset && c.Scenarios.Data == "" {
		s.Suite = func() (*scenarios.Suite, error) { return nil, errPaperNeedsData }
	}
	s.Warn, s.Cache = a.warn, report.UserCache()
	s.UseStateDir(setup.UserDir())
	return s, nil
}

// suite loads the setup, and opens its scenarios.
func (a *app) suite() (*setup.Setup, *scenarios.Suite, error) {
	s, err := a.setup()
	if err != nil {
		return nil, nil, err
	}
	suite, err := s.Suite()
	return s, suite, err
}

// modeFlags turn on the opt-in modes.
func (a *app) modeFlags(cmd *cobra.Command) {
	a.settings(cmd,
		setting{name: "persona", key: "modes.persona", usage: "give a model traveller a persona: a TOML `FILE`, or random to draw one from the seed", complete: files("toml")},
		setting{name: "experience", key: "modes.experience", usage: "have a model traveller rate each turn, and leave if it wants to", toggle: true},
		setting{name: "history", key: "modes.history", usage: "first show conversations from the traveller's earlier trips", toggle: true},
		setting{name: "spec", key: "modes.spec", usage: "have the player hand in a list of the traveller's wishes before the debrief", toggle: true},
	)
}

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

// completeDomains offers folders once no shipped name fits.
func completeDomains(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if offers := startingWith(typed, domain.Shipped()); len(offers) > 0 {
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveFilterDirs
}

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
	s, suite, err := a.suite()
	if err != nil {
		return nil
	}
	entries, _ := suite.List(choose(s.Selection()))
	return entries
}

func startingWith(typed string, offers []string) []string {
	return slices.DeleteFunc(offers, func(offer string) bool { return !strings.HasPrefix(offer, typed) })
}
