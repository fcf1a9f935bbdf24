package study

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"userbench/internal/setup"
)

const recruitingStudy = `
[scenarios]
count = 2
envs = ["travel22"]
[people]
episodes = 2
practice = 0
ask_reason = false
`

const eligibility = `
[[questions]]
id = "adult"
when = "before"
kind = "choice"
text = "Are you 18 or over?"
choices = ["Yes", "No"]
check = "eligibility"
expect = ["Yes"]
`

// site plays a recruiting site, which fills in a study's link.
type site struct {
	*Study
	link string
}

func newSite(t testing.TB, settings string, places int) site {
	s := newStudy(t, recruitingStudy+settings)
	return site{Study: s, link: must(s.Link(LinkOptions{Places: places})).URL}
}

func (s site) arrive(worker, session, held string) (string, error) {
	filled := strings.NewReplacer(
		"{{%PROLIFIC_PID%}}", url.QueryEscape(worker), "{{%SESSION_ID%}}", url.QueryEscape(session), "{{%STUDY_ID%}}", "s",
	).Replace(s.link)
	return s.Recruit(must(url.Parse(filled)).Query(), held)
}

func (s site) signIn(t testing.TB, code string) *Session {
	session := must(s.SignIn(code))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// join takes a worker past consent.
func (s site) join(t testing.TB, worker string) *Session {
	session := s.signIn(t, must(s.arrive(worker, "", "")))
	check(session.Consent(true))
	return session
}

func (s site) refuses(t testing.TB, want error, worker, session, held string) {
	t.Helper()
	if code, err := s.arrive(worker, session, held); !errors.Is(err, want) || code != "" {
		t.Errorf("%q with session %q got %q, %v; want %v", worker, session, code, err, want)
	}
}

func (s site) isDead(code string) bool {
	_, err := s.Identify(code)
	return errors.Is(err, ErrBadCode)
}

func TestAWorkerComesBackOnlyWithProof(t *testing.T) {
	s := newSite(t, "", 5)
	code := must(s.arrive("Ann1", "first", ""))
	s.refuses(t, ErrPlaceTaken, "Ann1", "guess", "")
	check(s.signIn(t, code).Consent(true))
	for _, again := range [][3]string{{"Ann1", "first", ""}, {" aNN1 ", "", code}, {"ann1", "another", code}} {
		if got := must(s.arrive(again[0], again[1], again[2])); got != code {
			t.Errorf("%q got another code", again)
		}
	}
	bob := must(s.arrive("bob", "", code))
	if must(s.Identify(bob)) == must(s.Identify(code)) {
		t.Error("a shared browser led to the last worker's place")
	}
	check(s.signIn(t, bob).Consent(true))
	for _, session := range []string{"", "guess", "{{%SESSION_ID%}}"} {
		s.refuses(t, ErrPlaceTaken, "ann1", session, bob)
		s.refuses(t, ErrPlaceTaken, "bob", session, "")
	}
	if strings.Contains(contents(s.Dir)[s.path(ledgerFile)], "first") {
		t.Error("the session id is stored")
	}

	_, personal, _ := strings.Cut(must(s.PersonalLink("ANN1", "")), "/?code=")
	if s.isDead(personal) || !s.isDead(code) {
		t.Error("a personal link did not replace the code")
	}
	s.refuses(t, ErrPlaceTaken, "ann1", "first", "")
}

func TestConsentLeavesOneCodeToAPlace(t *testing.T) {
	for owner := range 3 {
		s := newSite(t, "", 1)
		codes := []string{must(s.arrive("ann", "", "")), must(s.arrive("ann", "", "")), must(s.arrive("ANN", "", ""))}
		check(s.signIn(t, codes[owner]).Consent(true))
		for i, code := range codes {
			if s.isDead(code) == (i == owner) {
				t.Errorf("after consent with code %d, code %d is dead: %v", owner, i, s.isDead(code))
			}
		}
	}
}

func TestReloadingTheLinkDoesNotFillTheLedger(t *testing.T) {
	s := newSite(t, "", 1)
	for range 3 * claimLimit {
		must(s.arrive("ann", "", ""))
	}
	if people := len(must(s.read()).People); people != claimLimit {
		t.Errorf("the ledger has %d people", people)
	}
}

func TestTheCapHoldsAcrossServers(t *testing.T) {
	s := newSite(t, "", 5)
	servers := []site{s, {Study: must(Open(s.Dir, &setup.Config{})), link: s.link}}
	var admitted atomic.Int32
	var arrivals sync.WaitGroup
	for i := range 30 {
		arrivals.Go(func() {
			if _, err := servers[i%2].arrive(fmt.Sprint("w", i), "", ""); err == nil {
				admitted.Add(1)
			} else if !errors.Is(err, ErrFull) {
				t.Error(err)
			}
		})
	}
	if arrivals.Wait(); admitted.Load() != 5 {
		t.Errorf("admitted %d to 5 places", admitted.Load())
	}
	must(servers[1].Link(LinkOptions{Places: 6}))
	must(s.arrive("sixth", "", ""))
	s.refuses(t, ErrFull, "seventh", "", "")
	must(rewrite(s.Study, recruitingStudy+"[recruiting]\nplaces = 7"))
	must(s.arrive("seventh", "", ""))
	s.refuses(t, ErrFull, "eighth", "", "")
}

func TestPlacesAreGivenBack(t *testing.T) {
	s := newSite(t, eligibility, 1)
	must(s.arrive("decliner", "", ""))
	decliner := s.signIn(t, must(s.arrive("decliner", "", "")))
	check(decliner.Consent(false))
	check(s.join(t, "minor").Answer(Before, 1, map[string]string{"adult": "No"}))
	s.refuses(t, ErrPlaceTaken, "minor", "new", "")
	idle := must(s.arrive("idler", "", ""))
	s.refuses(t, ErrFull, "keen", "", "")

	s.now = func() time.Time { return time.Now().Add(61 * time.Minute) }
	s.join(t, "keen")
	s.refuses(t, ErrFull, "idler", "", idle)
	for _, late := range []*Session{decliner, s.signIn(t, idle)} {
		if err := late.Consent(true); !errors.Is(err, ErrFull) {
			t.Errorf("consent to a place that had gone gave %v", err)
		}
	}
}

func TestBadLinksAdmitNobody(t *testing.T) {
	s := newSite(t, "", 5)
	for _, id := range []string{"", "{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "PROLIFIC_PID", "=1+1", "-1", "a,b", "a\nb", strings.Repeat("a", 129)} {
		s.refuses(t, ErrNoWorkerID, id, "", "")
	}
	_, err := s.Recruit(must(url.Parse(s.link)).Query(), "")
	wantError(t, Public(err, func(error) {}), "did not fill in")

	code := must(s.arrive("ann", "", ""))
	must(s.Link(LinkOptions{NewSecret: true}))
	s.refuses(t, ErrBadLink, "bob", "", "")
	if must(s.arrive("ann", "", code)) != code {
		t.Error("a new secret cost a worker their place")
	}
}

func TestAnotherSitesParameter(t *testing.T) {
	s := newSite(t, "", 0)
	link := must(s.Link(LinkOptions{Parameter: "id=%SURVEY_CODE%", URL: "https://example.org/lab/"}))
	if again := must(s.Link(LinkOptions{})); again != link || link.Places != 3 || !strings.HasPrefix(link.URL, "https://example.org/lab/?join=") {
		t.Errorf("got %+v and then %+v", link, again)
	}
	if public := must(s.PublicURL()); public != "https://example.org/lab/" {
		t.Errorf("the server would expect %q", public)
	}
	must(s.Recruit(must(url.Parse(link.URL+"&id=1234")).Query(), ""))
	must(s.arrive("by-the-first-link", "", ""))
}

func TestEachEndingHasItsOwnURL(t *testing.T) {
	s := newSite(t, eligibility+`
[recruiting]
finished_url = "https://example.org/done?id={worker}&cc={code}"
declined_url = "https://example.org/no"
screened_out_url = "https://example.org/out"`, 5)
	decliner, minor, ann := s.signIn(t, must(s.arrive("bob", "", ""))), s.join(t, "minor"), s.join(t, "ann+1@example.org")
	invited := s.signIn(t, must(s.Invite(1))[0])
	check(decliner.Consent(false))
	check(invited.Consent(false))
	check(minor.Answer(Before, 1, map[string]string{"adult": "No"}))
	check(ann.Answer(Before, 1, map[string]string{"adult": "Yes"}))
	if early := must(ann.Stage()).ReturnURL; early != "" {
		t.Errorf("got %s before the end", early)
	}
	playAll(t, ann, true, true)
	for session, want := range map[*Session]string{
		decliner: "https://example.org/no", minor: "https://example.org/out", invited: "",
		ann: "https://example.org/done?id=ann%2B1%40example.org&cc=" + must(ann.Stage()).CompletionCode,
	} {
		if got := must(session.Stage()).ReturnURL; got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
	for _, bad := range []string{"javascript:alert(1)", "example.org", "https://", "https://example.org/{id}", "https://{worker}.org"} {
		_, err := rewrite(s.Study, fmt.Sprintf("[recruiting]\ndeclined_url = %q", bad))
		wantError(t, err, "recruiting.declined_url")
	}
}

func playAll(t testing.TB, session *Session, well ...bool) {
	check(session.Begin())
	for _, well := range well {
		finish(t, session, true, well)
	}
}

func FuzzWorkerIDs(f *testing.F) {
	f.Add("PROLIFIC_PID=5f3c&PROLIFIC_PID={{%PROLIFIC_PID%}}")
	f.Add("PROLIFIC_PID=%3D1%2C2")
	f.Fuzz(func(t *testing.T, raw string) {
		query, _ := url.ParseQuery(raw)
		if id := filledIn(query, prolificWorker); string(encodeCSV([][]string{{id, "1"}})) != id+",1\n" {
			t.Errorf("%q is not a bare CSV cell", id)
		}
	})
}
