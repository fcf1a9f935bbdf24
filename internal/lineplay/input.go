package lineplay

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/safetext"
	"userbench/internal/textfile"
)

// lineLimit has room for the longest step in any script, with its tag.
const lineLimit = env.MaxContent*utf8.UTFMax + 1024

var errTooLong = fmt.Errorf("that line is too long; shorten it to %d characters", env.MaxContent)

// lineReader reads lines as they arrive, however they are encoded or ended.
type lineReader struct {
	source  *bufio.Reader
	sniffed bool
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
	if !r.sniffed {
		r.sniff()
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
			return decode(line)
		}
		if len(line) <= lineLimit {
			line = append(line, b)
		}
	}
	// A line that a read error cut short is not what the player meant.
	if errors.Is(r.end, io.EOF) && len(line) > 0 {
		return decode(line)
	}
	return "", r.end
}

func (r *lineReader) sniff() {
	r.sniffed = true
	// A person who only pressed enter has sent one byte, and is waiting for the reply.
	if first, err := r.source.Peek(1); string(first) == "\n" && r.source.Buffered() == 1 {
		return
	} else if len(first) == 0 {
		r.end = err
		return
	}
	head, err := r.source.Peek(2)
	if err == io.EOF {
		r.source = bufio.NewReader(bytes.NewReader(bytes.Clone(head)))
	} else if encoding := textfile.UTF16(head); encoding != nil {
		r.source = bufio.NewReader(encoding.NewDecoder().Reader(r.source))
	}
}

func decode(line []byte) (string, error) {
	if len(line) > lineLimit {
		return "", errTooLong
	}
	// Without NULs the line cannot pass for UTF-16, and with its end a last Windows-1252 letter cannot pass for torn UTF-8.
	whole := append(bytes.ReplaceAll(line, []byte{0}, nil), '\n')
	// An arrow key, or a colour code from a pipe, would hide the tag and turn a step into a question.
	text := safetext.Clean(string(textfile.Decode(whole)))
	return strings.TrimSpace(strings.ReplaceAll(text, "\n", " ")), nil
}
