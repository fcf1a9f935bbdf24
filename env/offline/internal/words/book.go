package words

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// Book finds phrases, each of which stands for a meaning of type T.
//
// Phrases are separated by commas or line ends, and are made of:
//
//	a/b-c   either "a" or "b c"        @name  any member of a word class
//	a?      an optional step           #      any number in digits
//	_       up to 3 other words        __     up to 9 other words
//	^ $     a clause's start or end    x & y  x and y in either order, up to 9 words apart
//
// Words match by stem, but an ending that a phrase spells out is required where it matters:
// "-ed" always, and "-s" or "-ing" in a match of one word. So "noted" is not "note", nor "points" "point".
// A match of one word also takes only that word's own inflections, so "provider" is not "provide".
type Book[T any] struct {
	vocabulary *Vocabulary
	byFirst    map[ID][]*phrase[T]
	steps      map[string][]choice
}

type phrase[T any] struct {
	meaning    T
	steps      []step
	opens, end bool
	// loose lets a phrase of one word match its relatives too.
	loose bool
}

type step struct {
	choices  []choice
	gap      int // words that may be skipped before it
	optional bool
	// firsts holds the first word of each choice.
	firsts sieve
}

// sieve is a set of IDs that may seem to hold more than it does, but never less.
type sieve [4]uint64

func (s *sieve) add(id ID) { s[uint8(id)/64] |= 1 << (uint8(id) % 64) }

func (s *sieve) meets(other *sieve) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

func sieveOf(text []Word) (all sieve) {
	for i := range text {
		all.add(text[i].ID)
		for _, guess := range text[i].guesses {
			all.add(guess)
		}
		if text[i].IsNumber() {
			all.add(anyNumber)
		}
	}
	return all
}

// mayMatch is a cheap test that rules out most phrases whose first word is there.
func (p *phrase[T]) mayMatch(present *sieve) bool {
	for i := 1; i < len(p.steps); i++ {
		if step := &p.steps[i]; !step.optional && !step.firsts.meets(present) {
			return false
		}
	}
	return true
}

// choice is one way to take a step: one or more words in a row.
type choice []wanted

type wanted struct {
	id   ID
	word string
	// ending is "s", "ed" or "ing" if the phrase wrote the word with one.
	ending string
}

const anyNumber ID = -1

const (
	shortGap = 3
	longGap  = 9
	maxSpan  = 64 // the width of Match.used
	// These bound the ways in which one phrase can be tried.
	maxSteps = 12
	maxGaps  = 4
)

// NewBook returns an empty book that shares a vocabulary with others.
func NewBook[T any](vocabulary *Vocabulary) *Book[T] {
	return &Book[T]{vocabulary: vocabulary, byFirst: map[ID][]*phrase[T]{}, steps: map[string][]choice{}}
}

// Add files a list of phrases under one meaning. It stops at the first that is badly written.
func (b *Book[T]) Add(list string, meaning T) error {
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		var err error
		if left, right, both := strings.Cut(text, "&"); both {
			err = cmp.Or(b.add(left+" __ "+right, meaning, false), b.add(right+" __ "+left, meaning, false))
		} else if strings.TrimSpace(text) != "" {
			err = b.add(text, meaning, false)
		}
		if err != nil {
			return fmt.Errorf("the phrase %.60q %w", strings.TrimSpace(text), err)
		}
	}
	return nil
}

// AddRelatives files a word so that any other of its stem matches, as "assembled" does "assembly".
func (b *Book[T]) AddRelatives(word string, meaning T) error { return b.add(word, meaning, true) }

func (b *Book[T]) add(text string, meaning T, loose bool) error {
	p := &phrase[T]{meaning: meaning, loose: loose, steps: make([]step, 0, strings.Count(strings.TrimSpace(text), " ")+1)}
	gap, gaps := 0, 0
	for field := range strings.FieldsSeq(text) {
		switch field {
		case "^":
			p.opens = true
		case "$":
			p.end = true
		case "_":
			gap = shortGap
		case "__":
			gap = longGap
		default:
			field, optional := strings.CutSuffix(field, "?")
			choices, err := b.choices(field)
			if err != nil {
				return err
			}
			gaps += min(gap, 1)
			next := step{choices: choices, gap: gap, optional: optional}
			for _, choice := range next.choices {
				next.firsts.add(choice[0].id)
			}
			p.steps = append(p.steps, next)
			gap = 0
		}
	}
	if len(p.steps) == 0 || p.steps[0].optional {
		return errors.New("does not start with a required word; put one first")
	}
	if len(p.steps) > maxSteps || gaps > maxGaps {
		return fmt.Errorf("is too long; keep to %d words and %d gaps", maxSteps, maxGaps)
	}
	for _, choice := range p.steps[0].choices {
		if filed := b.byFirst[choice[0].id]; len(filed) == 0 || filed[len(filed)-1] != p {
			b.byFirst[choice[0].id] = append(filed, p)
		}
	}
	return nil
}

