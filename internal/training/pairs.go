package training

import (
	"cmp"
	"context"
	"slices"
)

// pairs gives each attempt at most one worse rival, so there are fewer pairs than attempts.
func pairs(ctx context.Context, attempts []*attempt, minScore float64) (rows []row) {
	rivals, uses := map[uint64][]*attempt{}, map[*attempt]int{}
	for _, a := range attempts {
		rivals[a.game] = append(rivals[a.game], a)
	}
	// The less that luck sets two attempts apart, the more their scores say about their moves.
	closer := func(a, b row) bool {
		return cmp.Or(b.prompt-a.prompt, a.otherSeed()-b.otherSeed(), uses[a.rejected]-uses[b.rejected],
			cmp.Compare(a.rejected.score, b.rejected.score)) < 0
	}
	for _, chosen := range attempts {
		if !chosen.reaches(minScore) || ctx.Err() != nil {
			continue
		}
		var best row
		for _, rival := range rivals[chosen.game] {
			if pair, ok := pairOf(chosen, rival); ok && (best.rejected == nil || closer(pair, best)) {
				best = pair
			}
		}
		if best.rejected != nil {
			rows = append(rows, best)
			uses[best.rejected]++
		}
	}
	return rows
}

func (r row) otherSeed() int {
	if r.chosen.seed == r.rejected.seed {
		return 0
	}
	return 1
}

// pairOf needs a lower score and a turn on which the two moved differently. One that only stopped sooner has none.
func pairOf(chosen, rejected *attempt) (row, bool) {
	if rejected.reaches(chosen.score) {
		return row{}, false
	}
	turns := min(len(chosen.moves), len(rejected.moves))
	if slices.Equal(chosen.moves[:turns], rejected.moves[:turns]) {
		return row{}, false
	}
	shared := opening
	// A turn is shared only with its reply. Under another seed the same search lists other options,
	// and then each side keeps the search with the listing that it really had.
	for shared+2 < min(len(chosen.messages), len(rejected.messages)) &&
		slices.Equal(chosen.messages[shared:shared+2], rejected.messages[shared:shared+2]) {
		shared += 2
	}
	return row{chosen: chosen, rejected: rejected, prompt: shared}, true
}
