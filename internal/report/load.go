package report

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unique"

	"userbench/scenarios"
	"userbench/transcripts"
)

// Damaged is a file that could not be read, or that the rules contradict. Problem names the file too.
type Damaged struct {
	Path    string `json:"path"`
	Problem string `json:"problem"`
}

// maxReaders bounds the transcripts in memory at once, however many cores there are.
const maxReaders = 8

// Load reads, verifies and summarizes the transcripts in these files and folders.
func Load(ctx context.Context, paths ...string) ([]Episode, []Damaged, error) {
	return Cache("").Load(ctx, paths...)
}

// Load is like the function, but does not verify or summarize the same bytes twice.
func (c Cache) Load(ctx context.Context, paths ...string) ([]Episode, []Damaged, error) {
	files, err := transcripts.Find(paths...)
	if err != nil {
		return nil, nil, err
	}
	shelves := c.open(files)
	episodes, problems := make([]Episode, len(files)), make([]error, len(files))
	batches := inBatches(files)
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders) {
		readers.Go(func() {
			r := reader{conditions: map[string]Conditions{}}
			for batch := range batches {
				for i := 0; i < len(batch) && ctx.Err() == nil; i++ {
					n := batch[i]
					episodes[n], problems[n] = r.load(files[n], shelves[filepath.Dir(files[n])])
				}
			}
		})
	}
	if readers.Wait(); ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	c.save(shelves)
	var damaged []Damaged
	sound := episodes[:0]
	for i, problem := range problems {
		if problem != nil {
			damaged = append(damaged, Damaged{files[i], problem.Error()})
		} else {
			sound = append(sound, episodes[i])
		}
	}
	return sound, append(damaged, attachVerdicts(sound)...), nil
}

// inBatches deals out the files' places in order of name, which brings the episodes of a scenario together.
func inBatches(files []string) <-chan []int {
	order, names := make([]int, len(files)), make([]string, len(files))
	for i, file := range files {
		order[i], names[i] = i, filepath.Base(file)
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(names[a], names[b]) })
	size := min(64, 1+len(files)/maxReaders)
	batches := make(chan []int, len(files)/size+1)
	for batch := range slices.Chunk(order, size) {
		batches <- batch
	}
	close(batches)
	return batches
}

// reader loads one file after another.
type reader struct {
	transcripts.Reader
	// digest is that of the latest scenario.
	scenario   *scenarios.Scenario
	digest     string
	conditions map[string]Conditions
}

func (r *reader) load(path string, cached *shelf) (Episode, error) {
	content, err := r.Bytes(path)
	if err != nil {
		return Episode{}, err
	}
	key := keyOf(content)
	if known := cached.get(key); known != nil {
		e := *known
		e.Path = path
		return e, nil
	}
	t, err := r.Parse(path, content)
	if err != nil {
		return Episode{}, err
	}
	if err := t.Verify(); err != nil {
		return Episode{}, fmt.Errorf("%s: %w", path, err)
	}
	if t.Scenario != r.scenario {
		r.scenario, r.digest = t.Scenario, t.Scenario.Digest()
	}
	e := summarize(path, t, r.digest)
	r.shrink(&e)
	// A participant who withdraws must leave nothing behind.
	if t.Study == "" || t.Attempt > 0 {
		cached.put(key, &e)
	}
	return e, nil
}

// shrink has episodes share what they have in common, which is most of their memory.
func (r *reader) shrink(e *Episode) {
	key := e.Conditions.key()
	if r.conditions[key] == nil {
		r.conditions[key] = e.Conditions
	}
	e.Conditions = r.conditions[key]
	p := &e.Player
	share(&e.Via, &e.Scenario, &e.Env, &e.Split, &e.Excluded, &e.user, &p.Name, &p.Version, &p.Setup, &p.Endpoint)
	share(&p.Kind)
	for i := range e.Turns {
		share(&e.Turns[i].Choice)
		share(&e.Turns[i].Outcome)
	}
	for i := range e.Aspects {
		share(&e.Aspects[i].Aspect)
		share(&e.Aspects[i].Broken)
	}
	for i := range e.Preferences {
		share(&e.Preferences[i].Aspect)
		share(&e.Preferences[i].Text)
	}
}

func share[T ~string](texts ...*T) {
	for _, text := range texts {
		*text = unique.Make(*text).Value()
	}
}
