package study

import (
	"os"
	"slices"
	"time"

	"userbench/transcripts"
)

// activity is how far a transcript has got. It is zero for one that is missing or damaged.
type activity struct {
	finished bool
	last     time.Time
	file     os.FileInfo
}

// activityIn reads a transcript only if it has changed, since each assignment looks at all that were abandoned.
func (s *Study) activityIn(path string) activity {
	file, err := os.Stat(path)
	if err != nil {
		return activity{}
	}
	stored, _ := s.activities.Load(path)
	if known, ok := stored.(activity); ok && known.file.Size() == file.Size() && known.file.ModTime().Equal(file.ModTime()) {
		return known
	}
	t, err := transcripts.Read(path)
	if err != nil {
		return activity{}
	}
	times := []time.Time{t.Started}
	for _, turn := range t.Turns {
		times = append(times, turn.At)
	}
	for _, resume := range t.Resumes {
		times = append(times, resume.At)
	}
	found := activity{finished: t.Status() == transcripts.Finished, last: slices.MaxFunc(times, time.Time.Compare), file: file}
	s.activities.Store(path, found)
	return found
}
