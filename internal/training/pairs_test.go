package training

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// played has these messages after the opening. Every other one is a move.
func played(score float64, messages ...uint64) *attempt {
	a := &attempt{score: score, messages: append(make([]uint64, opening), messages...)}
	for i := 0; i < len(messages); i += 2 {
		a.moves = append(a.moves, messages[i])
	}
	return a
}

func TestWhereAPairParts(t *testing.T) {
	chosen := played(1, 1, 2, 3, 4, 5)
	for name, c := range map[string]struct {
		rejected *attempt
		prompt   int
	}{
		"first move":              {played(0, 9, 2, 3), 2},
		"last move":               {played(0, 1, 2, 3, 4, 9), 6},
		"another listing":         {played(0, 1, 9, 3, 4, 8), 2},
		"only the replies differ": {played(0, 1, 9, 3, 4, 5), 0},
		"only stopped sooner":     {played(0, 1, 2, 3), 0},
		"lower only by rounding":  {played(1-1e-15, 9), 0},
	} {
		if pair, _ := pairOf(chosen, c.rejected); pair.prompt != c.prompt {
			t.Errorf("%s: the prompt has %d messages; want %d", name, pair.prompt, c.prompt)
		}
	}
}

func TestPairsAreFewAndTrue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var attempts []*attempt
	for range 300 {
		messages := make([]uint64, 1+2*random.IntN(4))
		for i := range messages {
			messages[i] = random.Uint64N(2)
		}
		a := played(float64(random.IntN(5))/4, messages...)
		a.game = random.Uint64N(20)
		attempts = append(attempts, a)
	}
	rows, chosen := pairs(t.Context(), attempts, 0.5), map[*attempt]bool{}
	for _, r := range rows {
		a, b := r.chosen, r.rejected
		if chosen[a] || a.game != b.game || a.score <= b.score || a.score < 0.5 || r.prompt%2 != 0 ||
			r.prompt >= min(len(a.messages), len(b.messages)) || !slices.Equal(a.messages[:r.prompt], b.messages[:r.prompt]) {
			t.Fatalf("%+v and %+v are paired after %d messages", a, b, r.prompt)
		}
		chosen[a] = true
	}
	if len(rows) < 100 {
		t.Errorf("there are only %d pairs", len(rows))
	}
}

func TestTheFirstRowsHaveEveryField(t *testing.T) {
	bare := row{chosen: played(1, 1), rejected: played(0, 2), prompt: opening}
	late := row{chosen: played(1, 1, 2, 3), rejected: played(0, 1, 2, 4), prompt: opening + 2}
	long := row{chosen: played(1, 1, 2, 3), rejected: played(0, 4, 5, 6), prompt: opening}
	p := Plan{rows: []row{bare, bare, late, bare, long}}
	if p.leadWithEveryField(); !slices.Equal(p.rows, []row{long, late, bare, bare, bare}) {
		t.Errorf("got %v", p.rows)
	}
}
