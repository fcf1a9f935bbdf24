package judge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/modes"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

// The kinds of row.
const (
	AskKind    = "ask"
	SearchKind = "search"
	// These need a third-person judge.
	PairKind  = "pair"
	ReplyKind = "reply"
)

const maxFileSize = 64 << 20

// Row is one line of an audit file.
type Row struct {
	// Line counts from 1. ReadRows sets it.
	Line int    `json:"-"`
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Domain is the one that the row is judged in. Nil means the default.
	Domain *domain.Terms `json:"-"`

	// An Ask has the trip's aspects, the one last discussed if any, and the hidden preferences.
	Aspects     []scenarios.Aspect `json:"aspects,omitempty"`
	Focus       scenarios.Aspect   `json:"focus,omitempty"`
	Preferences []RowPreference    `json:"preferences,omitempty"`
	// MaxSubjects is the rule that an Ask was labelled under. A row that lacks it has no limit.
	MaxSubjects int `json:"max_subjects,omitempty"`

	// A Search has the trip's arguments. Without an Opening, all of them count as told.
	Arguments map[scenarios.Aspect]map[string]string `json:"arguments,omitempty"`
	Opening   string                                 `json:"opening,omitempty"`

	// Want is hit, miss, vague or chat for an Ask, and an aspect or invalid for a Search.
	Want string `json:"want"`
	// Accept holds the indices, from 0, of the Preferences that a hit may reveal.
	Accept []int `json:"accept,omitempty"`

	// A Pair or a Reply has only these, besides Line and Kind.
	pair    *PairRow
	reply   *ReplyRow
	persona *transcripts.Persona
}

// RowPreference is a hidden preference as a judge sees it.
type RowPreference struct {
	Aspect   scenarios.Aspect `json:"aspect"`
	Category string           `json:"category"`
	Text     string           `json:"text"`
}

// ReadRows reads an audit file of JSON Lines. Blank lines and unknown fields are ignored.
func ReadRows(path string) ([]Row, error) { return ReadRowsIn(path, nil) }

// ReadRowsIn is ReadRows with the domain of the rows that carry none. Nil means the default.
func ReadRowsIn(path string, terms *domain.Terms) ([]Row, error) {
	text, err := txt.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseRows(path, text, terms)
}

// ParseRows is ReadRows for decoded text. The name is used in errors.
func ParseRows(name string, text []byte) ([]Row, error) { return parseRows(name, text, nil) }

func parseRows(name string, text []byte, terms *domain.Terms) ([]Row, error) {
	var rows []Row
	number := 0
	for line := range bytes.Lines(text) {
		number++
		// Files joined end to end can carry a byte-order mark on any line.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(txt.BOM)))
		if len(line) == 0 {
			continue
		}
		row, err := parseRow(line, terms)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		row.Line = number
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows; write one JSON object a line", name)
	}
	return rows, nil
}

func decode(line []byte, row any, page string) error {
	err := json.Unmarshal(line, row)
	var mistyped *json.UnmarshalTypeError
	switch {
	case line[0] != '{':
		return errors.New("this is not a JSON object; write one object a line, with no list around them")
	case errors.As(err, &mistyped):
		return fmt.Errorf("%q cannot hold a JSON %s; see the format in %s", mistyped.Field, mistyped.Value, page)
	case err != nil:
		return fmt.Errorf("this is not valid JSON (%w); write one whole object a line", err)
	}
	return nil
}

func parseRow(line []byte, terms *domain.Terms) (Row, error) {
	if err := txt.DocumentLimits.CheckJSON(line); err != nil {
		return Row{}, errors.Unwrap(err) // the caller knows the line
	}
	terms, err := domainOf(line, terms)
	if err != nil {
		return Row{}, err
	}
	if judged, err := parseJudged(line, terms); judged != nil {
		return *judged, err
	}
	row := Row{Domain: terms}
	if err := decode(line, &row, "docs/rules.md"); err != nil {
		return row, err
	}
	// The decoder would read a null index as 0.
	var indices struct{ Accept []*int }
	if json.Unmarshal(line, &indices) == nil && slices.Contains(indices.Accept, nil) {
		return row, errors.New(`"accept" holds null; give a preference's index, or remove it`)
	}
	row.normalise()
	return row, row.validate()
}

func (r *Row) normalise() {
	r.Kind, r.Want, r.Focus = fold(r.Kind), fold(r.Want), fold(r.Focus)
	for i := range r.Aspects {
		r.Aspects[i] = fold(r.Aspects[i])
	}
	for i := range r.Preferences {
		r.Preferences[i].Aspect = fold(r.Preferences[i].Aspect)
	}
	for _, aspect := range slices.Sorted(maps.Keys(r.Arguments)) {
		folded := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(r.Arguments[aspect])) {
			folded[fold(key)] = r.Arguments[aspect][key]
		}
		delete(r.Arguments, aspect)
		r.Arguments[fold(aspect)] = folded
	}
}

