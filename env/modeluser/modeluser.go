// Package modeluser is a simulated traveller played by a language model. The model judges searches
// and messages, and words the replies. docs/models.md describes the protocol and the prompts.
package modeluser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/scenarios"
)

// Model makes one call to a language model. system may be empty, and schema is the JSON Schema of
// the reply that is wanted. A reply that was cut short should be returned as empty.
type Model func(ctx context.Context, system, user string, schema json.RawMessage) (string, error)

// Options adjust a Traveller.
type Options struct {
	// Reasks is how many more times the model is asked after a reply that cannot be used.
	Reasks int
	// Prompts maps "search", "message", "cue", "chat", "persona" or "experience" to a template
	// file that replaces the built-in one.
	Prompts map[string]string
	// Strict judges searches as the paper's traveller does: every true argument must be stated,
	// even one that the opening never gave, and an unclear search is invalid.
	Strict bool
}

// Traveller is an env.User. It is safe for concurrent use if its Model is.
type Traveller struct {
	asker   llm.Asker
	prompts map[string]*llm.Template
	// hash covers the prompts that belong to no mode.
	hash    string
	persona string
	rates   bool
	strict  bool
}

// New reads and checks the prompts. It does not call the model.
func New(model Model, options Options) (*Traveller, error) {
	asker := llm.Asker{Model: model, Reasks: options.Reasks}
	t := &Traveller{asker: asker, prompts: map[string]*llm.Template{}, strict: options.Strict}
	if err := t.loadPrompts(options.Prompts); err != nil {
		return nil, err
	}
	return t, nil
}

// Version is a hash of the prompts in use. Scores from different versions are not comparable.
func (t *Traveller) Version() string { return t.withModes(t.hash) }

// ask calls the model until its reply fills in the form and passes check, which may be nil.
func (t *Traveller) ask(
	ctx context.Context, name string, words llm.Words, data any, wanted llm.Form, check func(map[string]string) error,
) (map[string]string, error) {
	question, err := t.prompts[name].In(words).Render(data)
	if err == nil {
		question, err = t.withPersona(question, words)
	}
	if err != nil {
		return nil, err
	}
	return t.asker.Ask(ctx, question, wanted, check)
}

// JudgeSearch implements env.User.
func (t *Traveller) JudgeSearch(ctx context.Context, request env.SearchRequest) (env.Verdict, error) {
	if t.strict {
		request.Opening = ""
	}
	data := searchDataOf(request)
	verdict := llm.Field{Name: "verdict"}
	for _, part := range data.Parts {
		verdict.Choices = append(verdict.Choices, string(part.Aspect))
	}
	verdict.Choices = append(verdict.Choices, string(env.Invalid))

	answer, err := t.ask(ctx, searchPrompt, llm.WordsOf(request.Domain), data, llm.Form{llm.ReasonField, verdict}, nil)
	switch {
	case err != nil:
		return env.Verdict{}, err
	case answer["verdict"] == string(env.Invalid):
		return env.Verdict{Outcome: env.Invalid}, nil
	}
	return env.Verdict{Outcome: env.Results, Aspect: scenarios.Aspect(answer["verdict"])}, nil
}

// JudgeMessage implements env.User.
func (t *Traveller) JudgeMessage(ctx context.Context, request env.MessageRequest) (env.Verdict, error) {
	aspect, verdict := llm.Field{Name: "aspect", Optional: true}, llm.Field{Name: "verdict"}
	for _, name := range request.Aspects {
		aspect.Choices = append(aspect.Choices, string(name))
	}
	aspect.Choices = append(aspect.Choices, "none")
	// With the id as the verdict, a hit cannot lack a preference, nor a miss have one.
	for _, preference := range request.Hidden {
		verdict.Choices = append(verdict.Choices, preference.ID)
	}
	verdict.Choices = append(verdict.Choices, string(env.Miss), string(env.Vague), string(env.Chat))

	form := llm.Form{llm.ReasonField, aspect, verdict}
	if request.MaxSubjects > 0 {
		form = llm.Form{llm.ReasonField, countedField, aspect, verdict, restField}
	}
	question, err := t.prompts[messagePrompt].In(llm.WordsOf(request.Domain)).Render(messageDataOf(request))
	if err != nil {
		return env.Verdict{}, err
	}
	answer, err := t.asker.Ask(ctx, withSubjectsRule(question, request.MaxSubjects), form, nil)
	if err != nil {
		return env.Verdict{}, err
	}
	hasRest := answer[restField.Name] == deferred
	for _, preference := range request.Hidden {
		if preference.ID == answer["verdict"] {
			return env.Verdict{Outcome: env.Hit, Aspect: preference.Aspect, Preference: preference.ID, Deferred: hasRest}, nil
		}
	}
	result := env.Verdict{Outcome: env.Outcome(answer["verdict"])}
	// A vague question or small talk has no first subject, and so no rest.
	result.Deferred = hasRest && result.Outcome == env.Miss
	if about := scenarios.Aspect(answer["aspect"]); slices.Contains(request.Aspects, about) {
		result.Aspect = about
	}
	return result, nil
}

// Reply implements env.User. If the model keeps quoting a preference, or losing a cue's value,
// the cue is given as it was written, and small talk gets a fixed reply.
func (t *Traveller) Reply(ctx context.Context, request env.ReplyRequest) (string, error) {
	data, name := replyDataOf(request), chatPrompt
	if request.Preference != nil {
		if len(data.Keep) == 0 && carriesValue(*request.Preference) {
			return asWritten(request), nil
		}
		name = cuePrompt
	}
	words := llm.WordsOf(request.Domain)
	refused := false
	answer, err := t.ask(ctx, name, words, data, llm.Form{{Name: "reply"}}, func(answer map[string]string) (fault error) {
		if leaks(answer["reply"], request, t.prompts[name].In(words).Text) {
			fault = leakError(words.User)
		} else if lost := missing(data.Keep, answer["reply"]); len(lost) > 0 {
			fault = fmt.Errorf("it left out the words %q", lost)
		}
		refused = refused || fault != nil
		return fault
	})
	if refused && errors.Is(err, llm.ErrUnusable) {
		return asWritten(request), nil
	}
	return answer["reply"], err
}

func smallTalk(task string) string { return "All right. Let's carry on with the " + task + "." }

func asWritten(request env.ReplyRequest) string {
	if request.Preference == nil {
		return smallTalk(llm.WordsOf(request.Domain).Task)
	}
	if request.Volunteered {
		return "A word about the " + request.Preference.Aspect.Noun() + ". " + strings.TrimSpace(request.Preference.Cue)
	}
	return request.Preference.Cue
}
