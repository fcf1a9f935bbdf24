package runner

import (
	"errors"
	"fmt"
	"os"

	"userbench/transcripts"
)

// Branch starts an episode that shares its first turns with parent. The caller gives the header's
// player and view. The branch is kept out of baselines, since whoever plays it may know what came next.
func Branch(path string, header transcripts.Header, user User, parent *transcripts.Transcript, turns int) (*Episode, error) {
	if turns < 0 || turns > len(parent.Turns) {
		return nil, fmt.Errorf("there is no turn %d to branch after; choose one from 0 to %d", turns, len(parent.Turns))
	}
	shared := transcripts.Transcript{Header: parent.Header, Turns: parent.Turns[:turns]}
	if shared.Status() == transcripts.Finished || shared.AwaitsSpec() {
		return nil, fmt.Errorf("turn %d ends the episode; branch after an earlier one", turns)
	}
	if err := shared.Verify(); err != nil {
		return nil, fmt.Errorf("the transcript cannot be branched: %w", err)
	}
	header.Scenario, header.Settings, header.Seed, header.Modes = parent.Scenario, parent.Settings, parent.Seed, parent.Modes
	header.Via, header.Excluded, header.Parent = "branch", "branch", &transcripts.Parent{ID: parent.ID, Turn: turns}
	e, err := Start(path, header, user)
	if err != nil {
		return nil, err
	}
	for _, turn := range shared.Turns {
		// The parent has paid for these.
		turn.AgentUsage, turn.UserUsage = nil, nil
		if err := e.record(turn); err != nil {
			return nil, errors.Join(err, e.Close(), os.Remove(path))
		}
	}
	return e, e.rewind()
}
