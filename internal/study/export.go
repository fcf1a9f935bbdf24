package study

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"userbench/internal/atomicfile"
	"userbench/internal/safetext"
	"userbench/internal/textfile"
	"userbench/transcripts"
)

const (
	exportFolder      = "export"
	markerFile        = "export.json"
	transcriptsFolder = "transcripts"
	peopleFile        = "people.csv"
	episodesFile      = "episodes.csv"
	methodsFile       = "methods.md"
	summaryFile       = "summary.json"
)

//go:embed export.md
var exportReadme []byte

// exportMarker tells report and withdraw that a folder is an export.
type exportMarker struct {
	stamp
	Study    string `json:"study"`
	Complete bool   `json:"complete"`
}

// markerIn is zero for a folder that is not an export.
func markerIn(folder string) (marker exportMarker) {
	if readJSON(filepath.Join(folder, markerFile), &marker) != nil {
		return exportMarker{}
	}
	return marker
}

// Export writes the study's data to a folder, or to export in the study if out is empty, and
// returns that folder. It brings an earlier export up to date, and leaves other files there alone.
func (s *Study) Export(ctx context.Context, out string) (folder string, st *Status, err error) {
	folder = cmp.Or(out, s.path(exportFolder))
	// The lock keeps a withdrawal from passing between the reading and the writing.
	err = s.locked(func(l *ledger) error {
		if err := s.claim(folder); err != nil {
			return err
		}
		copies := filepath.Join(folder, transcriptsFolder)
		programs, err := s.copyTranscripts(l, copies)
		if err != nil {
			return err
		}
		// Figures come from the copies, so they match them even while people play.
		r, err := s.results(ctx, l, copies)
		if err != nil {
			return err
		}
		st = r.status()
		return r.write(folder, *st, programs)
	})
	return folder, st, err
}

// claim marks a folder as this study's export, and as incomplete.
func (s *Study) claim(folder string) error {
	p, err := s.readFrozen()
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(folder)
	switch {
	case p == nil:
		return errors.New("nobody has consented yet, so there is nothing to export")
	case strings.HasPrefix(resolved(folder)+string(filepath.Separator), resolved(s.path(episodesFolder))+string(filepath.Separator)):
		return fmt.Errorf("%s is among the study's own episodes; choose another folder with --out", folder)
	case len(entries) > 0 && markerIn(folder).Study != p.ID:
		return fmt.Errorf("%s has files in it and is not an export of this study; choose a new folder with --out", folder)
	}
	if err := makePrivate(filepath.Join(folder, transcriptsFolder)); err != nil {
		return err
	}
	return writeJSON(filepath.Join(folder, markerFile), exportMarker{stamp: currentStamp, Study: p.ID})
}

// copyTranscripts returns the versions of the program that wrote them.
func (s *Study) copyTranscripts(l *ledger, to string) ([]string, error) {
	earlier, _ := os.ReadDir(to)
	for _, entry := range earlier {
		if name := entry.Name(); pseudonymShape.MatchString(name) && l.person(name) == nil {
			if err := erase(filepath.Join(to, name)); err != nil {
				return nil, err
			}
		}
	}
	programs := map[string]bool{}
	for _, who := range l.People {
		for _, name := range s.filesOf(who) {
			source, target := s.path(episodesFolder, name), filepath.Join(to, name)
			if isUnbegun(source) {
				if err := erase(target); err != nil {
					return nil, err
				}
				continue
			}
			content, err := textfile.ReadRaw(source, storedLimit)
			if err := cmp.Or(err, makePrivate(filepath.Dir(target))); err != nil {
				return nil, err
			}
			if err := atomicfile.Write(target, content, privateFile); err != nil {
				return nil, err
			}
			if t, err := transcripts.Parse(source, content); err == nil {
				programs[t.Program] = true
				for _, resume := range t.Resumes {
					programs[resume.Program] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(programs)), nil
}

func (r *results) write(folder string, st Status, programs []string) error {
	for name, rule := range r.rules {
		if err := markExcluded(filepath.Join(r.folder, name), rule); err != nil {
			return err
		}
	}
	st.Participants = nil
	var summary bytes.Buffer
	if err := safetext.WriteJSON(&summary, st); err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"README.md": exportReadme, methodsFile: []byte(r.methods(&st, programs)), summaryFile: summary.Bytes(),
		peopleFile: r.peopleCSV(), episodesFile: r.episodesCSV(),
	} {
		if err := atomicfile.Write(filepath.Join(folder, name), content, privateFile); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(folder, markerFile), exportMarker{currentStamp, r.plan.ID, true})
}

// markExcluded writes a rule's verdict into a copy, which then gives the same score wherever it goes.
func markExcluded(path, rule string) error {
	recorder, t, err := transcripts.Reopen(path)
	if err != nil {
		return err
	}
	return errors.Join(recorder.Append(transcripts.Exclusion{After: len(t.Turns), Reason: rule}), recorder.Close())
}
