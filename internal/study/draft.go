package study

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

//go:embed export.md
var exportReadme []byte

// draft is a whole export in a scratch folder, from which files go to the researcher's. It needs the books locked.
type draft struct {
	folder string
	// names are its files, by path from folder, with forward slashes.
	names  []string
	status *Status
}

func (s *Study) draftFolder() string { return s.path(locksFolder, "draft") }

// draft replaces any earlier one. The caller erases its folder.
func (s *Study) draft(ctx context.Context, l *ledger, of snapshot, identifying bool) (*draft, error) {
	d, l := &draft{folder: s.draftFolder()}, s.rewind(l, of)
	if err := erase(d.folder); err != nil {
		return nil, err
	}
	programs, err := d.copyTranscripts(s, l, of)
	if err != nil {
		return nil, err
	}
	// Figures come from the copies, so they match them even while people play.
	r, err := s.results(ctx, l, d.path(transcriptsFolder))
	if err != nil {
		return nil, err
	}
	d.status = r.status()
	// Only the records are sound: a damaged transcript must not replace an earlier copy.
	for _, e := range r.with.Records {
		if err := d.addTranscript(e, r.rules[e.Path], identifying); err != nil {
			return nil, err
		}
	}
	return d, d.addTables(r, programs, identifying)
}

func (d *draft) path(name string) string { return filepath.Join(d.folder, filepath.FromSlash(name)) }

func (d *draft) read(name string) ([]byte, error) { return txt.ReadRaw(d.path(name), storedLimit) }

func (d *draft) write(name string, content []byte) error {
	if err := makePrivate(filepath.Dir(d.path(name))); err != nil {
		return err
	}
	return notWritten(os.WriteFile(d.path(name), content, privateFile))
}

func exportedName(transcript string) string {
	return filepath.ToSlash(filepath.Join(transcriptsFolder, transcript))
}

// copyTranscripts returns the versions of the program that wrote them.
func (d *draft) copyTranscripts(s *Study, l *ledger, of snapshot) ([]string, error) {
	programs := map[string]bool{}
	for _, who := range l.People {
		for _, name := range s.filesOf(who) {
			source := s.path(episodesFolder, name)
			if isUnbegun(source) {
				continue
			}
			content, err := txt.ReadRaw(source, storedLimit)
			if err != nil {
				return nil, err
			}
			content = of.cut(name, content)
			if err := d.write(exportedName(name), content); err != nil {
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

// addTranscript writes a rule's verdict into a copy, which then gives the same score wherever it goes.
func (d *draft) addTranscript(e *report.Episode, rule string, identifying bool) error {
	name := exportedName(e.Path)
	d.names = append(d.names, name)
	// This also drops a torn last line, which could be half a note.
	recorder, t, err := transcripts.Reopen(d.path(name))
	if err != nil {
		return err
	}
	if rule != "" {
		err = recorder.Append(transcripts.Exclusion{After: len(t.Turns), Reason: rule})
	}
	if err := errors.Join(err, recorder.Close()); err != nil || identifying {
		return err
	}
	text, err := txt.ReadFile(d.path(name), storedLimit)
	if err != nil {
		return err
	}
	return d.write(name, anonymous(text))
}

func (d *draft) addTables(r *results, programs []string, identifying bool) error {
	st := *d.status
	st.Participants = nil
	if !identifying {
		// It is when the first person consented.
		st.Frozen = st.Frozen.Truncate(24 * time.Hour)
	}
	var summary bytes.Buffer
	if err := txt.WriteJSON(&summary, st); err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		readmeFile: exportReadme, methodsFile: []byte(r.methods(&st, programs)), summaryFile: summary.Bytes(),
		peopleFile: r.peopleCSV(identifying), episodesFile: r.episodesCSV(identifying),
	} {
		if err := d.write(name, content); err != nil {
			return err
		}
		d.names = append(d.names, name)
	}
	return nil
}
