package serve

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"userbench/internal/study"
)

var webHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control": "no-store",
	// With no-referrer, a form's Origin would be "null", and the check on it would refuse our own pages.
	"Referrer-Policy":              "same-origin",
	"X-Frame-Options":              "DENY",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Robots-Tag":                 "noindex, nofollow",
}

func (s *Web) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Print(panicked(cause))
			s.tell(w, r, broken)
		}
	}()
	for name, value := range webHeaders {
		w.Header().Set(name, value)
	}
	s.allowWriting(w)
	if err := s.admit(w, r); err != nil {
		s.fail(w, r, err)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// allowWriting restarts the time that the browser has to read the reply.
func (s *Web) allowWriting(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(s.Limits.Client))
}

func (s *Web) admit(w http.ResponseWriter, r *http.Request) error {
	if err := s.checkHost(r); err != nil {
		return err
	}
	switch {
	case s.origins.Check(r) != nil:
		return forged
	case path.Clean(r.URL.Path) != r.URL.Path:
		return notFound
	case r.Method != http.MethodPost:
		return nil
	}
	r.Body = http.MaxBytesReader(w, r.Body, s.Limits.Body)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(s.Limits.Body) // as a script's FormData is
	}
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return tooLarge
	case err != nil && !errors.Is(err, http.ErrNotMultipart):
		return unreadable
	}
	return nil
}

// checkHost stops a page that has pointed its own name at this machine, and so passes for same-origin.
func (s *Web) checkHost(r *http.Request) error {
	if !s.Loopback || isLoopback(r.Host) || s.isPublic(r.Host) {
		return nil
	}
	// The address may have been set since the server started.
	if err := s.check(r, s.learnAddress); err != nil || s.isPublic(r.Host) {
		return err
	}
	return wrongHost
}

func (s *Web) learnAddress() error {
	address, err := s.Study.PublicURL()
	if err != nil {
		return err
	}
	public, err := url.Parse(address)
	if err != nil {
		return err
	}
	if s.public.Store(public); public.Host == "" {
		return nil
	}
	// A proxy may pass on its own Host, which an older browser's Origin would not match.
	return s.origins.AddTrustedOrigin(public.Scheme + "://" + strings.ToLower(public.Host))
}

func (s *Web) isPublic(hostPort string) bool {
	name := s.public.Load().Hostname()
	return name != "" && strings.EqualFold((&url.URL{Host: hostPort}).Hostname(), name)
}

// overHTTPS believes a proxy's headers from anyone, since a lie only makes the liar's own cookie stricter.
func (s *Web) overHTTPS(r *http.Request) bool {
	proxied := r.Header.Get("X-Forwarded-For") != "" || !isLoopback(r.Host) && s.isPublic(r.Host)
	return r.TLS != nil || proxied && s.public.Load().Scheme == "https" ||
		strings.HasPrefix(strings.ToLower(r.Header.Get("X-Forwarded-Proto")), "https") ||
		strings.Contains(strings.ToLower(r.Header.Get("Forwarded")), "proto=https")
}

const (
	cookieLife  = 90 * 24 * time.Hour
	cookieLimit = 100
)

// setCookie keeps a code in the browser, or with "" takes it out.
func (s *Web) setCookie(w http.ResponseWriter, r *http.Request, code string) {
	cookie := &http.Cookie{
		Name: s.cookie, Value: code, Path: "/", MaxAge: int(cookieLife.Seconds()),
		// Strict would withhold it from someone who comes by a link on the recruiting site.
		HttpOnly: true, Secure: s.overHTTPS(r), SameSite: http.SameSiteLaxMode,
	}
	switch {
	case code == "":
		cookie.MaxAge = -1
	case s.Preview:
		cookie.MaxAge = 0
	}
	http.SetCookie(w, cookie)
}

// heldCode is the code in the browser's cookie, right or wrong, or "".
func (s *Web) heldCode(r *http.Request) string {
	cookie, err := r.Cookie(s.cookie)
	if err != nil || len(cookie.Value) > cookieLimit {
		return ""
	}
	return cookie.Value
}

// formToken can be worked out only from the code, and the code not from it.
func formToken(code string) string {
	mac := hmac.New(sha256.New, []byte(study.Spelled(code)))
	mac.Write([]byte("form"))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// check runs a look-up of a code or a link. Only a wrong one is slowed, so that nobody else's mistakes keep a
// right one out. A guesser who does not wait for replies gains nothing against 100 random bits.
func (s *Web) check(r *http.Request, lookUp func() error) error {
	err := func() error {
		select {
		case s.checking <- struct{}{}:
			defer func() { <-s.checking }()
			return lookUp()
		case <-r.Context().Done():
			return tooFast
		}
	}()
	if !errors.Is(err, study.ErrBadCode) && !errors.Is(err, study.ErrBadLink) {
		return err
	}
	patient, cancel := context.WithTimeout(r.Context(), s.Limits.Patience)
	defer cancel()
	if _, late := s.guesses.try(patient, clientOf(r), func() bool { return false }); late != nil {
		return tooManyGuesses
	}
	return err
}

// pace slows a person who sends more than anyone could by hand.
func (s *Web) pace(r *http.Request, a *attendee) error {
	patient, cancel := context.WithTimeout(r.Context(), s.Limits.Patience)
	defer cancel()
	if _, late := a.requests.pass(patient, func() (bool, error) { return false, nil }); late != nil {
		return tooFast
	}
	return nil
}

// clientOf takes the word of a proxy on this machine, which puts the address that it saw last.
func clientOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	if last, err := netip.ParseAddr(strings.TrimSpace(hops[len(hops)-1])); err == nil && peer.Addr().IsLoopback() {
		peer = netip.AddrPortFrom(last, 0)
	}
	return originOf(net.TCPAddrFromAddrPort(peer))
}

// addressless passes on what net/http has to say, less the addresses in it.
type addressless struct{ log *log.Logger }

var networkAddress = regexp.MustCompile(`(\d+\.\d+\.\d+\.\d+|\[[^\]]*\]):\d+`)

func (a addressless) Write(line []byte) (int, error) {
	a.log.Printf("%s", networkAddress.ReplaceAll(line, []byte("an address")))
	return len(line), nil
}
