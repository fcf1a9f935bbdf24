package serve

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

// TokenEnv names the variable that holds the token. It is no flag, since other users can read a command line.
const TokenEnv = "USERBENCH_TOKEN"

const (
	maxHeader = 16 << 10
	keepAlive = 2 * time.Minute
)

// HTTP is the pool's HTTP front.
type HTTP struct {
	pool     *Pool
	listener net.Listener
	loopback bool
	// token is the digest of the token, or nil if none is needed.
	token   *[sha256.Size]byte
	origins http.CrossOriginProtection
	mux     http.ServeMux
	// patience is how long a client may take to send a request, or to read a reply.
	patience time.Duration
}

// Listen opens the configured address. A token that is not empty is asked of every client.
func Listen(p *Pool, token string) (*HTTP, error) {
	c := p.setup.Config.Serve
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil || !strings.Contains(c.Listen, ":") {
		return nil, fmt.Errorf("%.80q is not an address to listen on; write HOST:PORT, such as 127.0.0.1:8000, with port 0 for any free one", c.Listen)
	}
	h := &HTTP{pool: p, loopback: address.IP.IsLoopback(), patience: time.Duration(c.ClientSeconds * float64(time.Second))}
	if token = strings.TrimSpace(token); token != "" {
		h.token = new(sha256.Sum256([]byte(token)))
	} else if !h.loopback {
		return nil, fmt.Errorf("other machines could reach %s, so it needs a token; set %s to a long secret, or listen on 127.0.0.1", c.Listen, TokenEnv)
	}
	if h.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, with port 0 for any free one", err)
	}
	h.route()
	return h, nil
}

// URL is the base of the routes.
func (h *HTTP) URL() string { return BaseURL(h.listener) }

// BaseURL is where this machine reaches a listener that speaks HTTP.
func BaseURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		// Not every system can connect to the address that stands for all of them.
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

// Serve answers until ctx is cancelled, and then finishes the requests that are under way.
func (h *HTTP) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: h, ReadTimeout: h.patience, IdleTimeout: keepAlive, MaxHeaderBytes: maxHeader,
		ErrorLog: log.New(logWriter{h.pool}, "", 0),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(h.listener) }()
	select {
	case err := <-stopped:
		return errors.Join(err, server.Shutdown(context.Background()))
	case <-ctx.Done():
		return server.Shutdown(context.Background())
	}
}

type logWriter struct{ pool *Pool }

func (l logWriter) Write(line []byte) (int, error) {
	l.pool.warn(strings.TrimSpace(string(line)))
	return len(line), nil
}

func (h *HTTP) route() {
	allowed := map[string][]string{}
	for _, route := range routes {
		allowed[route.path] = append(allowed[route.path], route.method)
		h.mux.HandleFunc(route.method+" "+route.path, func(w http.ResponseWriter, r *http.Request) {
			reply, err := route.serve(h.pool, w, r)
			if err != nil {
				h.fail(w, err)
				return
			}
			h.reply(w, route.status, reply)
		})
	}
	// The mux's own 404 and 405 are plain text.
	for path, methods := range allowed {
		h.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(methods, ", "))
			h.fail(w, refuse(http.StatusMethodNotAllowed, "wrong_method", "%s does not take %.20s; use %s", path, r.Method, strings.Join(methods, " or ")))
		})
	}
	h.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { h.fail(w, errNoRoute) })
}

var errNoRoute = refuse(http.StatusNotFound, "no_route", "there is no such route; GET /openapi.json lists them")

func (h *HTTP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if cause := recover(); cause != nil {
			h.fail(w, panicked(cause))
		}
	}()
	if err := h.admit(r); err != nil {
		h.fail(w, err)
		return
	}
	h.mux.ServeHTTP(w, r)
}

func panicked(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

func (h *HTTP) admit(r *http.Request) error {
	// A page that has pointed its own name at this machine passes for same-origin, but not with this Host.
	if h.loopback && !isLoopback(r.Host) {
		return refuse(http.StatusForbidden, "wrong_host", "this server answers only as localhost or a loopback address; use the URL that it printed")
	}
	// The check lets any GET through, so it is asked as if for a POST.
	if h.origins.Check(&http.Request{Method: http.MethodPost, Host: r.Host, Header: r.Header}) != nil {
		return refuse(http.StatusForbidden, "cross_site", "requests from other sites' pages are refused; call the server from a program")
	}
	if h.token != nil {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		given := sha256.Sum256([]byte(strings.TrimSpace(token)))
		if subtle.ConstantTimeCompare(given[:], h.token[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			return refuse(http.StatusUnauthorized, "unauthorized", "the token is missing or wrong; send the server's %s as Authorization: Bearer TOKEN", TokenEnv)
		}
	}
	// The mux would redirect, in HTML.
	if !strings.HasPrefix(r.URL.Path, "/") || path.Clean(r.URL.Path) != r.URL.Path {
		return errNoRoute
	}
	return nil
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}

func (h *HTTP) fail(w http.ResponseWriter, err error) {
	worded := h.pool.forClient(err)
	switch worded.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	h.reply(w, worded.status, worded)
}

func (h *HTTP) reply(w http.ResponseWriter, status int, value any) {
	// The clock starts here, since a model traveller may have taken minutes.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.patience))
	if value == nil {
		w.WriteHeader(status)
		return
	}
	var body bytes.Buffer
	if err := json.NewEncoder(&body).Encode(value); err != nil {
		h.fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	w.WriteHeader(status)
	_, _ = w.Write(body.Bytes()) // a client that has gone can ask again
}
