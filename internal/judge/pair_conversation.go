package judge

import (
	"errors"
	"maps"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/transcripts"
)

// Conversation is all that a judge sees of an episode.
type Conversation struct {
	// Domain is left out for the default one.
	Domain llm.Words `json:"domain,omitzero"`
	// Earlier is what a returning traveller said in past conversations.
	Earlier string `json:"earlier,omitempty"`
	Opening string `json:"opening,omitempty"`
	Turns   []Turn `json:"turns"`
}

// Turn is a step, and what came back.
type Turn struct {
	Choice env.Choice `json:"choice"`
	Text   string     `json:"text"`
	Reply  string     `json:"reply,omitempty"`
	// Picked is the listing of the option that an answer chose.
	Picked string `json:"picked,omitempty"`
}

// ConversationOf leaves out the reply to a pick, which is the option's label in words, and shows the option instead.
func ConversationOf(t *transcripts.Transcript) Conversation {
	c := Conversation{Opening: t.Opening, Turns: []Turn{}}
	if words := llm.WordsOf(t.Scenario.Domain); words != llm.WordsOf(nil) {
		c.Domain = words
	}
	if t.Modes.History != nil {
		c.Earlier = t.Modes.History.Text
	}
	for _, played := range t.Turns {
		turn := Turn{Choice: played.Choice, Text: played.Content, Reply: llm.WithoutListing(played.Choice, played.Feedback)}
		if played.Outcome == env.Best || played.Outcome == env.Correct || played.Outcome == env.Wrong {
			turn.Reply, turn.Picked = "", listing(t, played.Picked)
		}
		c.Turns = append(c.Turns, turn)
	}
	return c
}

func listing(t *transcripts.Transcript, id string) string {
	for _, part := range t.Scenario.Parts {
		for _, option := range part.Options {
			if option.ID == id {
				return string(option.Fields)
			}
		}
	}
	return id
}

// Side is an episode, and the file that it was read from.
type Side struct {
	Path string
	*transcripts.Transcript
}

// SamePersona reports whether two personas, which may be nil, describe the same traveller.
func SamePersona(a, b *transcripts.Persona) bool {
	return (a == nil) == (b == nil) && (a == nil || maps.Equal(a.Facets, b.Facets))
}

func checkSides(a, b Side) error {
	switch {
	case a.ID == b.ID:
		return errors.New("both sides are the same episode; choose two")
	case a.Scenario.ID != b.Scenario.ID:
		return errors.New("the episodes are on different scenarios; choose two on the same one")
	case a.Status() != transcripts.Finished || b.Status() != transcripts.Finished:
		return errors.New("one of the episodes is not finished; choose two that are")
	case !SamePersona(a.Modes.Persona, b.Modes.Persona):
		return errors.New("the episodes' travellers have different personas; choose two with the same")
	}
	return nil
}
