package desk

import (
	"fmt"

	"userbench/env/offline"
	"userbench/internal/runner"
	"userbench/transcripts"
)

// User returns the simulated user with this name.
func (d *Desk) User(name string) (runner.User, error) {
	if name != "offline" {
		return runner.User{}, fmt.Errorf("there is no simulated user %q; use offline", name)
	}
	actor := transcripts.Actor{Kind: transcripts.Script, Name: name, Version: offline.Version}
	return runner.User{User: offline.New(), Actor: actor}, nil
}

// Agent returns the configured agent.
func (d *Desk) Agent() (runner.Agent, error) {
	return nil, fmt.Errorf("there is no agent %q", d.Config.Agent.Name)
}
