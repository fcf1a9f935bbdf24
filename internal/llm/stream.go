package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

const (
	// A stream spends about 300 bytes on each token.
	replyLimit = 128 << 20
	lineLimit  = 16 << 20
	drainTime  = 100 * time.Millisecond
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// chunksFrom decodes go-openai's payloads as one run of JSON values, so a chunk may be spread over lines.
func chunksFrom(recvRaw func() ([]byte, error)) *json.Decoder {
	var payload []byte
	return json.NewDecoder(readerFunc(func(p []byte) (n int, err error) {
		if len(payload) == 0 {
			payload, err = recvRaw()
		}
		n = copy(p, payload)
		payload = payload[n:]
		return n, err
	}))
}

// dataLines is a body with each line mended, since go-openai loses any that is not a plain "data:" line.
type dataLines struct {
	*exchange
	body   io.ReadCloser
	lines  *bufio.Scanner
	mended bytes.Buffer
}

func newDataLines(x *exchange, body io.ReadCloser) *dataLines {
	size := 0
	lines := bufio.NewScanner(readerFunc(func(p []byte) (int, error) {
		x.idle.Reset(x.patience)
		n, err := body.Read(p)
		if size += n; size > replyLimit || len(x.other) > lineLimit {
			return 0, bufio.ErrTooLong
		}
		return n, err
	}))
	lines.Buffer(nil, lineLimit)
	return &dataLines{exchange: x, body: body, lines: lines}
}

func (d *dataLines) Read(p []byte) (int, error) {
	for d.mended.Len() == 0 {
		if !d.lines.Scan() {
			d.readErr = d.lines.Err()
			return 0, cmp.Or(d.readErr, io.EOF)
		}
		d.mend(strings.TrimSpace(strings.TrimPrefix(d.lines.Text(), txt.BOM)))
	}
	return d.mended.Read(p)
}

func (d *dataLines) mend(line string) {
	field, payload, _ := strings.Cut(line, ":")
	payload = strings.TrimSpace(payload)
	switch field {
	case "data":
		d.done = payload == "[DONE]"
		// The space keeps the library from taking an error for itself, which loses its text.
		if strings.HasPrefix(payload, `{"error":`) {
			payload = "{ " + payload[1:]
		}
		d.mended.WriteString("data: " + payload + "\n")
	case "error":
		if !gjson.Valid(payload) {
			payload = string(gjson.AppendJSONString(nil, payload))
		}
		d.mended.WriteString(`data: { "error":` + payload + "}\n")
	case "", "event", "id", "retry":
	default:
		d.other = append(d.other, line+"\n"...)
	}
}

// Close first reads a finished stream to its end, or the connection could not be used again.
func (d *dataLines) Close() error {
	if d.done {
		d.idle.Reset(drainTime)
		_, _ = io.CopyN(io.Discard, d.body, errorBodyLimit)
	}
	return d.body.Close()
}
