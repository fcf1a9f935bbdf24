package report

import (
	"cmp"
	"os"
	"slices"
	"time"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// Unreadable is the status of a file that is not a whole transcript, or not one yet.
const Unreadable = "unreadable"

// Entry describes one transcript. Its text is safe to print.
type Entry struct {
	Path                  string
	Player, Kind          string
	Scenario, Env, Status string
	// Remark is why the episode is left out of baselines, or why the file is unreadable.
	Remark  string
	Turns   int
	Started time.Time
	// Score is set only once the episode is finished.
	Score *float64
}

type scannedFile struct {
	path     string
	size     int64
	modified time.Time
}

// Scanner reads transcripts a few at a time, and again when they change. It is not safe for concurrent use.
type Scanner struct {
	roots   []string
	read    map[string]scannedFile
	waiting []scannedFile
}

// NewScanner scans files and folders.
func NewScanner(roots ...string) *Scanner {
	return &Scanner{roots: roots, read: map[string]scannedFile{}}
}

// Rescan finds the files that are new or changed, for Next to read newest first.
func (s *Scanner) Rescan() error {
	paths, err := transcripts.Find(s.roots...)
	s.waiting = nil
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if f := (scannedFile{path, info.Size(), info.ModTime()}); s.read[path] != f {
			s.waiting = append(s.waiting, f)
		}
	}
	slices.SortStableFunc(s.waiting, func(a, b scannedFile) int { return b.modified.Compare(a.modified) })
	return err
}

// Waiting is how many files Next has still to read.
func (s *Scanner) Waiting() int { return len(s.waiting) }

// Next reads at most this many files.
func (s *Scanner) Next(most int) []Entry {
	entries := make([]Entry, min(most, len(s.waiting)))
	for i, f := range s.waiting[:len(entries)] {
		entries[i], s.read[f.path] = describeEntry(f), f
	}
	s.waiting = s.waiting[len(entries):]
	return entries
}

func describeEntry(f scannedFile) Entry {
	t, err := transcripts.Read(f.path)
	if err != nil {
		return Entry{Path: f.path, Status: Unreadable, Remark: txt.Line(err.Error()), Started: f.modified}
	}
	entry := Entry{
		Path:     f.path,
		Player:   txt.Line(t.Player.Name),
		Kind:     txt.Line(string(t.Player.Kind)),
		Scenario: txt.Line(t.Scenario.ID),
		Env:      txt.Line(t.Scenario.Env),
		Status:   string(t.Status()),
		Remark:   txt.Line(t.Excluded),
		Turns:    len(t.Turns),
		Started:  t.Started,
	}
	if t.Status() == transcripts.Finished {
		entry.Score = new(t.Score())
	}
	switch {
	case t.Verify() != nil:
		entry.Score, entry.Remark = nil, "altered"
	case t.End != nil && t.End.Forfeit != "":
		entry.Remark = cmp.Or(entry.Remark, "forfeit")
	case t.Mixed():
		entry.Remark = cmp.Or(entry.Remark, "mixed")
	}
	return entry
}

// ScoreText is the score to two places, or a dash.
func (e *Entry) ScoreText() string { return figure("%.2f", e.Score) }

// Date is when the episode started, in local time.
func (e *Entry) Date() string { return e.Started.Local().Format("2006-01-02 15:04") }
