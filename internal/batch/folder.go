package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"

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
	// One that no longer reads has been edited by hand, and nothing depends on it.
	if exists(filepath.Join(r.Dir, manifestName)) {
		return nil
	}
	text, _ := json.MarshalIndent(manifest{runner.ProgramVersion(), saveName, r.Identity}, "", "  ") // as in folderName
	return r.save(manifestName, text)
}

// save replaces a file in the run's folder.
func (r *Run) save(name string, text []byte) error {
	if err := txt.ReplaceFile(filepath.Join(r.Dir, name), append(text, '\n'), 0o644); err != nil {
		return fmt.Errorf("%w: %w; choose another folder with --out", transcripts.ErrNotSaved, err)
	}
	return nil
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
		var other manifest
		text, err := txt.ReadFile(filepath.Join(dir, manifestName), manifestLimit)
		if err == nil {
			err = json.Unmarshal(text, &other)
		}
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

const (
	serversName = ".servers"
	// playingName is locked, shared, by each process that plays the run.
	playingName = ".playing"
)

// ErrOtherServer stops a run whose models would be called at another address than before.
var ErrOtherServer = errors.New("another address may serve another model")

// endpoints are the digests of the models' addresses. A role that no model has is empty.
type endpoints struct {
	Agent string `json:"agent,omitempty"`
	User  string `json:"user,omitempty"`
}

func endpointsOf(t *transcripts.Transcript) endpoints {
	return endpoints{Agent: t.Player.Endpoint, User: t.User.Endpoint}
}

// named puts a name's digest in the place of each address's.
func (e endpoints) named(name string) endpoints {
	for _, role := range []*string{&e.Agent, &e.User} {
		if name != "" && *role != "" {
			*role = fmt.Sprintf("%.4x", sha256.Sum256([]byte("name "+name)))
		}
	}
	return e
}

func (s Identity) at(e endpoints) Identity {
	s.Agent.Endpoint, s.User.Endpoint = e.Agent, e.User
	return s
}

// userAt makes a traveller record this endpoint, in any persona.
func userAt(user runner.User, endpoint string) runner.User {
	user.Actor.Endpoint = endpoint
	if with := user.With; with != nil {
		user.With = func(modes transcripts.Modes) (runner.User, error) {
			moded, err := with(modes)
			return userAt(moded, endpoint), err
		}
	}
	return user
}

// servers is what a folder remembers of its endpoints.
type servers struct {
	// Recorded goes in every transcript, and MovedTo lists those that were confirmed to serve the same models.
	Recorded endpoints   `json:"recorded"`
	MovedTo  []endpoints `json:"moved_to,omitempty"`
}

// Claim readies the runs' folders, and refuses one that was played on other servers. It calls no model.
// Play does it too, if the caller has not.
func (b *Batch) Claim(ctx context.Context) error {
	for _, run := range b.Runs[len(b.claims):] {
		playing := flock.New(filepath.Join(run.Dir, playingName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		b.claims = append(b.claims, playing)
		err := run.writeManifest(b.plan.SaveName)
		if err == nil && run.called != (endpoints{}) {
			err = run.locked((*flock.Flock).Lock, func() error { return run.claim(ctx, playing, b.plan.ServerMoved) })
		}
		if err != nil {
			b.release()
			return err
		}
	}
	return nil
}

func (b *Batch) release() {
	for _, playing := range b.claims {
		_ = playing.Close()
	}
	b.claims = nil
}

// claim settles which endpoints the run records. It needs the folder's lock.
func (r *Run) claim(ctx context.Context, playing *flock.Flock, moved bool) error {
	alone, err := playing.TryLock()
	if err = errors.Join(err, playing.Unlock(), playing.RLock()); err != nil {
		return fmt.Errorf("%w: %s cannot be locked (%w); choose another folder with --out", transcripts.ErrNotSaved, r.Dir, err)
	}
	known, err := r.knownServers(ctx, alone)
	if err != nil {
		return err
	}
	if r.called != known.Recorded && !slices.Contains(known.MovedTo, r.called) {
		if !moved {
			return r.otherServer(known.Recorded)
		}
		known.MovedTo = append(known.MovedTo, r.called)
	}
	r.recorded, r.user = known.Recorded, userAt(r.user, known.Recorded.User)
	text, _ := json.Marshal(known) // it holds only strings
	return r.save(serversName, text)
}

// knownServers goes by the first transcript in which something was played, or else by a process that is playing.
// With neither, an earlier address gave nothing, as a mistyped one does, and its empty episodes are set aside.
func (r *Run) knownServers(ctx context.Context, alone bool) (known servers, err error) {
	// Without the file, a move has only to be confirmed again.
	if text, err := txt.ReadFile(filepath.Join(r.Dir, serversName), manifestLimit); err == nil {
		_ = json.Unmarshal(text, &known)
	}
	paths, err := transcripts.Find(r.Dir)
	if err != nil {
		return known, err
	}
	unplayed := map[string]string{}
	for _, path := range paths {
		t, err := transcripts.Read(path)
		switch {
		case ctx.Err() != nil:
			return known, ctx.Err()
		case err != nil || t.Player.Name != r.Agent.Name || t.Attempt == 0:
			// It is not this run's, and the survey names it if it is in the way.
		case len(t.Turns) > 0 || t.End != nil:
			if endpointsOf(t) != known.Recorded {
				known = servers{Recorded: endpointsOf(t)}
			}
			return known, nil
		case endpointsOf(t) != r.called:
			unplayed[path] = fmt.Sprintf("%s.%s.unplayed", path, slug(t.ID))
		}
	}
	if !alone {
		return known, nil
	}
	for path, aside := range unplayed {
		if err := os.Rename(path, aside); err != nil {
			return known, fmt.Errorf("%w: %w", transcripts.ErrNotSaved, err)
		}
	}
	return servers{Recorded: r.called}, nil
}

func (r *Run) otherServer(recorded endpoints) error {
	role, before := "agent", recorded.Agent
	if before == r.called.Agent {
		role, before = "traveller", recorded.User
	}
	where := "at another address"
	if before == "" {
		where = "at an address that was not recorded"
	}
	return fmt.Errorf("the run in %s called its %s %s, and %w, so nothing was played. "+
		"For a new run, name it with --save-name NAME. If the server only moved, or this is a shard of the same run, add --server-moved",
		r.Dir, role, where, ErrOtherServer)
}
