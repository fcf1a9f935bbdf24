package setup

import (
	"path/filepath"

	"userbench/internal/runner"
	"userbench/transcripts"
)

// Branch starts a new episode from the first turns of another, for an agent, or for the configured person if agent is nil.
func (d *Setup) Branch(parent *transcripts.Transcript, turns int, agent runner.Agent) (*runner.Episode, error) {
	user, err := d.userAgain(parent.User, parent.Modes)
	if err != nil {
		return nil, err
	}
	d.MarkSeen(parent.Scenario)
	dir := d.Config.Out
	header := transcripts.Header{ID: runner.NewID(), Player: transcripts.Actor{Kind: d.kind(), Name: d.Config.Play.Player}, View: d.Config.Play.View}
	if agent != nil {
		dir, header.Player, header.View = filepath.Join(dir, watchedFolder), agent.Actor(), agent.Audience().View
	}
	return runner.Branch(filepath.Join(dir, header.ID+".jsonl"), header, user, parent, turns)
}
