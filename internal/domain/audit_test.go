package domain

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func auditStarter(t *testing.T, text string) error {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, definitionFile), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	d, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	return d.Audit()
}

func TestStarterIsShortAndSound(t *testing.T) {
	if lines := strings.Count(starter, "\n"); lines >= 200 {
		t.Errorf("%d lines; want under 200", lines)
	}
	if err := auditStarter(t, starter); err != nil {
		t.Error(err)
	}
}

func TestAuditNamesEachFaultOnce(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(starter, old, replacement, 1) }
	const second = `, "{value} cake is a tradition at all our parties."`
	cakeKeys := regexp.MustCompile(`"cake\.\w+"`).FindAllString(starter, -1)
	for name, c := range map[string]struct{ text, want string }{
		"item":        {edited("been near a walnut", "no NUT free label"), `"cake.nuts": the cue .* away with "Nut-free"`},
		"fee":         {edited("brought over", "sent by delivery"), `"cake.delivery": the cue .* away`},
		"text":        {edited("so go higher", "so I prefer the tiers to be 3 or more"), `"cake.tall": the cue .* away`},
		"one cue":     {edited(second, ""), `"cake.flavour": .* at least two`},
		"cue twice":   {edited(second, `, "{value} is the only cake that my mother will eat."`), `"cake.flavour": .* at least two`},
		"too few":     {starter[:strings.Index(starter, "[[preference]]\nkey = \"band.speakers\"")], `part "band".*too few subjects`},
		"never drawn": {starter + extraPreference + "conflicts = [" + strings.Join(cakeKeys, ", ") + "]\n", `"band.mime": it was never drawn`},
	} {
		t.Run(name, func(t *testing.T) {
			err := auditStarter(t, c.text)
			if err == nil || !regexp.MustCompile(`^[^\n]*domain.toml:\d+: [^\n]*`+c.want+`[^\n]*$`).MatchString(err.Error()) {
				t.Errorf("got %v; want one fault like %s", err, c.want)
			}
		})
	}
}

const extraPreference = `
[[preference]]
key = "band.mime"
check = { field = "features", has = "Mime" }
cues = ["The band must not make a sound.", "I want the band only to pretend to play."]
`
