package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	manifestName  = "run.json"
	manifestLimit = 1 << 20
)

// Identity is everything that changes a result, but for the endpoints, which Claim sees to. Its digest
// names the run's folder, so a change to its JSON form orphans every run in progress.
type Identity struct {
	Agent transcripts.Actor `json:"agent"`
	User  transcripts.Actor `json:"user"`
	Rules env.Settings      `json:"rules"`
	Seed  int64             `json:"seed"`
	Suite string            `json:"suite"`
	Modes setup.ModesConfig `json:"modes,omitzero"`
	Study string            `json:"study,omitempty"`
}

// manifest describes a run to people and to sibling runs. Resuming never depends on it.
type manifest struct {
	Program  string `json:"program"`
	SaveName string `json:"save_name,omitempty"`
	Identity
}

func (s Identity) folderName(saveName string) string {
	text, _ := json.Marshal(s) // the settings were checked to be finite
	name := slug(s.Agent.Name)
	if saveName != "" {
		name += "-" + slug(saveName)
	}
	return fmt.Sprintf("%s-%.5x", name, sha256.Sum256(text))
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)

// slug is valid on every file system once it has a suffix. It has no dot, because Windows reserves "aux.anything".
func slug(text string) string {
	const longest = 60
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	return cmp.Or(name[:min(len(name), longest)], "x")
}

func fileName(scenarioID string, attempt int) string {
	name := slug(scenarioID)
	if name != scenarioID {
		name += fmt.Sprintf("-%.5x", sha256.Sum256([]byte(scenarioID)))
	}
	return fmt.Sprintf("%s-a%d.jsonl", name, attempt)
}

func (r *Run) writeManifest(saveName string) error {
	path := filepath.Join(r.Dir, manifestName)
	// One that no longer reads has been edited by hand, and nothing depends on it.
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	text, err := json.MarshalIndent(manifest{runner.ProgramVersion(), saveName, r.Identity}, "", "  ")
	if err == nil {
		err = txt.ReplaceFile(path, append(text, '\n'), 0o644)
	}
	if err != nil {
		return fmt.Errorf("%w: %w; choose another folder with --out", transcripts.ErrNotSaved, err)
	}
	return nil
}

func readManifest(path string) (m manifest, err error) {
	text, err := txt.ReadFile(path, manifestLimit)
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	return m, err
}

// Sibling is another run of the same agent, beside one of the batch's.
type Sibling struct {
	Dir string
	// Differences each read like "rules.max_steps is 10 there and 20 here".
	Differences []string
}

// Siblings lists the runs that the user may have meant to continue, the most alike first.
func (b *Batch) Siblings() []Sibling {
	out := filepath.Dir(b.Runs[0].Dir)
	entries, _ := os.ReadDir(out)
	var siblings []Sibling
	for _, entry := range entries {
		dir := filepath.Join(out, entry.Name())
		other, err := readManifest(filepath.Join(dir, manifestName))
		if err != nil || slices.ContainsFunc(b.Runs, func(r *Run) bool { return r.Dir == dir }) {
			continue
		}
		var nearest *Sibling
		for _, run := range b.Runs {
			found := differences(other, manifest{other.Program, b.plan.SaveName, run.Identity})
			if run.Agent.Name == other.Agent.Name && (nearest == nil || len(found) < len(nearest.Differences)) {
				nearest = &Sibling{dir, found}
			}
		}
		if nearest != nil {
			siblings = append(siblings, *nearest)
		}
	}
	slices.SortStableFunc(siblings, func(a, b Sibling) int { return len(a.Differences) - len(b.Differences) })
	return siblings
}

// differences compares two values of one type by their JSON fields.
func differences(there, here any) []string {
	theirs, ours := txt.DottedKeys(there), txt.DottedKeys(here)
	keys := maps.Clone(ours)
	maps.Copy(keys, theirs)
	var found []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if theirs, ours := string(theirs[key]), string(ours[key]); theirs != ours {
			found = append(found, fmt.Sprintf("%s is %.120s there and %.120s here", key, cmp.Or(theirs, "unset"), cmp.Or(ours, "unset")))
		}
	}
	return found
}
