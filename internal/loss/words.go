package loss

import "fmt"

// Cause is why a part lost points. The zero value is a part that lost none.
type Cause uint8

// The causes, in the order that they are shown. Of gives the order in which they are tried.
const (
	None Cause = iota
	Unanswered
	InvalidOption
	Unrevealed
	CueGiven
	NotCheapest
	Unknown
)

// Causes lists every cause but None.
var Causes = [...]Cause{Unanswered, InvalidOption, Unrevealed, CueGiven, NotCheapest, Unknown}

// Waste is how a turn was wasted. The zero value is a turn that was not.
type Waste uint8

// The kinds of waste, in the order that they are shown.
const (
	NotWasted Waste = iota
	InvalidSearch
	RepeatedSearch
	VagueQuestion
	RepeatedQuestion
	SettledQuestion
)

// Wastes lists every kind but NotWasted.
var Wastes = [...]Waste{InvalidSearch, RepeatedSearch, VagueQuestion, RepeatedQuestion, SettledQuestion}

type words struct{ key, title, phrase string }

var causeWords = [...]words{
	None:          {},
	Unanswered:    {key: "unanswered", title: "No pick", phrase: "never answered"},
	InvalidOption: {key: "invalid_option", title: "Invalid", phrase: "picked an unreal or unlisted option"},
	Unrevealed:    {key: "unrevealed", title: "No cue", phrase: "broke a preference that was never revealed"},
	CueGiven:      {key: "cue_given", title: "Had cue", phrase: "broke a preference whose cue had been given"},
	NotCheapest:   {key: "not_cheapest", title: "Dearer", phrase: "fitted, but was not the cheapest"},
	Unknown:       {key: "unknown", title: "Unknown", phrase: "broke a preference, but the data does not say which"},
}

var wasteWords = [...]words{
	NotWasted:        {},
	InvalidSearch:    {key: "invalid_search", title: "Invalid", phrase: "invalid search"},
	RepeatedSearch:   {key: "repeated_search", title: "Re-search", phrase: "repeated search"},
	VagueQuestion:    {key: "vague_question", title: "Vague", phrase: "vague question"},
	RepeatedQuestion: {key: "repeated_question", title: "Re-ask", phrase: "repeated question"},
	SettledQuestion:  {key: "settled_question", title: "Settled", phrase: "question about a settled part"},
}

// Key is the cause's name in JSON and CSV.
func (c Cause) Key() string { return causeWords[c].key }

// Title heads the cause's column.
func (c Cause) Title() string { return causeWords[c].title }

// Phrase says what happened, with no subject and no full stop.
func (c Cause) Phrase() string { return causeWords[c].phrase }

// Key is the kind's name in JSON and CSV.
func (w Waste) Key() string { return wasteWords[w].key }

// Title heads the kind's column.
func (w Waste) Title() string { return wasteWords[w].title }

// Phrase names a turn of this kind.
func (w Waste) Phrase() string { return wasteWords[w].phrase }

// MarshalText gives the Key.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.Key()), nil }

// MarshalText gives the Key.
func (w Waste) MarshalText() ([]byte, error) { return []byte(w.Key()), nil }

// UnmarshalText reads a Key.
func (c *Cause) UnmarshalText(key []byte) error { return lookUp(c, causeWords[:], string(key)) }

// UnmarshalText reads a Key.
func (w *Waste) UnmarshalText(key []byte) error { return lookUp(w, wasteWords[:], string(key)) }

func lookUp[T ~uint8](into *T, all []words, key string) error {
	for i, each := range all {
		if each.key == key {
			*into = T(i)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a cause of loss or a kind of wasted turn", key)
}
