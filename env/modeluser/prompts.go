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
	// These two belong to opt-in modes, and are hashed only when those are on.
	personaPrompt    = "persona"
	experiencePrompt = "experience"

	strictSearchFile = "search-strict"

	// protocol is hashed with the prompts. Raise it when the code changes how a verdict is reached or what a
	// prompt holds. That stops every frozen study with a model as its traveller.
	protocol = 1
	// modeProtocol is the same for the opt-in modes.
	modeProtocol = 1
)

var promptNames = []string{searchPrompt, messagePrompt, cuePrompt, chatPrompt, personaPrompt, experiencePrompt}

//go:embed prompts/*.tmpl
var builtin embed.FS

type prompts struct {
	templates map[string]*llm.Template
	hash      string
}

func loadPrompts(files map[string]string, strict bool) (*prompts, error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !slices.Contains(promptNames, name) {
			return nil, fmt.Errorf("there is no prompt %q; use one of %s", name, strings.Join(promptNames, ", "))
		}
	}
	p := &prompts{templates: map[string]*llm.Template{}}
	var standard []*llm.Template
	for _, name := range promptNames {
		file := name
		if strict && name == searchPrompt {
			file = strictSearchFile
		}
		text, err := builtin.ReadFile("prompts/" + file + ".tmpl")
		if err != nil {
			return nil, err
		}
		if p.templates[name], err = llm.LoadTemplate(name, text, files[name], "docs/models.md", trials(name)); err != nil {
			return nil, err
		}
		if name != personaPrompt && name != experiencePrompt {
			standard = append(standard, p.templates[name])
		}
	}
	p.hash = llm.HashTemplates(protocol, standard...)
	return p, nil
}

func trial(data any, needs ...llm.Need) llm.Trial {
	return llm.Trial{Data: data, Needs: needs}
}

func need(what, text string) llm.Need { return llm.Need{What: what, Text: text} }

// trials gives a prompt's data both full and bare, to reach both sides of its conditions.
func trials(name string) []llm.Trial {
	preference := scenarios.Preference{ID: "P907", Aspect: scenarios.Hotel, Category: "amenities", Text: "prefer a trial preference", Cue: "I have 2 trial cues."}
	said := need("the player's text, {{.Text}}", "a trial message")
	profile := need("the persona, {{.Persona}}", "They are on trial.")
	aspects, preferences := []scenarios.Aspect{scenarios.Hotel}, []scenarios.Preference{preference}
	history := []env.Exchange{{Action: env.Action{Choice: env.Ask, Content: "Hello"}, Feedback: "Hello"}}
	full, bare := env.ReplyRequest{Text: said.Text, Opening: "An opening.", History: history}, env.ReplyRequest{Text: said.Text}
	switch name {
	case searchPrompt:
		arguments := map[scenarios.Aspect]map[string]string{scenarios.Hotel: {"city": "Trialville"}}
		needs := []llm.Need{said, need("the .Arguments of each of .Parts", "Trialville")}
		return []llm.Trial{
			trial(searchDataOf(env.SearchRequest{Text: said.Text, Arguments: arguments, Opening: full.Opening}), needs...),
			trial(searchDataOf(env.SearchRequest{Text: said.Text, Arguments: arguments}), needs...),
		}
	case messagePrompt:
		request := env.MessageRequest{Text: said.Text, Aspects: aspects, Answered: aspects, Focus: scenarios.Hotel, Hidden: preferences, Told: preferences, History: history}
		needs := []llm.Need{said, need("the .ID of each of .Hidden", preference.ID), need("the .Text of each of .Hidden", preference.Text)}
		return []llm.Trial{
			trial(messageDataOf(request)),
			trial(messageDataOf(env.MessageRequest{Text: said.Text, Aspects: aspects, Hidden: preferences}), needs...),
			trial(messageDataOf(env.MessageRequest{Text: said.Text, Aspects: aspects}), said),
		}
	case personaPrompt:
		return []llm.Trial{trial(personaData{profile.Text}, profile)}
	case experiencePrompt:
		trip := &scenarios.Scenario{Description: full.Opening, Parts: []scenarios.Part{{Aspect: scenarios.Hotel, Preferences: preferences}}}
		first := env.Event{Action: env.Action{Choice: env.Ask, Content: said.Text}}
		later := env.Event{Action: first.Action, Outcome: env.Best, Aspect: scenarios.Hotel, Picked: "H1", Revealed: preference.ID}
		return []llm.Trial{
			trial(experienceDataOf(trip, []env.Event{first}, ""), said),
			trial(experienceDataOf(trip, []env.Event{first, later}, profile.Text), said, profile),
		}
	case cuePrompt:
		plain := preference
		plain.Cue = "I have a trial cue."
		full.Preference, full.Volunteered, bare.Preference = &preference, true, &plain
		needs := []llm.Need{need("the cue, {{.Preference.Cue}}", "trial cue")}
		return []llm.Trial{trial(replyDataOf(full), needs...), trial(replyDataOf(bare), needs...)}
	}
	return []llm.Trial{trial(replyDataOf(full)), trial(replyDataOf(bare))}
}
