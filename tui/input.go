package tui

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// How long to wait for the rest of a burst, by what it has held so far.
const (
	afterEnter    = 10 * time.Millisecond
	afterPaste    = 50 * time.Millisecond
	afterEscape   = 50 * time.Millisecond
	whilePointing = 300 * time.Millisecond
	midSequence   = time.Second
	untilFinished = time.Hour
)

var (
	// inputToken matches a marked paste, an escape sequence or a run of text.
	inputToken = regexp.MustCompile(`(?s)\x1b\[200~.*?\x1b\[201~|\x1b\[M...|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b[^\x1b]?` +
		`|[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+`)
	// severalLines leaves out enter and one more key, which is how a quick hand confirms.
	severalLines = regexp.MustCompile(`(?s)\S.*[\r\n]\s*\S|[\r\n]\s*\S.*\S`)
	mouseStart   = regexp.MustCompile(`\x1b\[[<M]`)
	halfMouse    = regexp.MustCompile(`(?s)\x1b\[(?:<[0-9;]*|M.{0,2})$`)
	halfSequence = regexp.MustCompile(`\x1b\[[0-?]*$`)
)

// input stands between a terminal and Bubble Tea, which takes the end of each read for the end of an
// event. It hands on whole events only, and marks the pastes that the terminal did not.
type input struct {
	ctx    context.Context
	chunks chan []byte
	// listen starts reading at the first Read, since on a Windows console Bubble Tea never calls that.
	listen func()
	// err is why chunks was closed.
	err error
	// idle, if set, makes a Read return empty now and then, so that Bubble Tea can let go of the terminal.
	idle <-chan time.Time

	ready   []byte
	pointed time.Time
	// escaped is set if the last burst ended in a lone escape.
	escaped bool
}

func newInput(ctx context.Context, source io.Reader) *input {
	in := &input{ctx: ctx, chunks: make(chan []byte)}
	in.listen = sync.OnceFunc(func() { go in.pump(source) })
	return in
}

func (in *input) pump(source io.Reader) {
	defer close(in.chunks)
	buffer := make([]byte, 4096)
	for in.err == nil {
		var n int
		n, in.err = source.Read(buffer)
		select {
		case in.chunks <- bytes.Clone(buffer[:n]):
		case <-in.ctx.Done():
			in.err = io.EOF
		}
	}
}

func (in *input) Read(p []byte) (int, error) {
	in.listen()
	if len(in.ready) == 0 {
		select {
		case chunk, open := <-in.chunks:
			if !open {
				return 0, in.err
			}
			in.ready = markPastes(in.gather(chunk))
		case <-in.idle:
			return 0, nil
		case <-in.ctx.Done():
			return 0, io.EOF
		}
	}
	// Bubble Tea holds back the end of a read that fills its buffer.
	n := copy(p, wholeEvents(in.ready, max(len(p)-1, 1)))
	in.ready = in.ready[n:]
	return n, nil
}

// gather adds to a chunk whatever belongs to the same burst.
func (in *input) gather(burst []byte) []byte {
	if in.escaped && bytes.HasPrefix(burst, []byte("[<")) {
		burst = slices.Insert(burst, 0, ansi.ESC)
	}
	for {
		if mouseStart.Match(burst) {
			in.pointed = time.Now()
		}
		in.escaped = bytes.HasSuffix(burst, []byte{ansi.ESC})
		more := in.next(in.patience(burst))
		if len(more) == 0 {
			return burst
		}
		burst = append(burst, more...)
	}
}

func (in *input) next(wait time.Duration) []byte {
	if wait == 0 {
		return nil
	}
	select {
	case chunk := <-in.chunks:
		return chunk
	case <-time.After(wait):
	case <-in.ctx.Done():
	}
	return nil
}

func (in *input) patience(burst []byte) time.Duration {
	pasteEnd := bytes.LastIndex(burst, []byte(ansi.BracketedPasteEnd))
	if bytes.LastIndex(burst, []byte(ansi.BracketedPasteStart)) > pasteEnd {
		return untilFinished
	}
	burst = burst[pasteEnd+1:]
	last, _ := utf8.DecodeLastRune(burst)
	switch {
	case halfMouse.Match(burst):
		return untilFinished
	case halfSequence.Match(burst):
		return midSequence
	case in.escaped && time.Since(in.pointed) < midSequence:
		return whilePointing
	case in.escaped, last == utf8.RuneError:
		return afterEscape
	case severalLines.Match(burst):
		return afterPaste
	case bytes.ContainsAny(burst, "\r\n"):
		return afterEnter
	}
	return 0
}

// markPastes brackets each run of text that goes on after a line break. One line and its enter stay keys.
func markPastes(burst []byte) []byte {
	return inputToken.ReplaceAllFunc(burst, func(token []byte) []byte {
		if token[0] == ansi.ESC || !severalLines.Match(token) {
			return token
		}
		return []byte(ansi.BracketedPasteStart + string(token) + ansi.BracketedPasteEnd)
	})
}

// wholeEvents is at most limit bytes from the start of a burst, not ending inside a sequence or a character.
func wholeEvents(burst []byte, limit int) []byte {
	if len(burst) <= limit {
		return burst
	}
	if escape := bytes.LastIndexByte(burst[:limit+1], ansi.ESC); escape > 0 {
		return burst[:escape]
	}
	for end := limit; end > 0; end-- {
		if utf8.RuneStart(burst[end]) {
			return burst[:end]
		}
	}
	return burst[:limit]
}