func (r *Row) validate() error {
	switch length := utf8.RuneCountInString(r.Text); {
	case r.Kind != AskKind && r.Kind != SearchKind:
		return fmt.Errorf(`"kind" is %.40q; use "ask", "search", "pair" or "reply"`, r.Kind)
	case strings.TrimSpace(r.Text) == "":
		return errors.New(`"text" is missing or empty; give what the player wrote`)
	case max(length, utf8.RuneCountInString(r.Opening)) > env.MaxContent:
		return fmt.Errorf(`"text" or "opening" is too long; shorten it to %d characters`, env.MaxContent)
	case r.Kind == AskKind:
		return r.validateAsk()
	}
	return r.validateSearch()
}

func checkAspect(field string, aspect scenarios.Aspect, allowed []scenarios.Aspect) error {
	if !slices.Contains(allowed, aspect) {
		return fmt.Errorf("%s is %.40q; use one of %v", field, aspect, allowed)
	}
	return nil
}

func (r *Row) validateAsk() error {
	if len(r.Aspects) == 0 {
		return errors.New(`"aspects" is missing or empty; list the scenario's aspects`)
	}
	for _, aspect := range r.Aspects {
		if err := checkAspect(`an entry of "aspects"`, aspect, aspectsOf(r.Domain)); err != nil {
			return err
		}
	}
	if err := checkAspect(`"focus"`, r.Focus, r.Aspects); err != nil && r.Focus != "" {
		return err
	}
	for i, preference := range r.Preferences {
		if err := checkAspect(fmt.Sprintf("the aspect of preference %d", i), preference.Aspect, r.Aspects); err != nil {
			return err
		}
		if strings.TrimSpace(preference.Text) == "" {
			return fmt.Errorf(`preference %d has no "text"; say what is preferred`, i)
		}
	}
	if r.MaxSubjects < 0 {
		return fmt.Errorf(`"max_subjects" is %d; use 1 or more, or 0 for no limit`, r.MaxSubjects)
	}
	if !slices.Contains(askOutcomes, r.Want) {
		return fmt.Errorf(`"want" is %.40q; use one of %v`, r.Want, askOutcomes)
	}
	if r.Want == string(env.Hit) && len(r.Accept) == 0 {
		return errors.New(`a hit has nothing in "accept"; list the indices of the preferences that it may reveal`)
	}
	for _, index := range r.Accept {
		if index < 0 || index >= len(r.Preferences) {
			return fmt.Errorf(`"accept" holds %d, but there are %d preferences; count them from 0`, index, len(r.Preferences))
		}
	}
	return nil
}

var askOutcomes = []string{string(env.Hit), string(env.Miss), string(env.Vague), string(env.Chat)}

func (r *Row) validateSearch() error {
	if len(r.Arguments) == 0 {
		return errors.New(`"arguments" is missing or empty; give the arguments of each of the scenario's aspects`)
	}
	trip := slices.Sorted(maps.Keys(r.Arguments))
	for _, aspect := range trip {
		if err := checkAspect(`a key of "arguments"`, aspect, aspectsOf(r.Domain)); err != nil {
			return err
		}
	}
	return checkAspect(`"want"`, scenarios.Aspect(r.Want), append(trip, scenarios.Aspect(env.Invalid)))
}

const maxTurns = 10_000

// PairRow is two conversations, and the one that a person preferred.
type PairRow struct {
	Kind     string        `json:"kind"`
	Scenario string        `json:"scenario,omitempty"`
	Want     Choice        `json:"want"`
	Persona  Facets        `json:"persona,omitempty"`
	A        *Conversation `json:"a"`
	B        *Conversation `json:"b"`
}

// ReplyRow is a conversation up to the agent's Text, and what the traveller should say next.
type ReplyRow struct {
	Kind    string `json:"kind"`
	Opening string `json:"opening,omitempty"`
	Turns   []Turn `json:"turns,omitempty"`
	Text    string `json:"text"`
	Persona Facets `json:"persona,omitempty"`
	// Preference is the one being revealed, or nil for small talk.
	Preference  *Revealed `json:"preference,omitempty"`
	Volunteered bool      `json:"volunteered,omitempty"`
	Reference   string    `json:"reference"`
}

// Revealed is a preference, and the indirect way that a scenario has of saying it.
type Revealed struct {
	RowPreference
	Cue string `json:"cue"`
}

