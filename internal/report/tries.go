package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// program names the outside program that played, by whichever way it came in. It is empty for a person, and for the
// models and scripted agents that we run ourselves, which remember nothing between episodes.
func (e *Episode) program() string {
	seated := e.Player.Kind == transcripts.Script && slices.Contains([]string{"json", "plain", "pipe", "screen"}, e.Via)
	if e.Player.Kind != transcripts.Agent && !seated {
		return ""
	}
	origin, _ := e.Player.Declared()
	return "program " + strconv.Quote(e.Player.Name) + origin
}

// rememberer is whoever carries what the episode showed into later ones, or empty for nobody.
func (e *Episode) rememberer() string { return e.person() + e.program() }

// preview stands for the hidden state that an episode shows before its first turn. Most show none.
func (e *Episode) preview() string {
	switch {
	case e.Conditions["view"] == string(transcripts.Open):
		return "preferences"
	case strings.Contains(e.Conditions["modes"], "history"):
		return fmt.Sprint("history ", e.Seed)
	}
	return ""
}

// markTries decides which tries count, for everyone who remembers. A scenario is remembered under any conditions,
// whether or not that episode counts, and even from one turn in somebody else's.
func markTries(episodes []*Episode) {
	inOrder := where(episodes, func(s Standing) bool { return s != Duplicate })
	slices.SortFunc(inOrder, earlier)
	met := map[[2]string][]*Episode{}
	for _, e := range inOrder {
		for _, who := range append([]string{e.rememberer()}, e.guests...) {
			if key := [2]string{e.Content, who}; who != "" {
				met[key] = append(met[key], e)
			}
		}
	}
	// A group counts as many attempts as it made at every scenario, so that stopping early gives none more weight.
	depth := map[string]int{}
	for key, same := range met {
		if tries := realTries(same); len(tries) > 0 && tries[0].rememberer() == key[1] {
			group, made := groupKey(tries[0], true), min(len(tries), attemptsOf(tries[0]))
			if depth[group] == 0 || made < depth[group] {
				depth[group] = made
			}
		}
	}
	for key, same := range met {
		counted := same[:1]
		if tries := realTries(same); len(tries) > 0 {
			counted = tries[:1]
			if tries[0].program() == key[1] {
				counted = settle(tries, depth[groupKey(tries[0], true)])
			}
		}
		for _, e := range same {
			if e.rememberer() == key[1] && e.Standing.counted() && !slices.Contains(counted, e) {
				e.Standing = Repeat
			}
		}
	}
}

func attemptsOf(e *Episode) int {
	if e.program() == "" {
		return 1
	}
	_, attempts := e.Player.Declared()
	return attempts
}

// realTries leaves out the episodes that were left before any turn, unless one showed what a played one does not.
func realTries(same []*Episode) []*Episode {
	previews := map[string]bool{}
	for _, e := range same {
		if !e.untouched {
			previews[e.preview()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(same), func(e *Episode) bool {
		own := e.preview()
		return e.untouched && (own == "" || len(previews) == oneIf(previews[own]))
	})
}

// settle returns the first n of a program's tries at a scenario, scored so that no other try can have raised them.
func settle(tries []*Episode, n int) []*Episode {
	first := *tries[0]
	group, declared := groupKey(&first, true), attemptsOf(&first)
	counted, extra := slices.Clone(tries[:n]), tries[n:]
	for i, e := range counted {
		void := groupKey(e, true) != group
		for _, rival := range extra {
			if !rival.Started.Before(e.lastPlayed) {
				break
			}
			if groupKey(rival, true) != group {
				void = true
			} else if rival.Standing.counted() && rival.Score() < counted[i].Score() && !slices.Contains(counted, rival) {
				counted[i] = rival
			}
		}
		e = counted[i]
		if declared > 1 {
			e.Attempt = i + 1
		}
		if void && e.Standing.counted() {
			e.Player, e.Conditions = first.Player, first.Conditions
			e.scoreZero()
		}
		// Walking away is no better than finishing. Nor is making the traveller fail after a poor answer.
		// A script in a person's seat can resume, so it has walked away only after a poor answer or to another try.
		left := e.Standing == Unfinished && (e.Player.Kind == transcripts.Agent || len(extra) > 0)
		if left || e.Standing.failed() && slices.ContainsFunc(e.Turns, poorAnswer) {
			e.Standing = Scored
		}
	}
	return counted
}

func poorAnswer(turn Turn) bool { return turn.Choice == env.Answer && turn.Outcome != env.Best }

func (e *Episode) scoreZero() {
	e.Standing, e.Aspects = Scored, slices.Clone(e.Aspects)
	for i := range e.Aspects {
		e.Aspects[i].Score, e.Aspects[i].Weighted = 0, 0
	}
}

// TryNotes words what a reader must know about the tries of outside programs.
func (r *Report) TryNotes() []string {
	firstMet := map[string]*Episode{}
	for _, e := range r.Records {
		met := e.program() != "" && (!e.untouched || e.preview() != "")
		if first := firstMet[e.Content]; met && (first == nil || earlier(e, first) < 0) {
			firstMet[e.Content] = e
		}
	}
	var notes []string
	for _, g := range r.Groups {
		if g.Records[0].program() == "" {
			continue
		}
		note := func(count int, noun, format string) {
			if count > 0 {
				notes = append(notes, fmt.Sprintf(format, g.Name(), txt.Count(count, noun)))
			}
		}
		followed := collect(g.scored, func(e *Episode) string {
			if first := firstMet[e.Content]; first == nil || first.program() == e.program() {
				return ""
			}
			return e.Content
		})
		note(len(followed), "scenario", "%s played %s that another outside agent had met before. "+
			"If they are one agent, renamed or restarted, these are retries and the score does not hold.")
		note(g.Repeats, "episode", "%s has %s left out as a retry. Only the first try at a scenario counts; "+
			"declare attempts for pass@k, and give each agent a name of its own.")
		note(g.LeftEarly, "episode", "%s left %s unfinished. Each is scored as it stands.")
		if attempts := attemptsOf(g.Records[0]); attempts > 1 {
			note(attempts, "attempt", "%s declared %s a scenario. Its score is their mean, and each may have learnt from the others.")
		}
	}
	return notes
}
