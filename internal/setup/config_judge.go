package setup

// JudgeConfig is the model that compares episodes, and replies with their references.
type JudgeConfig struct {
	Name        string         `toml:"name"`
	BaseURL     string         `toml:"base_url"`
	Temperature any            `toml:"temperature"`
	MaxTokens   int            `toml:"max_tokens" range:"1 1000000"`
	Reasks      int            `toml:"reasks" range:"0 10"`
	Prompts     JudgePrompts   `toml:"prompts"`
	Extra       map[string]any `toml:"extra" clearable:"true"`
}

// JudgePrompts are template files that replace the judge's own.
type JudgePrompts struct {
	Pair  string `toml:"pair" path:"true"`
	Reply string `toml:"reply" path:"true"`
}
