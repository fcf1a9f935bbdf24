package transcripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	quickjson "github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/scenarios"
)

const (
	sizeLimit = 256 << 20
	maxTurns  = 1000
)

// limits leave room for a header around the largest scenario, and for a grid on every turn.
var limits = txt.Limits{Depth: 1000, Items: 2_000_000}

// ErrNotTranscript marks a file that is empty or holds something else.
var ErrNotTranscript = errors.New("not a userbench transcript")

// Read loads a transcript, which another process may still be writing.
func Read(path string) (*Transcript, error) {
	var r Reader
	raw, err := r.Bytes(path)
	if err != nil {
		return nil, err
	}
	return r.Parse(path, raw)
}

// Parse reads a transcript from memory. The name is for error messages.
func Parse(name string, content []byte) (*Transcript, error) { return new(Reader).Parse(name, content) }

// Reader is quicker over many transcripts. Those of one scenario that it parses in a row share that Scenario.
// It is not safe for concurrent use.
type Reader struct {
	buffer       bytes.Buffer
	scenario     *scenarios.Scenario
	scenarioJSON []byte
}

// Bytes gives a file's content, which lasts until the next call.
func (r *Reader) Bytes(path string) ([]byte, error) { return txt.ReadInto(&r.buffer, path, sizeLimit) }

// Parse is like the function.
func (r *Reader) Parse(name string, content []byte) (*Transcript, error) {
	text, err := textOf(name, content)
	if err != nil {
		return nil, err
	}
	t, _, err := r.parse(name, text)
	return t, err
}

// blank includes the zeros that a power cut can leave where the last write should be.
const blank = "\x00 \t\r\n"

// textOf decodes a file and checks it against the limits.
func textOf(name string, raw []byte) ([]byte, error) {
	text, err := txt.Decode(withTextualEnd(raw))
	if err == nil {
		err = limits.CheckJSON(text)
	}
	var fault *txt.LineError
	if errors.As(err, &fault) && !namesFormat(raw) {
		fault.Err = fmt.Errorf("%w: %w", ErrNotTranscript, fault.Err)
	}
	if err != nil {
		return nil, txt.Explain(name, err)
	}
	return bytes.TrimRight(text, blank), nil
}

// namesFormat tells a damaged transcript from another program's file, which a folder may also hold.
func namesFormat(raw []byte) bool {
	head := raw[:min(len(raw), 1<<20)]
	return bytes.Contains(bytes.ReplaceAll(head, []byte{0}, nil), []byte(formatName))
}

// withTextualEnd replaces what a crash can leave on the last line, zeros or half a character,
// with text that is just as incomplete.
func withTextualEnd(raw []byte) []byte {
	if txt.IsUTF16(raw) {
		raw = raw[:len(raw)&^1]
		for bytes.HasSuffix(raw, []byte{0, 0}) {
			raw = raw[:len(raw)-2]
		}
		return raw
	}
	raw = bytes.TrimRight(raw, blank)
	lastLine := bytes.LastIndexByte(raw, '\n') + 1
	if lastLine > 0 && bytes.IndexByte(raw[lastLine:], 0) >= 0 {
		// Blocks reach the disk in any order, so the zeros may lie inside the line.
		return slices.Concat(raw[:lastLine], []byte("{"))
	}
	for i := max(len(raw)-utf8.UTFMax+1, 0); i < len(raw); i++ {
		if !utf8.FullRune(raw[i:]) {
			return slices.Concat(raw[:i], []byte(string(utf8.RuneError)))
		}
	}
	return raw
}

// parse also returns the length of the text that holds whole records.
func (r *Reader) parse(name string, text []byte) (t *Transcript, whole int, err error) {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		last := whole+len(line) == len(text)
		record := bytes.TrimSpace(line)
		switch {
		case len(record) == 0:
		case t == nil && last && cutShort(record) && startsLikeHeader(record):
			err = fmt.Errorf("%w: it ends inside its header, so it holds no turn; delete it, or copy it again", ErrNotTranscript)
		case t == nil:
			if t, err = r.parseHeader(record); err == nil {
				t.Turns = slices.Grow(t.Turns, min(bytes.Count(text, []byte("\n")), maxTurns))
			}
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
	return record[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(record)).Decode(&json.RawMessage{}), io.ErrUnexpectedEOF)
}

