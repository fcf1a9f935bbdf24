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

// model is a language model as one role uses it.
type model struct {
	// role is the section of the config: agent, user or judge.
	role, name, baseURL string
	temperature         *float64
	maxTokens           int

	client *llm.Client
	// extra is what the role adds to each request, over what its provider adds.
	extra   map[string]any
	warn    func(string)
	located sync.Once
}

// keyEnvs gives each role its own variable, so that one server's key never goes to another.
var keyEnvs = map[string]string{
	"agent": "USERBENCH_API_KEY", "user": "USERBENCH_USER_API_KEY", "judge": "USERBENCH_JUDGE_API_KEY",
}

// connect prepares the client, and makes no call. scripts are the names that a typo may have been meant for.
func (s *Setup) connect(m *model, scripts string) (err error) {
	m.warn = s.warn
	m.client, err = llm.Open(s.Config.Models(), m.name, m.baseURL,
		llm.KeyEnv(keyEnvs[m.role]), llm.Role(m.role, m.extra), llm.OnWarning(s.warn))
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

// answer is a modeluser.Model.
func (m *model) answer(ctx context.Context, system, user string, schema json.RawMessage) (string, error) {
	messages := []llm.Message{{Role: llm.RoleSystem, Content: system}, {Role: llm.RoleUser, Content: user}}
	if system == "" {
		messages = messages[1:]
	}
	reply, err := m.complete(ctx, llm.Request{Messages: messages, Schema: &llm.Schema{JSON: schema}})
	if err != nil {
		return "", err
	}
	return reply.Text, nil
}

// withProtocol names the paper's protocol in a setup. The lenient one goes unsaid, as in transcripts and studies on disk.
func withProtocol(setup string, paper bool) string {
	if paper {
		return setup + " " + paperSetup
	}
	return setup
}
