package report

import (
	"cmp"
	"slices"

	"userbench/internal/loss"
	"userbench/scenarios"
)

// Losses are points by cause, on the scale of the score. Every cause has an entry.
type Losses map[loss.Cause]float64

// WastedTurns are the turns of an average episode, by kind of waste. Every kind has an entry.
type WastedTurns map[loss.Waste]float64

// lossSums adds up weighted losses, indexed by cause.
type lossSums [len(loss.Causes) + 1]float64

// add gives each episode an equal share of the weight, and each aspect an equal share of its episode's.
func (s *lossSums) add(episodes []*Episode, weight float64) {
	for _, e := range episodes {
		for _, aspect := range e.Aspects {
			s[aspect.Cause] += weight * (1 - aspect.Score) / float64(len(episodes)*len(e.Aspects))
		}
	}
}

func (s *lossSums) over(n int) Losses {
	losses := make(Losses, len(loss.Causes))
	for _, cause := range loss.Causes {
		losses[cause] = tidy(s[cause] / float64(n))
	}
	return losses
}

// measureLosses is nil where there is no score: with no episodes, or in a slice by preference.
func measureLosses(episodes []*Episode) Losses {
	if len(episodes) == 0 || len(episodes[0].Aspects) == 0 {
		return nil
	}
	var sums lossSums
	sums.add(episodes, 1)
	return sums.over(1)
}

// lossGap is A's losses minus B's, with the weights of a comparison: the same for each scenario that both finished.
func lossGap(ofA, ofB map[string][]*Episode) Losses {
	var sums lossSums
	shared := 0
	for _, content := range sortedKeys(ofA) {
		if len(ofB[content]) > 0 {
			sums.add(ofA[content], 1)
			sums.add(ofB[content], -1)
			shared++
		}
	}
	return sums.over(shared)
}

func measureWaste(episodes []*Episode, whole bool) WastedTurns {
	if len(episodes) == 0 || !whole {
		return nil
	}
	wasted := make(WastedTurns, len(loss.Wastes))
	for _, kind := range loss.Wastes {
		wasted[kind] = tidy(meanWaste(episodes, kind))
	}
	return wasted
}

// wasteGap is A's wasted turns minus B's, weighted as in lossGap.
func wasteGap(ofA, ofB map[string][]*Episode) WastedTurns {
	var gaps [len(loss.Wastes) + 1]mean
	for _, content := range sortedKeys(ofA) {
		if len(ofB[content]) == 0 {
			continue
		}
		for _, kind := range loss.Wastes {
			gaps[kind].add(meanWaste(ofA[content], kind) - meanWaste(ofB[content], kind))
		}
	}
	gap := make(WastedTurns, len(loss.Wastes))
	for _, kind := range loss.Wastes {
		gap[kind] = *gaps[kind].value()
	}
	return gap
}

func meanWaste(episodes []*Episode, kind loss.Waste) float64 {
	var turns float64
	for _, e := range episodes {
		turns += float64(e.Wasted[kind])
	}
	return turns / float64(len(episodes))
}

// LostPart is one part of a scored episode that lost points.
type LostPart struct {
	Episode *Episode
	Aspect  scenarios.Aspect
	// Lost is what the part took off the episode's score, or off the slice's in a breakdown by aspect.
	Lost float64
	// Turn is the one that matters, from 1. It is 0 for an episode with no turns.
	Turn int
	// Preference is the text of the one that was broken, if that is known.
	Preference string
}

// LostTo lists the parts behind one of the group's Losses, the costliest first. An episode may have several.
func (g *Group) LostTo(cause loss.Cause) []LostPart {
	var parts []LostPart
	for _, e := range g.scored {
		for _, aspect := range e.Aspects {
			if aspect.Cause == cause {
				parts = append(parts, LostPart{
					Episode: e, Aspect: aspect.Aspect, Lost: tidy((1 - aspect.Score) / float64(len(e.Aspects))),
					Turn: int(aspect.CauseTurn), Preference: aspect.Broken,
				})
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b LostPart) int { return cmp.Compare(b.Lost, a.Lost) })
	return parts
}
