package llm

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

const (
	poolSize       = 256
	errorBodyLimit = 64 << 10
	// A stream spends about 300 bytes on each token.
	replyLimit = 128 << 20
	lineLimit  = 16 << 20
	drainTime  = 100 * time.Millisecond
)

var errTooLarge = errors.New("the reply is over the limit of 128 MiB, or 16 MiB in one piece; set an output cap")

// exchange is what one attempt shares with the doer, through its context.
type exchange struct {
	request  []byte
	idle     *time.Timer
	patience time.Duration
	onAnswer func()
	onChunk  func()

	sent   atomic.Bool
	status int
	header http.Header
	// other is whatever part of the body was not an event: an error, or a reply in one piece.
	other  []byte
	events int
	done   bool
}

type exchangeKey struct{}

// doer stands between go-openai and the network. It sends what the library's structs cannot
// express, and keeps what the library would discard.
type doer struct {
	*endpoint
	client *http.Client
}

func newDoer(e *endpoint, connect time.Duration) doer {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = poolSize, poolSize
	transport.DialContext, transport.TLSHandshakeTimeout = (&net.Dialer{Timeout: connect}).DialContext, connect
	return doer{e, &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// The standard rule would hand the key to another port or a subdomain.
		if len(via) > 3 || next.Method != http.MethodPost || !sameOrigin(next.URL, e.url) {
			return http.ErrUseLastResponse
		}
		return nil
	}}}
}

func (d doer) Do(request *http.Request) (*http.Response, error) {
	x := request.Context().Value(exchangeKey{}).(*exchange)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.request)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(x.request)), int64(len(x.request))
	request.URL.RawQuery = d.url.RawQuery
	maps.Copy(request.Header, d.headers)
	response, err := d.client.Do(request)
	if err != nil {
		return nil, err
	}
	x.onAnswer()
	x.status, x.header = response.StatusCode, response.Header
	if x.status >= http.StatusMultipleChoices {
		defer response.Body.Close()
		x.other, _ = io.ReadAll(io.LimitReader(response.Body, errorBodyLimit))
		return nil, errRejected
	}
	response.Body = newEventReader(x, response.Body)
	return response, nil
}

// eventReader rewrites a body as plain one-line events, the only form that go-openai reads without loss.
type eventReader struct {
	*exchange
	body  io.ReadCloser
	lines *bufio.Scanner
	size  int
	// partial is an event whose data is spread over lines.
	partial []byte
	out     bytes.Buffer
}

func newEventReader(x *exchange, body io.ReadCloser) *eventReader {
	r := &eventReader{exchange: x, body: body}
	r.lines = bufio.NewScanner(readerFunc(func(p []byte) (int, error) {
		x.idle.Reset(x.patience)
		n, err := body.Read(p)
		if r.size += n; r.size > replyLimit || len(x.other) > lineLimit {
			return 0, errTooLarge
		}
		return n, err
	}))
	r.lines.Buffer(nil, lineLimit)
	return r
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r *eventReader) Read(p []byte) (int, error) {
	for r.out.Len() == 0 {
		if r.lines.Scan() {
			r.take(bytes.TrimSpace(bytes.TrimPrefix(r.lines.Bytes(), []byte("\ufeff"))))
			continue
		}
		switch err := r.lines.Err(); {
		case err == nil:
			return 0, io.EOF
		case errors.Is(err, bufio.ErrTooLong):
			return 0, errTooLarge
		default:
			return 0, err
		}
	}
	return r.out.Read(p)
}

func (r *eventReader) take(line []byte) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "data":
		if string(value) == "[DONE]" {
			r.flush()
			r.done = true
			r.out.WriteString("data: [DONE]\n")
			return
		}
		first := len(r.partial) == 0
		if r.partial = append(r.partial, value...); first && gjson.ValidBytes(value) {
			r.flush()
		}
	case "error":
		if !gjson.ValidBytes(value) {
			value = gjson.AppendJSONString(nil, string(value))
		}
		r.partial = append(append(append(r.partial[:0], `{"error":`...), value...), '}')
		r.flush()
	case "":
		if len(line) == 0 {
			r.flush()
		}
	case "event", "id", "retry":
	default:
		r.other = append(append(r.other, line...), '\n')
	}
}

func (r *eventReader) flush() {
	if len(r.partial) == 0 {
		return
	}
	r.out.WriteString("data: ")
	// The space keeps the library from taking an error event for itself, which loses its text.
	if rest, isObject := bytes.CutPrefix(r.partial, []byte("{")); isObject {
		r.out.WriteString("{ ")
		r.out.Write(rest)
	} else {
		r.out.Write(r.partial)
	}
	r.out.WriteByte('\n')
	r.partial = r.partial[:0]
	r.events++
}

// Close first reads a finished stream to its end, or the connection could not be used again.
func (r *eventReader) Close() error {
	if r.done {
		r.idle.Reset(drainTime)
		_, _ = io.CopyN(io.Discard, r.body, errorBodyLimit)
	}
	return r.body.Close()
}
