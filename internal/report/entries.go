package report

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"userbench/internal/txt"
	"userbench/scenarios"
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

// EntryFilter passes the entries that meet all of its terms.
type EntryFilter []txt.Term

// ParseEntryFilter reads terms such as: gpt-4o score<0.5 -errored.
func ParseEntryFilter(text string) (EntryFilter, error) {
	terms, err := txt.ParseQuery(text)
	for _, term := range terms {
		if term.Operator != "" && term.Name != "score" && term.Name != "turns" {
			return nil, fmt.Errorf("no figure is called %q; use score or turns", term.Name)
		}
	}
	return terms, err
}

// Matches reports whether an entry passes.
func (f EntryFilter) Matches(e *Entry) bool {
	return !slices.ContainsFunc(f, func(term txt.Term) bool { return e.meets(term) == term.Negated })
}

func (e *Entry) meets(term txt.Term) bool {
	switch {
	case term.Operator == "":
		return slices.ContainsFunc(term.Words, e.mentions)
	case term.Name == "turns":
		return term.Compares(float64(e.Turns))
	}
	return e.Score != nil && term.Compares(*e.Score)
}

// mentions takes any part of a player's name, but the whole of a scenario or an env, so that
// travel22-1 does not find travel22-10, nor finished unfinished.
func (e *Entry) mentions(word string) bool {
	if word == "failed" {
		return e.Status == "errored" || e.Score != nil && *e.Score == 0
	}
	same := func(field string) bool { return strings.EqualFold(field, word) }
	return strings.Contains(strings.ToLower(e.Player), word) || strings.HasPrefix(e.Status, word) ||
		len(word) > 4 && strings.HasPrefix(e.Date(), word) ||
		slices.ContainsFunc([]string{e.Scenario, e.Env, e.Kind, e.Remark, scenarios.Tier(e.Env)}, same) ||
		slices.ContainsFunc(strings.Split(e.Scenario, "|"), same)
}

// EntryOrders are the columns that entries can be sorted by.
var EntryOrders = []string{"date", "score", "player", "scenario", "status"}

// SortEntries orders entries by a column, and then newest first. Entries with no score come last by score, either way.
func SortEntries(entries []*Entry, by string, reversed bool) {
	slices.SortFunc(entries, func(a, b *Entry) int {
		var order int
		switch by {
		case "score":
			if a.Score == nil || b.Score == nil {
				return cmp.Or(strings.Compare(b.ScoreText(), a.ScoreText()), strings.Compare(a.Path, b.Path))
			}
			order = cmp.Compare(*a.Score, *b.Score)
		case "player":
			order = strings.Compare(a.Player, b.Player)
		case "scenario":
			order = cmp.Or(strings.Compare(a.Env, b.Env), len(a.Scenario)-len(b.Scenario), strings.Compare(a.Scenario, b.Scenario))
		case "status":
			order = strings.Compare(a.Status, b.Status)
		default:
			order = b.Started.Compare(a.Started)
		}
		if reversed {
			order = -order
		}
		return cmp.Or(order, b.Started.Compare(a.Started), strings.Compare(a.Path, b.Path))
	})
}
