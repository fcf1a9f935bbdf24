//go:build unix

package cli

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"userbench/env"
)

// crowdStudy takes the number of places. Full aids fill in the search, which a script could not word.
const crowdStudy = `aids = "full"
scenarios = { count = 10, envs = ["travel22"] }
people = { episodes = 2, practice = 0, ask_reason = true }
recruiting.places = %d
conditions = [{ name = "a", view = "blind" }, { name = "b", view = "tracked" }, { name = "c", instructions = "Be quick." }]
questions = [{ id = "first", when = "before", text = "Who are you?" }, { id = "last", when = "after", text = "How was it?" }]
`

// crowdForms is how many forms a worker sends: four outside the episodes, and in each a start, eight steps and a reason.
const crowdForms = 4 + 2*10

// crowdWorker is a scripted browser. After an error it does nothing, so goroutines can use it.
type crowdWorker struct {
	*crowd
	ctx    context.Context
	id     string
	number int
	client *http.Client
	page   string
	err    error

	// steps are by episode, and waits has how long each step took to be answered.
	steps      [][]env.Action
	waits      []time.Duration
	formWaits  []time.Duration
	resent     int
	completion string
}

func (w *crowdWorker) takePart(link string) {
	// Every other worker comes from a site that gives no session id.
	session := strings.Repeat("session"+w.id, w.number%2)
	w.request(strings.NewReplacer("{{%PROLIFIC_PID%}}", w.id, "{{%STUDY_ID%}}", "s", "{{%SESSION_ID%}}", session).Replace(link), nil)
	w.submit("consent", url.Values{"agree": {"yes"}})
	w.submit("answers", url.Values{"q-first": {"first " + w.id}})
	w.submit("begin", url.Values{})
	for episode := range 2 {
		w.submit("start", url.Values{})
		w.play()
		w.request(w.base+"/", nil)
		w.submit("reason", url.Values{"reason": {fmt.Sprint(w.id, episode)}})
	}
	w.submit("answers", url.Values{"q-last": {"last " + w.id}})
	w.completion = w.find(`class="completion">([^<]+)`)
}

func (w *crowdWorker) play() {
	// A restart between the button and its page leads back to the button.
	for w.err == nil && strings.Contains(w.page, `action="start"`) {
		w.request(w.base+"/start", w.filled("start", url.Values{}))
	}
	w.steps = append(w.steps, nil)
	for part := range 2 {
		for question := range 2 {
			text := fmt.Sprintf("What is your budget, for question %d of part %d from %s?", question, part, w.id)
			w.step(env.Action{Choice: env.Ask, Content: text}, "ask")
		}
		w.step(env.Action{Choice: env.Search, Content: w.find(`(?s)<textarea id="search-[^>]*>([^<]+)`)}, "search")
		option := w.find(`value="pick:([^"]+)"`)
		w.step(env.Action{Choice: env.Answer, Content: option}, "pick:"+option)
	}
}

func (w *crowdWorker) step(action env.Action, do string) {
	form := w.filled("episode", url.Values{"do": {do}, "confirmed": {"yes"}})
	if w.err != nil {
		return
	}
	if action.Choice != env.Answer {
		form.Set("text", action.Content)
	}
	steps := &w.steps[len(w.steps)-1]
	*steps = append(*steps, action)
	answered := fmt.Sprintf(`data-episode="%s" data-turn="%d"`, form.Get("stage"), len(*steps))
	w.think()
	sent := time.Now()
	for w.send("episode", form); w.err == nil && !strings.Contains(w.page, answered); {
		if !strings.Contains(w.page, "data-pending") {
			w.err = fmt.Errorf("%v got no reply in\n%s", action, w.page)
		}
		// The same form asks after its reply, and sends the step again if a restart came first.
		w.request(w.base+"/episode", form)
	}
	w.waits = append(w.waits, time.Since(sent))
}

func (w *crowdWorker) submit(action string, fields url.Values) {
	form := w.filled(action, fields)
	w.think()
	sent := time.Now()
	w.send(action, form)
	w.formWaits = append(w.formWaits, time.Since(sent))
}

// think waits from a half to one and a half of the mean, so that workers fall out of step.
func (w *crowdWorker) think() {
	if w.err == nil {
		share := 50 + (w.number*37+(len(w.waits)+len(w.formWaits))*53)%101
		time.Sleep(w.thinking * time.Duration(share) / 100)
	}
}

// send loses the reply to a form that is a kill point, so that a restarted server always gets one twice.
func (w *crowdWorker) send(action string, form url.Values) {
	w.request(w.base+"/"+action, form)
	if w.killPoints[int(w.sent.Add(1))] {
		killed := make(chan struct{})
		w.kills <- killed
		<-killed
		w.resent++
		w.request(w.base+"/"+action, form)
	}
}

var crowdHidden = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)"`)

// filled adds the hidden fields of the page's first form with this action.
func (w *crowdWorker) filled(action string, fields url.Values) url.Values {
	_, rest, found := strings.Cut(w.page, `action="`+action+`"`)
	if !found && w.err == nil {
		w.err = fmt.Errorf("no form for %s in\n%s", action, w.page)
	}
	form, _, _ := strings.Cut(rest, "</form>")
	for _, input := range crowdHidden.FindAllStringSubmatch(form, -1) {
		fields.Set(input[1], html.UnescapeString(input[2]))
	}
	return fields
}

func (w *crowdWorker) find(pattern string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(w.page)
	if match != nil {
		return strings.TrimSpace(html.UnescapeString(match[1]))
	}
	if w.err == nil {
		w.err = fmt.Errorf("no %s in\n%s", pattern, w.page)
	}
	return ""
}

// request gets a page, or posts a form, until it is answered. Any status but 200 is an error.
func (w *crowdWorker) request(address string, form url.Values) {
	for tries := 0; w.err == nil; tries++ {
		status, err := w.try(address, form)
		switch {
		case err == nil && status == http.StatusOK:
			return
		case err == nil:
			w.err = fmt.Errorf("%s gave status %d with\n%s", address, status, w.page)
		case tries == 0:
			w.resent++
		}
		if w.err == nil {
			w.err = w.ctx.Err()
		}
		time.Sleep(max(w.thinking/4, 10*time.Millisecond))
	}
}

func (w *crowdWorker) try(address string, form url.Values) (status int, err error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(w.ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := w.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	w.page = string(body)
	return response.StatusCode, err
}

func workerID(number int) string { return "worker" + strconv.Itoa(1000+number) }
