package scenarios

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"userbench/internal/txt"
)

const (
	scanChunk     = 256 << 10
	scenarioLimit = 16 << 20
	maxScenarios  = 250_000
)

// span is where one scenario's id and body lie in its file.
type span struct {
	id         string
	start, end int64
}

// offsetError is a fault at a byte of a scenario file.
type offsetError struct {
	offset int64
	cause  error
}

func (e *offsetError) Error() string { return e.cause.Error() }

// indexer finds the members of a file's top-level object without decoding them. Decoding
// 200 MB to play one scenario takes seconds; counting brackets takes a small part of that.
// It checks only the top level, and leaves each body to be checked when it is loaded.
type indexer struct {
	spans    []span
	offset   int64
	state    scanState
	depth    int
	inString bool
	escaped  bool
	key      []byte
	start    int64
}

type scanState int

const (
	beforeObject scanState = iota
	beforeKey
	inKey
	beforeColon
	beforeBody
	inBody
	afterBody
	afterObject
)

func indexScenarios(r io.Reader) ([]span, error) {
	var x indexer
	buffer := make([]byte, scanChunk)
	for {
		n, err := io.ReadFull(r, buffer)
		if err := x.scan(buffer[:n]); err != nil {
			return nil, err
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case x.state == beforeObject:
			return nil, errors.New("the file is empty; it should hold one JSON object, from id to scenario")
		case x.state != afterObject:
			return nil, &offsetError{x.offset, errors.New("the file ends inside its JSON; it is cut short, or a quote or bracket is missing")}
		default:
			return x.spans, nil
		}
	}
}

func (x *indexer) scan(chunk []byte) error {
	for i := 0; i < len(chunk); i++ {
		if x.state == inBody {
			i = x.skipBody(chunk, i)
		} else if err := x.step(chunk[i], x.offset+int64(i)); err != nil {
			return &offsetError{x.offset + int64(i), err}
		}
	}
	x.offset += int64(len(chunk))
	return nil
}

// step takes one byte of the top level.
func (x *indexer) step(c byte, at int64) error {
	if x.state == inKey {
		return x.stepKey(c)
	}
	switch {
	case c == ' ' || c == '\n' || c == '\r' || c == '\t':
	case x.state == beforeObject && c == txt.BOM[at%3], x.state == afterObject && c == 0x1a:
	case x.state == beforeObject && c == '{', x.state == afterBody && c == ',':
		x.state = beforeKey
	case x.state == beforeKey && c == '"':
		x.state, x.key = inKey, append(x.key[:0], c)
	case x.state == beforeColon && c == ':':
		x.state = beforeBody
	case x.state == beforeBody && c == '{':
		x.state, x.depth, x.start = inBody, 1, at
	case (x.state == beforeKey || x.state == afterBody) && c == '}':
		x.state = afterObject
	case c == 0 || x.state == beforeObject && c >= utf8.RuneSelf:
		return txt.ErrEncoding
	case x.state == beforeBody:
		return fmt.Errorf("%q is not a scenario; the file should be one JSON object, from id to scenario", x.spans[len(x.spans)-1].id)
	default:
		return fmt.Errorf("unexpected %q; the file should be one JSON object, from id to scenario", c)
	}
	return nil
}

func (x *indexer) stepKey(c byte) error {
	const keyLimit = 1000
	if x.key = append(x.key, c); len(x.key) > keyLimit {
		return fmt.Errorf("a scenario id is longer than %d bytes; a closing quote may be missing", keyLimit)
	}
	if closing := c == '"' && !x.escaped; !closing {
		x.escaped = c == '\\' && !x.escaped
		return nil
	}
	if !utf8.Valid(x.key) {
		return txt.ErrEncoding
	}
	if len(x.spans) == maxScenarios {
		return fmt.Errorf("the file is over the limit of %d scenarios; split it into several", maxScenarios)
	}
	var id string
	if err := json.Unmarshal(x.key, &id); err != nil {
		return fmt.Errorf("a scenario id is not valid JSON: %w", err)
	}
	x.state, x.spans = beforeColon, append(x.spans, span{id: id})
	return nil
}

// skipBody returns the index of the last byte that it used.
func (x *indexer) skipBody(chunk []byte, i int) int {
	const eightSpaces = 0x2020202020202020
	depth, inString := x.depth, x.inString
	if x.escaped {
		x.escaped = false
		i++
	}
	for ; i < len(chunk); i++ {
		c := chunk[i]
		switch {
		case !structural[c]:
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
				x.escaped = i == len(chunk)
			}
		case c == '\n':
			// Indentation is half of a published file.
			for i+9 <= len(chunk) && binary.LittleEndian.Uint64(chunk[i+1:]) == eightSpaces {
				i += 8
			}
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				last := &x.spans[len(x.spans)-1]
				last.start, last.end = x.start, x.offset+int64(i)+1
				x.state, x.inString = afterBody, false
				return i
			}
		}
	}
	x.depth, x.inString = depth, inString
	return len(chunk) - 1
}

var structural = [256]bool{'"': true, '\\': true, '{': true, '}': true, '\n': true}
