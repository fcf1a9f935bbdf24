package llm

import (
	"bytes"
	"io"
	"maps"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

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
