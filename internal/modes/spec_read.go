package modes

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/domain"
	"userbench/scenarios"
	"userbench/transcripts"
)

// reading is what a wish says. It is worked out without the hidden preferences, so a vague wish cannot stand for two.
type reading struct {
	aspect scenarios.Aspect
	// preference is nil unless the wish names exactly one of the catalogue's.
	preference *domain.Preference
	// value is in the catalogue's spelling, or empty if the wish has none that can be read.
	value string
	// denied is set on a wish such as "wifi: not needed".
	denied bool
}

// aspectNamed takes a part's name, or else another word that only one part has.
func (w *wording) aspectNamed(c *domain.Domain, name string) scenarios.Aspect {
	folded := fold(name)
	same := func(other string) bool { return folded != "" && fold(other) == folded }
	var called []string
	for _, part := range c.Parts {
		if same(part.Name) {
			return scenarios.Aspect(part.Name)
		}
		if slices.ContainsFunc(slices.Concat(w.Parts[part.Name], strings.Split(part.Words, ",")), same) {
			called = append(called, part.Name)
		}
	}
	if len(called) != 1 {
		return ""
	}
	return scenarios.Aspect(called[0])
}

func read(c *domain.Domain, wish transcripts.Wish) reading {
	w := wordingOf(c)
	r := reading{aspect: w.aspectNamed(c, wish.Aspect)}
	all := c.Of(string(r.aspect))
	subject, text := words(wish.Subject), words(wish.Subject+" "+wish.Value)
	found := mentions(text, all, w.subjectPhrases)
	inValue := named(found, len(subject))
	exact := exactly(all, wish.Subject)
	switch {
	case exact != nil:
		// The value may name another side of the subject, as in "country: Seafood".
		if r.preference = exact; len(inValue) == 1 && inValue[0].Question == exact.Question && !slices.ContainsFunc(text[len(subject):], w.isDenial) {
			r.preference = inValue[0]
		}
	case len(named(found, 0)) == 1:
		r.preference = found[0].of
	case len(inValue) == 1:
		r.preference = inValue[0]
	case len(found) == 0:
		r.preference = askedAbout(c, all, wish.Subject+" "+wish.Value)
	}
	// A denial that is part of the subject's name, as in "no stairs", denies nothing.
	rest := slices.Clone(text)
	for _, m := range found {
		if m.of == r.preference {
			clear(rest[m.start:m.end])
		}
	}
	absence := r.preference != nil && strings.HasPrefix(nameOf(r.preference), "no_")
	r.denied = !absence && w.onlyDenies(rest[len(subject):]) || exact == nil && !absence && slices.ContainsFunc(rest[:len(subject)], w.isDenial) ||
		absence && slices.Contains(rest, "false")
	if r.preference != nil && len(r.preference.Values) > 0 {
		if r.value = w.valueIn(r.preference, wish.Value); r.value == "" && exact == nil {
			r.value = w.valueIn(r.preference, wish.Subject)
		}
	}
	return r
}

func exactly(all []*domain.Preference, subject string) *domain.Preference {
	folded := fold(subject)
	for _, p := range all {
		if subject == nameOf(p) {
			return p
		}
	}
	for _, p := range all {
		if folded != "" && (folded == fold(nameOf(p)) || folded == fold(p.Key) || folded == fold(p.Text)) {
			return p
		}
	}
	return nil
}

func (w *wording) isDenial(word string) bool { return among(word, w.Denials) }

func (w *wording) onlyDenies(value []string) bool {
	return slices.ContainsFunc(value, w.isDenial) &&
		!slices.ContainsFunc(value, func(word string) bool { return word != "" && !w.isDenial(word) && !among(word, w.Padding) })
}

// askedAbout borrows the offline traveller's vocabulary. It returns nil if the words fit several preferences, or none.
func askedAbout(c *domain.Domain, all []*domain.Preference, text string) *domain.Preference {
	hidden := make([]scenarios.Preference, len(all))
	for i, p := range all {
		hidden[i] = scenarios.Preference{ID: p.Key, Aspect: scenarios.Aspect(p.Aspect), Category: p.Category, Text: p.Text}
	}
	first := hitAmong(c, hidden, text)
	if first < 0 || hitAmong(c, slices.Delete(hidden, first, first+1), text) >= 0 {
		return nil
	}
	return all[first]
}

// hitAmong puts some words to a traveller who has these preferences, all of one aspect, and gives the index of the hit or -1.
func hitAmong(c *domain.Domain, hidden []scenarios.Preference, text string) int {
	if len(hidden) == 0 {
		return -1
	}
	aspect := hidden[0].Aspect
	verdict, err := offline.New().JudgeMessage(context.Background(), env.MessageRequest{
		Text:   "For the " + aspect.Noun() + ", do you want " + strings.ReplaceAll(strings.TrimSpace(text), "_", " ") + "?",
		Domain: c.Terms, Aspects: []scenarios.Aspect{aspect}, Focus: aspect, Hidden: hidden,
	})
	if err != nil || verdict.Outcome != env.Hit {
		return -1
	}
	return slices.IndexFunc(hidden, func(p scenarios.Preference) bool { return p.ID == verdict.Preference })
}

