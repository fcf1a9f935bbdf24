package report

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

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
	files, err := transcripts.Find(paths...)
	if err != nil {
		return nil, nil, err
	}
	episodes, problems := make([]Episode, len(files)), make([]error, len(files))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i := 0; i < len(files) && ctx.Err() == nil; i++ {
		readers.Go(func() error {
			episodes[i], problems[i] = loadFile(files[i])
			return ctx.Err()
		})
	}
	if _ = readers.Wait(); ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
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

func loadFile(path string) (Episode, error) {
	t, err := transcripts.Read(path)
	if err != nil {
		return Episode{}, err
	}
	if err := t.Verify(); err != nil {
		return Episode{}, fmt.Errorf("%s: %w", path, err)
	}
	return Summarize(path, t), nil
}
