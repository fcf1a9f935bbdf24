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
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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
	// results and programs are what its methods summary was written from.
	results  *results
	programs []string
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
	d.status, d.results, d.programs = r.status(), r, programs
	// Only the records are sound: a damaged transcript must not replace an earlier copy.
	for _, e := range r.with.Records {
		if err := d.addTranscript(e, r.rules[e.Path], identifying); err != nil {
			return nil, err
		}
	}
	return d, d.addTables(identifying)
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
		for _, name := range s.begunFiles(s.path(episodesFolder), who) {
			source := s.path(episodesFolder, name)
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

func (d *draft) addTables(identifying bool) error {
	r, st := d.results, *d.status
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
		readmeFile: exportReadme, methodsFile: []byte(r.methods(&st, d.programs)), summaryFile: summary.Bytes(),
		peopleFile: r.peopleCSV(identifying), episodesFile: r.episodesCSV(identifying),
	} {
		if err := d.write(name, content); err != nil {
			return err
		}
		d.names = append(d.names, name)
	}
	return nil
}

// noTime stands for every clock time in an anonymous transcript, and for the time of consent.
const noTime = "1970-01-01T00:00:00Z"

// anonymousID is an episode's id without the time that it starts with.
func anonymousID(id string) string { return "episode-" + id[strings.LastIndexByte(id, '-')+1:] }

// anonymous takes notes, thoughts, clock times and the words of errors out of a sound transcript.
// It edits the lines in place, so each turn keeps the check that it was recorded with.
func anonymous(transcript []byte) (out []byte) {
	for line := range bytes.Lines(transcript) {
		switch gjson.GetBytes(line, "type").Str {
		case "note":
			continue
		case "header":
			line = replaceField(line, "id", anonymousID(gjson.GetBytes(line, "id").Str))
			line = replaceField(line, "started", noTime)
		case "turn":
			line = replaceField(line, "thought", "")
		case "error":
			// It can name an address, or a path with the researcher's name in it.
			line = replaceField(line, "message", "the step failed")
		}
		out = append(out, replaceField(line, "at", noTime)...)
	}
	return out
}

// replaceField leaves a record that lacks the field as it is.
func replaceField(record []byte, name, text string) []byte {
	old := gjson.GetBytes(record, name)
	if !old.Exists() {
		return record
	}
	return slices.Concat(record[:old.Index], []byte(strconv.Quote(text)), record[old.Index+len(old.Raw):])
}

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
		for _, name := range s.begunFiles(s.path(episodesFolder), who) {
			content, err := txt.ReadRaw(s.path(episodesFolder, name), storedLimit)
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
			who = person{Pseudonym: who.Pseudonym, Declined: who.Declined, Worker: who.Worker}
		}
		for n := len(who.Assigned); n > 0; n-- {
			name := episodeFile(who.Pseudonym, n)
			if lines[filepath.Base(name)] > 0 || isUnbegun(s.path(episodesFolder, name)) {
				break
			}
			who.Assigned, who.Completion = who.Assigned[:n-1], ""
		}
		if n := len(who.Assigned); n > 0 {
			name := episodeFile(who.Pseudonym, n)
			content, _ := txt.ReadRaw(s.path(episodesFolder, name), storedLimit) // results names one that cannot be read
			if t, err := transcripts.Parse(name, to.cut(name, content)); err == nil && t.Status() != transcripts.Finished {
				who.Assigned, who.Completion = slices.Clone(who.Assigned), ""
				who.Assigned[n-1].Finished, who.Assigned[n-1].Reason = false, nil
			}
		}
		if consented && who.Completion != now.Completion {
			who.responses = s.beforeTheEnd(who.responses)
		}
		earlier.People = append(earlier.People, &who)
	}
	return &earlier
}

// beforeTheEnd takes back the questionnaire that follows the last episode.
func (s *Study) beforeTheEnd(r responses) responses {
	if !slices.Contains(r.Answered, After) {
		return r
	}
	r.Answers = maps.Clone(r.Answers)
	r.Answered = slices.DeleteFunc(slices.Clone(r.Answered), func(when When) bool { return when == After })
	for _, q := range s.Settings.questionsAt(After) {
		if q.Check == attentionCheck && q.isFailedBy(r.Answers[q.ID]) {
			r.FailedAttention--
		}
		delete(r.Answers, q.ID)
	}
	return r
}
