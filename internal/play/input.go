package play

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"userbench/env"
	"userbench/internal/txt"
)

// lineLimit has room for the longest step in any script, with its tag.
const lineLimit = env.MaxContent*utf8.UTFMax + 1024

var errTooLong = fmt.Errorf("that line is too long; shorten it to %d characters", env.MaxContent)

// lineReader reads lines as they arrive, however they are ended.
type lineReader struct {
	source  *bufio.Reader
	started bool
	// lines counts those read so far.
	lines int
	// end is kept because a terminal reports the end of input only once.
	end error
	// afterCR is set while an LF would only complete the last line's end.
	afterCR bool
	// unread is a line that was put back.
	unread string
}

func newLineReader(in io.Reader) *lineReader { return &lineReader{source: bufio.NewReader(in)} }

// nextUnlessDone is next for input that may never come. A read cannot be interrupted, so after
// a cancellation it is left behind, and the reader must not be used again.
func (r *lineReader) nextUnlessDone(ctx context.Context) (string, error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	type result struct {
		line string
		err  error
	}
	read := make(chan result, 1)
	go func() {
		line, err := r.next()
		read <- result{line, err}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case got := <-read:
		return got.line, got.err
	}
}

// next returns a line, trimmed. CR, LF and CRLF each end one.
// Reading can go on after errTooLong.
func (r *lineReader) next() (string, error) {
	if line := r.unread; line != "" {
		r.unread = ""
		return line, nil
	}
	if !r.started {
		r.start()
	}
	var line []byte
	for r.end == nil {
		var b byte
		if b, r.end = r.source.ReadByte(); r.end != nil {
			break
		}
		completes := r.afterCR && b == '\n'
		if r.afterCR = b == '\r'; completes {
			continue
		}
		if b == '\n' || b == '\r' {
			return r.decode(line)
		}
		if len(line) <= lineLimit {
			line = append(line, b)
		}
	}
	// A line that a read error cut short is not what the player meant.
	if errors.Is(r.end, io.EOF) && len(line) > 0 {
		return r.decode(line)
	}
	return "", r.end
}

// start decodes UTF-16 as it arrives. BOMOverride waits for three bytes, which a person may not
// have typed, so it gets only input that cannot be UTF-8.
func (r *lineReader) start() {
	r.started = true
	var first []byte
	if first, r.end = r.source.Peek(1); r.end == nil && first[0] >= 0xfe {
		r.source = bufio.NewReader(transform.NewReader(r.source, unicode.BOMOverride(transform.Nop)))
	}
}

// decode ends the input at a line that is not text, since the steps after it would play another game.
func (r *lineReader) decode(line []byte) (string, error) {
	r.lines++
	if len(line) > lineLimit {
		return "", errTooLong
	}
	// The mark keeps a later line from choosing an encoding of its own.
	text, err := txt.Decode(append([]byte(txt.BOM), line...))
	if err != nil {
		r.end = &txt.LineError{Line: r.lines, Err: txt.ErrEncoding}
		return "", r.end
	}
	// An arrow key, or a colour code from a pipe, would hide the tag and turn a step into a question.
	return strings.TrimSpace(strings.ReplaceAll(txt.Clean(string(text)), "\n", " ")), nil
}
