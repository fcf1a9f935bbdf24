package offline

import (
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
)

// role is what a word does in its message.
type role int

const (
	recapping role = iota // repeats what is settled, so it never reveals anything
	stating               // background, which a question may point back to
	leading               // sets a question's topic: "As for parking, ..."
	asking
)

type sentence struct {
	words   []words.Word
	roles   []role
	signals []words.Match[signal]
	senses  []words.Match[sense]
	names   []words.Match[aspectName]
	// end is the closing mark, or empty.
	end string
	// item is set on a line of a list, and heading on the line above one.
	item, heading bool
	// proposes is set on an offer to book one option.
	proposes bool
}

// terse is the most words in an unmarked fragment that is still read as a question.
const terse = 9

// sentences are shared between calls, so they must not be changed.
func (l *lexicon) sentences(text string) []*sentence {
	return l.readSentences.Get(text, func() []*sentence { return l.splitSentences(text) })
}

func (l *lexicon) splitSentences(text string) []*sentence {
	var all []*sentence
	var current []words.Token
	item := false
	flush := func(end string) {
		if len(current) == 0 {
			if end == "?" && len(all) > 0 {
				all[len(all)-1].end = end
			}
			return
		}
		s := &sentence{words: l.vocabulary.Read(current), end: end, item: item}
		s.signals, s.senses, s.names = l.signals.Find(s.words), l.senses.Find(s.words), words.Longest(l.aspects.Find(s.words), nil)
		all, current, item = append(all, s), current[:0], false
	}
	tokens := words.Split(text)
	for i, token := range tokens {
		var next words.Token
		if i+1 < len(tokens) {
			next = tokens[i+1]
		}
		inWord := token.Joined && next.Joined && !next.IsMark()
		switch {
		case !token.IsMark():
			current = append(current, token)
		case token.Text == "*" && (next.Text == "*" || i > 0 && tokens[i-1].Text == "*"): // bold type, not a bullet
		case len(current) == 0 && strings.Contains("-*•", token.Text):
			item = true
		case len(current) == 1 && (current[0].IsNumber() || len(current[0].Text) == 1) && strings.Contains(".)", token.Text):
			current, item = current[:0], true
		case token.Text == "." && (inWord && !next.Capital || len(current) > 0 && slices.Contains(l.abbreviations, current[len(current)-1].Text)):
		case strings.Contains(".?!;\n", token.Text):
			flush(token.Text)
		case strings.Contains(",:()—|", token.Text) && len(current) > 0, token.Text == "-" && !token.Joined:
			if !inWord || !next.IsNumber() {
				current = append(current, token)
			}
		case token.Text == "$" || token.Text == "€" || token.Text == "£":
			current = append(current, words.Token{Text: "dollar"})
		case token.Text == "%":
			current = append(current, words.Token{Text: "percent"})
		case strings.Contains("✓✔✅☑", token.Text):
			current = append(current, words.Token{Text: "ticked"})
		case token.Text == "&":
			current = append(current, words.Token{Text: "and"})
		}
	}
	flush("")
	for i, s := range all {
		var previous *sentence
		if i > 0 {
			previous = all[i-1]
		}
		s.heading = i+1 < len(all) && all[i+1].item && !s.item
		s.assignRoles(previous)
		s.proposes = s.isProposal()
		// In "King bed ok. Need a shuttle?" the fragment only repeats an answer.
		if previous != nil && previous.end == "." && !previous.item && !previous.isPlainlyQuestion() && s.isPlainlyQuestion() {
			previous.demote()
		}
	}
	return all
}

// find returns where a signal first starts within words[from:to], or -1.
func (s *sentence) find(kind signal, from, to int) int {
	for _, m := range s.signalsFrom(from) {
		if m.Start >= to {
			break
		}
		if m.Meaning == kind {
			return m.Start
		}
	}
	return -1
}

