package report

import (
	"errors"
	"iter"
	"strings"

	"userbench/env"
	"userbench/internal/view"
	"userbench/transcripts"
)

// conversation is an episode as the page tells it. It has a Snapshot or a Problem.
type conversation struct {
	*view.Snapshot
	Record  *Episode
	Problem string
	// Failure is what stopped an errored episode.
	Failure string
	// First is set on the first of a player's, which the warning goes before.
	First bool
}

// Conversations reads each transcript only as the template reaches it, so one is in memory at a time.
func (s *playerSample) Conversations() iter.Seq[conversation] {
	return func(yield func(conversation) bool) {
		for i, e := range s.Episodes {
			c, err := readConversation(e)
			if err != nil {
				c = conversation{Record: e, Problem: err.Error()}
			}
			c.First = i == 0
			if !yield(c) {
				return
			}
		}
	}
}

// HTMLShowsAnswers is false for a person's unfinished episode, since they may read the page and then take it up again.
func HTMLShowsAnswers(e *Episode) bool {
	return e.Player.Kind != transcripts.Human || e.Status == transcripts.Finished
}

func readConversation(e *Episode) (conversation, error) {
	t, err := transcripts.Read(e.Path)
	if err != nil {
		return conversation{}, err
	}
	if t.ID != e.ID || len(t.Turns) < len(e.Turns) || t.Verify() != nil {
		return conversation{}, errors.New(e.Path + " changed while the report was being made")
	}
	audience := view.Researcher
	if !HTMLShowsAnswers(e) {
		audience = view.Audience{View: t.View}
	}
	// A run may have added turns since the figures were made.
	c := conversation{Snapshot: view.At(t, len(e.Turns), audience), Record: e}
	if e.Standing == Errored && len(t.Failures) > 0 {
		c.Failure = t.Failures[len(t.Failures)-1].Message
	}
	return c, nil
}

// Verb says what a turn was spent on.
func (conversation) Verb(choice env.Choice) string {
	return map[env.Choice]string{env.Search: "searches", env.Ask: "asks", env.Answer: "picks", env.Finish: "finishes"}[choice]
}

// NotesAfter lists what the player wrote down between a turn and the next.
func (c conversation) NotesAfter(turn int) []string {
	var notes []string
	for _, note := range c.Notes {
		if note.After == turn {
			notes = append(notes, note.Text)
		}
	}
	return notes
}

// listing is one option in words.
type listing struct {
	view.Option
	Title, Facts string
	Picked       bool
}

// Listings gives a search's results in the order that the player saw.
func (c conversation) Listings(turn view.Turn) []listing {
	part := c.Part(turn.Aspect)
	var listings []listing
	for _, row := range view.NewTable(part.Options).Rows {
		each := listingOf(row)
		for _, pick := range part.Picks {
			each.Picked = each.Picked || pick.ID == row.ID
		}
		listings = append(listings, each)
	}
	return listings
}

// Describe words an option, which may never have been listed.
func (conversation) Describe(option view.Option) listing {
	return listingOf(view.DescribeOption(option))
}

func listingOf(row *view.Row) listing {
	var facts []string
	for _, detail := range row.Details {
		if detail.Value != row.Title {
			facts = append(facts, detail.Name+": "+detail.Value)
		}
	}
	return listing{Option: row.Option, Title: row.Title, Facts: strings.Join(facts, " · ")}
}
