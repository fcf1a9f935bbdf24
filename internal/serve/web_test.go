package serve

import (
	"context"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"userbench/internal/play"
	"userbench/internal/study"
	kit "userbench/internal/testkit"
)

const askingStudy = "title = \"Trips <b>& wishes</b>\"\n" + smallStudy + `
[recruiting]
places = 2
finished_url = "https://recruit.example/done?cc=A&b=1"
declined_url = "https://recruit.example/declined"
screened_out_url = "https://recruit.example/screened"
[[questions]]
id = "adult"
when = "before"
kind = "choice"
text = "Are you 18 or older?"
choices = ["Yes", "No"]
expect = ["Yes"]
check = "eligibility"
[[questions]]
id = "goal"
when = "comprehension"
kind = "choice"
text = "Which option should you choose?"
choices = ["The first", "The cheapest that suits"]
expect = ["The cheapest that suits"]
[[questions]]
id = "effort"
when = "after"
kind = "scale"
text = "How hard was the task?"
min = 1
max = 7
low = "Very easy"
high = "Very hard"
[[questions]]
id = "comments"
when = "after"
kind = "text"
text = "Anything else?"
optional = true
`

// attendee is the server's record of the page's person, or nil if their session is closed.
func (p *webPage) attendee() *attendee {
	address, err := url.Parse(p.site.url)
	kit.Check(p.site.t, err)
	return p.site.web.Load().people.find(formToken(p.client.Jar.Cookies(address)[0].Value))
}

// giveUp ends the open episode behind the page's back, and reloads.
func (p *webPage) giveUp() *webPage {
	a := p.attendee()
	a.mu.Lock()
	result := a.seat.Submit(p.site.t.Context(), "/finish")
	if result.Outcome == play.Doubted {
		result = a.seat.Submit(p.site.t.Context(), "/finish")
	}
	a.mu.Unlock()
	kit.Check(p.site.t, result.Err)
	return p.get("/")
}

func (p *webPage) reachCheck() *webPage {
	return p.submit("consent", "agree", "yes").submit("answers", "q-adult", "Yes").submit("begin")
}

func (p *webPage) reachLastQuestions() *webPage {
	p = p.reachCheck().submit("answers", "q-goal", "The cheapest that suits")
	for range 2 {
		p = p.submit("start").giveUp().submit("reason", "reason", "It was cheap.")
	}
	return p
}

func TestAnInvitedPersonWalksTheWholePath(t *testing.T) {
	site := newWebSite(t, askingStudy, nil)
	consent := site.invited().has(200, "Trips <b>& wishes</b>", study.ConductNotice, `aria-current="step"><span>Consent`)
	consent.lacks("<b>", consent.code, `href="./instructions"`)
	if consent.at.RawQuery != "" {
		t.Errorf("the code stayed in the address: %s", consent.at)
	}
	last := consent.reachLastQuestions().has(200, "How hard was the task?")
	last.get("/instructions").has(200, "How to use these pages", "Back to the study")

	refused := last.submit("answers", "q-comments", "</textarea><script>")
	refused.has(422, "<title>Error:", `aria-describedby="q1-problem"`, `id="q1-problem"`, "</textarea><script>")
	refused.lacks("</textarea><script>")
	refused.submit("answers", "q-effort", "3", "q-comments", strings.Repeat("x", study.AnswerLimit+1)).
		has(422, `value="3" checked`, `id="q2-problem"`).
		submit("answers", "q-effort", "3").has(200, "DONE-").lacks("recruit.example")

	if log := site.logged(); !regexp.MustCompile(`p-\w{8} is at finished`).MatchString(log) ||
		strings.Contains(log, consent.code) || strings.Contains(log, "127.0.0.1") {
		t.Errorf("the log should have a pseudonym, and no code or address:\n%s", log)
	}
}

func TestACodeMayBeTypedLooselyAndSignedOutOf(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	first := site.invited()
	form := site.browser().get("/").has(200, "Invitation code")
	form.submit("signin", "code", "nonsense").has(403, `aria-invalid="true"`, "not one of this study's")
	second := form.submit("signin", "code", " "+strings.ToLower(strings.ReplaceAll(first.code, "-", " ")))
	second.submit("consent", "agree", "yes").has(200, "I have read")
	first.get("/").has(200, "I have read").submit("signout").has(200, "Invitation code")
	second.get("/").has(200, "I have read")
}

func TestDecliningCanBeUndone(t *testing.T) {
	consent := newWebSite(t, smallStudy, nil).invited()
	consent.submit("consent").has(200, "Do you agree")
	consent.submit("consent", "agree", "no").has(200, "You are not taking part")
	consent.get("/reconsider").submit("consent", "agree", "yes").has(200, "I have read")
	consent.submit("consent", "agree", "no").has(200, "I have read")
}

