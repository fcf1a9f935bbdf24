package serve

import (
	"bytes"
	"html"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"userbench/internal/setup"
	"userbench/internal/study"
	kit "userbench/internal/testkit"
)

// smallStudy has two episodes and no practice. Top-level keys go before it, and other tables after.
const smallStudy = "[scenarios]\ncount = 2\nenvs = [\"travel22\"]\n[people]\nepisodes = 2\npractice = 0\n"

// webSite is a study's web server on loopback.
type webSite struct {
	t      testing.TB
	url    string
	dir    string
	adjust func(*WebConfig)
	web    atomic.Pointer[Web]

	mu  sync.Mutex
	log bytes.Buffer
}

// newWebSite serves a study whose file holds only these settings. adjust may be nil.
func newWebSite(t testing.TB, settings string, adjust func(*WebConfig)) *webSite {
	s := &webSite{t: t, dir: filepath.Join(t.TempDir(), "study"), adjust: adjust}
	path, err := study.Init(s.dir, "")
	kit.Check(t, err)
	kit.Check(t, os.WriteFile(path, []byte(settings), 0o600))
	s.restart()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.web.Load().ServeHTTP(w, r) }))
	s.url = server.URL
	t.Cleanup(func() {
		s.web.Load().Close()
		server.Close()
	})
	return s
}

// restart puts a server that remembers nothing at the same address.
func (s *webSite) restart() {
	if old := s.web.Load(); old != nil {
		old.Close()
	}
	opened, err := study.Open(s.dir, &setup.Config{})
	kit.Check(s.t, err)
	c := WebConfig{Study: opened, Log: log.New(s, "", 0), Limits: DefaultWebLimits(), Loopback: true}
	if s.adjust != nil {
		s.adjust(&c)
	}
	web, err := NewWeb(c)
	kit.Check(s.t, err)
	s.web.Store(web)
}

func (s *webSite) study() *study.Study { return s.web.Load().Study }

func (s *webSite) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *webSite) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// webBrowser keeps cookies and follows redirects.
type webBrowser struct {
	site   *webSite
	client *http.Client
	code   string
	// header goes with every request. Its Host replaces the request's.
	header http.Header
}

func (s *webSite) browser() *webBrowser {
	jar, err := cookiejar.New(nil)
	kit.Check(s.t, err)
	return &webBrowser{site: s, client: &http.Client{Jar: jar}, header: http.Header{}}
}

// invited brings a new person to the consent page.
func (s *webSite) invited() *webPage {
	codes, err := s.study().Invite(1)
	kit.Check(s.t, err)
	b := s.browser()
	b.code = codes[0]
	return b.get("/?code=" + b.code)
}

// playing brings a new person into their first episode, in a study with no questions before it.
func (s *webSite) playing() *webPage {
	return s.invited().submit("consent", "agree", "yes").submit("begin").submit("start")
}

// webPage is a reply, after any redirects.
type webPage struct {
	*webBrowser
	status int
	reply  http.Header
	at     *url.URL
	body   string
}

func (b *webBrowser) get(path string) *webPage { return b.send(http.MethodGet, path, "") }

func (b *webBrowser) send(method, path, form string) *webPage {
	t := b.site.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, b.site.url+path, strings.NewReader(form))
	kit.Check(t, err)
	request.Header, request.Host = b.header.Clone(), b.header.Get("Host")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.client.Do(request)
	kit.Check(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	kit.Check(t, err)
	return &webPage{webBrowser: b, status: response.StatusCode, reply: response.Header, at: response.Request.URL, body: string(body)}
}

var hiddenInput = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)"`)

// submit sends the page's first form with this action: its hidden fields, and then these names and values.
func (p *webPage) submit(action string, fields ...string) *webPage {
	p.site.t.Helper()
	form := regexp.MustCompile(`(?s)<form[^>]* action="(\./)?` + regexp.QuoteMeta(action) + `".*?</form>`).FindString(p.body)
	if form == "" {
		p.site.t.Fatalf("no form for %s in\n%s", action, p.body)
	}
	values := url.Values{}
	for _, input := range hiddenInput.FindAllStringSubmatch(form, -1) {
		values.Set(input[1], html.UnescapeString(input[2]))
	}
	for i := 0; i < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return p.send(http.MethodPost, "/"+action, values.Encode())
}

// has checks the status, and that the HTML holds each text.
func (p *webPage) has(status int, texts ...string) *webPage {
	p.site.t.Helper()
	if p.status != status {
		p.site.t.Fatalf("got status %d, want %d, with\n%s\nThe log:\n%s", p.status, status, p.body, p.site.logged())
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(p.body), text) {
			p.site.t.Fatalf("no %q in\n%s", text, p.body)
		}
	}
	return p
}

func (p *webPage) lacks(texts ...string) *webPage {
	p.site.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.body, text) {
			p.site.t.Fatalf("found %q in\n%s", text, p.body)
		}
	}
	return p
}
