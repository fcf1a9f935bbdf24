package study

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"userbench/internal/txt"
)

// conductFile holds a JSON object a line. As *.jsonl it would be taken for a transcript.
const conductFile = "conduct.log"

// docs/studies.md states these limits. The first two are for a person, and the others for one observation.
const (
	pastedTextLimit    = 256 << 10
	observationLimit   = 20_000
	observationIDLimit = 64
	pasteLimit         = 1 << 20
	awayLimit          = 30 * 24 * 60 * 60
)

// ErrBadObservation marks an observation that was not recorded, and that it is no use to send again.
var ErrBadObservation = errors.New("that observation cannot be recorded")

// ConductNotice tells participants in the browser what is recorded beside their turns.
const ConductNotice = "During the episodes, this site also records any text that you paste into it, and how long you spend in " +
	"another tab or window. It cannot see what you do there."

// Observation is something that a browser saw during a counted episode.
type Observation struct {
	// ID is chosen by the browser, so that one that is sent twice counts once.
	ID string `json:"id"`
	// Episode counts from 1.
	Episode     int     `json:"episode"`
	Pasted      string  `json:"pasted,omitempty"`
	AwaySeconds float64 `json:"away_seconds,omitempty"`
}

// Conduct sums the observations of one episode.
type Conduct struct {
	Pasted           []string
	PastedCharacters int
	AwaySeconds      float64
}

// conductRecord is a line of the file. Its Pasted may have been cut short, and PastedCharacters is of the whole.
type conductRecord struct {
	Observation
	PastedCharacters int `json:"pasted_characters,omitempty"`
}

// conductLog is a person's file, but for a last line that a crash cut off.
type conductLog struct {
	records   []conductRecord
	ids       map[string]bool
	textBytes int
	// whole is the length in bytes of the whole lines, and isTorn says that more follows them.
	whole  int64
	isTorn bool
}

// Observe records observations. Unsound ones give ErrBadObservation, and do not keep the others from being recorded.
func (s *Session) Observe(observations []Observation) error {
	// The session alone writes its file, and the hold keeps a withdrawal from being followed by a new one.
	return s.holding(func(who *person) error {
		path := s.study.path(episodesFolder, who.Pseudonym, conductFile)
		log, err := readConductLog(path)
		if err != nil {
			return err
		}
		var refusal error
		known := len(log.records)
		for _, o := range observations {
			refusal = cmp.Or(refusal, log.admit(o, len(who.Assigned)))
		}
		return cmp.Or(log.appendFrom(known, path), refusal)
	})
}

func (o Observation) validate(assigned int) error {
	switch {
	case o.ID == "" || len(o.ID) > observationIDLimit || !utf8.ValidString(o.ID):
		return fmt.Errorf("%w: its id must be text of 1 to %d bytes", ErrBadObservation, observationIDLimit)
	case o.Episode < 1 || o.Episode > assigned:
		return fmt.Errorf("%w: episode %d has not begun", ErrBadObservation, o.Episode)
	case len(o.Pasted) > pasteLimit:
		return fmt.Errorf("%w: the pasted text is over %d bytes", ErrBadObservation, pasteLimit)
	case o.AwaySeconds >= 0 && o.AwaySeconds <= awayLimit: // false of NaN
		return nil
	}
	return fmt.Errorf("%w: the time away must be 0 to %d seconds", ErrBadObservation, awayLimit)
}

// admit adds an observation, unless it is known or says nothing.
func (c *conductLog) admit(o Observation, assigned int) error {
	if err := o.validate(assigned); err != nil || c.ids[o.ID] || o.Pasted == "" && o.AwaySeconds == 0 {
		return err
	}
	if len(c.records) >= observationLimit {
		return fmt.Errorf("%w: a person can have at most %d", ErrBadObservation, observationLimit)
	}
	record := conductRecord{Observation: o, PastedCharacters: utf8.RuneCountInString(o.Pasted)}
	room := max(pastedTextLimit-c.textBytes, 0)
	record.Pasted = strings.ToValidUTF8(o.Pasted[:min(len(o.Pasted), room)], "")
	c.add(record)
	return nil
}

func (c *conductLog) add(record conductRecord) {
	c.records = append(c.records, record)
	c.ids[record.ID] = true
	c.textBytes += len(record.Pasted)
}

// appendFrom writes the records that the file lacks, over a torn line.
func (c *conductLog) appendFrom(first int, path string) error {
	var lines bytes.Buffer
	for _, record := range c.records[first:] {
		if err := txt.WriteJSON(&lines, record); err != nil {
			return err
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	if err := makePrivate(filepath.Dir(path)); err != nil {
		return err
	}
	if c.isTorn {
		if err := os.Truncate(path, c.whole); err != nil {
			return notWritten(txt.Explain(path, err))
		}
	}
	return notWritten(txt.AppendFile(path, lines.Bytes(), privateFile))
}

func readConductLog(path string) (*conductLog, error) {
	if !exists(path) {
		return parseConductLog(nil)
	}
	content, err := txt.ReadRaw(path, storedLimit)
	if err != nil {
		return nil, err
	}
	log, err := parseConductLog(content)
	if err != nil {
		return nil, damaged(path, err)
	}
	return log, nil
}

func parseConductLog(content []byte) (*conductLog, error) {
	whole := bytes.LastIndexByte(content, '\n') + 1
	log := &conductLog{ids: map[string]bool{}, whole: int64(whole), isTorn: whole < len(content)}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(content[:whole], []byte("\uFEFF"))) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var record conductRecord
		err := json.Unmarshal(line, &record)
		if err != nil || record.PastedCharacters < 0 || record.validate(record.Episode) != nil {
			return nil, fmt.Errorf("line %d is not an observation", number)
		}
		if !log.ids[record.ID] {
			log.add(record)
		}
	}
	return log, nil
}

// readConduct gives a person's conduct by the episode's number. folder is the study's episodes folder.
func readConduct(folder, pseudonym string) (map[int]Conduct, error) {
	log, err := readConductLog(filepath.Join(folder, pseudonym, conductFile))
	if err != nil {
		return nil, err
	}
	episodes := map[int]Conduct{}
	for _, record := range log.records {
		sum := episodes[record.Episode]
		if record.Pasted != "" {
			sum.Pasted = append(sum.Pasted, record.Pasted)
		}
		sum.PastedCharacters += record.PastedCharacters
		sum.AwaySeconds += record.AwaySeconds
		episodes[record.Episode] = sum
	}
	return episodes, nil
}
