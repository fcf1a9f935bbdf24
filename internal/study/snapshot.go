package study

import (
	"bytes"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// snapshot is a study at one moment: for each person who had consented, the number of lines in each of
// their transcripts. Transcripts only grow, so that is enough to work an export's figures out again.
type snapshot map[string]map[string]int

// snapshot takes the study as it stood at a time, or as it stands if the time is zero.
func (s *Study) snapshot(l *ledger, at time.Time) (snapshot, error) {
	isLater := func(t time.Time) bool { return !at.IsZero() && t.After(at) }
	taken := snapshot{}
	for _, who := range l.People {
		if who.Consented.IsZero() || isLater(who.Consented) {
			continue
		}
		taken[who.Pseudonym] = map[string]int{}
		for _, name := range s.filesOf(who) {
			path := s.path(episodesFolder, name)
			if isUnbegun(path) {
				continue
			}
			content, err := txt.ReadRaw(path, storedLimit)
			if err != nil {
				return nil, err
			}
			for line := range bytes.Lines(content) {
				if isLater(gjson.GetBytes(line, "at").Time()) || isLater(gjson.GetBytes(line, "started").Time()) {
					break
				}
				taken[who.Pseudonym][filepath.Base(name)]++
			}
		}
	}
	return taken, nil
}

// cut returns as much of a transcript as the snapshot has. name is its path from the episodes folder.
func (t snapshot) cut(name string, content []byte) []byte {
	lines := slices.Collect(bytes.Lines(content))
	return slices.Concat(lines[:min(len(lines), t[filepath.Dir(name)][filepath.Base(name)])]...)
}

// rewind returns a copy of the ledger without the people and the episodes that came after the snapshot.
func (s *Study) rewind(l *ledger, to snapshot) *ledger {
	earlier := *l
	earlier.People = nil
	for _, now := range l.People {
		who := *now
		lines, consented := to[who.Pseudonym]
		if !consented {
			who = person{Pseudonym: who.Pseudonym, Declined: who.Declined}
		}
		for n := len(who.Assigned); n > 0; n-- {
			name := episodeFile(who.Pseudonym, n)
			if lines[filepath.Base(name)] > 0 || isUnbegun(s.path(episodesFolder, name)) {
				break
			}
			who.Assigned, who.Completion = who.Assigned[:n-1], ""
		}
		if n := len(who.Assigned); n > 0 && s.wasUnfinished(episodeFile(who.Pseudonym, n), to) {
			who.Assigned, who.Completion = slices.Clone(who.Assigned), ""
			who.Assigned[n-1].Finished, who.Assigned[n-1].Reason = false, nil
		}
		earlier.People = append(earlier.People, &who)
	}
	return &earlier
}

func (s *Study) wasUnfinished(name string, at snapshot) bool {
	content, _ := txt.ReadRaw(s.path(episodesFolder, name), storedLimit) // results names one that cannot be read
	t, err := transcripts.Parse(name, at.cut(name, content))
	return err == nil && t.Status() != transcripts.Finished
}
