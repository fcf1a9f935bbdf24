package serve

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"userbench/internal/testkit"
)

func TestBadRequestsAreRefusedInJSONAndUseNoTurn(t *testing.T) {
	r := tripRig(t)
	episode := r.start("")
	const create = "/v1/episodes"
	step := episode + "/step"
	for _, c := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"POST", create, `{"out":"x"}`, 400, `"out"`},
		{"POST", create, `{"settings":{"user.base_url":"x"}}`, 400, `"user.base_url"`},
		{"POST", create, `{"settings":{"turns":1}}`, 400, "max_subjects, conversation)"},
		{"POST", create, `{"settings":{"max_steps":0}}`, 400, "settings.max_steps is 0"},
		{"POST", create, `{"settings":{"max_steps":"9"}}`, 400, "settings.max_steps got string"},
		{"POST", create, `{"seed":1e30}`, 400, "whole number"},
		{"POST", create, `{"envs":"travel22"}`, 400, "list of strings"},
		{"POST", create, `{"envs":["travel99"]}`, 400, "travel99"},
		{"POST", create, `{"split":"dev"}`, 400, "test, train or all"},
		{"POST", create, `{"player":"a\u001b[2Jb"}`, 400, "player"},
		{"POST", create, `{"scenario":"../trip"}`, 400, "no_scenario"},
		{"POST", create, `[]`, 400, "send an object"},
		{"POST", create, `{} {}`, 400, "one object"},
		{"POST", create, `{"seed":`, 400, "not JSON"},
		{"POST", create, strings.Repeat(" ", maxBody+1), 413, "shorten"},
		{"POST", step, ``, 400, "either"},
		{"POST", step, `{"action":"[finish]","choice":"finish"}`, 400, "either"},
		{"POST", step, `{"action":"hello"}`, 400, "[search]"},
		{"POST", step, `{"choice":"ask","content":"x"}`, 400, `"ask"`},
		{"POST", step, `{"choice":"search"}`, 400, "content is missing"},
		{"POST", step, `{"choice":"search","contents":"x"}`, 400, `"contents"`},
		{"POST", step, `{"choice":"action","content":"` + strings.Repeat("x", 20001) + `"}`, 400, "20000"},
		{"POST", step, `{"action":"[finish]","idempotency_key":"` + strings.Repeat("x", 256) + `"}`, 400, "255"},
		{"POST", step, `{"action":"[action] panic"}`, 500, "log"},
		{"POST", create + "/nothing/step", `{"action":"[finish]"}`, 404, "no_episode"},
		{"GET", step, "", 405, "use POST"},
		{"PUT", episode, "", 405, "GET or DELETE"},
		{"GET", "/", "", 404, "/openapi.json"},
		{"POST", create + "//step", "", 404, "no_route"},
		{"GET", "/v1/scenarios?env=travel22", "", 400, `"env"`},
		{"GET", "/v1/scenarios?limit=0", "", 400, "limit"},
		{"GET", "/v1/scenarios?offset=x", "", 400, "offset"},
		{"GET", "/v1/scenarios?offset=-1", "", 400, "offset"},
	} {
		r.call(c.method, c.path, c.body).is(c.status, c.want)
	}
	r.step(episode, "[finish]", "Content-Type", "text/plain").is(415, "application/json")
	r.step(episode, "[finish]", "Content-Encoding", "gzip").is(415, "uncompressed")
	r.call("POST", step, `{"action":"[finish]","idempotency_key":"a"}`, "Idempotency-Key", "b").is(400, "differ")
	testkit.WantText(t, r.logged(), "a fault in the judge")
	r.step(episode, "[action] hello", "Content-Type", "application/x-www-form-urlencoded").has("observation.step_count", "1")
	r.call("POST", step, "\ufeff{\"choice\":\" Finish\"}\r\n", "Content-Type", "Application/JSON; charset=utf-8").has("observation.step_count", "2")
	r.call("GET", "/v1/health", "").has("open_episodes", "0")
}