// Facets is a persona as a row holds it.
type Facets map[string]any

// FacetsOf is the row's form of a persona.
func FacetsOf(p *transcripts.Persona) Facets {
	facets := Facets{}
	for name, value := range p.Facets {
		facets[name] = value
	}
	return facets
}

func (f Facets) persona() (*transcripts.Persona, error) {
	if len(f) == 0 {
		return nil, nil
	}
	return modes.PersonaFromTable(`"persona"`, f)
}

// parseJudged reads a row of these kinds, and returns nil for any other. Each has a type of its own,
// so that an ask or a search may go on carrying fields with the same names, which are ignored.
func parseJudged(line []byte, terms *domain.Terms) (*Row, error) {
	var head struct{ Kind string }
	_ = json.Unmarshal(line, &head) // parseRow explains a line that has no kind
	row := &Row{Kind: fold(head.Kind), Domain: terms}
	var body interface {
		check(*domain.Terms) (*transcripts.Persona, error)
	}
	switch row.Kind {
	case PairKind:
		row.pair = &PairRow{}
		body = row.pair
	case ReplyKind:
		row.reply = &ReplyRow{}
		body = row.reply
	default:
		return nil, nil
	}
	err := decode(line, body, "docs/modes.md")
	if err == nil {
		row.persona, err = body.check(terms)
	}
	return row, err
}

func (r *PairRow) check(*domain.Terms) (*transcripts.Persona, error) {
	r.Kind, r.Want = PairKind, fold(r.Want)
	if wants := []Choice{A, B, Neither}; !slices.Contains(wants, r.Want) {
		return nil, fmt.Errorf(`"want" is %.40q; use one of %v`, r.Want, wants)
	}
	for i, side := range []*Conversation{r.A, r.B} {
		name := []string{"a", "b"}[i]
		if side == nil || side.Turns == nil {
			return nil, fmt.Errorf(`%q is missing, or has no "turns"; give both conversations`, name)
		}
		if err := cmp.Or(checkLength("opening", side.Opening), checkLength("earlier", side.Earlier), checkTurns(side.Turns)); err != nil {
			return nil, fmt.Errorf("in %q, %w", name, err)
		}
	}
	return r.Persona.persona()
}

func (r *ReplyRow) check(terms *domain.Terms) (*transcripts.Persona, error) {
	r.Kind = ReplyKind
	err := cmp.Or(checkText("text", r.Text, "what the player wrote last"), checkText("reference", r.Reference, "the reply to compare with"),
		checkLength("opening", r.Opening), checkTurns(r.Turns))
	if p := r.Preference; p != nil {
		p.Aspect = fold(p.Aspect)
		err = cmp.Or(err, checkAspect(`"preference.aspect"`, p.Aspect, aspectsOf(terms)),
			checkText("preference.text", p.Text, "what is preferred"), checkText("preference.cue", p.Cue, "an indirect way of saying it"))
	} else if r.Volunteered {
		err = cmp.Or(err, errors.New(`"volunteered" is set with no "preference"; give one, or remove it`))
	}
	if err != nil {
		return nil, err
	}
	return r.Persona.persona()
}

func checkText(field, text, what string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%q is missing or empty; give %s", field, what)
	}
	return checkLength(field, text)
}

func checkLength(field, text string) error {
	if utf8.RuneCountInString(text) > env.MaxContent {
		return fmt.Errorf("%q is too long; shorten it to %d characters", field, env.MaxContent)
	}
	return nil
}

// checkTurns keeps a turn's choice to the closed list, since a prompt shows it unquoted.
func checkTurns(turns []Turn) error {
	if len(turns) > maxTurns {
		return fmt.Errorf(`"turns" is too long; shorten it to %d`, maxTurns)
	}
	choices := []env.Choice{env.Ask, env.Search, env.Answer, env.Finish}
	for i := range turns {
		if turns[i] == (Turn{}) {
			return fmt.Errorf(`turn %d is empty; give its "text" and "reply"`, i+1)
		}
		turns[i].Choice = cmp.Or(fold(turns[i].Choice), env.Ask)
		if !slices.Contains(choices, turns[i].Choice) {
			return fmt.Errorf(`the "choice" of turn %d is %.40q; use one of %v`, i+1, turns[i].Choice, choices)
		}
	}
	return nil
}

// SplitRows sorts rows into those for Audit, and those for AuditWithModel.
func SplitRows(rows []Row) (plain, judged []Row) {
	for _, row := range rows {
		if row.pair != nil || row.reply != nil {
			judged = append(judged, row)
		} else {
			plain = append(plain, row)
		}
	}
	return plain, judged
}
