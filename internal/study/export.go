package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	exportFolder      = "export"
	markerFile        = "export.json"
	transcriptsFolder = "transcripts"
	readmeFile        = "README.md"
	peopleFile        = "people.csv"
	episodesFile      = "episodes.csv"
	methodsFile       = "methods.md"
	summaryFile       = "summary.json"
)

// ExportOptions say where an export goes and what it holds.
type ExportOptions struct {
	// Out is the folder, or empty for export in the study.
	Out string
	// Identifying includes completion codes, reasons, notes and clock times.
	Identifying bool
}

// Exported is what Export did.
type Exported struct {
	Folder string
	Status *Status
	// Kept are the files that were not brought up to date, because someone may have edited or deleted them.
	Kept []string
}

// Export writes the study's data to a folder. Of an earlier export, it replaces only files that are as it left them.
func (s *Study) Export(ctx context.Context, options ExportOptions) (done Exported, err error) {
	done.Folder = cmp.Or(options.Out, s.path(exportFolder))
	// The lock keeps a withdrawal from passing between the reading and the writing.
	err = s.locked(func(l *ledger) (err error) {
		defer func() { err = errors.Join(err, erase(s.draftFolder())) }()
		x, err := s.claim(done.Folder, l)
		if err != nil {
			return err
		}
		if err := x.adopt(ctx, s, l); err != nil {
			return err
		}
		for pseudonym := range x.Holds {
			if l.person(pseudonym) == nil {
				if _, err := x.remove(pseudonym, nil); err != nil {
					return err
				}
			}
		}
		if x.Holds, err = s.snapshot(l, time.Time{}); err != nil {
			return err
		}
		d, err := s.draft(ctx, l, x.Holds, options.Identifying)
		if err != nil {
			return err
		}
		x.Identifying, done.Status = options.Identifying, d.status
		if done.Kept, err = x.update(d, d.names); err != nil {
			return err
		}
		for name := range maps.Keys(x.Files) {
			if !slices.Contains(d.names, name) && exists(x.path(name)) {
				done.Kept = append(done.Kept, x.path(name))
			}
		}
		slices.Sort(done.Kept)
		x.Complete = true
		return x.save()
	})
	return done, err
}

// claim opens a folder that is new, empty or an export of this study.
func (s *Study) claim(folder string, l *ledger) (*export, error) {
	p, err := s.readFrozen()
	if err != nil {
		return nil, err
	}
	x := openExport(folder, l)
	entries, _ := os.ReadDir(folder)
	isWithin := func(own string) bool {
		const separator = string(filepath.Separator)
		return strings.HasPrefix(resolved(folder)+separator, resolved(s.path(own))+separator)
	}
	switch {
	case p == nil:
		return nil, errors.New("nobody has consented yet, so there is nothing to export")
	case isWithin(episodesFolder) || isWithin(locksFolder):
		return nil, fmt.Errorf("%s is among the study's own files; choose another folder with --out", folder)
	case isFile(folder):
		return nil, fmt.Errorf("%s is a file; name a new folder with --out", folder)
	case len(entries) == 0:
		x.exportMarker = exportMarker{stamp: currentStamp, Study: p.ID, Files: map[string]string{}}
	case x.Study != p.ID:
		return nil, fmt.Errorf("%s has files in it and is not an export of this study; choose a new folder with --out", folder)
	}
	return x, makePrivate(folder)
}
