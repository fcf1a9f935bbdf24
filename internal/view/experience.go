package view

import (
	"strconv"
	"strings"

	"userbench/internal/modes"
	"userbench/transcripts"
)

// RatingNames are in the order of transcripts.Experience.Ratings.
var RatingNames = [4]string{"goal progress", "emotional fit", "cognitive fit", "engagement"}

// Left reports whether the user walked out, which ends the turns.
func (s *Snapshot) Left() bool { return len(s.Turns) > 0 && s.Turns[len(s.Turns)-1].Left }

// addPersona asks for the Researcher, and not just any spectator, because a replay can show
// what the player saw, and the oracle plays as a spectator.
func (b *builder) addPersona() {
	s := b.s
	if p := b.t.Modes.Persona; p != nil && (s.Audience == Researcher || s.Done && s.Debrief) {
		s.Persona = modes.PersonaSummary(p)
	}
	s.Rated = b.t.Modes.Experience && s.Audience == Researcher
}

func (b *builder) addExperience(turn *Turn, recorded *transcripts.Turn) {
	turn.Left = b.t.Modes.Experience && recorded.Left()
	turn.Terminated = turn.Terminated || turn.Left
	if b.s.Rated {
		turn.Experience = recorded.Experience
	}
}

// Curves gives each rating turn by turn. One that is missing, or may not be seen, is nil.
func (s *Snapshot) Curves() (curves [len(RatingNames)][]*int) {
	for _, turn := range s.Turns {
		experience := turn.Experience
		if experience == nil {
			experience = &transcripts.Experience{}
		}
		for i, rating := range experience.Ratings() {
			curves[i] = append(curves[i], rating)
		}
	}
	return curves
}

// Ratings words the turn's ratings, and is empty if they may not be seen.
func (t Turn) Ratings() string {
	if t.Experience == nil {
		return ""
	}
	var words []string
	for i, rating := range t.Experience.Ratings() {
		value := "missing"
		if rating != nil {
			value = strconv.Itoa(*rating)
		}
		words = append(words, RatingNames[i]+" "+value)
	}
	return strings.Join(words, ", ")
}
