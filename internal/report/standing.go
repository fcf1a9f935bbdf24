package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Standing is how an episode counts. Each has exactly one.
type Standing string

// Only Scored episodes enter the metrics. Errored and Unfinished ones also count as zero in the second score.
const (
	Scored     Standing = "scored"
	Errored    Standing = "errored"
	Unfinished Standing = "unfinished"
	Mixed      Standing = "mixed"
	Excluded   Standing = "excluded"
	Duplicate  Standing = "duplicate"
	// Repeat is a later try, by a person or an outside program, at a scenario that they had met.
	Repeat Standing = "repeat"
)

func (s Standing) scored() bool  { return s == Scored }
func (s Standing) failed() bool  { return s == Errored || s == Unfinished }
func (s Standing) counted() bool { return s == Scored || s.failed() }

// Counts accounts for every episode. The first seven fields add up to all of them.
type Counts struct {
	Episodes   int `json:"episodes"`
	Errors     int `json:"errors"`
	Unfinished int `json:"unfinished"`
	Mixed      int `json:"mixed"`
	Excluded   int `json:"excluded"`
	Duplicates int `json:"duplicates"`
	Repeats    int `json:"repeats"`

	ExcludedBy map[string]int `json:"excluded_by_reason,omitempty"`
	// These are among the scored episodes. ViaJSON counts people's only, piped prose included.
	Forfeits    int `json:"forfeits"`
	UserChanged int `json:"user_changed"`
	ViaJSON     int `json:"human_via_json"`
	// LeftEarly counts the tries that an outside program did not finish, which are scored as they stand.
	LeftEarly int `json:"left_early"`
}

func count(episodes []*Episode) Counts {
	c := Counts{ExcludedBy: map[string]int{}}
	places := map[Standing]*int{
		Scored: &c.Episodes, Errored: &c.Errors, Unfinished: &c.Unfinished, Mixed: &c.Mixed,
		Excluded: &c.Excluded, Duplicate: &c.Duplicates, Repeat: &c.Repeats,
	}
	for _, e := range episodes {
		*places[e.Standing]++
		switch e.Standing {
		case Excluded:
			c.ExcludedBy[e.Excluded]++
		case Scored:
			c.Forfeits += oneIf(e.Forfeit)
			c.LeftEarly += oneIf(e.Status != transcripts.Finished)
			c.UserChanged += oneIf(e.UserChanged)
			c.ViaJSON += oneIf(e.person() != "" && (e.Via == "json" || e.Via == "pipe"))
		}
	}
	return c
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func ownStanding(e *Episode) Standing {
	switch {
	case e.Excluded != "":
		return Excluded
	case e.Mixed:
		return Mixed
	case e.Status == transcripts.Errored:
		return Errored
	case e.Status == transcripts.Unfinished:
		return Unfinished
	}
	return Scored
}

// assignStandings gives every episode its standing. No choice in it favours a higher score, or looks at the order of the files.
func assignStandings(episodes []*Episode) {
	for _, e := range episodes {
		e.Standing = ownStanding(e)
	}
	finished := func(e *Episode) bool { return e.Status == transcripts.Finished }
	// progress ranks failures only, since how long a finished episode ran says something of its score.
	progress := func(e *Episode) int { return len(e.Turns) * oneIf(!finished(e)) }
	fuller := func(a, b *Episode) int {
		return cmp.Or(prefer(finished(a), finished(b)), progress(b)-progress(a), prefer(a.Attempt > 0, b.Attempt > 0), earlier(a, b))
	}

	copies := collect(episodes, func(e *Episode) string { return e.ID })
	for _, same := range copies {
		// An exclusion holds even if an older copy lacks it.
		slices.SortFunc(same, func(a, b *Episode) int { return cmp.Or(prefer(a.Excluded != "", b.Excluded != ""), fuller(a, b)) })
		for _, e := range same[1:] {
			e.Standing = Duplicate
		}
	}

	reruns := collect(episodes, func(e *Episode) string {
		if e.rememberer() != "" || !e.Standing.counted() {
			return ""
		}
		return groupKey(e, false) + e.Content + " " + strconv.FormatInt(e.Seed, 10) + " " + strconv.Itoa(max(e.Attempt, 1))
	})
	for _, same := range reruns {
		slices.SortFunc(same, fuller)
		for _, e := range same[1:] {
			e.Standing = Duplicate
		}
	}

	markTries(episodes)
}

// prefer sorts true before false.
func prefer(a, b bool) int { return oneIf(b) - oneIf(a) }

func earlier(a, b *Episode) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Path, b.Path))
}

// collect sorts episodes into lists by key, keeping their order. An empty key leaves one out.
func collect(episodes []*Episode, key func(*Episode) string) map[string][]*Episode {
	lists := map[string][]*Episode{}
	for _, e := range episodes {
		if k := key(e); k != "" {
			lists[k] = append(lists[k], e)
		}
	}
	return lists
}

func groupKey(e *Episode, byPerson bool) string {
	name := e.Player.Name
	if e.person() != "" && !byPerson {
		name = ""
	}
	return strconv.Quote(string(e.Player.Kind)) + strconv.Quote(name) + e.Conditions.key()
}

// markRevisions keeps apart the contents of any scenario id that has several, and returns the number of such ids.
// A group that holds two contents of an id is split: the one met first stays with the group's other scenarios.
func markRevisions(episodes []*Episode) int {
	name := func(e *Episode) string { return strconv.Quote(e.Conditions["suite"]) + e.Scenario }
	contested := map[string]bool{}
	for id, same := range collect(episodes, name) {
		if slices.ContainsFunc(same, func(e *Episode) bool { return e.Content != same[0].Content }) {
			contested[id] = true
		}
	}
	if len(contested) == 0 {
		return 0
	}
	for _, group := range collect(episodes, func(e *Episode) string { return groupKey(e, false) }) {
		slices.SortFunc(group, earlier)
		met := map[string][]string{}
		for _, edition := range collect(group, func(e *Episode) string {
			if !slices.Contains(met[e.Scenario], e.Content) {
				met[e.Scenario] = append(met[e.Scenario], e.Content)
			}
			return strconv.Itoa(slices.Index(met[e.Scenario], e.Content))
		}) {
			contents := map[string]bool{}
			for _, e := range edition {
				if contested[name(e)] {
					contents[e.Content] = true
				}
			}
			if len(contents) == 0 {
				continue
			}
			marked := edition[0].Conditions.with(revision, shortDigest(sortedKeys(contents)...))
			for _, e := range edition {
				e.Conditions = marked
			}
		}
	}
	return len(contested)
}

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
			e.Standing, e.Aspects = Scored, slices.Clone(e.Aspects)
			for n := range e.Aspects {
				e.Aspects[n].Score, e.Aspects[n].Weighted = 0, 0
			}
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
