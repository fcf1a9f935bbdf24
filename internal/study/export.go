package study

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"userbench/internal/txt"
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
	// Identifying includes completion codes, reasons, notes, free-text answers, pasted text and clock times.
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
		x.Inattentive = map[string]bool{}
		for name, rule := range d.results.rules {
			if rule == failedAttention {
				x.Inattentive[filepath.Dir(name)] = true
			}
		}
		if done.Kept, err = x.update(d, d.names); err != nil {
			return err
		}
		for name := range x.Files {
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
	x.AllowsTraining = p.allowsTraining()
	return x, makePrivate(folder)
}

// exportMarker is export.json. It tells report and withdraw that a folder is an export, and what was written there.
type exportMarker struct {
	stamp
	Study       string   `json:"study"`
	Complete    bool     `json:"complete"`
	Identifying bool     `json:"identifying"`
	Holds       snapshot `json:"holds"`
	// AllowsTraining is the study's frozen people.allow_training.
	AllowsTraining bool `json:"allow_training,omitempty"`
	// Inattentive are the people whom failed_attention left out, which can depend on when the export was made.
	Inattentive map[string]bool `json:"inattentive,omitempty"`
	// Files gives the digest of each file as it was written. One that is listed and missing was deleted on purpose.
	Files map[string]string `json:"files"`
	// Pending are the digests of files about to be written, so that a crash does not make them look edited.
	Pending map[string]string `json:"pending,omitempty"`
}

// markerIn is zero for a folder that is not an export.
func markerIn(folder string) (marker exportMarker) {
	if readJSON(filepath.Join(folder, markerFile), &marker) != nil {
		return exportMarker{}
	}
	return marker
}

// export is an export's folder, in which the researcher may have changed anything.
type export struct {
	exportMarker
	folder string
	// key stays in the study. A plain digest would let a reader test guesses at what was redacted.
	key string
}

func openExport(folder string, l *ledger) *export {
	x := &export{exportMarker: markerIn(folder), folder: folder, key: l.Salt}
	for name, digest := range x.Pending {
		if x.Files != nil && x.digestOnDisk(name) == digest {
			x.Files[name] = digest
		}
	}
	x.Pending = nil
	return x
}

func (x *export) path(name string) string { return filepath.Join(x.folder, filepath.FromSlash(name)) }

func (x *export) save() error { return writeJSON(x.path(markerFile), x.exportMarker) }

func (x *export) digest(content []byte) string {
	mac := hmac.New(sha256.New, []byte(x.key))
	mac.Write(content)
	return fmt.Sprintf("%.16x", mac.Sum(nil))
}

// foreign stands for the digest of something that the program cannot have written.
const foreign = "foreign"

// digestOnDisk is empty for a missing file.
func (x *export) digestOnDisk(name string) string {
	info, err := os.Lstat(x.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	if err != nil || !info.Mode().IsRegular() {
		return foreign
	}
	content, err := txt.ReadRaw(x.path(name), storedLimit)
	if err != nil {
		return foreign
	}
	return x.digest(content)
}

// isUntouched is true of a file that is as it was written, and of one that was never written and is not there.
func (x *export) isUntouched(name string) bool { return x.digestOnDisk(name) == x.Files[name] }

// update takes these files from a draft, and returns the paths of those that it must not replace.
func (x *export) update(d *draft, names []string) (kept []string, err error) {
	x.Pending = map[string]string{}
	for _, name := range names {
		content, err := d.read(name)
		switch {
		case err != nil:
			return nil, err
		case !x.isUntouched(name):
			kept = append(kept, x.path(name))
		case x.digest(content) != x.Files[name]:
			x.Pending[name] = x.digest(content)
		}
	}
	wasComplete := x.Complete
	x.Complete = false
	if err := x.save(); err != nil {
		return nil, err
	}
	for name, digest := range x.Pending {
		content, err := d.read(name)
		if err != nil {
			return nil, err
		}
		if err := writePrivate(x.path(name), content); err != nil {
			return nil, err
		}
		x.Files[name] = digest
	}
	x.Pending, x.Complete = nil, wasComplete
	slices.Sort(kept)
	return kept, x.save()
}
