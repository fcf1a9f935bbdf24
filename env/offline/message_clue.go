package offline

import (
	"slices"

	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// clue is a word that goes with a subject without naming it. clues.toml explains them.
type clue struct {
	subject *subject
	core    bool
}

// evidence is what one subject's clues add up to.
type evidence struct {
	subject *subject
	seen    []words.ID
	cores   int
	// ended is where the last clue stopped, so that overlapping ones count once.
	ended int
	// first is where the first clue stands.
	first mention
}

func (e evidence) weight() int {
	if e.cores == 0 || e.cores == len(e.seen) && e.cores < 3 {
		return 0
	}
	return e.cores + len(e.seen)
}

// implied returns the subjects that a question describes best without naming them.
func (r *reading) implied(l *lexicon) []mention {
	pool := r.topic
	if len(pool) == 0 {
		pool = r.open
	} else if !r.named && r.focus != "" && !slices.Contains(pool, r.focus) {
		// A word such as "supper" is too weak to rule the focus out.
		pool = append([]scenarios.Aspect{r.focus}, pool...)
	}
	var all []evidence
	offset, pointsBack := 0, r.asks(backward)
	for index, s := range r.sentences {
		if !s.isPlainlyQuestion() && (!pointsBack || !r.besideQuestion(index)) || s.asks(broad) || s.asks(social) || s.has(check) {
			continue
		}
		for _, m := range l.clues.Find(s.words) {
			subject := m.Meaning.subject
			if s.roles[m.Start] == recapping || len(r.among(pool, subject.Of)) == 0 || m.End == m.Start+1 && len(r.among(pool, s.aspectAt(m.Start))) > 0 {
				continue
			}
			i := slices.IndexFunc(all, func(e evidence) bool { return e.subject == subject })
			if i < 0 {
				first := mention{sense: sense{subject, hint}, role: asking, sentence: index, in: s, start: m.Start, end: m.End, described: true}
				i, all = len(all), append(all, evidence{subject: subject, first: first})
			}
			if e, id := &all[i], s.words[m.Start].ID; offset+m.Start >= e.ended && !slices.Contains(e.seen, id) {
				e.seen, e.ended = append(e.seen, id), offset+m.End
				if m.Meaning.core {
					e.cores++
				}
			}
		}
		offset += len(s.words)
	}
	var best []mention
	most := 1
	for _, e := range all {
		if e.weight() > most {
			best, most = nil, e.weight()
		}
		if e.weight() == most {
			e.first.aspects = r.among(pool, e.subject.Of)
			best = append(best, e.first)
		}
	}
	return best
}

// aspectAt returns the id prefixes of the aspects whose name starts at a word.
func (s *sentence) aspectAt(i int) string {
	at, found := slices.BinarySearchFunc(s.names, i, func(m words.Match[aspectName], i int) int { return m.Start - i })
	if !found || s.names[at].Meaning.weak {
		return ""
	}
	return s.names[at].Meaning.prefixes
}