func TestAFormSentManyTimesCountsOnce(t *testing.T) {
	check := newWebSite(t, askingStudy, nil).invited().reachCheck()
	var clicks sync.WaitGroup
	for range 5 {
		clicks.Go(func() { check.submit("answers", "q-goal", "The first") })
	}
	clicks.Wait()
	between := check.get("/").has(200, `value="comprehension-2"`).submit("answers", "q-goal", "The cheapest that suits")
	reason := between.submit("start").giveUp()
	reason.submit("reason", "reason", "first").has(200, "Episode 2 of 2")
	between.submit("start").has(200, "Start the episode")
	between.get("/").submit("start").giveUp()
	reason.submit("reason", "reason", "stale").has(200, "Episode 2 of 2 is over")
}

func TestALongReasonComesBackToBeShortened(t *testing.T) {
	reason := newWebSite(t, smallStudy, nil).playing().giveUp()
	long := strings.Repeat("é", study.ReasonLimit+1)
	reason.submit("reason", "reason", long).has(422, long, "the limit is 2000")
	reason.submit("reason", "reason", strings.Repeat("a\r\n", study.ReasonLimit/2)).has(200, "Episode 2 of 2")
}

func TestCookiesAndFormsOutliveTheServer(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	page := site.invited()
	for _, form := range [][]string{{"consent", "agree", "yes"}, {"begin"}, {"start"}} {
		site.restart()
		page = page.submit(form[0], form[1:]...).has(200)
	}
	site.restart()
	page.get("/").has(200, "Episode 1 of 2", "Welcome back").submit("start").giveUp().has(200, "Episode 1 of 2 is over")
}

func TestAnIdleSessionIsClosedAndItsWaitIsNotPlay(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	page := site.playing()
	web, a := site.web.Load(), page.attendee()
	if web.expire(a); page.attendee() == nil {
		t.Fatal("a session in use was closed")
	}
	a.mu.Lock()
	a.lastSeen = a.lastSeen.Add(-web.Limits.Idle)
	a.mu.Unlock()
	web.expire(a)

	terminal, err := site.study().SignIn(page.code)
	kit.Check(t, err)
	page.get("/").has(409, "in use elsewhere")
	kit.Check(t, terminal.Close())
	back := time.Now()
	page.get("/").has(200, "Welcome back").submit("start")
	if thinking := page.attendee().seat.Thinking(); thinking > time.Since(back) {
		t.Errorf("the clock has %v from before the person came back", thinking)
	}
}

func TestWithdrawalWhileSignedInIsExplained(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	page := site.playing()
	_, err := study.Withdraw(t.Context(), site.dir, page.code, "")
	kit.Check(t, err)
	for range 2 {
		page.get("/").has(410, "you were withdrawn").lacks("Sign out")
	}
	if page.attendee() != nil {
		t.Error("the session is still open")
	}
}

func TestSlowWorkHoldsUpNobody(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	page, reply := site.playing(), make(chan struct{})
	v := &visit{attendee: page.attendee(), web: site.web.Load()}
	slow := func(context.Context) func() { <-reply; return nil }
	v.mu.Lock()
	first, second := v.work(slow), v.work(slow)
	v.lastSeen = time.Time{}
	v.mu.Unlock()
	defer close(reply)
	if v.web.expire(v.attendee); !first || second || page.attendee() == nil {
		t.Errorf("work started %v and %v; want only the first, and the session kept open", first, second)
	}
	page.get("/").has(200, "Episode 1 of 2")
	site.playing().has(200, "Episode 1 of 2")
}

func TestAResearchersTextKeepsItsParagraphsAndLists(t *testing.T) {
	got := paragraphs("One\r\ntwo\r\n \r\n\r\nDo:\n- this\n - that\nThen stop.\n\n- last")
	want := []paragraph{
		{Text: "One\ntwo"}, {Text: "Do:", Items: []string{"this", "that"}}, {Text: "Then stop."}, {Items: []string{"last"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParagraphsLoseNoWord(f *testing.F) {
	f.Add("One\n\n- two\nthree\n-\n- ")
	f.Fuzz(func(t *testing.T, text string) {
		var shown []string
		for _, p := range paragraphs(text) {
			shown = append(shown, p.Text)
			for _, item := range p.Items {
				shown = append(shown, "-", item)
			}
		}
		if got := strings.Fields(strings.Join(shown, " ")); !slices.Equal(got, strings.Fields(text)) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestMaxConnectionsTurnsNoBrowserAway(t *testing.T) {
	site := newWebSite(t, smallStudy+"[server]\nmax_connections = 1\n", nil)
	for range 3 {
		site.playing().has(200, "Episode 1 of 2")
	}
}
