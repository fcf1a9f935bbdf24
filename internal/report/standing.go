package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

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
			marked := maps.Clone(edition[0].Conditions)
			marked[revision] = shortDigest(sortedKeys(contents)...)
			for _, e := range edition {
				e.Conditions = marked
			}
		}
	}
	return len(contested)
}
