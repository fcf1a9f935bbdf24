package serve

import (
	"log"
	"net/http"
	"strings"
	"testing"
	"time"

	kit "userbench/internal/testkit"
)

func TestEveryReplyCarriesTheGuardsAndPagesHaveNothingInline(t *testing.T) {
	page := newWebSite(t, smallStudy, nil).invited()
	for path, status := range map[string]int{
		"/": 200, "/signin": 200, "/static/base.css": 200, "/static/layout.html": 404, "/a/b": 404, "/a/../": 404, "/answers": 200,
	} {
		got := page.get(path).has(status).lacks("<style", "style=", "<script>", "onclick=", "http://", "https://")
		if !strings.HasPrefix(got.reply.Get("Content-Security-Policy"), "default-src 'none'") ||
			got.reply.Get("Cache-Control") != "no-store" || got.reply.Get("X-Frame-Options") != "DENY" ||
			got.reply.Get("X-Content-Type-Options") != "nosniff" || got.reply.Get("Referrer-Policy") != "same-origin" {
			t.Errorf("%s has the headers %v", path, got.reply)
		}
	}
	page.get("/a/b").has(404, `href="./../static/base.css"`)
}

// cookieFrom signs in with these headers.
func cookieFrom(site *webSite, header http.Header) *http.Cookie {
	code, b := site.invited().code, site.browser()
	b.header = header
	b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	cookie, err := http.ParseSetCookie(b.get("/?code=" + code).has(303).reply.Get("Set-Cookie"))
	kit.Check(site.t, err)
	return cookie
}

func TestTheCookieIsSecureOverHTTPSAndTheStudysOwn(t *testing.T) {
	site := newWebSite(t, smallStudy+"[recruiting]\nurl = \"https://study.example.org\"\n", nil)
	plain := cookieFrom(site, http.Header{})
	if plain.Secure || !plain.HttpOnly || plain.SameSite != http.SameSiteLaxMode {
		t.Errorf("at loopback, got %v", plain)
	}
	for _, header := range []http.Header{
		{"Host": {"study.example.org"}}, {"X-Forwarded-Proto": {"https"}},
		{"Forwarded": {"for=192.0.2.1;proto=https"}}, {"X-Forwarded-For": {"192.0.2.1"}},
	} {
		if !cookieFrom(site, header).Secure {
			t.Errorf("with %v, the cookie is not secure", header)
		}
	}
	if other := cookieFrom(newWebSite(t, smallStudy, nil), http.Header{}); other.Name == plain.Name {
		t.Errorf("two studies share the cookie %s", other.Name)
	}
}

func TestForgedAndOversizedFormsChangeNothing(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	page := site.invited()
	for _, token := range []string{"", formToken(site.invited().code)} {
		page.submit("consent", "agree", "yes", "token", token).has(403, "not accepted")
	}
	for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://other.example", "Host": "other.example"} {
		page.header = http.Header{name: {value}}
		page.submit("consent", "agree", "yes").has(403)
	}
	page.header = http.Header{}
	page.submit("consent", "agree", "yes", "more", strings.Repeat("x", 1<<20)).has(413)
	page.send(http.MethodPost, "/consent", "%zz").has(400)
	page.header.Set("Sec-Fetch-Site", "cross-site")
	page.get("/").has(200, "Do you agree")
}

func TestWrongCodesNeverKeepARightOneOut(t *testing.T) {
	site := newWebSite(t, smallStudy, func(c *WebConfig) {
		c.Limits.PerAddress, c.Limits.Patience = Pace{Burst: 2, Every: time.Hour}, 200*time.Millisecond
	})
	earlier, guesser := site.invited(), site.browser()
	guesser.get("/?code=A")
	guesser.get("/?join=B")
	guesser.get("/?code=SECRETISH").has(429, "Too many wrong codes")
	site.invited().has(200, "Do you agree")
	site.web.Load().signOutAll()
	earlier.get("/").has(200, "Do you agree")
	guesser.header.Set("X-Forwarded-For", "192.0.2.7")
	guesser.get("/?code=C").has(403)
	if strings.Contains(site.logged(), "SECRETISH") {
		t.Error("a wrong code was logged")
	}
}

func TestOnePersonsFloodSlowsOnlyThem(t *testing.T) {
	site := newWebSite(t, smallStudy, func(c *WebConfig) {
		c.Limits.PerPerson, c.Limits.Patience = Pace{Burst: 1, Every: time.Hour}, 200*time.Millisecond
	})
	site.invited().get("/").has(200).get("/").has(429)
	site.invited().has(200)
}

func TestTheHTTPLibrarysComplaintsLoseTheirAddresses(t *testing.T) {
	var logged strings.Builder
	log.New(addressless{log.New(&logged, "", 0)}, "", 0).Print("from 192.0.2.1:80 and [2001:db8::1]:443: EOF")
	if want := "from an address and an address: EOF\n"; logged.String() != want {
		t.Errorf("got %q, want %q", logged.String(), want)
	}
}
