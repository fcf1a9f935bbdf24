// Package setup merges the settings, and is the one place that starts an episode from them.
package setup
