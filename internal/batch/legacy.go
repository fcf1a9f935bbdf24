package batch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// legacyStep, legacyTask and legacyMeans have the shapes that the reference's eval.py writes.
type legacyStep struct {
	Turn     int        `json:"turn"`
	Choice   env.Choice `json:"choice"`
	Content  string     `json:"content"`
	Feedback string     `json:"feedback"`
	Reward   float64    `json:"reward"`
	Passive  int        `json:"passive_elicited_preferences"`
	Active   int        `json:"active_elicited_preferences"`
}

type legacyTask struct {
	History [][]legacyStep `json:"history"`
	Reward  [][]float64    `json:"reward"`
}

type legacyMeans struct {
	Mean    float64 `json:"micro_avg"`
	Highest float64 `json:"micro_max"`
	Correct float64 `json:"avg_number_of_08"`
	Best    float64 `json:"avg_number_of_1"`

	tasks float64
}

func (m *legacyMeans) add(rewards []float64) {
	m.tasks++
	if len(rewards) == 0 {
		return
	}
	var sum float64
	for _, reward := range rewards {
		sum += reward
		switch reward {
		case 0.8:
			m.Correct++
		case 1:
			m.Best++
		}
	}
	m.Mean += sum / float64(len(rewards))
	m.Highest += slices.Max(rewards)
}

// WriteLegacy writes a run's results_NAME.json and reward_cache_NAME.json in dir, with an entry for each of ks.
// The files cannot mark a failure, so a task that has an attempt unfinished is left out, and counted in omitted.
// If a name is taken, both files get a longer one, and their paths come with ErrNotOurs.
func (b *Batch) WriteLegacy(ctx context.Context, run *Run, dir, name string, ks []int) (paths []string, omitted int, err error) {
	byEnv := map[string][][]*job{}
	for i, scenario := range b.plan.Scenarios {
		var attempts []*job
		for ; i < len(run.jobs) && run.jobs[i].state == finished; i += len(b.plan.Scenarios) {
			attempts = append(attempts, run.jobs[i])
		}
		if len(attempts) < b.plan.Attempts {
			omitted++
			continue
		}
		byEnv[scenario.Env] = append(byEnv[scenario.Env], attempts)
	}
	results := map[string]map[int]legacyMeans{}
	writeCache := func(file io.Writer) error {
		w := bufio.NewWriter(file)
		fmt.Fprint(w, "{")
		for i, envName := range slices.Sorted(maps.Keys(byEnv)) {
			writeKey(w, i, envName)
			means, err := writeTasks(ctx, w, byEnv[envName], ks)
			if err != nil {
				return err
			}
			results[envName] = means
		}
		fmt.Fprintln(w, "}")
		return w.Flush()
	}
	// The results are summed up while the cache is written, so the cache comes first.
	writeResults := func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(results)
	}
	outputs := func(name string) []output {
		return []output{
			{path: filepath.Join(dir, "reward_cache_"+name+".json"), fill: writeCache},
			{path: filepath.Join(dir, "results_"+name+".json"), fill: writeResults},
		}
	}
	own := run.receipts()
	files := outputs(name)
	taken := own.write(files)
	if errors.Is(taken, ErrNotOurs) {
		files = outputs(name + "_" + own.tag())
		if err := own.write(files); err != nil {
			return nil, 0, errors.Join(taken, err)
		}
	} else if taken != nil {
		return nil, 0, taken
	}
	return []string{files[1].path, files[0].path}, omitted, taken
}

// writeTasks holds one task in memory at a time, since each has every listing that was shown.
func writeTasks(ctx context.Context, w io.Writer, tasks [][]*job, ks []int) (map[int]legacyMeans, error) {
	means := map[int]legacyMeans{}
	fmt.Fprint(w, "{\n")
	for i, attempts := range tasks {
		task, err := readTask(attempts)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		writeKey(w, i, attempts[0].scenario.ID)
		if err := json.NewEncoder(w).Encode(task); err != nil {
			return nil, err
		}
		for _, k := range ks {
			sums := means[k]
			sums.add(task.Reward[k-1])
			means[k] = sums
		}
	}
	fmt.Fprint(w, "}")
	for k, m := range means {
		means[k] = legacyMeans{Mean: m.Mean / m.tasks, Highest: m.Highest / m.tasks, Correct: m.Correct / m.tasks, Best: m.Best / m.tasks}
	}
	return means, nil
}

func writeKey(w io.Writer, index int, key string) {
	if index > 0 {
		fmt.Fprint(w, ",")
	}
	quoted, _ := json.Marshal(key)
	fmt.Fprintf(w, "%s:", quoted)
}

func readTask(attempts []*job) (task legacyTask, err error) {
	for _, j := range attempts {
		t, err := transcripts.Read(j.path())
		if err != nil {
			return task, err
		}
		steps, rewards := make([]legacyStep, len(t.Turns)), make([]float64, len(t.Turns))
		for i, turn := range t.Turns {
			steps[i] = legacyStep{
				Turn: i, Choice: turn.Choice, Content: turn.Content, Feedback: turn.Feedback,
				Reward: turn.Reward, Passive: turn.Passive, Active: turn.Active,
			}
			rewards[i] = turn.Reward
		}
		task.History = append(task.History, steps)
		task.Reward = append(task.Reward, rewards)
	}
	return task, nil
}

const receiptsName = ".written"

// ErrNotOurs marks a file that a run may not replace.
var ErrNotOurs = errors.New("it was edited, or holds another run's results")

// output is a file that a run writes outside its folder. fill gives the same bytes each time.
type output struct {
	path string
	fill func(io.Writer) error
}

// receipts lists the digests of a run's outputs, so that it replaces only what it wrote itself.
type receipts struct {
	path string
	// splits are the selection's. One folder holds both, but their results are not each other's.
	splits string
}

func (r *Run) receipts() receipts {
	splits := map[string]bool{}
	for _, j := range r.jobs {
		splits[j.scenario.Split] = true
	}
	return receipts{path: filepath.Join(r.Dir, receiptsName), splits: strings.Join(slices.Sorted(maps.Keys(splits)), "+")}
}

// tag tells this run's files from those of another under the same name.
func (r receipts) tag() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(r.path+r.splits))) }

func (r receipts) lineFor(fill func(io.Writer) error) (string, error) {
	digest := sha256.New()
	err := fill(digest)
	return fmt.Sprintf("%x %s\n", digest.Sum(nil), r.splits), err
}

// write writes the files in order, or none if any of their names is taken.
func (r receipts) write(files []output) error {
	written, _ := os.ReadFile(r.path) // without it, only an equal file is replaced
	var lines string
	for _, file := range files {
		line, err := r.lineFor(file.fill)
		if err != nil {
			return err
		}
		if !strings.Contains(string(written), line) {
			lines += line
		}
		if !exists(file.path) {
			continue
		}
		found, err := r.lineFor(func(w io.Writer) error { return copyFile(w, file.path) })
		if err != nil || found != line && !strings.Contains(string(written), found) {
			return fmt.Errorf("%s is left as it is, since %w; move it and its pair away to use the name again", file.path, ErrNotOurs)
		}
	}
	// The receipt comes first, so that a kill never leaves a file of ours without one.
	err := txt.AppendFile(r.path, []byte(lines), 0o644)
	for _, file := range files {
		if err == nil {
			err = txt.StreamToFile(file.path, 0o644, file.fill)
		}
	}
	return err
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
