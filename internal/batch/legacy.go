package batch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"userbench/env"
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
