package play

import (
	"bufio"
	"io"

	"userbench/env"
	"userbench/internal/view"
)

// Narrator tells an episode in prose to someone who is not playing it.
type Narrator struct {
	prose
	begun, ended bool
	turns, notes int
}

// NewNarrator tells the episode whose transcript is at path.
func NewNarrator(out io.Writer, path string) *Narrator {
	return &Narrator{prose: prose{out: bufio.NewWriter(out), path: path}}
}

// Tell prints what has happened since the last call.
func (n *Narrator) Tell(s *view.Snapshot) error {
	if !n.begun {
		n.begun = true
		n.say("%s plays %s, with %s as the traveller.", s.Player.Name, scenarioName(s), s.User.Name)
		n.persona(s)
		n.dialogue(s.FirstLines())
	}
	for n.tellNotes(s); n.turns < len(s.Turns); n.tellNotes(s) {
		n.tellTurn(s, s.Turns[n.turns])
		n.turns++
	}
	if s.Done && !n.ended {
		n.ended = true
		if s.Forfeit != "" {
			n.paragraph("%s could not go on: %s", s.Player.Name, s.Forfeit)
		}
		n.end(NewDebrief(s))
	}
	return n.out.Flush()
}

func scenarioName(s *view.Snapshot) string {
	if s.ScenarioID == "" {
		return "a scenario"
	}
	return s.ScenarioID
}

func (n *Narrator) tellNotes(s *view.Snapshot) {
	for ; n.notes < len(s.Notes) && s.Notes[n.notes].After <= n.turns; n.notes++ {
		n.say("Note: %s", s.Notes[n.notes].Text)
	}
}

func (n *Narrator) tellTurn(s *view.Snapshot, turn view.Turn) {
	n.paragraph("Turn %d. %s: %s", turn.Number, turn.By.Name, Typed(turn.Action))
	if turn.Thought != "" {
		n.say("Thought: %s", turn.Thought)
	}
	if turn.Listed > 0 && turn.Choice == env.Search {
		n.options(s.Part(turn.Aspect), "")
	} else {
		n.reply(turn)
	}
	if s.Counted {
		n.say("Outcome: %s, reward %v.", turn.Outcome, turn.Reward)
	}
	n.experience(turn)
}
