package llm

import (
	"strings"
	"testing"

	"userbench/internal/testkit"
)

// setKeys gives every provider a key that names its variable, and clears what would move one.
func setKeys(t *testing.T) {
	for _, p := range defaults(t).Providers {
		if p.KeyEnv != "" {
			t.Setenv(p.KeyEnv, "key-of-"+p.KeyEnv)
		}
		if p.BaseURLEnv != "" {
			t.Setenv(p.BaseURLEnv, "")
		}
	}
	t.Setenv("OPENAI_ORG_ID", "my-org")
	t.Setenv(defaultKeyEnv, "")
}

func TestNamesResolve(t *testing.T) {
	setKeys(t)
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://mine.invalid/")
	for _, c := range [][3]string{
		{"gpt-4o", "", "gpt-4o https://api.openai.com/v1 key-of-OPENAI_API_KEY"},
		{"ft:gpt-4o:me", "", "ft:gpt-4o:me https://api.openai.com/v1 key-of-OPENAI_API_KEY"},
		{"Azure:prod", "", "prod https://mine.invalid/openai/v1 key-of-AZURE_OPENAI_API_KEY"},
		{"anthropic:c", "", "c https://api.anthropic.com/v1 key-of-ANTHROPIC_API_KEY"},
		{"ollama:llama3:8b", "", "llama3:8b http://localhost:11434/v1 "},
		{"llama3:8b", "localhost:9", "llama3:8b http://localhost:9/v1 "},
		{"m", " HTTP://Box.invalid/api/chat/completions/ ", "m http://box.invalid/api "},
		{"m", "box.invalid/v1//?a=b", "m https://box.invalid/v1 "},
		{"openai:m", "https://api.openai.com/v2", "m https://api.openai.com/v2 key-of-OPENAI_API_KEY"},
		{"openai:m", "http://api.openai.com", "m http://api.openai.com/v1 "},
	} {
		if r := open(t, c[0], c[1]); r.Model()+" "+r.address()+" "+r.key != c[2] {
			t.Errorf("%q on %q gives %s %s %s", c[0], c[1], r.Model(), r.address(), r.key)
		}
	}
}

func TestOpenNamesWhatIsMissing(t *testing.T) {
	setKeys(t)
	t.Setenv("OPENAI_API_KEY", " ")
	t.Setenv("GEMINI_API_KEY", "two\nsecret")
	for _, c := range [][4]string{
		{"antropic:c", "", "", "set OPENAI_API_KEY. For another server"},
		{"azure:m", "", "", "set AZURE_OPENAI_ENDPOINT"},
		{"gemini:m", "", "", "GEMINI_API_KEY holds a line break"},
		{"vllm:", "", "", "names no model"},
		{"m", "ftp://box.invalid", "", "not a web address"},
		{"m", "https://me:secret@box.invalid", "", "password"},
		{"vllm:m", "", "providers.vllm.key_env = 'sk-secret'", "not a name"},
		{"vllm:m", "", "providers.vllm.extra.model = 'x'", "extra sets model"},
		{"vllm:m", "", "prices.'vllm:m'.input = 1", "lacks input or output"},
	} {
		_, err := Open(defaults(t, c[2]), c[0], c[1])
		testkit.WantError(t, err, c[3])
		if testkit.WantNoText(t, err.Error(), "secret"); !Fatal(err) {
			t.Errorf("%v is not fatal", err)
		}
	}
}

func TestEachKeyGoesOnlyToItsOwnServer(t *testing.T) {
	setKeys(t)
	t.Setenv("AGENT_KEY", "agents")
	sent := func(name, baseURL string, server *testkit.ModelServer, options ...Option) string {
		client, err := Open(defaults(t), name, baseURL, options...)
		testkit.Check(t, err)
		_, err = client.Complete(t.Context(), toolRequest())
		testkit.Check(t, err)
		last := server.Requests()[len(server.Requests())-1]
		return strings.Join([]string{last.URL, last.Header.Get("Authorization"), last.Header.Get("OpenAI-Organization"), last.Get("max_completion_tokens").Raw}, "|")
	}
	home, other := testkit.NewModel(t, fine), testkit.NewModel(t, fine)
	t.Setenv("OPENAI_BASE_URL", home.URL)
	for _, c := range [][2]string{
		{sent("m", "", home), "/v1/chat/completions|Bearer key-of-OPENAI_API_KEY|my-org|500"},
		{sent("m", other.URL+"?api-version=1", other), "/v1/chat/completions?api-version=1|||"},
		{sent("openai:m", other.URL, other), "/v1/chat/completions|||500"},
		{sent("deepseek:m", other.URL, other, KeyEnv("AGENT_KEY")), "/v1/chat/completions|Bearer agents||"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestARedirectIsFollowedOnlyWithinOneServer(t *testing.T) {
	t.Setenv(defaultKeyEnv, "secret")
	other := testkit.NewModel(t, fine)
	server := testkit.NewModel(t, refusal(307, "", "Location", "/v2/chat/completions"), fine, refusal(307, "", "Location", other.URL))
	r := open(t, "m", server.URL)
	_, _, err := r.metered(toolRequest())
	testkit.Check(t, err)
	_, _, err = r.metered(toolRequest())
	testkit.WantError(t, err, "redirects to "+other.URL)
	if sent := server.Requests(); !Fatal(err) || len(other.Requests()) > 0 || sent[1].Body != sent[0].Body {
		t.Errorf("the other server got %v", other.Requests())
	}
}

func TestErrorsAndWarningsHoldNoKey(t *testing.T) {
	const key = "sk-secret/+0123"
	t.Setenv(defaultKeyEnv, key)
	for _, reply := range []testkit.ModelReply{
		testkit.ModelError(401, "Bad key "+key), testkit.ModelError(401, "Bad key sk-secret*****0123"), testkit.ModelError(500, strings.Repeat("x", 390)+key),
		refusal(400, `{"echo":"sk-secret\/+0123"}`), refusal(400, "sk-secret%2F%2B0123 /v1?key=secret2"), refusal(200, events("{"+key)),
		refusal(400, "sk-sec\x00ret/+0123"),
	} {
		r := open(t, "m", testkit.NewModel(t, reply).URL+"?key=secret2")
		_, _, err := r.metered(toolRequest())
		testkit.WantError(t, err, "[hidden]")
		testkit.WantNoText(t, err.Error()+strings.Join(r.warnings, ""), "secret")
	}
}

func FuzzBaseURL(f *testing.F) {
	f.Add("localhost:8000/v1/chat/completions/?a=b")
	f.Fuzz(func(t *testing.T, text string) {
		if u, err := parseBaseURL(text, ""); err == nil && (u.User != nil || u.Host == "" || strings.HasSuffix(u.Path, "/")) {
			t.Errorf("%q gives %v", text, u)
		}
	})
}
