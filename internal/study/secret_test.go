package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/domain"
	"userbench/internal/setup"
	"userbench/internal/testkit"
)

const tinyStudy = "[scenarios]\ncount = 2\n[people]\nepisodes = 1\npractice = 0\nask_reason = false\n"

func suiteOf(s *Study) string { return must(s.plan()).Scenarios[0].Suite }

func TestAStudyKeepsASecretOfItsOwn(t *testing.T) {
	s := newStudy(t, tinyStudy)
	secret := strings.TrimSpace(string(must(os.ReadFile(s.path(secretFile)))))
	suite := suiteOf(s)
	if !strings.Contains(suite, "/private-") || suite == suiteOf(newStudy(t, tinyStudy)) {
		t.Errorf("the suite %s is not the study's own", suite)
	}
	if mode := must(os.Stat(s.path(secretFile))).Mode().Perm(); mode != privateFile {
		t.Errorf("the secret has the mode %v", mode)
	}
	if other := suiteOf(must(Open(s.Dir, &setup.Config{SuiteSecret: "from the environment"}))); other != suite {
		t.Errorf("the suite changed from %s to %s", suite, other)
	}
	before := must(s.Conditions())
	session, _ := enrol(s)
	finish(t, session, false, true)
	after := must(s.Conditions())
	first := before.Entries[0].ID
	if before.ID != after.ID || must(before.Load(first)).Digest() != must(after.Load(first)).Digest() {
		t.Error("an agent that was run before the first consent met other scenarios than the people")
	}
	must(s.Export(t.Context(), ExportOptions{Identifying: true}))
	files := contents(s.Dir)
	testkit.WantText(t, files[s.path("export", methodsFile)], suite, "Scores that take no skill, with no rule applied: "+"chance 0.", "ceiling 0.")
	for path, text := range files {
		if path != s.path(secretFile) && strings.Contains(text, secret) {
			t.Errorf("%s holds the secret", path)
		}
	}
}

func TestAStudyWithNoSecretDrawsOneOnce(t *testing.T) {
	dir := newStudy(t, tinyStudy).Dir
	check(os.Remove(filepath.Join(dir, secretFile)))
	suites := make(chan string)
	for range 2 {
		go func() { suites <- suiteOf(must(Open(dir, &setup.Config{}))) }()
	}
	if a, b := <-suites, <-suites; a != b || !strings.Contains(a, "/private-") {
		t.Errorf("the suites are %s and %s", a, b)
	}
	check(os.WriteFile(filepath.Join(dir, secretFile), []byte("\n"), privateFile))
	wantError(t, must(Open(dir, &setup.Config{})).Check(), secretFile, "empty")
}

func TestAStudyPlaysInItsDomain(t *testing.T) {
	for _, name := range domain.Shipped() {
		dir := filepath.Join(t.TempDir(), "study")
		must(Init(dir, name))
		s := must(Open(dir, &setup.Config{}))
		if s.Settings.Scenarios.Domain != name {
			t.Errorf("init wrote the domain %q; want %s", s.Settings.Scenarios.Domain, name)
		}
		s = must(rewrite(s, strings.Replace(tinyStudy, "count", "domain = '"+name+"'\ncount", 1)))
		session, _ := enrol(s)
		finish(t, session, false, true)
		if got := must(s.Status(t.Context())).With; *got.Score != 1 || must(s.plan()).Scenarios[0].Terms().Name != name {
			t.Errorf("%s gave %v in %s", name, *got.Score, got.Conditions)
		}
		_, err := rewrite(s, tinyStudy)
		wantError(t, err, `scenarios.domain = "`+name+`"`)
	}
	dir := filepath.Join(t.TempDir(), "study")
	_, err := Init(dir, "nowhere")
	if wantError(t, err, "nowhere"); exists(dir) {
		t.Error("a folder was left behind")
	}
}

func TestUnstatedConsentStaysAsItWasFrozen(t *testing.T) {
	s := newStudy(t, tinyStudy+"[text]\nconsent = 'An earlier default.'\n")
	enrol(s)
	if got := must(rewrite(s, tinyStudy)).Settings.Text.Consent; got != "An earlier default." {
		t.Errorf("the consent is %q", got)
	}
}
