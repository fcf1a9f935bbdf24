package llm

// Settings say how to reach models. They mirror three tables of config.toml.
type Settings struct {
	Patience  Patience            `toml:"llm"`
	Providers map[string]Provider `toml:"providers"`
	Prices    map[string]Price    `toml:"prices"`
}

// Provider is a server that speaks OpenAI's chat completions.
type Provider struct {
	BaseURL    string `toml:"base_url"`
	BaseURLEnv string `toml:"base_url_env"`
	// BasePath is added to a URL that has no path. Empty means /v1.
	BasePath    string `toml:"base_path"`
	KeyEnv      string `toml:"key_env"`
	KeyOptional bool   `toml:"key_optional"`
	// HeaderEnv maps a header to the variable that holds its value.
	HeaderEnv map[string]string `toml:"header_env"`
	CapField  string            `toml:"cap_field" oneof:"max_tokens max_completion_tokens"`
	// Extra is added to the body of every request.
	Extra map[string]any `toml:"extra"`
	// Unvouched is the file that chose where this provider's key goes, if the program found that
	// file in the working folder and the user never named it.
	Unvouched string
}

// Patience says how long to wait for a model, and how often to try again.
type Patience struct {
	ConnectSeconds float64 `toml:"connect_seconds" range:"0.001 600"`
	IdleSeconds    float64 `toml:"idle_seconds" range:"0.001 86400"`
	CallSeconds    float64 `toml:"call_seconds" range:"0.001 86400"`
	Retries        int     `toml:"retries" range:"0 100"`
	BackoffSeconds float64 `toml:"backoff_seconds" range:"0 600"`
	MaxWaitSeconds float64 `toml:"max_wait_seconds" range:"0 86400"`
}

// Price is in dollars for a million tokens. A nil Cached or CacheWrite is charged as Input.
type Price struct {
	Input      *float64 `toml:"input" range:"0 100000"`
	Output     *float64 `toml:"output" range:"0 100000"`
	Cached     *float64 `toml:"cached" range:"0 100000"`
	CacheWrite *float64 `toml:"cache_write" range:"0 100000"`
}
