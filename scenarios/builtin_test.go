package scenarios

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func builtinScenarios(t testing.TB, selection Selection, paths ...string) []*Scenario {
	t.Helper()
	suite, err := Builtin(paths...)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := suite.List(selection)
	if err != nil {
		t.Fatal(err)
	}
	all := make([]*Scenario, len(entries))
	for i, entry := range entries {
		if all[i], err = suite.Load(entry.ID); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestBuiltinTestSplitIsPlayable(t *testing.T) {
	all := builtinScenarios(t, Selection{})
	if len(all) != 471 {
		t.Errorf("the test split has %d scenarios, want 471", len(all))
	}
	for _, s := range all {
		if err := s.Validate(); err != nil {
			t.Error(err)
		}
	}
}

// If this fails, scores on the suite are no longer comparable with earlier ones.
// Undo the change, or raise builtinVersion and put the new hash in docs/scenarios.md.
func TestBuiltinHashIsPinned(t *testing.T) {
	const pinned = "84f89c14bf6ab832857ca5535731dd0c02301ceb4bba97a6b6e1aa7f719b05d3"
	hash := sha256.New()
	for _, s := range append(splitOfSuite(t, Recipe{}, "all"), splitOfSuite(t, Recipe{Domain: "office"}, "all")...) {
		fmt.Fprintf(hash, "%q\n", []string{s.Suite, s.ID, s.Env, s.Opening(), s.Story})
		for _, part := range s.Parts {
			fmt.Fprintf(hash, "%q %q %q %q\n", part.Aspect, part.Arguments, part.Preferences, part.BestReason)
			for _, option := range part.Options {
				fmt.Fprintf(hash, "%s %s %s %s\n", option.ID, option.Fields, option.Label, option.Reason)
			}
		}
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != pinned {
		t.Errorf("%s now hashes to %s", builtinVersion, got)
	}
	if !strings.Contains(builtinDocs(t), pinned) {
		t.Error("docs/scenarios.md does not give the pinned hash")
	}
}

func builtinDocs(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../docs/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

func TestBuiltinSplits(t *testing.T) {
	suite, _ := Builtin()
	for _, c := range []struct {
		env, split, first string
		count             int
	}{
		{"travel22", "test", "travel22-1", 101},
		{"travel22", "train", "travel22-102", 570},
		{"travel2222", "all", "travel2222-1", 113},
		{"travel4444", "test", "travel4444-1", 50},
		{"travel23", "train", "travel23-51", 250},
	} {
		entries, err := suite.List(Selection{Envs: []string{c.env}, Split: c.split})
		if err != nil || len(entries) != c.count || entries[0].ID != c.first {
			t.Errorf("%s %s: %d entries, error %v; want %d from %s", c.env, c.split, len(entries), err, c.count, c.first)
		}
	}
}

func TestBuiltinIDs(t *testing.T) {
	suite, _ := Builtin()
	for id, hint := range map[string]string{
		"": "like travel33-17", "travel22": "like travel33-17", "travel22-0": "from 1", "travel22--1": "from 1",
		"flight:2-95|apartment:2-110": "--data", "travel25-1": "each from 2 to 4", "travel2-1": "2 to 4 digits", "travel32-1": "use travel23",
	} {
		if _, err := suite.Load(id); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("Load(%q) gave %v, want a hint of %q", id, err, hint)
		}
	}
	plain, _ := suite.Load("travel33-17")
	if typed, err := suite.Load(" Travel33-017 "); err != nil || !reflect.DeepEqual(typed, plain) {
		t.Errorf("another spelling of the id gave another scenario, or the error %v", err)
	}
	if _, err := suite.Load("travel22-" + strings.Repeat("9", 40)); err != nil {
		t.Error(err)
	}
}

func writeCatalogue(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func documentedCatalogue(t *testing.T) string {
	return regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(builtinDocs(t))[1]
}

func TestBuiltinWithTheDocumentedCatalogue(t *testing.T) {
	path := writeCatalogue(t, "mine.toml", documentedCatalogue(t))
	all := builtinScenarios(t, Selection{Envs: []string{"travel444", "travel2222"}, Split: "all"}, path)
	if !regexp.MustCompile(`^builtin-2\+[0-9a-f]{8}$`).MatchString(all[0].Suite) {
		t.Errorf("the suite is named %q", all[0].Suite)
	}
	checkBuiltinLabels(t, all)
	var texts []string
	for _, s := range all {
		for _, preference := range s.Preferences() {
			texts = append(texts, preference.Text)
		}
		if found, undecided, err := Contradictions(s, path); len(found) > 0 || undecided > 0 || err != nil {
			t.Errorf("%s: %v, %d undecided, error %v", s.ID, found, undecided, err)
		}
	}
	for _, text := range regexp.MustCompile(`(?m)^text = "(.*)"`).FindAllStringSubmatch(documentedCatalogue(t), -1) {
		if !slices.Contains(texts, text[1]) {
			t.Errorf("%q was never drawn", text[1])
		}
	}

	resaved := "\xef\xbb\xbf# Mine.\r\n" + strings.ReplaceAll(documentedCatalogue(t), "\n", "\r\n")
	folder := filepath.Dir(writeCatalogue(t, "OTHER.TOML", resaved))
	got := builtinScenarios(t, Selection{Envs: []string{"travel444"}}, folder, folder)[0]
	if !got.Same(all[0]) || got.Suite != all[0].Suite {
		t.Error("the same preferences, saved another way, gave another suite")
	}
}

func TestBuiltinRefusesARuleThatNoListingCanMeet(t *testing.T) {
	path := writeCatalogue(t, "bus.toml", `
[[preference]]
key = "rental_car.bus"
category = "seats"
text = "prefer a bus"
question = "How many seats?"
rule = "It has 30 seats."
check = { field = "seats", meets = "30.." }
cues = ["The whole choir is coming in the rental car."]
`)
	if _, err := Builtin(path); err == nil || !strings.Contains(err.Error(), `bus.toml:2: preference "rental_car.bus": no listing`) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkBuiltinTestSplit(b *testing.B) {
	for b.Loop() {
		builtinScenarios(b, Selection{})
	}
}
