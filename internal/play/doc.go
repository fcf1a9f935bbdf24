// Package play holds Seat, a person's place in an episode, and Participant, their walk through a study.
// Every front end is built on those two. The two that work a line at a time are here as well:
// lines*.go reads their input, and prose*.go and json*.go print.
package play
