package play

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// CommandKind is what a line asks for.
type CommandKind int

// Only a StepCommand uses a turn.
const (
	StepCommand CommandKind = iota
	Note
	Options
	Status
	Help
	Quit
	// History is a command only in an episode that has a history.
	History
)

// Command is one line of input. Content holds the rest of the line, whatever the kind.
type Command struct {
	Kind CommandKind
	env.Action
	// Aspect is the part that a Note is filed under. The one that its text starts with comes first.
	Aspect scenarios.Aspect
}

// CommandSpec describes a slash command.
type CommandSpec struct {
	Name, Argument, Does string
	kind                 CommandKind
	choice               env.Choice
}

// Commands lists the slash commands. Any unambiguous start of a name works too.
var Commands = []CommandSpec{
	{"search", "WHAT, WHERE, WHEN", "search for one part", StepCommand, env.Search},
	{"answer", "ID", "pick an option", StepCommand, env.Answer},
	{"note", "TEXT", "write something down; uses no turn", Note, ""},
	{"options", "[PART] [FILTER]", "show a search's results; uses no turn", Options, ""},
	{"tracker", "", "show what you have found; uses no turn", Status, ""},
	{"finish", "", "end the episode now", StepCommand, env.Finish},
	{"help", "", "show the rules and commands", Help, ""},
	{"quit", "", "leave; the episode can be continued", Quit, ""},
}

// Usage spells the command with its argument.
func (s CommandSpec) Usage() string { return strings.TrimSpace("/" + s.Name + " " + s.Argument) }

var bracketTag = regexp.MustCompile(`^\[\s*\pL+\s*\]`)

// ParseCommand reads a slash command, a step in the text form, or plain text, which is a question.
func ParseCommand(line string) (Command, error) {
	command, err := parse(strings.TrimSpace(strings.TrimPrefix(line, txt.BOM)))
	if err := CheckLength(command.Content); err != nil {
		return Command{}, err
	}
	return command, err
}

// CheckLength refuses text that is too long for a step or a note.
func CheckLength(text string) error {
	if length := utf8.RuneCountInString(text); length > env.MaxContent {
		return fmt.Errorf("that has %d characters; shorten it to %d", length, env.MaxContent)
	}
	return nil
}

// parseIn is ParseCommand, with /history for an episode that has one.
func parseIn(s *view.Snapshot, line string) (Command, error) {
	word := strings.ToLower(strings.TrimSpace(line))
	if s.History != "" && len(word) > len("/h") && strings.HasPrefix("/history", word) {
		return Command{Kind: History}, nil
	}
	return ParseCommand(line)
}

func parse(line string) (Command, error) {
	if bracketTag.MatchString(line) {
		action, err := env.ParseAction(line)
		return Command{Kind: StepCommand, Action: action}, err
	}
	slashed, isCommand := strings.CutPrefix(line, "/")
	if !isCommand {
		return Command{Kind: StepCommand, Action: env.Action{Choice: env.Ask, Content: line}}, nil
	}
	name, rest := firstWord(slashed)
	matches := Matching(name)
	if len(matches) != 1 {
		return Command{}, fmt.Errorf("there is no command /%.20s; try /search, /answer, /note, /finish or /help", name)
	}
	if matches[0].kind == Note && rest == "" {
		return Command{}, errors.New("say what to note, such as /note ask about the size")
	}
	return Command{Kind: matches[0].kind, Action: env.Action{Choice: matches[0].choice, Content: rest}}, nil
}

// Typed is the line that a person would type for an action.
func Typed(action env.Action) string {
	if action.Choice == env.Ask {
		return action.Content
	}
	return strings.TrimSpace("/" + string(action.Choice) + " " + action.Content)
}

// Matching lists the commands whose names start with prefix.
func Matching(prefix string) []CommandSpec {
	var matches []CommandSpec
	for _, spec := range Commands {
		if strings.HasPrefix(spec.Name, strings.ToLower(prefix)) {
			matches = append(matches, spec)
		}
	}
	return matches
}

// CutAspect takes the name of one of the aspects off the front of text, as in "desk: wide".
// The last word of a longer name is enough.
func CutAspect(text string, aspects []scenarios.Aspect) (aspect scenarios.Aspect, rest string) {
	rest, longest := text, 0
	for _, candidate := range aspects {
		words := strings.Fields(regexp.QuoteMeta(candidate.Noun()))
		if len(words) == 0 {
			continue
		}
		pattern := `(?i)^\s*(?:` + strings.Join(words, `[\s_-]*`) + `|` + words[len(words)-1] + `)s?(?:\s*[:,]|\s|$)`
		length := len(regexp.MustCompile(pattern).FindString(text))
		// A part's whole name beats another's last word.
		if length > longest || length > 0 && length == longest && len(words) == 1 {
			aspect, rest, longest = candidate, strings.TrimSpace(text[length:]), length
		}
	}
	return aspect, rest
}

func firstWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}