func (b *Book[T]) choices(field string) ([]choice, error) {
	if known, ok := b.steps[field]; ok {
		return known, nil
	}
	var choices []choice
	seen := map[string]bool{}
	for text := range strings.SplitSeq(field, "/") {
		if seen[text] {
			continue
		}
		seen[text] = true
		if name, isClass := strings.CutPrefix(text, "@"); isClass {
			members := strings.Join(strings.Fields(b.vocabulary.classes[name]), "/")
			if members == "" || strings.Contains(members, "@") {
				return nil, fmt.Errorf("uses %.40q, which is not a class of plain words; list its words under [classes]", text)
			}
			more, err := b.choices(members)
			if err != nil {
				return nil, err
			}
			choices = append(choices, more...)
			continue
		}
		var ids choice
		for word := range strings.SplitSeq(text, "-") {
			switch {
			case word == "#":
				ids = append(ids, wanted{id: anyNumber})
			case !IsPlain(word):
				return nil, fmt.Errorf("holds %.40q; write lower-case words and numbers, with a space between them", word)
			default:
				id := b.vocabulary.add(word)
				ids = append(ids, wanted{id, word, b.vocabulary.endings[word]})
			}
		}
		choices = append(choices, ids)
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return len(b) - len(a) })
	b.steps[field] = choices
	return choices, nil
}

// IsPlain reports whether a word can stand in a phrase: it is all lower-case letters, or all digits.
func IsPlain(word string) bool {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) || unicode.ToLower(r) != r }
	return word != "" && (!strings.ContainsFunc(word, isOther) || strings.Trim(word, "0123456789") == "")
}

// Match is a phrase found at words[Start:End].
type Match[T any] struct {
	Meaning    T
	Start, End int
	used       uint64 // bit i is set if the phrase names the word at Start+i
}

// Uses reports whether the phrase names the word at i, rather than skipping it.
func (m Match[T]) Uses(i int) bool { return i >= m.Start && i < m.End && m.used>>(i-m.Start)&1 == 1 }

// Swallows reports whether m names all of other's words and more, as "child seat" does "seat".
func (m Match[T]) Swallows(other Match[T]) bool {
	return m.Start <= other.Start && other.End <= m.End &&
		(other.used<<(other.Start-m.Start))&^m.used == 0 && bits.OnesCount64(m.used) > bits.OnesCount64(other.used)
}

// Find returns every match, in order of start.
func (b *Book[T]) Find(text []Word) []Match[T] {
	var matches []Match[T]
	present := sieveOf(text)
	for start, word := range text {
		try := func(phrases []*phrase[T]) {
			for _, p := range phrases {
				if p.opens && start > 0 && text[start-1].ID != Break || !p.mayMatch(&present) {
					continue
				}
				if used, ok := p.match(text[start:], p.steps, 0); ok {
					matches = append(matches, Match[T]{p.meaning, start, start + bits.Len64(used), used})
				}
			}
		}
		try(b.byFirst[word.ID])
		for i := 1; i < len(word.guesses); i++ {
			try(b.byFirst[word.guesses[i]])
		}
		if word.IsNumber() {
			try(b.byFirst[anyNumber])
		}
	}
	return matches
}

func (p *phrase[T]) match(text []Word, steps []step, at int) (used uint64, ok bool) {
	if len(steps) == 0 {
		return 0, !p.end || at == len(text) || text[at].ID == Break
	}
	for from := at; from <= at+steps[0].gap && from < len(text); from++ {
		word := &text[from]
		for _, choice := range steps[0].choices {
			// Nearly every choice fails on its first word, and this is the cheap way to see that.
			if id := choice[0].id; id != word.ID && id != anyNumber && word.guesses == nil {
				continue
			}
			if from+len(choice) >= maxSpan || !choice.starts(text[from:], len(p.steps) == 1 && len(choice) == 1 && !p.loose) {
				continue
			}
			if rest, ok := p.match(text, steps[1:], from+len(choice)); ok {
				return rest | (1<<len(choice)-1)<<from, true
			}
		}
	}
	if steps[0].optional {
		return p.match(text, steps[1:], at)
	}
	return 0, false
}

func (c choice) starts(text []Word, alone bool) bool {
	for i, want := range c {
		if i == len(text) || !want.accepts(&text[i], alone) {
			return false
		}
	}
	return true
}

func (want wanted) accepts(word *Word, alone bool) bool {
	switch {
	case word.guesses != nil:
		return slices.Contains(word.guesses, want.id)
	case want.id == anyNumber:
		return word.IsNumber()
	}
	if word.ID != want.id || (alone || want.ending == "ed") && !strings.HasSuffix(word.Text, want.ending) {
		return false
	}
	return !alone || inflects(word.Text, want.word)
}

// inflects reports whether typed is word or a plain form of it, and not just a relative such as "vacation" is of "vacate".
func inflects(typed, word string) bool {
	last := word[len(word)-1:]
	if rest, ok := strings.CutPrefix(typed, word); ok {
		return slices.Contains([]string{"", "s", "es", "d", "ed", "ing"}, rest) || rest == last+"ed" || rest == last+"ing"
	}
	rest, ok := strings.CutPrefix(typed, word[:len(word)-1])
	return ok && (last == "e" && rest == "ing" || last == "y" && (rest == "ies" || rest == "ied"))
}

// Longest drops each match that another swallows. If may is not nil, it says who may swallow whom.
func Longest[T any](matches []Match[T], may func(long, short T) bool) []Match[T] {
	var kept []Match[T]
	from := 0
	for _, m := range matches {
		for matches[from].Start+maxSpan < m.Start {
			from++
		}
		swallowed := false
		for _, other := range matches[from:] {
			if other.Start > m.Start || swallowed {
				break
			}
			swallowed = other.Swallows(m) && (may == nil || may(other.Meaning, m.Meaning))
		}
		if !swallowed {
			kept = append(kept, m)
		}
	}
	return kept
}

// Retag gives a match another meaning.
func Retag[T, U any](m Match[T], meaning U) Match[U] {
	return Match[U]{meaning, m.Start, m.End, m.used}
}
