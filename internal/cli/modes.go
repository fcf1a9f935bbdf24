package cli

import "github.com/spf13/cobra"

// modeFlags turn on the opt-in modes.
func (a *app) modeFlags(cmd *cobra.Command) {
	a.settings(cmd,
		setting{name: "persona", key: "modes.persona", usage: "give a model traveller a persona: a TOML `FILE`, or random to draw one from the seed", complete: files("toml")},
		setting{name: "experience", key: "modes.experience", usage: "have a model traveller rate each turn, and leave if it wants to", toggle: true},
		setting{name: "history", key: "modes.history", usage: "first show conversations from the traveller's earlier trips", toggle: true},
		setting{name: "spec", key: "modes.spec", usage: "have the player hand in a list of the traveller's wishes before the debrief", toggle: true},
	)
}
