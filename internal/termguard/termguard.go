// Package termguard stops Bubble Tea from querying the terminal as the program loads. On a terminal
// that never answers, the query holds up every command for five seconds and swallows typed input.
//
// The query is skipped when TERM is dumb, so this package's init must run before Bubble Tea's. Keep os
// as its only import; TestNoQueryOnASilentTerminal checks the order in the real binary.
package termguard

import "os"

var term, wasSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it first in main.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
