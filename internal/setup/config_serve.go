package setup

import "userbench/transcripts"

// ServeConfig is for outside agents.
type ServeConfig struct {
	Listen        string           `toml:"listen"`
	View          transcripts.View `toml:"view" oneof:"blind tracked open"`
	MCPView       transcripts.View `toml:"mcp_view" oneof:"blind tracked open"`
	Player        string           `toml:"player"`
	Record        bool             `toml:"record"`
	MaxOpen       int              `toml:"max_open" range:"1 1e6"`
	IdleSeconds   float64          `toml:"idle_seconds" range:"0.01 1e7"`
	ClientSeconds float64          `toml:"client_seconds" range:"0.01 3600"`
}
