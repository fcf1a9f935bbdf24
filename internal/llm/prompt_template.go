package llm

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"userbench/env"
	"userbench/internal/txt"
)

const sizeLimit = 64 << 10

// Template is a prompt that has passed its trials.
type Template struct {
	// Text has the domain's words spelled out. It is the same however a file was saved, and so is its Hash.
	Text   string
	source string
	parsed *template.Template
	// worded maps Words to the template in them.
	worded sync.Map
}

// Trial is sample data for a template.
type Trial struct {
	Data  any
	Needs []Need
}

// Try makes a Trial.
func Try(data any, needs ...Need) Trial { return Trial{Data: data, Needs: needs} }

// Need is something that a prompt is useless without, and the text that shows it is there.
type Need struct{ What, Text string }

// LoadTemplate takes the file at path, or builtin if path is empty, and tries it out, so that a fault shows
// before any call. page is the manual's page on it.
func LoadTemplate(name string, builtin []byte, path, page string, trials []Trial) (_ *Template, err error) {
	text, _ := txt.Decode(builtin) // UTF-8, but a checkout may have CRLF
	if path != "" {
		if text, err = txt.ReadFile(path, sizeLimit); err != nil {
			return nil, fmt.Errorf("the %s prompt: %w", name, err)
		}
	}
	t, err := parseTemplate(name, strings.TrimRight(string(text), " \t\n"), WordsOf(nil))
	if err == nil {
		err = t.try(trials)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s says what the %s prompt can use", path, err, page, name)
	}
	return t, nil
}

func parseTemplate(name, source string, words Words) (*Template, error) {
	parsed, err := template.New(name).Option("missingkey=zero").Funcs(words.functions()).Parse(source)
	return &Template{Text: words.spellOut(source), source: source, parsed: parsed}, err
}

// In returns a loaded template, which is in the default domain's words, in those of any domain.
func (t *Template) In(words Words) *Template {
	if words == (Words{}) {
		return t
	}
	if known, found := t.worded.Load(words); found {
		return known.(*Template)
	}
	worded, _ := parseTemplate(t.parsed.Name(), t.source, words) // the same source parsed when it was loaded
	t.worded.Store(words, worded)
	return worded
}

func (t *Template) try(trials []Trial) error {
	for _, trial := range trials {
		question, err := t.Render(trial.Data)
		if err != nil {
			return err
		}
		if question.User == "" {
			return fmt.Errorf("it has nothing outside {{define %q}} to send as the user message", "system")
		}
		for _, need := range trial.Needs {
			if !strings.Contains(question.System+question.User, need.Text) {
				return fmt.Errorf("it never shows %s", need.What)
			}
		}
	}
	return nil
}

// Question is a template filled in: its name, its "system" block if it has one, and the rest.
type Question struct{ Name, System, User string }

// Render fills in the template.
func (t *Template) Render(data any) (Question, error) {
	var system, user boundedText
	if block := t.parsed.Lookup("system"); block != nil {
		if err := block.Execute(&system, data); err != nil {
			return Question{}, err
		}
	}
	if err := t.parsed.Execute(&user, data); err != nil {
		return Question{}, err
	}
	return Question{Name: t.parsed.Name(), System: strings.TrimSpace(system.String()), User: strings.TrimSpace(user.String())}, nil
}

// renderLimit stops a template that loops or calls itself. No model takes a prompt of this size.
const renderLimit = 16 << 20

type boundedText struct{ bytes.Buffer }

func (b *boundedText) Write(text []byte) (int, error) {
	if b.Len()+len(text) > renderLimit {
		return 0, fmt.Errorf("filled in, the prompt is over the limit of %d MiB; check its loops", renderLimit>>20)
	}
	return b.Buffer.Write(text)
}

// HashTemplates names a set of templates. protocol stands for whatever else shapes a call or the reading of its reply.
func HashTemplates(protocol any, templates ...*Template) string {
	digest := sha256.New()
	fmt.Fprintln(digest, protocol, reaskNote)
	for _, t := range templates {
		fmt.Fprintf(digest, "%q\n", t.Text)
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

// WithoutListing keeps of a search's results only the sentence that says what was found.
func WithoutListing(choice env.Choice, feedback string) string {
	if heading, _, listed := strings.Cut(feedback, "\n"); listed && choice == env.Search {
		sentence, _, _ := strings.Cut(heading, ".")
		return sentence + "."
	}
	return feedback
}

// Clip keeps both ends, since a long message tends to end with its question.
func Clip(text string, length int) string {
	runes := []rune(text)
	if len(runes) <= length {
		return text
	}
	return string(runes[:length/2]) + " … " + string(runes[len(runes)-length/2:])
}

// Quote makes text a JSON string on one line, which nothing inside can close. It also escapes "<",
// because some servers read a chat template's markers, such as <|im_end|>, inside a message.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.ReplaceAll(strings.TrimSpace(quoted.String()), "<", `\u003c`)
}

// QuoteIfAny leaves a blank text empty, so that a template can test for it.
func QuoteIfAny(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return Quote(text)
}
