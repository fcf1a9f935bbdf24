package transcripts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/textfile"
)

const sizeLimit = 256 << 20

// ErrNotTranscript marks a file that is empty or holds something else.
var ErrNotTranscript = errors.New("not a userbench transcript")

// Read loads a transcript, which another process may still be writing.
func Read(path string) (*Transcript, error) {
	text, err := textfile.Read(path, sizeLimit)
	if err != nil {
		return nil, err
	}
	t, _, err := parse(path, text)
	return t, err
}

// Parse reads a transcript from memory. The name is for error messages.
func Parse(name string, content []byte) (*Transcript, error) {
	t, _, err := parse(name, textfile.Decode(content))
	return t, err
}

// parse also returns the length of the text that holds whole records.
func parse(name string, text []byte) (t *Transcript, whole int, err error) {
	// A power cut can leave zeros where the last write should be.
	text = bytes.TrimRight(text, "\x00 \t\n")
	number := 0
	for line := range bytes.Lines(text) {
		number++
		last := whole+len(line) == len(text)
		record := bytes.TrimSpace(line)
		switch {
		case len(record) == 0:
		case t == nil:
			t, err = parseHeader(record)
		case last && cutShort(record):
			t.Torn = true
			return t, whole, nil
		default:
			err = t.parseRecord(record)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		whole += len(line)
	}
	if t == nil {
		return nil, 0, fmt.Errorf("%s: %w: the file is empty", name, ErrNotTranscript)
	}
	return t, whole, nil
}

func cutShort(record []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(record)).Decode(&json.RawMessage{}), io.ErrUnexpectedEOF)
}

func parseHeader(line []byte) (*Transcript, error) {
	if string(line) == "{" || line[0] == '[' {
		return nil, fmt.Errorf("%w: it is indented JSON or an array, and a transcript has one record a line", ErrNotTranscript)
	}
	if gjson.GetBytes(line, "format").Str != formatName {
		return nil, fmt.Errorf("%w: it does not start with a header whose format is %q", ErrNotTranscript, formatName)
	}
	// The version comes first, because a newer header may not decode.
	if version := gjson.GetBytes(line, "version").Int(); version > formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this userbench reads up to %d; upgrade userbench", version, formatVersion)
	}
	t := &Transcript{}
	if err := json.Unmarshal(line, &t.Header); err != nil {
		return nil, damaged(err)
	}
	switch {
	case t.Version < 1 || t.Scenario == nil:
		return nil, damaged(errors.New("the header lacks its version or its scenario"))
	case t.View != Blind && t.View != Tracked && t.View != Open:
		return nil, damaged(fmt.Errorf("there is no view %q", t.View))
	}
	if err := errors.Join(t.Scenario.Validate(), t.Settings.Validate()); err != nil {
		return nil, damaged(err)
	}
	return t, nil
}

var decoders = map[string]func([]byte) (Record, error){
	Header{}.recordType():  decode[Header],
	Turn{}.recordType():    decode[Turn],
	Note{}.recordType():    decode[Note],
	Mark{}.recordType():    decode[Mark],
	Resume{}.recordType():  decode[Resume],
	Failure{}.recordType(): decode[Failure],
	End{}.recordType():     decode[End],
}

func decode[R Record](line []byte) (Record, error) {
	var record R
	err := json.Unmarshal(line, &record)
	return record, err
}

func (t *Transcript) parseRecord(line []byte) error {
	kind := gjson.GetBytes(line, "type").Str
	decoder, known := decoders[kind]
	if !known {
		// A later release may add kinds of record that older ones can pass over.
		if kind != "" && json.Valid(line) {
			return nil
		}
		return damaged(errors.New("it is not a JSON object with a type"))
	}
	record, err := decoder(line)
	if err != nil {
		return damaged(err)
	}
	return t.Add(record)
}

func damaged(cause error) error {
	return fmt.Errorf("this line is damaged (%w); restore the file from a copy", cause)
}

// Find lists the files that paths name: each file itself, and every *.jsonl at any depth of each
// folder. A file that is reached twice is listed once.
func Find(paths ...string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, root := range paths {
		resolved, err := filepath.EvalSymlinks(root)
		if err == nil {
			resolved, err = filepath.Abs(resolved)
		}
		if err != nil {
			return nil, textfile.Explain(root, err)
		}
		err = filepath.WalkDir(resolved, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return textfile.Explain(path, err)
			}
			if !entry.IsDir() && !seen[path] && (path == resolved || strings.EqualFold(filepath.Ext(path), ".jsonl")) {
				seen[path] = true
				files = append(files, filepath.Join(root, strings.TrimPrefix(path[len(resolved):], string(os.PathSeparator))))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
