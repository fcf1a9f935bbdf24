package modeluser

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/scenarios"
)

const (
	searchPrompt  = "search"
	messagePrompt = "message"
	cuePrompt     = "cue"
	chatPrompt    = "chat"

	strictSearchFile = "search-strict"

	// protocol is hashed with the prompts. Raise it when the code changes how a verdict is reached or what a
	// prompt holds. That stops every frozen study with a model as its traveller.
	protocol = 1
)

var promptNames = append([]string{searchPrompt, messagePrompt, cuePrompt, chatPrompt}, modePrompts...)

//go:embed prompts/*.tmpl
var builtin embed.FS

func (t *Traveller) loadPrompts(files map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !slices.Contains(promptNames, name) {
			return fmt.Errorf("there is no prompt %q; use one of %s", name, strings.Join(promptNames, ", "))
		}
	}
	var standard []*llm.Template
	for _, name := range promptNames {
		file := name
		if t.strict && name == searchPrompt {
			file = strictSearchFile
		}
		text, err := builtin.ReadFile("prompts/" + file + ".tmpl")
		if err != nil {
			return err
		}
		if t.prompts[name], err = llm.LoadTemplate(name, text, files[name], "docs/models.md", trials(name)); err != nil {
			return err
		}
		if !slices.Contains(modePrompts, name) {
			standard = append(standard, t.prompts[name])
		}
	}
	t.hash = llm.HashTemplates(protocol, standard...)
	return nil
}

func need(what, text string) llm.Need { return llm.Need{What: what, Text: text} }

const trialAspect scenarios.Aspect = "trial_part"

var (
	trialPreference = scenarios.Preference{
		ID: "P907", Aspect: trialAspect, Category: "amenities", Text: "prefer a trial preference", Cue: "I have 2 trial cues.",
	}
	needsText = need("the player's text, {{.Text}}", "a trial message")
)

// trials gives a prompt's data both full and bare, to reach both sides of its conditions.
func trials(name string) []llm.Trial {
	if slices.Contains(modePrompts, name) {
		return modeTrials(name)
	}
	preference := trialPreference
	aspects, preferences := []scenarios.Aspect{trialAspect}, []scenarios.Preference{preference}
	history := []env.Exchange{{Action: env.Action{Choice: env.Ask, Content: "Hello"}, Feedback: "Hello"}}
	full := env.ReplyRequest{Text: needsText.Text, Opening: "An opening.", History: history}
	bare := env.ReplyRequest{Text: needsText.Text}
	switch name {
	case searchPrompt:
		arguments := map[scenarios.Aspect]map[string]string{trialAspect: {"city": "Trialville"}}
		needs := []llm.Need{needsText, need("the .Arguments of each of .Parts", "Trialville")}
		return []llm.Trial{
			llm.Try(searchDataOf(env.SearchRequest{Text: needsText.Text, Arguments: arguments, Opening: full.Opening}), needs...),
			llm.Try(searchDataOf(env.SearchRequest{Text: needsText.Text, Arguments: arguments}), needs...),
		}
	case messagePrompt:
		request := env.MessageRequest{
			Text: needsText.Text, Aspects: aspects, Answered: aspects, Focus: trialAspect,
			Hidden: preferences, Told: preferences, History: history,
		}
		needs := []llm.Need{needsText, need("the .ID of each of .Hidden", preference.ID), need("the .Text of each of .Hidden", preference.Text)}
		return []llm.Trial{
			llm.Try(messageDataOf(request)),
			llm.Try(messageDataOf(env.MessageRequest{Text: needsText.Text, Aspects: aspects, Hidden: preferences}), needs...),
			llm.Try(messageDataOf(env.MessageRequest{Text: needsText.Text, Aspects: aspects}), needsText),
		}
	case cuePrompt:
		plain := preference
		plain.Cue = "I have a trial cue."
		full.Preference, full.Volunteered, bare.Preference = &preference, true, &plain
		needs := []llm.Need{need("the cue, {{.Preference.Cue}}", "trial cue")}
		return []llm.Trial{llm.Try(replyDataOf(full), needs...), llm.Try(replyDataOf(bare), needs...)}
	}
	return []llm.Trial{llm.Try(replyDataOf(full)), llm.Try(replyDataOf(bare))}
}
