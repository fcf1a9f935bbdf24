package domain

import (
	"testing"

	"userbench/internal/seeded"
)

func TestRedrawnListingsAreAmbiguous(t *testing.T) {
	c, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	g, err := NewGenerator(c)
	if err != nil {
		t.Fatal(err)
	}
	r := seeded.New("ambiguity")
	var listings, before, after int
	for i := range 600 {
		s := setting{Generator: g, r: r, route: seeded.Pick(r, g.routes), aspect: Aspects[i%len(Aspects)], days: 3}
		var wants []*Want
		for _, p := range s.drawPreferences(2+i%3, nil) {
			wants = append(wants, seeded.Pick(r, s.suitable(p)))
		}
		first := s.list(wants, nil)
		if first == nil {
			continue
		}
		kept := first.ambiguous()
		// The real wants are an explanation too, so the correct options always get a vote.
		e := kept.explainer()
		if e.extend(0, 0, 1<<offerRows-1, [mostWants]offerSet{}); e.votes[0] == 0 || e.votes[1] == 0 || e.votes[2] == 0 {
			t.Errorf("listing %d: the real wants were not found; the votes are %v", i, e.votes)
		}
		if listings++; first.giveaway() > mostGiveaway {
			before++
		} else if kept != first {
			t.Errorf("listing %d was redrawn for no reason", i)
		}
		if kept.giveaway() > mostGiveaway {
			after++
		}
	}
	t.Logf("of %d listings, %d gave too much away at first and %d still do", listings, before, after)
	if before < listings/20 || after > listings/100 {
		t.Error("want over 5% at first, and at most 1% in the end")
	}
}
