package scenarios

import (
	"cmp"
	"fmt"
	"iter"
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
	// splitOf is empty for a scenario that is in neither split.
	splitOf(*Scenario) (string, error)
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

var envPattern = regexp.MustCompile(`^[a-z_]+[0-9]+$`)

// List returns the selected scenarios, env by env.
func (s *Suite) List(selection Selection) ([]Entry, error) {
	var entries []Entry
	for entry, err := range s.each(selection, func(byEnv [][]Entry) []Entry { return slices.Concat(byEnv...) }) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Deal yields the same scenarios as List, with the envs mixed in proportion to their sizes,
// so that the first few are a fair sample. It reads no more of the data than it has to.
func (s *Suite) Deal(selection Selection) iter.Seq2[Entry, error] {
	return s.each(selection, interleave)
}

func interleave(byEnv [][]Entry) []Entry {
	var mixed []Entry
	dealt := make([]int, len(byEnv))
	for {
		next := -1
		for i, entries := range byEnv {
			// The env whose next scenario lies earliest in its own list, as a fraction, goes first.
			if dealt[i] < len(entries) && (next < 0 || (2*dealt[i]+1)*len(byEnv[next]) < (2*dealt[next]+1)*len(entries)) {
				next = i
			}
		}
		if next < 0 {
			return mixed
		}
		mixed = append(mixed, byEnv[next][dealt[next]])
		dealt[next]++
	}
}

// partialSource is a source whose splits can list scenarios that its files lack.
type partialSource interface {
	holds(Entry) (bool, error)
}

func (s *Suite) each(selection Selection, order func([][]Entry) []Entry) iter.Seq2[Entry, error] {
	split := cmp.Or(strings.ToLower(selection.Split), "test")
	return func(yield func(Entry, error) bool) {
		byEnv, err := s.listByEnv(selection.Envs, split)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		none := true
		for _, entry := range order(byEnv) {
			held := true
			if partial, ok := s.source.(partialSource); ok {
				held, err = partial.holds(entry)
			}
			if err != nil {
				yield(Entry{}, err)
				return
			}
			if held && !yield(entry, nil) {
				return
			}
			none = none && !held
		}
		if none {
			yield(Entry{}, s.noScenarios("the selection", split))
		}
	}
}

func (s *Suite) listByEnv(asked []string, split string) ([][]Entry, error) {
	if !slices.Contains([]string{"test", "train", "all"}, split) {
		return nil, fmt.Errorf("there is no split %q; use test, train or all", split)
	}
	envs, err := s.selectedEnvs(asked)
	if err != nil {
		return nil, err
	}
	byEnv := make([][]Entry, len(envs))
	for i, env := range envs {
		if byEnv[i], err = s.source.list(env, split); err != nil {
			return nil, err
		}
		if len(byEnv[i]) == 0 && len(asked) > 0 {
			return nil, s.noScenarios(env, split)
		}
	}
	return byEnv, nil
}

// Load returns one scenario, whichever split it is in.
func (s *Suite) Load(id string) (*Scenario, error) {
	scenario, err := s.source.load(strings.TrimSpace(id))
	if err != nil {
		return nil, err
	}
	if scenario.Split, err = s.source.splitOf(scenario); err != nil {
		return nil, err
	}
	return scenario, nil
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