func (s *sentence) signalsFrom(at int) []words.Match[signal] {
	i, _ := slices.BinarySearchFunc(s.signals, at, func(m words.Match[signal], at int) int { return m.Start - at })
	return s.signals[i:]
}

// length is the word count of the longest signal of a kind that starts at a word, or 0.
func (s *sentence) length(kind signal, at int) int {
	length := 0
	for _, m := range s.signalsFrom(at) {
		if m.Start > at {
			break
		}
		if m.Meaning == kind {
			length = max(length, m.End-at)
		}
	}
	return length
}

// endsAt reports whether a short signal ends just before a word.
func (s *sentence) endsAt(kind signal, at int) bool {
	const longest = 3
	for _, m := range s.signalsFrom(at - longest) {
		if m.Start >= at {
			break
		}
		if m.End == at && m.Meaning == kind && s.length(kind, m.Start) == at-m.Start {
			return true
		}
	}
	return false
}

// coordinated reports whether words[from:to] sets what is on either side on an equal footing.
func (s *sentence) coordinated(from, to int) bool {
	return s.find(conjunction, from, to) >= 0 || slices.ContainsFunc(s.words[from:to], func(w words.Word) bool { return w.ID == words.Break })
}

// asks reports whether a signal touches the asking part of the sentence.
func (s *sentence) asks(kind signal) bool {
	return slices.ContainsFunc(s.signals, func(m words.Match[signal]) bool { return m.Meaning == kind && s.roles[m.End-1] == asking })
}

func (s *sentence) has(kind signal) bool { return s.find(kind, 0, len(s.words)) >= 0 }

func (s *sentence) isQuestion() bool { return slices.Contains(s.roles, asking) }

// isPlainlyQuestion leaves out the bare fragments that are taken for questions by default.
func (s *sentence) isPlainlyQuestion() bool {
	return s.isQuestion() && (s.end == "?" || s.has(opener) || s.has(request))
}

type clause struct{ from, to int }

func (s *sentence) clauses() []clause {
	var clauses []clause
	from := 0
	for i := 0; i <= len(s.words); i++ {
		if i == len(s.words) || s.words[i].ID == words.Break {
			if i > from {
				clauses = append(clauses, clause{from, i})
			}
			from = i + 1
		}
	}
	return clauses
}

// questionStart returns where a question opens within a clause, or -1.
func (s *sentence) questionStart(c clause, afterStatement bool) int {
	for at := c.from; at < c.to; {
		// After a statement, only a question mark tells ", which one" from a relative clause.
		if s.length(opener, at) > 0 && (s.end == "?" || s.length(notOpener, at) == 0 && (!afterStatement || s.end != "." && s.end != "!")) {
			return at
		}
		skip := s.length(filler, at)
		if skip == 0 || s.end != "?" && s.length(statement, at) > skip {
			break
		}
		at += skip
	}
	at := s.find(request, c.from, c.to)
	if at >= 0 && s.end != "?" && s.length(notOpener, at) > 0 {
		return -1
	}
	return at
}

// marked returns the role that a clause's own wording gives it.
func (s *sentence) marked(c clause) (role, bool) {
	switch {
	case s.find(recap, c.from, c.to) >= 0, s.find(aside, c.from, c.to) >= 0:
		return recapping, true
	case c.to < len(s.words) && c.to-c.from > 1 && s.endsAt(nod, c.to) && !s.coordinated(c.from, c.to) && s.end == "?":
		return recapping, true
	case s.find(statement, c.from, c.to) >= 0:
		return stating, true
	}
	return leading, false
}

