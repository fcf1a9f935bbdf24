// Package play is a person's place in an episode or a study, and the prose and JSON ways of playing.
package play