// WishForm helps a person to write a specification. It holds nothing about the traveller.
type WishForm struct {
	Subjects []Subject
	catalog  *domain.Domain
	aspects  []scenarios.Aspect
}

// NewWishForm uses only the scenario's aspects.
func NewWishForm(c *domain.Domain, scenario *scenarios.Scenario) *WishForm {
	return &WishForm{Subjects(c, scenario), c, scenario.Aspects()}
}

// Parse reads "colour red", "rating: 8 to 9" or other words as a wish, in the catalogue's terms if it can.
// If it cannot, the wish keeps the words, and doubt says what is amiss.
func (f *WishForm) Parse(aspect scenarios.Aspect, text string) (wish transcripts.Wish, doubt string) {
	wish = transcripts.Wish{Aspect: string(aspect), Subject: text}
	if i := strings.IndexAny(text, ":="); i >= 0 {
		wish.Subject, wish.Value = strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+1:])
	} else if first, rest, _ := strings.Cut(text, " "); strings.Contains(first, "_") || takesValue(exactly(f.catalog.Of(string(aspect)), first)) {
		wish.Subject, wish.Value = first, strings.TrimSpace(rest)
	}
	switch r := read(f.catalog, wish); {
	case r.denied:
		return wish, "it reads as something that the " + f.catalog.Terms.User + " does not want"
	case r.preference == nil:
		return wish, "it does not name exactly one of the subjects"
	case takesValue(r.preference) && r.value == "" && wish.Value == "":
		return wish, "it needs a value"
	case takesValue(r.preference) && r.value == "":
		return transcripts.Wish{Aspect: wish.Aspect, Subject: nameOf(r.preference), Value: wish.Value}, ""
	default:
		return transcripts.Wish{Aspect: wish.Aspect, Subject: nameOf(r.preference), Value: r.value}, ""
	}
}

func takesValue(p *domain.Preference) bool { return p != nil && len(p.Values) > 0 }

var (
	clauseBreak = regexp.MustCompile(`(?i)[,;+&\n]|\.\s|\s(?:and|but|with)\s`)
	between     = regexp.MustCompile(`(?i)(\d) and (\d)`)
)

// Suggest lists the wishes that notes plainly state, with one value at most for a subject: the latest.
func (f *WishForm) Suggest(notes []transcripts.Note) []transcripts.Wish {
	var wishes []transcripts.Wish
	for _, note := range notes {
		for _, clause := range clauseBreak.Split(between.ReplaceAllString(clip(note.Text, maxNote), "$1 to $2"), -1) {
			for _, wish := range f.statedIn(note.Aspect, clause) {
				wishes = append(slices.DeleteFunc(wishes, func(old transcripts.Wish) bool { return old.Aspect == wish.Aspect && old.Subject == wish.Subject }), wish)
			}
		}
	}
	return wishes[:min(len(wishes), MaxWishes)]
}

// statedIn reads a clause under the note's aspect, or else under the only aspect that it fits.
func (f *WishForm) statedIn(own scenarios.Aspect, clause string) []transcripts.Wish {
	var fitting [][]transcripts.Wish
	for _, aspect := range f.aspects {
		wishes := f.statedFor(aspect, clause)
		if len(wishes) > 0 && aspect == own {
			return wishes
		} else if len(wishes) > 0 {
			fitting = append(fitting, wishes)
		}
	}
	if len(fitting) != 1 {
		return nil
	}
	return fitting[0]
}

func (f *WishForm) statedFor(aspect scenarios.Aspect, clause string) (wishes []transcripts.Wish) {
	w, text := wordingOf(f.catalog), words(clause)
	r := read(f.catalog, transcripts.Wish{Aspect: string(aspect), Subject: clause})
	stated := []*domain.Preference{r.preference}
	if r.preference == nil && !slices.ContainsFunc(text, w.isDenial) {
		stated = named(mentions(text, f.catalog.Of(string(aspect)), w.subjectPhrases), 0)
	}
	for _, p := range stated {
		if p == nil || r.denied {
			continue
		}
		if !takesValue(p) {
			wishes = append(wishes, transcripts.Wish{Aspect: p.Aspect, Subject: nameOf(p)})
		} else if value := w.valueIn(p, clause); slices.Contains(p.Values, value) {
			wishes = append(wishes, transcripts.Wish{Aspect: p.Aspect, Subject: nameOf(p), Value: value})
		}
	}
	return wishes
}
