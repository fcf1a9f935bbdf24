// Package catalog holds the data behind the built-in scenarios.
package catalog

import "embed"

// Files has one TOML file of preferences for each aspect, and world.toml.
//
//go:embed *.toml
var Files embed.FS
