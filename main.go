// Command userbench seats a person or a model in the UserBench benchmark, and records the episode.
package main

import (
	_ "embed"
	"os"

	"userbench/internal/cli"
	"userbench/internal/termguard"
)

//go:embed config.toml
var defaults []byte

//go:embed docs/paper.toml
var paper []byte

func main() {
	termguard.Restore()
	os.Exit(cli.Main(defaults, paper))
}
