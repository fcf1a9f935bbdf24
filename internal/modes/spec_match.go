package modes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/domain"
	"userbench/scenarios"
	"userbench/transcripts"
)

const (
	// MaxWishes is the most that a specification may list. A scenario has up to 16 preferences.
	MaxWishes = 40
	// OtherValue is the value for one that a subject's list lacks, as happens in the published data.
	OtherValue = "other"

	maxField, maxNote = 200, 2000
)

// ErrTooManyWishes refuses a list of more than MaxWishes.
var ErrTooManyWishes = fmt.Errorf("a specification holds at most %d wishes; leave out the least certain", MaxWishes)

// MatchWishes returns the wishes, each with the hidden preference that it states. No preference matches twice.
func MatchWishes(c *domain.Domain, scenario *scenarios.Scenario, wishes []transcripts.Wish) []transcripts.Wish {
	marked := &transcripts.Spec{Wishes: make([]transcripts.Wish, 0, len(wishes))}
	for _, wish := range wishes {
		wish = transcripts.Wish{Aspect: clip(wish.Aspect, maxField), Subject: clip(wish.Subject, maxField), Value: clip(wish.Value, maxField)}
		r := read(c, wish)
		wish.Aspect = cmp.Or(string(r.aspect), wish.Aspect)
		if part := scenario.Part(r.aspect); part != nil && !r.denied {
			for _, hidden := range part.Preferences {
				// A sure match comes before a lenient one.
				if matches, lenient := r.states(c, wish, hidden); matches && !marked.States(hidden.ID) && (wish.Matches == "" || wish.Lenient && !lenient) {
					wish.Matches, wish.Lenient = hidden.ID, lenient
				}
			}
		}
		marked.Wishes = append(marked.Wishes, wish)
	}
	return marked.Wishes
}

func (r reading) states(c *domain.Domain, wish transcripts.Wish, hidden scenarios.Preference) (matches, lenient bool) {
	p := c.Find(string(hidden.Aspect), hidden.Text)
	switch {
	case p == nil && fold(wish.Subject) == fold(clip(hidden.Text, maxField)):
		return true, false
	case p == nil:
		// Outside the catalogue, only the subject can be checked.
		return hitAmong(c, []scenarios.Preference{hidden}, wish.Subject+" "+wish.Value) == 0, true
	case p != r.preference:
		return false, false
	case !takesValue(p):
		return true, false
	}
	switch want := wantOf(c, hidden); {
	case want == nil:
		return r.value != "" || wish.Value != "", true
	case fold(wish.Value) == OtherValue && !slices.Contains(p.Values, want.Value):
		return true, true
	default:
		return r.value == want.Value, false
	}
}

func clip(text string, most int) string { return fmt.Sprintf("%.*s", most, strings.TrimSpace(text)) }

// DecodeWishes reads a JSON array of wishes, or an object that has one under "wishes". Its errors are worded for whoever wrote it.
func DecodeWishes(text string) ([]transcripts.Wish, error) {
	if !gjson.Valid(text) {
		return nil, errors.New("the wishes were not valid JSON")
	}
	list := gjson.Parse(text)
	if list.IsObject() {
		list = list.Get("wishes")
	}
	// Some models write the array inside a string.
	if list.Type == gjson.String && gjson.Valid(list.Str) {
		list = gjson.Parse(list.Str)
	}
	if !list.IsArray() {
		return nil, errors.New("the wishes were not an array")
	}
	items := list.Array()
	if len(items) > MaxWishes {
		return nil, ErrTooManyWishes
	}
	wishes := make([]transcripts.Wish, len(items))
	for i, item := range items {
		aspect, subject := item.Get("aspect"), item.Get("subject")
		if strings.TrimSpace(aspect.Str) == "" || strings.TrimSpace(subject.Str) == "" {
			return nil, fmt.Errorf("wish %d lacked an aspect or a subject, each as a string", i+1)
		}
		wishes[i] = transcripts.Wish{Aspect: aspect.Str, Subject: subject.Str, Value: item.Get("value").String()}
	}
	return wishes, nil
}

// WishLabel words a subject and its value for a person, such as "rating: 8 to 9".
func WishLabel(subject, value string) string {
	if subject = strings.ReplaceAll(subject, "_", " "); value == "" {
		return subject
	}
	return subject + ": " + strings.ReplaceAll(value, "..", " to ")
}
