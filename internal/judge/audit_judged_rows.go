package judge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"userbench/env"
	"userbench/internal/modes"
	"userbench/scenarios"
	"userbench/transcripts"
)

// The kinds of row that need a third-person judge.
const (
	PairKind  = "pair"
	ReplyKind = "reply"
)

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
func parseJudged(line []byte) (*Row, error) {
	var head struct{ Kind string }
	_ = json.Unmarshal(line, &head) // parseRow explains a line that has no kind
	row := &Row{Kind: fold(head.Kind)}
	var body interface {
		check() (*transcripts.Persona, error)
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
		row.persona, err = body.check()
	}
	return row, err
}

func (r *PairRow) check() (*transcripts.Persona, error) {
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

func (r *ReplyRow) check() (*transcripts.Persona, error) {
	r.Kind = ReplyKind
	err := cmp.Or(checkText("text", r.Text, "what the player wrote last"), checkText("reference", r.Reference, "the reply to compare with"),
		checkLength("opening", r.Opening), checkTurns(r.Turns))
	if p := r.Preference; p != nil {
		p.Aspect = fold(p.Aspect)
		err = cmp.Or(err, checkAspect(`"preference.aspect"`, p.Aspect, scenarios.Aspects()),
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
