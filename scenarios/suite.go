package scenarios

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Suite is a collection of scenarios. It is safe for concurrent use.
type Suite struct {
	source source
}

// source is where a suite's scenarios come from.
type source interface {
	// envs names the envs that a selection covers by default.
	envs() ([]string, error)
	// list returns one env's scenarios in a split: "test", "train" or "all".
	list(env, split string) ([]Entry, error)
	load(id string) (*Scenario, error)
}

// Entry names a scenario without loading it.
type Entry struct {
	ID  string `json:"id"`
	Env string `json:"env"`
	// Split is "test" or "train", or empty where the data has no splits.
	Split string `json:"split,omitempty"`
}

// Selection narrows a suite. The zero value is every env's test split.
type Selection struct {
	Envs []string
	// Split is "test", "train" or "all". Data without splits is taken whole.
	Split string
}

var envPattern = regexp.MustCompile(`^travel[0-9]+$`)

// List returns the selected scenarios, env by env.
func (s *Suite) List(selection Selection) ([]Entry, error) {
	split := cmp.Or(strings.ToLower(selection.Split), "test")
	if !slices.Contains([]string{"test", "train", "all"}, split) {
		return nil, fmt.Errorf("there is no split %q; use test, train or all", selection.Split)
	}
	envs, err := s.selectedEnvs(selection.Envs)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, env := range envs {
		found, err := s.source.list(env, split)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && len(selection.Envs) > 0 {
			return nil, s.noScenarios(env, split)
		}
		entries = append(entries, found...)
	}
	if len(entries) == 0 {
		return nil, s.noScenarios("this data", split)
	}
	return entries, nil
}

// Load returns one scenario, whichever split it is in.
func (s *Suite) Load(id string) (*Scenario, error) {
	return s.source.load(strings.TrimSpace(id))
}

func (s *Suite) selectedEnvs(asked []string) ([]string, error) {
	if len(asked) == 0 {
		return s.source.envs()
	}
	var envs []string
	for _, name := range asked {
		env := strings.ToLower(strings.TrimSpace(name))
		if !envPattern.MatchString(env) {
			return nil, fmt.Errorf("%q is not an env; envs look like travel22 or travel334", name)
		}
		if !slices.Contains(envs, env) {
			envs = append(envs, env)
		}
	}
	return envs, nil
}

func (s *Suite) noScenarios(where, split string) error {
	envs, err := s.source.envs()
	if err != nil {
		return err
	}
	return fmt.Errorf("%s has no scenarios in split %q; try another split, or one of the envs %s",
		where, split, strings.Join(envs, ", "))
}
