package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// reaskNote is added to the prompt once for each failed attempt, so that at temperature 0 no two attempts are the same.
const reaskNote = "\n\nYour reply to attempt %d could not be used: %v. Reply with only the JSON object, with the keys %q."

// ErrUnusable is a model that answered, but never in a way that could be read.
var ErrUnusable = errors.New("the model gave no usable reply")

// Asker calls a model, and up to Reasks more times after a reply that cannot be used.
type Asker struct {
	Model  func(ctx context.Context, system, user string, schema json.RawMessage) (string, error)
	Reasks int
}

// Ask calls the model until its reply fills in the form and passes check, which may be nil.
func (a Asker) Ask(ctx context.Context, question Question, wanted Form, check func(map[string]string) error) (map[string]string, error) {
	var answer map[string]string
	err := a.AskUntil(ctx, question, wanted, func(reply string) (fault error) {
		if answer, fault = wanted.read(reply); fault == nil && check != nil {
			fault = check(answer)
		}
		return fault
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// AskUntil calls the model until read finds no fault with its reply.
func (a Asker) AskUntil(ctx context.Context, question Question, wanted Form, read func(reply string) error) error {
	for attempt := 1; ; attempt++ {
		reply, err := a.Model(ctx, question.System, question.User, wanted.schema())
		if err != nil {
			return err
		}
		fault := read(reply)
		if fault == nil {
			return nil
		}
		// The player sees this error, and the reply or its fault could name a hidden preference.
		if attempt > a.Reasks {
			return fmt.Errorf("%w to the %s prompt (attempts: %d); try again, or use a stronger model", ErrUnusable, question.Name, attempt)
		}
		question.User += fmt.Sprintf(reaskNote, attempt, fault, wanted.names())
	}
}

// ErrNoObject is the fault of a reply with no JSON in it.
var ErrNoObject = errors.New("it held no complete JSON object")

// Form is the JSON object that a reply should be. Every value is text.
type Form []Field

// Field is one key of a Form.
type Field struct {
	Name string
	// Choices is nil for free text.
	Choices []string
	// Optional fields decide nothing, so a bad one is read as empty.
	Optional bool
}

// ReasonField comes first, to let a model think before it commits.
var ReasonField = Field{Name: "reason", Optional: true}

func (f Form) names() []string {
	names := make([]string, len(f))
	for i, field := range f {
		names[i] = field.Name
	}
	return names
}

// schema is built as text because constrained output follows the order of the properties, and a map would sort them.
func (f Form) schema() json.RawMessage {
	properties := make([]string, len(f))
	for i, field := range f {
		enum := ""
		if field.Choices != nil {
			enum = `,"enum":` + Encode(field.Choices)
		}
		properties[i] = fmt.Sprintf(`%q:{"type":"string"%s}`, field.Name, enum)
	}
	const object = `{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`
	return fmt.Appendf(nil, object, strings.Join(properties, ","), Encode(f.names()))
}

// Encode writes as JSON a value that is made of texts and numbers, which cannot fail.
func Encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// read finds the form in a reply, which may have prose or a code fence around it.
func (f Form) read(reply string) (map[string]string, error) {
	var found map[string]string
	fault := ErrNoObject
	for _, object := range JSONObjects(reply) {
		answer, err := f.fill(object)
		if err != nil {
			fault = err
			continue
		}
		// One of them may be quoted from the player.
		differs := func(field Field) bool { return !field.Optional && found[field.Name] != answer[field.Name] }
		if found != nil && slices.ContainsFunc(f, differs) {
			return nil, errors.New("it held JSON objects that disagree")
		}
		found = answer
	}
	if found == nil {
		return nil, fault
	}
	return found, nil
}

func (f Form) fill(text string) (map[string]string, error) {
	var object map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &object) // JSONObjects gives only whole objects
	answer := map[string]string{}
	for _, field := range f {
		value, err := field.Read(object[field.Name])
		if err != nil && !field.Optional {
			return nil, err
		}
		answer[field.Name] = value
	}
	return answer, nil
}

// Read takes the field's value, and spells a choice as the form does.
func (f Field) Read(raw json.RawMessage) (string, error) {
	var value string
	if json.Unmarshal(raw, &value) != nil || strings.TrimSpace(value) == "" {
		return "", fmt.Errorf("%q must hold some text", f.Name)
	}
	value = strings.TrimSpace(value)
	if f.Choices == nil {
		return value, nil
	}
	for _, choice := range f.Choices {
		if strings.EqualFold(choice, strings.ReplaceAll(value, " ", "_")) {
			return choice, nil
		}
	}
	return "", f.ErrNoChoice()
}

// ErrNoChoice tells a model what the field may hold.
func (f Field) ErrNoChoice() error {
	return fmt.Errorf("%q must be one of %s", f.Name, strings.Join(f.Choices, ", "))
}
