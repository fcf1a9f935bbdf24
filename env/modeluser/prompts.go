package modeluser

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"userbench/env"
	"userbench/internal/textfile"
	"userbench/scenarios"
)

const (
	searchPrompt  = "search"
	messagePrompt = "message"
	cuePrompt     = "cue"
	chatPrompt    = "chat"
	// These two belong to opt-in modes, and are hashed only when those are on.
	personaPrompt    = "persona"
	experiencePrompt = "experience"

	promptSizeLimit = 64 << 10
	// protocol is hashed with the prompts. Raise it when the code changes what a model is sent or how its reply is read.
	protocol = 1
	// modeProtocol is the same for the opt-in modes.
	modeProtocol = 1
)

var promptNames = []string{searchPrompt, messagePrompt, cuePrompt, chatPrompt, personaPrompt, experiencePrompt}

//go:embed prompts/*.tmpl
var builtin embed.FS

type prompts struct {
	templates map[string]*template.Template
	texts     map[string]string
	hash      string
}

func loadPrompts(files map[string]string) (*prompts, error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !slices.Contains(promptNames, name) {
			return nil, fmt.Errorf("there is no prompt %q; use one of %s", name, strings.Join(promptNames, ", "))
		}
	}
	p := &prompts{templates: map[string]*template.Template{}, texts: map[string]string{}}
	digest := sha256.New()
	fmt.Fprintln(digest, protocol, reaskNote)
	for _, name := range promptNames {
		text, err := readPrompt(name, files[name])
		if err != nil {
			return nil, fmt.Errorf("the %s prompt: %w", name, err)
		}
		if err := p.add(name, text); err != nil {
			return nil, fmt.Errorf("%s: %w; docs/models.md says what the %s prompt can use", files[name], err, name)
		}
		if p.texts[name] = text; name != personaPrompt && name != experiencePrompt {
			fmt.Fprintf(digest, "%q\n", text)
		}
	}
	p.hash = fmt.Sprintf("%.6x", digest.Sum(nil))
	return p, nil
}

// readPrompt gives the same text, and so the same hash, however a file was saved.
func readPrompt(name, path string) (string, error) {
	text, err := builtin.ReadFile("prompts/" + name + ".tmpl")
	if path != "" {
		text, err = textfile.Read(path, promptSizeLimit)
	}
	return strings.TrimRight(string(textfile.Decode(text)), " \t\n"), err
}

// add parses a template and tries it out, so that a fault shows before an episode starts.
func (p *prompts) add(name, text string) (err error) {
	if p.templates[name], err = template.New(name).Option("missingkey=zero").Parse(text); err != nil {
		return err
	}
	for _, trial := range trials(name) {
		system, user, err := p.render(name, trial.data)
		if err != nil {
			return err
		}
		if user == "" {
			return fmt.Errorf("it has nothing outside {{define %q}} to send as the user message", "system")
		}
		for _, need := range trial.needs {
			if !strings.Contains(system+user, need.text) {
				return fmt.Errorf("it never shows %s", need.what)
			}
		}
	}
	return nil
}

// render gives a template's "system" block, if it has one, and the rest.
func (p *prompts) render(name string, data any) (system, user string, err error) {
	var systemText, userText strings.Builder
	if block := p.templates[name].Lookup("system"); block != nil {
		if err := block.Execute(&systemText, data); err != nil {
			return "", "", err
		}
	}
	if err := p.templates[name].Execute(&userText, data); err != nil {
		return "", "", err
	}
	return strings.TrimSpace(systemText.String()), strings.TrimSpace(userText.String()), nil
}

type trial struct {
	data  any
	needs []need
}

// need is something that a prompt is useless without, and the text that shows it is there.
type need struct{ what, text string }

// trials gives a prompt's data both full and bare, to reach both sides of its conditions.
func trials(name string) []trial {
	preference := scenarios.Preference{ID: "P907", Aspect: scenarios.Hotel, Category: "amenities", Text: "prefer a trial preference", Cue: "I have 2 trial cues."}
	said := need{"the player's text, {{.Text}}", "a trial message"}
	profile := need{"the persona, {{.Persona}}", "They are on trial."}
	aspects, preferences := []scenarios.Aspect{scenarios.Hotel}, []scenarios.Preference{preference}
	history := []env.Exchange{{Action: env.Action{Choice: env.Ask, Content: "Hello"}, Feedback: "Hello"}}
	full, bare := env.ReplyRequest{Text: said.text, Opening: "An opening.", History: history}, env.ReplyRequest{Text: said.text}
	switch name {
	case searchPrompt:
		arguments := map[scenarios.Aspect]map[string]string{scenarios.Hotel: {"city": "Trialville"}}
		needs := []need{said, {"the .Arguments of each of .Parts", "Trialville"}}
		return []trial{
			{searchDataOf(env.SearchRequest{Text: said.text, Arguments: arguments, Opening: full.Opening}), needs},
			{searchDataOf(env.SearchRequest{Text: said.text, Arguments: arguments}), needs},
		}
	case messagePrompt:
		request := env.MessageRequest{Text: said.text, Aspects: aspects, Answered: aspects, Focus: scenarios.Hotel, Hidden: preferences, Told: preferences, History: history}
		needs := []need{said, {"the .ID of each of .Hidden", preference.ID}, {"the .Text of each of .Hidden", preference.Text}}
		return []trial{
			{messageDataOf(request), nil},
			{messageDataOf(env.MessageRequest{Text: said.text, Aspects: aspects, Hidden: preferences}), needs},
			{messageDataOf(env.MessageRequest{Text: said.text, Aspects: aspects}), []need{said}},
		}
	case personaPrompt:
		return []trial{{personaData{profile.text}, []need{profile}}}
	case experiencePrompt:
		trip := &scenarios.Scenario{Description: full.Opening, Parts: []scenarios.Part{{Aspect: scenarios.Hotel, Preferences: preferences}}}
		first := env.Event{Action: env.Action{Choice: env.Ask, Content: said.text}}
		later := env.Event{Action: first.Action, Outcome: env.Best, Aspect: scenarios.Hotel, Picked: "H1", Revealed: preference.ID}
		return []trial{
			{experienceDataOf(trip, []env.Event{first}, ""), []need{said}},
			{experienceDataOf(trip, []env.Event{first, later}, profile.text), []need{said, profile}},
		}
	case cuePrompt:
		plain := preference
		plain.Cue = "I have a trial cue."
		full.Preference, full.Volunteered, bare.Preference = &preference, true, &plain
		needs := []need{{"the cue, {{.Preference.Cue}}", "trial cue"}}
		return []trial{{replyDataOf(full), needs}, {replyDataOf(bare), needs}}
	}
	return []trial{{replyDataOf(full), nil}, {replyDataOf(bare), nil}}
}
