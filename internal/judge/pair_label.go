package judge

import (
	"errors"
	"io/fs"

	"userbench/transcripts"
)

// Ballot is where one person says which of two episodes they prefer. In its methods, A is the left and B the right.
type Ballot struct {
	blank Record
	// home is the transcript that the record goes beside, and away the other.
	home, away string
	swapped    bool
}

// NewBallot refuses two episodes that cannot be weighed against each other.
func NewBallot(person string, left, right Side) (*Ballot, error) {
	if err := checkSides(left, right); err != nil {
		return nil, err
	}
	swapped := left.ID > right.ID
	if swapped {
		left, right = right, left
	}
	judge := transcripts.Actor{Kind: transcripts.Human, Name: person}
	blank := Record{A: left.ID, B: right.ID, Scenario: left.Scenario.ID, Judge: judge, Persona: left.Modes.Persona}
	return &Ballot{blank: blank, home: left.Path, away: right.Path, swapped: swapped}, nil
}

// Path is the file that Put writes.
func (b *Ballot) Path() string { return b.blank.pathBeside(b.home) }

func (b *Ballot) turned(choice Choice) Choice {
	if b.swapped {
		return choice.Swapped()
	}
	return choice
}

// Get is empty if the person has not said.
func (b *Ballot) Get() (Choice, error) {
	for _, transcript := range []string{b.home, b.away} {
		switch r, _, err := load(b.blank.pathBeside(transcript), sizeLimit, parseRecord); {
		case err == nil:
			return b.turned(r.Prefers), nil
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		}
	}
	return "", nil
}

// Put saves A, B or Neither in place of what the person said before. An empty choice only removes that.
func (b *Ballot) Put(choice Choice) error {
	if choice == "" {
		return errors.Join(b.blank.removeBeside(b.home), b.blank.removeBeside(b.away))
	}
	r := b.blank
	r.Prefers = b.turned(choice)
	return r.saveBeside(b.home)
}
