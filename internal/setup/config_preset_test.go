package setup

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/testkit"
	"userbench/internal/txt"
)

const paperPath = "../../docs/paper.toml"

func paper(t *testing.T) []byte {
	text, err := os.ReadFile(paperPath)
	testkit.Check(t, err)
	return text
}

func TestPresetBeatsFilesAndYieldsToFlags(t *testing.T) {
	dir := folderWith(t, `
rules = { max_steps = 3, max_questions = 1 }
scenarios = { data = "mine", split = "train", envs = ["travel22"], catalog = ["more"] }
modes = { persona = "random", experience = true, history = true, spec = true }
eval = { pass_k = [4], limit = 2 }
providers.openai.extra = { temperature = 1 }
agent = { temperature = 1, max_tokens = 9, reprompts = 5, scaffold = "buddy", extra = { top_p = 0.5 } }
user = { name = "llama", base_url = "http://localhost:1", temperature = 1, reasks = 0, extra = { a = 1 }, prompts.search = "x" }`)
	want := load(t, Sources{Paper: paper(t), UsePaper: true})
	if a := want.Agent; a.Protocol != "paper" || a.Reprompts != 0 || a.MaxTokens != 2048 || want.User.Protocol != "paper" || want.Scenarios.Data != "" {
		t.Errorf("the preset gives %+v", want)
	}
	want.Rules.MaxSteps = 7
	for data, sources := range map[string]Sources{
		filepath.Join(dir, "mine"):               {File: filepath.Join(dir, fileName), UsePaper: true},
		filepath.FromSlash("../../../UserBench"): {UserDir: dir, File: paperPath},
	} {
		sources.Paper, sources.Overrides = paper(t), []Override{{Key: "max_steps", Value: "7"}}
		got := load(t, sources)
		if len(got.Providers["openai"].Extra) > 0 {
			t.Errorf("the provider still adds %v", got.Providers["openai"].Extra)
		}
		want.Scenarios.Data, want.Providers = data, got.Providers
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
	proxy := folderWith(t, "user = { name = 'gpt-4o', base_url = 'http://localhost:1' }")
	if load(t, Sources{UserDir: proxy, Paper: paper(t), UsePaper: true}).User.BaseURL == "" {
		t.Error("the user's own way to the paper's traveller was dropped")
	}
}

func TestPresetPinsEveryRuleAndMode(t *testing.T) {
	meta, err := toml.Decode(string(paper(t)), &map[string]any{})
	testkit.Check(t, err)
	for _, key := range txt.TOMLKeys(Config{}) {
		if path := strings.Split(key, "."); (path[0] == "rules" || path[0] == "modes") && !meta.IsDefined(path...) {
			t.Errorf("paper.toml lacks %s", key)
		}
	}
}

func TestSetLeavesOtherCopiesAlone(t *testing.T) {
	low := load(t, Sources{Overrides: []Override{{Key: "agent.extra.effort", Value: "low"}}})
	high := *low
	testkit.Check(t, high.Set("agent.extra.effort", "high"))
	if low.Agent.Extra["effort"] != "low" || high.Agent.Extra["effort"] != "high" {
		t.Errorf("got %v and %v", low.Agent.Extra, high.Agent.Extra)
	}
}

func TestLimitsAreCheckedBeforeParsing(t *testing.T) {
	long := strings.Repeat("a", 300)
	for text, want := range map[string]string{
		"[" + strings.Repeat("a.", 1900) + "a]\n": "8 dotted parts",
		"[['" + long + "']]":                      "200 bytes",
		"x = [1]\n" + long + " = 1":               "200 bytes",
		strings.Repeat("a={", 1000):               "8 levels",
		"a = " + strings.Repeat("[", 500000):      "8 levels",
	} {
		testkit.WantError(t, txt.MergeTOML(&Config{}, "mine.toml", "", []byte(text)), "mine.toml:", want)
	}
	testkit.WantError(t, load(t, Sources{}).Set(strings.Repeat("a.", 50000)+"a", "1"), "8 dotted parts")
}

func TestPresetKeepsTheFixedReplies(t *testing.T) {
	rules := load(t, Sources{Paper: paper(t), UsePaper: true}).Rules
	testkit.WantNoText(t, env.Instructions(testkit.Trip(t), rules), "A message counts")
	for question, want := range map[string]string{
		"Will you check a bag?":      "I have no preference about that, beyond anything I've already told you. Ask me about something else.",
		"What are your preferences?": "That's too broad for me to answer. Could you ask about something specific?",
	} {
		game, err := env.New(testkit.Trip(t), rules, offline.New())
		testkit.Check(t, err)
		event, err := game.Step(t.Context(), env.Action{Choice: env.Ask, Content: question})
		if err != nil || event.Feedback != want {
			t.Errorf("%s got %q, %v", question, event.Feedback, err)
		}
	}
}