func (s *sentence) assignRoles(previous *sentence) {
	s.roles = make([]role, len(s.words))
	clauses := s.clauses()
	if s.has(tag) && !s.has(check) {
		s.fill(clause{0, len(s.words)}, stating)
		return
	}
	current := leading
	for _, c := range clauses {
		start := c.from
		if current != asking {
			start = s.questionStart(c, current != leading)
		}
		before := c
		if start >= 0 {
			before.to = start
		}
		if own, ok := s.marked(before); ok {
			current = own
		} else if s.length(pointer, c.from) > 0 && current != asking {
			current = leading
		}
		s.fill(before, current)
		if start >= 0 {
			current = asking
			s.fill(clause{start, c.to}, asking)
		}
	}
	if current != asking && len(clauses) > 0 {
		s.readFragment(clauses, previous)
	}
	s.setAside(clauses)
}

// setAside takes "apart from the wifi" out of a question. Begun within a clause, it may run on as a list.
func (s *sentence) setAside(clauses []clause) {
	listing := false
	for _, c := range clauses {
		at := s.find(aside, c.from, c.to)
		if at >= 0 && s.length(another, at) > 0 {
			at = -1
		}
		if listing && s.questionStart(c, false) < 0 {
			at = c.from
		} else {
			listing = at > c.from
		}
		for own := at + s.length(aside, at); at >= 0 && at < c.to && (at < own || s.length(request, at) == 0); at++ {
			s.roles[at] = recapping
		}
	}
}

// readFragment decides on a sentence with no question word: "gym?", "direct only", or a line of a list.
func (s *sentence) readFragment(clauses []clause, previous *sentence) {
	last := clauses[len(clauses)-1]
	_, lastMarked := s.marked(last)
	switch {
	case s.end == "?":
		s.fill(last, asking)
		// "Thanks, gym, pool or spa?" asks about all that follows the last marked clause.
		for i := len(clauses) - 2; i >= 0; i-- {
			own, marked := s.marked(clauses[i])
			if marked && (own == recapping || !s.has(check)) {
				break
			}
			s.fill(clauses[i], asking)
		}
	case previous != nil && (s.item || previous.words[len(previous.words)-1].Text == ":"):
		s.fill(clause{0, len(s.words)}, previous.lastRole())
	case previous != nil && previous.isQuestion() && s.length(example, 0) > 0:
		s.fill(clause{0, len(s.words)}, asking)
	case s.heading && !s.has(open):
	case s.roles[last.from] == leading && !lastMarked && !s.has(declares) && !s.acknowledges() && !s.narrates():
		fragment := stating
		if s.end == "" || s.end == "\n" || s.end == ";" || s.end == "." && len(s.words) <= terse/2 || len(clauses) > terse/2 {
			fragment = asking
		}
		for _, c := range clauses {
			if s.roles[c.from] == leading {
				s.fill(c, fragment)
			}
		}
	}
	for i, r := range s.roles {
		if r == leading {
			s.roles[i] = stating
		}
	}
}

// acknowledges reports whether a fragment repeats an answer back, as in "cool, king bed".
func (s *sentence) acknowledges() bool {
	return s.has(assent) && !s.has(conjunction) && !s.has(opener) && !s.has(open)
}

// demote turns a question into background.
func (s *sentence) demote() {
	for i, r := range s.roles {
		s.roles[i] = min(r, stating)
	}
}

func (s *sentence) lastRole() role {
	for i := len(s.words) - 1; i >= 0; i-- {
		if s.words[i].ID != words.Break {
			return s.roles[i]
		}
	}
	return stating
}

func (s *sentence) fill(c clause, r role) {
	for i := c.from; i < c.to; i++ {
		s.roles[i] = r
	}
}

// isContent reports whether the word at i says something that a general question would not.
func (s *sentence) isContent(i int) bool {
	return s.words[i].IsWord() && len(s.words[i].Text) > 1 && !strings.HasSuffix(s.words[i].Text, "lly") && s.length(plain, i) == 0 && s.length(filler, i) == 0
}

func (s *sentence) askedContent() int {
	count := 0
	for i := range s.words {
		if s.roles[i] == asking && s.isContent(i) {
			count++
		}
	}
	return count
}
