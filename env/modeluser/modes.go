package modeluser

import (
	"crypto/sha256"
	"fmt"

	"userbench/internal/llm"
)

// With returns a traveller that shares this one's model. persona describes a person in plain words,
// or is empty; it reaches the wording of replies and Rate, and never a verdict. The Version covers
// the persona prompt if persona is set, and the experience prompt if rates is, but not persona's text.
func (t *Traveller) With(persona string, rates bool) *Traveller {
	changed := *t
	changed.persona, changed.rates = persona, rates
	return &changed
}

// Version is a hash of the prompts in use. Scores from different versions are not comparable.
func (t *Traveller) Version() string {
	var added []string
	if t.persona != "" {
		added = append(added, personaPrompt, t.prompts.templates[personaPrompt].Text)
	}
	if t.rates {
		added = append(added, experiencePrompt, t.prompts.templates[experiencePrompt].Text)
	}
	if added == nil {
		return t.prompts.hash
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%s %d %q", t.prompts.hash, modeProtocol, added)))
}

type personaData struct{ Persona string }

// render adds the persona prompt to those that word a reply, so that replaced ones get it too.
func (t *Traveller) render(name string, data any) (llm.Question, error) {
	question, err := t.prompts.templates[name].Render(data)
	if err != nil || t.persona == "" || name != cuePrompt && name != chatPrompt {
		return question, err
	}
	profile, err := t.prompts.templates[personaPrompt].Render(personaData{t.persona})
	added := "\n\n" + profile.User
	if profile.System != "" {
		added = "\n\n" + profile.System + added
	}
	// A prompt with no system block may be for a model that takes none.
	if question.System == "" {
		question.User += added
	} else {
		question.System += added
	}
	return question, err
}
