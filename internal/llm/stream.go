package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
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

const (
	poolSize       = 256
	errorBodyLimit = 64 << 10
)

// exchange is what one attempt shares with the doer, through its context.
type exchange struct {
	request Request
	active  quirks
	// idle ends the attempt once the server has been silent for patience.
	idle     *time.Timer
	patience time.Duration

	sent   atomic.Bool
	status int
	header http.Header
	// other is whatever part of the body was not an event: an error, or a reply in one piece.
	other []byte
	// done says that the stream's end marker came. readErr is why the body could not be read to its end.
	done    bool
	readErr error
}

type exchangeKey struct{}

// doer is go-openai's HTTP client. It patches the request, and keeps the parts of a refusal that the library drops.
type doer struct {
	*Client
	network *http.Client
}

func newDoer(c *Client) doer {
	connect := seconds(c.limits.ConnectSeconds)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = poolSize, poolSize
	transport.DialContext = (&net.Dialer{Timeout: connect}).DialContext
	transport.TLSHandshakeTimeout = connect
	// The standard rule would hand the key to another port or a subdomain.
	stayOnOrigin := func(next *http.Request, via []*http.Request) error {
		if len(via) > 3 || next.Method != http.MethodPost || !sameOrigin(next.URL, c.url) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return doer{Client: c, network: &http.Client{Transport: transport, CheckRedirect: stayOnOrigin}}
}

func (d doer) Do(request *http.Request) (*http.Response, error) {
	x := request.Context().Value(exchangeKey{}).(*exchange)
	body, _ := io.ReadAll(request.Body) // it is in memory
	body, err := d.patch(body, x.request, x.active)
	if err != nil {
		return nil, err
	}
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, _ = request.GetBody()
	request.ContentLength = int64(len(body))
	request.URL.RawQuery = d.url.RawQuery
	maps.Copy(request.Header, d.headers)

	response, err := d.network.Do(request)
	if err != nil {
		return nil, err
	}
	d.reached.Store(true)
	x.status, x.header = response.StatusCode, response.Header
	if x.status >= http.StatusMultipleChoices {
		defer response.Body.Close()
		x.other, _ = io.ReadAll(io.LimitReader(response.Body, errorBodyLimit))
		return nil, errRejected
	}
	response.Body = newDataLines(x, response.Body)
	return response, nil
}
