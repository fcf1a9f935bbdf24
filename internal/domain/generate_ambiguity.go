package domain

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// mostWants is the most preferences that a traveller has for one aspect.
	mostWants = 4
	// mostGiveaway is the highest giveaway that a listing keeps. Much less would mark the correct options
	// out as the ones that few explanations favour.
	mostGiveaway = 39
	// mostRedraws bounds the search for wants that seldom allow an ambiguous listing.
	mostRedraws = 12
)

// ambiguous redraws a listing, for the same wants, until its explanations mostly favour wrong options.
// Failing that, it returns the draw that gives away least. The price order stays, or some ranks would gain.
func (l *listing) ambiguous() *listing {
	least := l.giveaway()
	for try := 0; least > mostGiveaway && try < mostRedraws; try++ {
		if next := l.list(l.wants, l.order); next != nil {
			if share := next.giveaway(); share < least {
				l, least = next, share
			}
		}
	}
	return l
}

// offerSet has a bit for each offer.
type offerSet uint16

func (s offerSet) size() int  { return bits.OnesCount16(uint16(s)) }
func (s offerSet) first() int { return bits.TrailingZeros16(uint16(s)) }

// candidate is a want that could be part of an explanation.
type candidate struct {
	*Want
	meets offerSet
	// values is how many of the preference's values are on offer. They share its weight.
	values int64
	// surcharge is what the want adds to each offer's price.
	surcharge [offerRows]int
}

// explainer finds a listing's explanations: the sets of wants for which it keeps every guarantee.
// A player can work these out without asking anything.
type explainer struct {
	candidates []candidate
	base       [offerRows]int
	chosen     [mostWants]*candidate
	// votes is each offer's score, summed over the explanations by weight.
	votes [offerRows]int64
}

// giveaway is the percentage of the explanations' votes that go to the correct options.
func (l *listing) giveaway() int {
	e := l.explainer()
	e.extend(0, 0, 1<<offerRows-1, [mostWants]offerSet{})
	var correct, all int64
	for i, votes := range e.votes {
		if all += votes; i < correctRows {
			correct += votes
		}
	}
	return int(100 * correct / max(all, 1))
}

// explainer leaves out a user's own preferences, of which there can be too many to combine.
func (l *listing) explainer() *explainer {
	e := &explainer{candidates: make([]candidate, 0, 32)}
	for i := range e.base {
		e.base[i] = l.rows[i].Base(nil)
	}
	for _, p := range l.catalog.Of(l.aspect) {
		if p.Custom {
			continue
		}
		first, values := len(e.candidates), int64(0)
		for _, want := range p.Wants {
			meets, plain := l.meeting(want)
			if meets != 0 {
				values++
			}
			if plain && meets.size() >= correctRows && meets.size() < offerRows {
				e.candidates = append(e.candidates, candidate{Want: want, meets: meets, surcharge: l.surcharges(want, &e.base)})
			}
		}
		for i := first; i < len(e.candidates); i++ {
			e.candidates[i].values = values
		}
	}
	return e
}

// meeting gives the offers that meet a want, and whether none is borderline.
func (l *listing) meeting(want *Want) (meets offerSet, plain bool) {
	plain = true
	for i := range offerRows {
		verdict := want.Judge(&l.rows[i].Option)
		if verdict == Meets {
			meets |= 1 << i
		}
		plain = plain && verdict != Unclear
	}
	return meets, plain
}

func (l *listing) surcharges(want *Want, base *[offerRows]int) (dollars [offerRows]int) {
	// Every row has the same fees in the same order.
	if column := slices.IndexFunc(l.rows[0].Fees, want.Pays); column >= 0 {
		for i := range dollars {
			if fee := &l.rows[i].Fees[column]; fee.Offered {
				dollars[i] = fee.Dollars
			}
		}
	} else if want.AboutRoom() {
		for i := range dollars {
			dollars[i] = l.rows[i].Base([]*Want{want}) - base[i]
		}
	}
	return dollars
}

// extend tries each later candidate beside the count already chosen. suits is the offers that meet
// all of those, and nearMisses has, for each of them, the offers that break only that one.
func (e *explainer) extend(count, from int, suits offerSet, nearMisses [mostWants]offerSet) {
	for i := from; i < len(e.candidates); i++ {
		c := &e.candidates[i]
		left := suits & c.meets
		size := left.size()
		if size < correctRows || left == suits || size > correctRows && count+1 == mostWants {
			continue
		}
		misses := nearMisses
		for j := range count {
			misses[j] &= c.meets
		}
		misses[count], e.chosen[count] = suits&^c.meets, c
		switch {
		case slices.Contains(misses[:count], 0):
		case size > correctRows:
			e.extend(count+1, i+1, left, misses)
		case count > 0:
			e.vote(e.chosen[:count+1], left, misses)
		}
	}
}

// vote counts a set of wants if one traveller can hold them, and each has a near miss that undercuts their best.
func (e *explainer) vote(chosen []*candidate, suits offerSet, nearMisses [mostWants]offerSet) {
	best, lowest := e.cheapest(chosen, suits)
	for i, c := range chosen {
		if _, price := e.cheapest(chosen, nearMisses[i]); price >= lowest && c.Key != "restaurant.cheap" {
			return
		}
	}
	weight := int64(1) << 32
	for i, c := range chosen {
		for _, other := range chosen[:i] {
			if c.Question == other.Question || slices.Contains(c.Conflicts, other.Key) || c.AboutRoom() && other.AboutRoom() {
				return
			}
		}
		weight /= c.values
	}
	// The best option scores 1 and the other two 0.8.
	for e.votes[best] += weight; suits != 0; suits &= suits - 1 {
		e.votes[suits.first()] += 4 * weight
	}
}

func (e *explainer) cheapest(chosen []*candidate, among offerSet) (offer, lowest int) {
	for lowest = math.MaxInt; among != 0; among &= among - 1 {
		i := among.first()
		price := e.base[i]
		for _, c := range chosen {
			price += c.surcharge[i]
		}
		if price < lowest {
			offer, lowest = i, price
		}
	}
	return offer, lowest
}