func TestBrowsersOnOtherSitesAreRefused(t *testing.T) {
	r := tripRig(t)
	r.call("POST", "/v1/episodes", "{}", "Origin", "https://other.example", "Content-Type", "application/x-www-form-urlencoded").is(403, "cross_site")
	r.call("GET", "/v1/scenarios", "", "Sec-Fetch-Site", "cross-site").is(403, "cross_site")
	r.call("POST", "/v1/episodes", "", "Origin", "null").is(403, "cross_site")
	for _, host := range []string{"other.example", "localhost.other.example:80", "127.0.0.1.other.example"} {
		r.call("GET", "/v1/health", "", "Host", host, "Sec-Fetch-Site", "same-origin").is(403, "wrong_host")
	}
	for _, host := range []string{"localhost:1", "[::1]:1", "127.0.0.1"} {
		r.call("GET", "/v1/health", "", "Host", host, "Origin", "http://"+host).is(200)
	}
}

func TestTheTokenIsNeededBeyondLoopbackAndAskedOfEveryone(t *testing.T) {
	// Each is refused before anything is bound.
	for address, want := range map[string]string{":0": TokenEnv, "0.0.0.0:0": TokenEnv, "[::]:0": TokenEnv, "8000": "HOST:PORT", "127.0.0.1:99999": "HOST:PORT"} {
		_, err := Listen(newRig(t, "serve.listen="+address).pool, " ")
		testkit.WantError(t, err, want)
	}
	r := newRig(t).serve("sesame\n")
	for _, given := range []string{"", "sesame", "Bearer", "Bearer sesam", "Basic sesame"} {
		if refused := r.call("GET", "/v1/health", "", "Authorization", given).is(401, TokenEnv); refused.header.Get("WWW-Authenticate") != "Bearer" {
			t.Errorf("headers %v", refused.header)
		}
	}
	r.call("POST", "/v1/episodes", "", "Authorization", "bearer sesame").is(200)
	testkit.WantNoText(t, r.logged(), "sesam")
}

func TestSlowAndEndlessBodiesAreCutOff(t *testing.T) {
	exchange := func(r *rig, request string) string {
		conn, err := net.Dial("tcp", r.front.listener.Addr().String())
		testkit.Check(t, err)
		defer func() { _ = conn.Close() }()
		testkit.Check(t, conn.SetDeadline(time.Now().Add(20*time.Second)))
		_, err = io.WriteString(conn, "POST /v1/episodes HTTP/1.1\r\nHost: localhost\r\n"+request)
		testkit.Check(t, err)
		reply, err := io.ReadAll(conn)
		testkit.Check(t, err)
		return string(reply)
	}
	impatient := tripRig(t, "serve.client_seconds=0.2")
	testkit.WantText(t, exchange(impatient, "Content-Length: 9\r\n\r\n{"), " 408 ", `"code":"timeout"`)
	testkit.WantNoText(t, exchange(impatient, ""), " 200 ")
	chunk := fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", maxBody+1, strings.Repeat(" ", maxBody+1))
	testkit.WantText(t, exchange(tripRig(t), chunk), " 413 ", `"code":"too_large"`)
}

func TestAServerThatCouldNotPlayDoesNotStart(t *testing.T) {
	for setting, want := range map[string]string{
		"out=" + testkit.Write(t, t.TempDir(), "file", ""): "--out",
		"scenarios.envs=travel9":                           "travel9",
		"modes.spec=true":                                  "modes.spec",
		"modes.experience=true":                            "--user",
	} {
		_, err := NewPool(builtinSetup(t, setting), "http")
		testkit.WantError(t, err, want)
	}
}

func FuzzBody(f *testing.F) {
	for _, seed := range []string{`{"seed":1,"settings":{"max_steps":3},"envs":["travel22"]}`, `{"action":"[search] x"}`, `{"choice":"finish"}`, `null`, `{"settings":null}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var step stepRequest
		stepErr := decode(body, &step)
		if stepErr == nil {
			_, stepErr = step.move()
		}
		for _, err := range []error{decode(body, new(startRequest)), stepErr} {
			if worded, ok := errors.AsType[*refusal](err); err != nil && (!ok || worded.status != http.StatusBadRequest || len(worded.Message) > 1000) {
				t.Errorf("%q: %v", body, err)
			}
		}
	})
}
