package setup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"userbench/internal/llm"
	"userbench/transcripts"
)

// model is a language model as one seat uses it.
type model struct {
	// Each seat has its own keyEnv, so that one server's key never goes to the other's.
	name, baseURL, keyEnv string
	temperature           *float64
	maxTokens             int

	client *llm.Client
	// extra is what the seat adds to each request, over what its provider adds.
	extra   map[string]any
	warn    func(string)
	located sync.Once
}

// seatOf gives the section of the config that each key variable belongs to.
var seatOf = map[string]string{"USERBENCH_API_KEY": "agent", "USERBENCH_USER_API_KEY": "user", "USERBENCH_JUDGE_API_KEY": "judge"}

// connect prepares the client, and makes no call. scripts are the names that a typo may have been meant for.
func (d *Setup) connect(m *model, scripts string) (err error) {
	m.warn = d.warn
	m.client, err = llm.Open(d.Config.Models(), m.name, m.baseURL, llm.KeyEnv(m.keyEnv), llm.Role(seatOf[m.keyEnv], m.extra), llm.OnWarning(d.warn))
	if err != nil && m.baseURL == "" && !strings.Contains(m.name, ":") {
		err = fmt.Errorf("%w. To do without a model, use %s", err, scripts)
	}
	return err
}

func (m *model) actor(version, attempts string) transcripts.Actor {
	temperature := "none"
	if m.temperature != nil {
		temperature = fmt.Sprint(*m.temperature)
	}
	setup := fmt.Sprintf("temperature=%s max_tokens=%d %s", temperature, m.maxTokens, attempts)
	if extra := m.client.Extra(); len(extra) > 0 {
		// It can change the results, but may hold something private, so only a digest is recorded.
		text, _ := json.Marshal(extra) // the client reports a value that JSON cannot hold
		setup += fmt.Sprintf(" extra=%.4x", sha256.Sum256(text))
	}
	return transcripts.Actor{Kind: transcripts.Model, Name: m.name, Version: version, Setup: setup, Endpoint: m.client.Endpoint()}
}

func (m *model) complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	request.Temperature, request.MaxTokens = m.temperature, m.maxTokens
	reply, err := m.client.Complete(ctx, request)
	if err != nil {
		return reply, m.withoutAddress(err)
	}
	return reply, nil
}

var (
	webAddress     = regexp.MustCompile(`https?://\S*[^\s:;,.]`)
	networkAddress = regexp.MustCompile(`(\d+(\.\d+){3}|\[[\w:.%]+\]):\d+|\blookup [\w.-]+`)
)

// withoutAddress moves the server's address from an error to a warning, because errors are
// recorded in transcripts, and transcripts get published.
func (m *model) withoutAddress(err error) error {
	address := webAddress.FindString(err.Error())
	if address == "" {
		return err
	}
	m.located.Do(func() { m.warn(m.name + " is called at " + address) })
	text := strings.Replace(err.Error(), " at "+address, "", 1)
	text = networkAddress.ReplaceAllString(strings.ReplaceAll(text, address, "[server]"), "[server]")
	if parsed, bad := url.Parse(address); bad == nil && strings.ContainsAny(parsed.Host, ".:") {
		text = strings.ReplaceAll(text, parsed.Host, "[server]")
		// A name with no dot may be an ordinary word of the message.
		if strings.Contains(parsed.Hostname(), ".") {
			text = strings.ReplaceAll(text, parsed.Hostname(), "[server]")
		}
	}
	return reworded{text, err}
}

// reworded is an error with other words, which errors.Is still sees through.
type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
