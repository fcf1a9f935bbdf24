package llm

import (
	"regexp"
	"strings"
	"text/template"

	"userbench/internal/domain"
	"userbench/internal/txt"
)

// Words are what a prompt needs of a domain. The zero value stands for the default one.
type Words struct {
	Name  string `json:"name"`
	User  string `json:"user"`
	Agent string `json:"agent"`
	Task  string `json:"task"`
}

// WordsOf takes nil for the default domain.
func WordsOf(terms *domain.Terms) Words {
	if terms == nil {
		terms = domain.DefaultTerms()
	}
	return Words{Name: terms.Name, User: terms.User, Agent: terms.Agent, Task: terms.Task}
}

// functions give a template the words. They stand unquoted, so each is kept to one short line.
func (w Words) functions() template.FuncMap {
	const longest = 60
	word := func(text string) func() string {
		return func() string { return Clip(txt.Line(text), longest) }
	}
	return template.FuncMap{
		"user": word(w.User), "agent": word(w.Agent), "task": word(w.Task),
		"a": txt.WithArticle, "capital": txt.Capital,
		"in": func(name, there, elsewhere string) string {
			if name == w.Name {
				return there
			}
			return elsewhere
		},
	}
}

// wordAction matches an action that depends on nothing but the words.
var wordAction = regexp.MustCompile(`\{\{(?:(?:a |capital |\()*(?:user|agent|task)\)*|in(?: "(?:[^"\\]|\\.)*"){3})\}\}`)

// spellOut replaces each wordAction with what it gives. One that fails stays, and is reported when the whole is tried.
func (w Words) spellOut(source string) string {
	return wordAction.ReplaceAllStringFunc(source, func(action string) string {
		var spelled strings.Builder
		parsed, err := template.New("").Funcs(w.functions()).Parse(action)
		if err != nil || parsed.Execute(&spelled, nil) != nil {
			return action
		}
		return spelled.String()
	})
}
