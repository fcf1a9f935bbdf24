package study

import "userbench/transcripts"

// Condition is one variant of the study, which each person meets alone. What it leaves out is the study's own.
type Condition struct {
	Name         string           `toml:"name" json:"name"`
	View         transcripts.View `toml:"view" json:"view,omitempty"`
	Aids         transcripts.Aids `toml:"aids" json:"aids,omitempty"`
	Instructions string           `toml:"instructions" json:"instructions,omitempty"`
	Rules        map[string]any   `toml:"rules" json:"rules,omitempty"`
}
