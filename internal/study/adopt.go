package study

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"userbench/internal/txt"
)

// adopt lists the files of an export whose marker has no list, as userbench 0.1 wrote them. It drafts the export again
// as of the marker's date, and takes whatever differs for an edit. A date that is too late only keeps more files.
func (x *export) adopt(ctx context.Context, s *Study, l *ledger) error {
	if x.Files != nil {
		return nil
	}
	info, err := os.Stat(x.path(markerFile))
	if err != nil {
		return txt.Explain(x.path(markerFile), err)
	}
	held, err := s.snapshot(l, info.ModTime().Add(clockSlack))
	if err == nil && !x.fits(held, l) {
		// Some archives drop or shift dates.
		held, err = s.snapshot(l, time.Time{})
	}
	if err != nil {
		return err
	}
	// What was in progress then may count as abandoned now.
	then := &Study{Dir: s.Dir, Settings: s.Settings, now: info.ModTime}
	d, err := then.draft(ctx, l, held, true)
	if err != nil {
		return err
	}
	files := map[string]string{}
	for _, name := range d.names {
		drafted, err := d.read(name)
		if err != nil {
			return err
		}
		found, _ := txt.ReadRaw(x.path(name), storedLimit)
		if d.isEarlierForm(name, found, drafted) {
			drafted = found
		}
		// An export that was cut short lacks files that nobody deleted.
		if x.Complete || exists(x.path(name)) {
			files[name] = x.digest(drafted)
		}
	}
	// Those who have withdrawn since are known only from the export itself.
	folders, _ := os.ReadDir(x.path(transcriptsFolder))
	for _, folder := range folders {
		if name := folder.Name(); pseudonymShape.MatchString(name) && l.person(name) == nil && l.Withdrawn > 0 {
			held[name] = nil
		}
	}
	x.Files, x.Holds = files, held
	x.Identifying = true
	return nil
}

// clockSlack allows for the coarse clock that dates files.
const clockSlack = 20 * time.Millisecond

// fits is false of a snapshot that is empty, or that lacks a transcript which the export has.
func (x *export) fits(held snapshot, l *ledger) bool {
	for _, who := range l.People {
		files, _ := os.ReadDir(x.path(exportedName(who.Pseudonym)))
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".jsonl" && held[who.Pseudonym][file.Name()] == 0 {
				return false
			}
		}
	}
	return len(held) > 0
}
