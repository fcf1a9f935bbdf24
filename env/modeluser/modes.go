package modeluser

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/scenarios"
)

// This file holds the traveller's two opt-in modes: speaking as a persona, and rating each turn.

const (
	personaPrompt    = "persona"
	experiencePrompt = "experience"
	// modeProtocol is protocol's counterpart for these prompts.
	modeProtocol = 1
)

// modePrompts are hashed only when their modes are on.
var modePrompts = []string{personaPrompt, experiencePrompt}

// With returns a traveller that shares this one's model. persona describes a person in plain words,
// or is empty; it reaches the wording of replies and Rate, and never a verdict. The Version covers
// the persona prompt if persona is set, and the experience prompt if rates is, but not persona's text.
func (t *Traveller) With(persona string, rates bool) *Traveller {
	changed := *t
	changed.persona, changed.rates = persona, rates
	return &changed
}

// withModes extends the standard prompts' hash with those of the modes that are on.
func (t *Traveller) withModes(hash string) string {
	var added []string
	if t.persona != "" {
		added = append(added, personaPrompt, t.prompts[personaPrompt].Text)
	}
	if t.rates {
		added = append(added, experiencePrompt, t.prompts[experiencePrompt].Text)
	}
	if added == nil {
		return hash
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%s %d %q", hash, modeProtocol, added)))
}

func modeTrials(name string) []llm.Trial {
	profile := need("the persona, {{.Persona}}", "They are on trial.")
	if name == personaPrompt {
		return []llm.Trial{llm.Try(personaData{Persona: profile.Text}, profile)}
	}
	part := scenarios.Part{Aspect: trialAspect, Preferences: []scenarios.Preference{trialPreference}}
	scenario := &scenarios.Scenario{Description: "An opening.", Parts: []scenarios.Part{part}}
	first := env.Event{Action: env.Action{Choice: env.Ask, Content: needsText.Text}}
	later := env.Event{Action: first.Action, Outcome: env.Best, Aspect: part.Aspect, Picked: "H1", Revealed: trialPreference.ID}
	return []llm.Trial{
		llm.Try(experienceDataOf(scenario, []env.Event{first}, ""), needsText),
		llm.Try(experienceDataOf(scenario, []env.Event{first, later}, profile.Text), needsText, profile),
	}
}

type personaData struct{ Persona string }

// withPersona adds the persona prompt to those that word a reply, so that replaced ones get it too.
func (t *Traveller) withPersona(question llm.Question, words llm.Words) (llm.Question, error) {
	if t.persona == "" || question.Name != cuePrompt && question.Name != chatPrompt {
		return question, nil
	}
	profile, err := t.prompts[personaPrompt].In(words).Render(personaData{Persona: t.persona})
	added := "\n\n" + profile.User
	if profile.System != "" {
		added = "\n\n" + profile.System + added
	}
	return extended(question, added), err
}

// extended adds to a question's instructions.
func extended(question llm.Question, added string) llm.Question {
	// A prompt with no system block may be for a model that takes none.
	if question.System == "" {
		question.User += added
	} else {
		question.System += added
	}
	return question
}

// Rating is the traveller's account of a turn.
type Rating struct {
	Evidence string
	// Each runs from 1 to 5, and is nil if the model gave none that could be read.
	Progress, Emotional, Cognitive, Engagement *int
	// Leaves is set if the traveller walks out of an episode that the rules would play on.
	Leaves bool
}

var (
	scale      = []string{"1", "2", "3", "4", "5"}
	ratingForm = llm.Form{
		{Name: "evidence", Optional: true},
		{Name: "goal_progress", Choices: scale},
		{Name: "emotional_fit", Choices: scale},
		{Name: "cognitive_fit", Choices: scale},
		{Name: "engagement", Choices: scale},
		{Name: "decision", Choices: []string{"go_on", "leave"}},
	}
)

// Rate has the traveller rate the last of an episode's events. A reply that cannot be read is
// no error: after the re-asks, what is still lacking is left out, and the traveller goes on.
func (t *Traveller) Rate(ctx context.Context, scenario *scenarios.Scenario, events []env.Event) (Rating, error) {
	if len(events) == 0 {
		return Rating{}, errors.New("there is no turn to rate")
	}
	answer := map[string]string{}
	prompt := t.prompts[experiencePrompt].In(llm.WordsOf(scenario.Domain))
	question, err := prompt.Render(experienceDataOf(scenario, events, t.persona))
	if err != nil {
		return Rating{}, err
	}
	err = t.asker.AskUntil(ctx, question, ratingForm, func(reply string) error {
		return addRatings(answer, ownObjects(reply, events))
	})
	if err != nil && !errors.Is(err, llm.ErrUnusable) {
		return Rating{}, err
	}
	number := func(name string) *int {
		if n, err := strconv.Atoi(answer[name]); err == nil {
			return &n
		}
		return nil
	}
	return Rating{
		Evidence: clip(answer["evidence"]),
		Progress: number("goal_progress"), Emotional: number("emotional_fit"),
		Cognitive: number("cognitive_fit"), Engagement: number("engagement"),
		Leaves: answer["decision"] == "leave" && !events[len(events)-1].Done(),
	}, nil
}

// ownObjects finds a reply's attempts at the form, without any that it only quotes from the player.
func ownObjects(reply string, events []env.Event) []map[string]json.RawMessage {
	var own []map[string]json.RawMessage
	for _, text := range llm.JSONObjects(reply) {
		var object map[string]json.RawMessage
		quoted := slices.ContainsFunc(events, func(event env.Event) bool { return strings.Contains(event.Content, text) })
		given := func(f llm.Field) bool { return object[f.Name] != nil }
		if !quoted && json.Unmarshal([]byte(text), &object) == nil && slices.ContainsFunc(ratingForm, given) {
			own = append(own, object)
		}
	}
	return own
}

// addRatings fills in what answer lacks, and says what is still wrong. A field that has been read stands,
// so a re-ask is no second roll of the dice.
func addRatings(answer map[string]string, objects []map[string]json.RawMessage) error {
	if len(objects) == 0 {
		return llm.ErrNoObject
	}
	var faults []string
	for _, field := range ratingForm {
		if answer[field.Name] != "" {
			continue
		}
		if value, err := agreed(field, objects); err == nil {
			answer[field.Name] = value
		} else if !field.Optional {
			faults = append(faults, err.Error())
		}
	}
	if faults != nil {
		return errors.New(strings.Join(faults, "; "))
	}
	return nil
}

// agreed is the value that every object gives the field. A number is read as its text.
func agreed(f llm.Field, objects []map[string]json.RawMessage) (string, error) {
	var values []string
	for _, object := range objects {
		raw := object[f.Name]
		if number, err := strconv.ParseFloat(string(raw), 64); err == nil {
			raw = fmt.Appendf(nil, `"%v"`, number)
		}
		value, err := f.Read(raw)
		if err != nil && f.Choices != nil {
			err = f.ErrNoChoice()
		}
		if err != nil {
			return "", err
		}
		values = append(values, value)
	}
	if len(slices.Compact(values)) > 1 {
		return "", fmt.Errorf("it held JSON objects that disagree on %q", f.Name)
	}
	return values[0], nil
}

// experienceData is what the experience prompt can use. config.toml lists its fields.
type experienceData struct {
	exchange
	Turn             int
	Opening, Persona string
	History          []exchange
	Parts            []partState
}

type partState struct {
	Aspect   scenarios.Aspect
	Searched bool
	// Answer is the best outcome of a pick so far, or empty.
	Answer       env.Outcome
	Hidden, Told []scenarios.Preference
}

func experienceDataOf(scenario *scenarios.Scenario, events []env.Event, persona string) experienceData {
	history := make([]env.Exchange, len(events))
	for i, event := range events {
		history[i] = env.Exchange{Action: event.Action, Feedback: event.Feedback}
	}
	last := len(events) - 1
	data := experienceData{
		exchange: shortened(history[last:])[0], Turn: len(events),
		Opening: llm.QuoteIfAny(scenario.Opening()), Persona: persona, History: shortened(history[:last]),
	}
	// A message's length is part of what is rated.
	data.Text = llm.Quote(events[last].Content)
	for _, part := range scenario.Parts {
		data.Parts = append(data.Parts, stateOf(part, events))
	}
	return data
}

func stateOf(part scenarios.Part, events []env.Event) partState {
	state := partState{Aspect: part.Aspect}
	for _, event := range events {
		if event.Aspect != part.Aspect {
			continue
		}
		state.Searched = state.Searched || event.Outcome == env.Results
		if event.Picked != "" && event.Outcome.Score() >= state.Answer.Score() {
			state.Answer = event.Outcome
		}
	}
	for _, preference := range part.Preferences {
		if slices.ContainsFunc(events, func(event env.Event) bool { return event.Revealed == preference.ID }) {
			state.Told = append(state.Told, preference)
		} else {
			state.Hidden = append(state.Hidden, preference)
		}
	}
	return state
}
