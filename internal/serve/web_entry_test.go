package serve

import (
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"userbench/internal/study"
	kit "userbench/internal/testkit"
)

// linkFor is the path and query of a worker's recruiting link.
func (s *webSite) linkFor(worker string) string {
	link, err := s.study().Link(study.LinkOptions{})
	kit.Check(s.t, err)
	_, query, _ := strings.Cut(link.URL, "?")
	values, _ := url.ParseQuery(query) // the placeholders do not parse, and are left out
	return "/?" + study.LinkParameter + "=" + values.Get(study.LinkParameter) + "&PROLIFIC_PID=" + worker
}

var returnCode = regexp.MustCompile(`return code is <code>([\w-]{24})<`)

func TestEachEndLeadsARecruitBackByItsOwnURL(t *testing.T) {
	site := newWebSite(t, askingStudy, nil)
	arrive := func(worker string) *webPage { return site.browser().get(site.linkFor(worker)) }
	arrive("worker1").submit("consent", "agree", "no").has(200, `href="https://recruit.example/declined"`)
	arrive("worker2").submit("consent", "agree", "yes").submit("answers", "q-adult", "No").
		has(200, study.ScreenedOutNotice, `href="https://recruit.example/screened"`)
	arrive("worker3").reachLastQuestions().submit("answers", "q-effort", "1").
		has(200, `href="https://recruit.example/done?cc=A&b=1"`, "Your return code").lacks("worker3")
	arrive("worker4").has(200, "Do you agree")
	arrive("worker5").has(403, "This study is full")
	arrive("").has(403, "did not fill in")
	site.browser().get("/?join=wrong&PROLIFIC_PID=worker6").has(403, "This link does not work")
	if strings.Contains(site.logged(), "worker") {
		t.Errorf("a worker's id is in the log:\n%s", site.logged())
	}
}

func TestARecruitsPlaceNeedsTheirCookieOrCode(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	link := site.linkFor("worker1")
	site.browser().send(http.MethodHead, link, "")
	first := site.browser().get(link).submit("consent", "agree", "yes")
	first.get(link).has(200, "I have read")
	site.browser().get(link).has(409, "You have already begun").
		get("/signin").submit("signin", "code", returnCode.FindStringSubmatch(first.body)[1]).has(200, "Your return code")
}

func TestAReplacedCodeStopsWorkingAtOnce(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	for i, worker := range []string{"worker1", "worker2"} {
		old := site.browser().get(site.linkFor(worker)).submit("consent", "agree", "yes").submit("begin").submit("start")
		personal, err := site.study().PersonalLink(worker, site.url)
		kit.Check(t, err)
		if i == 0 {
			old.get("/").has(410)
		}
		site.browser().get(strings.TrimPrefix(personal, site.url)).has(200, "Episode 1 of 2")
		old.get("/").has(410)
	}
}

func TestAnAddressSetLaterIsAccepted(t *testing.T) {
	site := newWebSite(t, smallStudy, nil)
	b := site.browser()
	b.header.Set("Host", "study.example.org")
	b.get("/").has(403, "recruiting.url")
	_, err := site.study().Link(study.LinkOptions{URL: "https://study.example.org"})
	kit.Check(t, err)
	b.get("/").has(200, "Invitation code")
}

func TestAPreviewNeedsNoCodeAndLeavesTheStudyAlone(t *testing.T) {
	var original *study.Study
	site := newWebSite(t, askingStudy, func(c *WebConfig) {
		preview, erase, err := c.Study.PreviewIn("")
		kit.Check(t, err)
		t.Cleanup(func() { kit.Check(t, erase()) })
		original, c.Study, c.Preview = c.Study, preview, true
	})
	declined := site.browser().get("/").has(200, "Preview.").submit("consent", "agree", "no")
	declined.has(200, "<code>https://recruit.example/declined</code>").lacks(`href="https://`)
	declined.submit("signout").reachLastQuestions().submit("answers", "q-effort", "1").
		has(200, "Preview.", "<code>https://recruit.example/done?cc=A&b=1</code>").get("/nowhere").has(404, "Preview.")
	// Neither frozen.json nor people.json.
	if kept, _ := filepath.Glob(filepath.Join(original.Dir, "[fp]*.json")); len(kept) > 0 {
		t.Errorf("the preview wrote %v", kept)
	}
}
