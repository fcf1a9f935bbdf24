package setup

// ModesConfig are the opt-in changes to the game.
type ModesConfig struct {
	// Persona is empty, "random" or the path of a TOML file.
	Persona    string `toml:"persona" path:"true" word:"random" json:"persona,omitempty"`
	Experience bool   `toml:"experience" json:"experience,omitempty"`
	History    bool   `toml:"history" json:"history,omitempty"`
	Spec       bool   `toml:"spec" json:"spec,omitempty"`
}