func startsLikeHeader(record []byte) bool {
	start := []byte(`{"type":"header","format":"` + formatName)
	return bytes.HasPrefix(record, start) || bytes.HasPrefix(start, record)
}

func (r *Reader) parseHeader(line []byte) (*Transcript, error) {
	if string(line) == "{" || line[0] == '[' {
		return nil, fmt.Errorf("%w: it is indented JSON or an array; write one record a line, as `jq -c` does", ErrNotTranscript)
	}
	if gjson.GetBytes(line, "format").Str != formatName {
		return nil, fmt.Errorf("%w: it does not start with a header whose format is %q", ErrNotTranscript, formatName)
	}
	// The version comes first, because a newer header may not decode.
	if version := gjson.GetBytes(line, "version").Int(); version > formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this userbench reads up to %d; upgrade userbench", version, formatVersion)
	}
	var fields struct {
		Header
		Scenario json.RawMessage `json:"scenario"`
	}
	if err := unmarshal(line, &fields); err != nil {
		return nil, damaged(err)
	}
	if r.scenario == nil || !bytes.Equal(fields.Scenario, r.scenarioJSON) {
		r.scenario, r.scenarioJSON = nil, fields.Scenario
		if len(fields.Scenario) > 0 {
			if err := unmarshal(fields.Scenario, &r.scenario); err != nil {
				r.scenario = nil
				return nil, damaged(err)
			}
		}
	}
	t := &Transcript{Header: fields.Header}
	t.Scenario = r.scenario
	if err := t.validate(); err != nil {
		return nil, damaged(err)
	}
	return t, nil
}

func (h *Header) validate() error {
	switch {
	case h.Version < 1 || h.Scenario == nil:
		return errors.New("the header lacks its version or its scenario")
	case h.View != Blind && h.View != Tracked && h.View != Open:
		return fmt.Errorf("there is no view %q", h.View)
	case h.Aids != "" && h.Aids != NoAids && h.Aids != TableAids && h.Aids != FullAids:
		return fmt.Errorf("the aids are %.60q, and not none, table or full", h.Aids)
	}
	return errors.Join(h.Scenario.Validate(), h.Settings.Validate())
}

var decoders = map[string]func([]byte) (Record, error){
	Header{}.recordType():    decode[Header],
	Turn{}.recordType():      decode[Turn],
	Note{}.recordType():      decode[Note],
	Mark{}.recordType():      decode[Mark],
	Resume{}.recordType():    decode[Resume],
	Failure{}.recordType():   decode[Failure],
	Exclusion{}.recordType(): decode[Exclusion],
	Spec{}.recordType():      decode[Spec],
	End{}.recordType():       decode[End],
}

// unmarshal is several times quicker than the standard library, whose errors say better what is wrong.
func unmarshal[T any](line []byte, into *T) error {
	if err := quickjson.UnmarshalOf(line, into); err != nil {
		return cmp.Or(json.Unmarshal(line, new(T)), err)
	}
	return nil
}

func decode[R Record](line []byte) (Record, error) {
	var record R
	err := unmarshal(line, &record)
	return record, err
}

func (t *Transcript) parseRecord(line []byte) error {
	// A known type in other letters must not be passed over as an unknown one.
	kind := strings.ToLower(strings.TrimSpace(gjson.GetBytes(line, "type").Str))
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
	if turn, ok := record.(Turn); ok && (turn.Turn > maxTurns || utf8.RuneCountInString(turn.Content) > env.MaxContent) {
		return damaged(fmt.Errorf("it is past the limit of %d turns of %d characters", maxTurns, env.MaxContent))
	}
	return t.Add(record)
}

func damaged(cause error) error {
	return fmt.Errorf("this line is damaged (%w); restore the file from a copy", cause)
}
