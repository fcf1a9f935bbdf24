package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// ViaReplay is the way in of an episode that follows a forfeit of the same attempt.
const ViaReplay = "eval-replay"

// replayedReason is why a forfeit is excluded once its replay has finished.
const replayedReason = "replayed forfeit"

// Forfeiture says why a group's scored episodes forfeited, and what playing forfeits again did to its score.
type Forfeiture struct {
	Causes map[string]int `json:"forfeits_by_cause,omitempty"`
	// Replayed counts the scored episodes that take a forfeit's place, and ScoreBeforeReplays counts the forfeits instead.
	Replayed           int      `json:"replayed,omitempty"`
	ScoreBeforeReplays *float64 `json:"score_before_replays,omitempty"`
}

// causeOf falls back on the end of the reason, where a transcript has no cause.
func causeOf(end *transcripts.End) string {
	if end == nil || end.Forfeit == "" {
		return ""
	}
	_, fault, _ := strings.Cut(end.Forfeit, "as for the last reply, ")
	return fmt.Sprintf("%.80s", cmp.Or(end.Cause, fault, end.Forfeit))
}

// markReplays lets a finished replay take the place of the forfeits before it. Until then the forfeit counts.
func markReplays(episodes []*Episode) {
	isReplay := func(e *Episode) bool { return e.Via == ViaReplay }
	if !slices.ContainsFunc(episodes, isReplay) {
		return
	}
	attempt := func(e *Episode) string {
		if ownStanding(e) != Scored {
			return ""
		}
		return fmt.Sprintln(groupKey(e, false), e.Content, e.Seed, e.Attempt)
	}
	for _, plays := range collect(episodes, attempt) {
		slices.SortFunc(plays, func(a, b *Episode) int { return cmp.Or(prefer(!isReplay(a), !isReplay(b)), earlier(a, b)) })
		first, last := plays[0], plays[len(plays)-1]
		if !isReplay(last) || !first.Forfeit && !isReplay(first) {
			continue
		}
		// Leaving the forfeit's file out of a report must not hide it.
		firstScore := first.Score() * float64(oneIf(!isReplay(first)))
		for _, e := range plays {
			if e.Forfeit && e.ID != last.ID {
				e.Excluded = replayedReason
			} else {
				e.firstScore = &firstScore
			}
		}
	}
}

func measureForfeiture(scored []*Episode, whole bool) Forfeiture {
	f := Forfeiture{Causes: map[string]int{}}
	var before mean
	for _, e := range scored {
		if e.Forfeit {
			f.Causes[e.ForfeitCause]++
		}
		f.Replayed += oneIf(e.firstScore != nil)
		before.add(*cmp.Or(e.firstScore, new(e.Score())))
	}
	// A part of an episode has no first score of its own.
	if f.Replayed > 0 && whole {
		f.ScoreBeforeReplays = before.value()
	}
	return f
}

// causeCounts puts the commonest first.
func (f Forfeiture) causeCounts() []string {
	causes := sortedKeys(f.Causes)
	slices.SortStableFunc(causes, func(a, b string) int { return f.Causes[b] - f.Causes[a] })
	for i, cause := range causes {
		causes[i] = fmt.Sprintf("%s (%d)", cause, f.Causes[cause])
	}
	return causes
}

// fixes says what to try, the first for a cause with any of its words.
var fixes = []struct {
	words  []string
	advice string
}{
	{[]string{"cut off"}, "raise agent.max_tokens"},
	{[]string{"refus"}, "read the refusals with userbench replay, and check any system prompt or guard that the server adds"},
	{[]string{"as text"}, "turn on the server's tool parser, so that written calls arrive as calls"},
	{[]string{"garbled", "conflicting", "unknown tool", "unusable reading", "argument", "choice", "content"},
		"check that the server's tool parser suits the model, or raise agent.reprompts"},
	{[]string{""}, "check that the server has tool calling on, with a parser and a chat template that suit the model"},
}

func (f Forfeiture) advice() string {
	var advice []string
	for _, cause := range sortedKeys(f.Causes) {
		for _, fix := range fixes {
			if slices.ContainsFunc(fix.words, func(word string) bool { return strings.Contains(cause, word) }) {
				advice = append(advice, fix.advice)
				break
			}
		}
	}
	slices.Sort(advice)
	return strings.Join(slices.Compact(advice), "; ")
}

func (g *Group) noteForfeits(note noter) {
	scored := where(g.Records, Standing.scored)
	f, forfeits := measureForfeiture(scored, true), count(scored).Forfeits
	note(2*forfeits > len(scored), "%s forfeited %d of %s, so its score mostly measures whether it could call the tool. "+
		"Causes: %s. To fix it, %s. A changed setting starts a new run; after a fix to the server, "+
		"add --replay-forfeits to the same eval to play those episodes again.",
		g.Label, forfeits, txt.Count(len(scored), "episode"), firstFew(f.causeCounts()), f.advice())
	note(f.Replayed > 0, "%s had another try at %s that it had forfeited, and its score counts the replays. "+
		"With the forfeits as first played, it is %s. Quote both.",
		g.Label, txt.Count(f.Replayed, "episode"), decimal(f.ScoreBeforeReplays))
}
