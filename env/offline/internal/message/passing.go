package message

import "userbench/env/offline/internal/words"

// inPassing reports whether a question takes a phrase for granted and asks about something else.
func (s *sentence) inPassing(found []words.Match[placed], i int) bool {
	m := found[i]
	if s.roles[m.End-1] < leading {
		return false
	}
	return s.proposes || s.endsAt(setting, m.Start) && s.asksBeside(m)
}

// asksBeside reports whether the words near a phrase ask about something concrete of their own.
func (s *sentence) asksBeside(m words.Match[placed]) bool {
	const reach = 12
	for i := max(0, m.Start-reach); i < min(len(s.words), m.End+reach); i++ {
		if (i < m.Start || i > m.End) && s.roles[i] == asking && s.isContent(i) && !s.endsAt(setting, i+1) {
			return true
		}
	}
	return false
}

// isProposal reports whether a sentence offers to book one option, which its other words only describe.
func (s *sentence) isProposal() bool {
	return s.asks(proposal) && s.has(option) && !s.has(choice)
}
