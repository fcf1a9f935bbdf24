package setup

// EvalConfig is how a batch is run. None of it changes an episode's result.
type EvalConfig struct {
	Concurrency int   `toml:"concurrency" range:"1 1024"`
	PassK       []int `toml:"pass_k" range:"1 1000"`
	Limit       int   `toml:"limit" range:"0 1e9"`
	Retries     int   `toml:"retries" range:"0 100"`
	TokenBudget int   `toml:"token_budget" range:"0 1e15"`
}
