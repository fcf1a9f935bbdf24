package domain

import (
	"math/rand/v2"
	"slices"
)

const (
	mostWants    = 4
	mostSuitable = 3
	// An option scores 5 points if it is the best, and 4 if it only suits.
	bestPoints, suitablePoints = 5, 4

	// Ceilings are in millionths. A listing above the wanted one is redrawn for a while, and above the highest always.
	million        = 1_000_000
	wantedCeiling  = 165_000
	highestCeiling = 200_000
)

// traveller is a set of wants that could be behind a listing.
type traveller struct {
	wants [mostWants]uint8
	// weight gives each subject the same chance, however many of its values are on offer.
	weight int64
	kind   int
}

// kind is the travellers who agree on which offers suit, and on the best.
type kind struct {
	suits offerSet
	best  int
	// natural is the sum of its travellers' weights, and weight its chance once the crowd is balanced.
	natural, weight int64
}

// crowd is every traveller who could be behind a listing: one to three offers suit them, one of those is strictly
// the cheapest, and each of their preferences is the only fault of some offer.
type crowd struct {
	*listing
	travellers []traveller
	kinds      []kind
	kindOf     map[uint32]int
	ceiling    int64

	base       [offerCount]int
	surcharges [][offerCount]int
	// clashes has, for each candidate, a bit for each that no traveller has beside it.
	clashes []uint64
	shares  []int64
}

func (l *listing) crowd() *crowd {
	n := len(l.candidates)
	c := &crowd{listing: l, kindOf: map[uint32]int{}}
	c.surcharges, c.clashes, c.shares = make([][offerCount]int, n), make([]uint64, n), make([]int64, n)
	for i := range c.base {
		c.base[i] = l.options[i].Base(nil)
	}
	for i, one := range l.candidates {
		for j, other := range l.candidates {
			if one.Question == other.Question {
				c.shares[i]++
			}
			if one.Question == other.Question || one.Excludes(other.Preference) || one.AboutVariant() && other.AboutVariant() {
				c.clashes[i] |= 1 << j
			}
		}
		for offer := 0; offer < offerCount && one.AffectsPrice(); offer++ {
			price, _ := l.options[offer].Price([]*Want{one.Want})
			c.surcharges[i][offer] = price - c.base[offer]
		}
	}
	c.extend(partial{suits: allOffers}, 0)
	return c
}

// partial is a traveller who has some of their wants.
type partial struct {
	wants [mostWants]uint8
	count int
	suits offerSet
	// nearMisses has, for each want, the offers that break only that one.
	nearMisses [mostWants]offerSet
	barred     uint64
}

// extend tries each candidate from an index on as the next want.
func (c *crowd) extend(so partial, from int) {
	for i := from; i < len(c.candidates); i++ {
		meets := c.candidates[i].meets
		left := so.suits & meets
		last := so.count+1 == c.count
		if so.barred>>i&1 == 1 || left == 0 || left == so.suits || last && left.size() > mostSuitable {
			continue
		}
		next := so
		for j := range so.count {
			next.nearMisses[j] &= meets
		}
		if slices.Contains(next.nearMisses[:so.count], 0) {
			continue
		}
		next.wants[so.count], next.nearMisses[so.count] = uint8(i), so.suits&^meets
		next.count++
		next.suits = left
		next.barred |= c.clashes[i]
		if last {
			c.admit(&next)
		} else {
			c.extend(next, i+1)
		}
	}
}

func (c *crowd) admit(whole *partial) {
	wants := whole.wants[:whole.count]
	best, lowest, tied := 0, largest*Unit, false
	for among := whole.suits; among != 0; among &= among - 1 {
		offer := among.first()
		price := c.base[offer]
		for _, want := range wants {
			price += c.surcharges[want][offer]
		}
		if price < lowest {
			best, lowest, tied = offer, price, false
		} else if price == lowest {
			tied = true
		}
	}
	if tied {
		return
	}
	key := uint32(whole.suits)<<4 | uint32(best)
	index, known := c.kindOf[key]
	if !known {
		index = len(c.kinds)
		c.kindOf[key] = index
		c.kinds = append(c.kinds, kind{suits: whole.suits, best: best})
	}
	weight := int64(1) << 22
	for _, want := range wants {
		weight = max(weight/c.shares[want], 1)
	}
	c.kinds[index].natural += weight
	c.travellers = append(c.travellers, traveller{wants: whole.wants, weight: weight, kind: index})
}

// expected gives each offer's points, summed over the kinds by weight, and the sum of the weights.
func (c *crowd) expected() (points [offerCount]int64, total int64) {
	for i := range c.kinds {
		k := &c.kinds[i]
		total += k.weight
		points[k.best] += (bestPoints - suitablePoints) * k.weight
		for among := k.suits; among != 0; among &= among - 1 {
			points[among.first()] += suitablePoints * k.weight
		}
	}
	return points, total
}

// balance weights the kinds until the offers' expected scores are nearly equal, and returns the highest, rounded up.
func (c *crowd) balance() int64 {
	const rounds, scale, closeEnough = 60, 1 << 28, 104
	if len(c.kinds) == 0 {
		return million
	}
	var natural int64
	for _, k := range c.kinds {
		natural += k.natural
	}
	for i := range c.kinds {
		c.kinds[i].weight = max(c.kinds[i].natural*(scale>>8)/natural<<8, 1)
	}
	for round := 0; ; round++ {
		points, total := c.expected()
		var sum, covered int64
		for _, own := range points {
			sum += own
			covered += min(own, 1)
		}
		highest, mean := slices.Max(points[:]), sum/covered
		if round == rounds || 100*highest <= closeEnough*mean {
			c.ceiling = (highest*million + bestPoints*total - 1) / (bestPoints * total)
			return c.ceiling
		}
		// Each kind moves by how far the offers that suit it stand from the mean.
		target := mean * scale / total
		for i := range c.kinds {
			k := &c.kinds[i]
			var own int64
			for among := k.suits; among != 0; among &= among - 1 {
				own += points[among.first()]
			}
			k.weight = max(k.weight*target*int64(k.suits.size())/own, 1)
		}
	}
}

// draw picks a traveller by the balanced weights.
func (c *crowd) draw(r *rand.Rand) ([]*Want, kind) {
	_, total := c.expected()
	index := 0
	for left := r.Int64N(total); left >= c.kinds[index].weight; index++ {
		left -= c.kinds[index].weight
	}
	left := r.Int64N(c.kinds[index].natural)
	chosen := c.travellers[slices.IndexFunc(c.travellers, func(t traveller) bool {
		if t.kind == index {
			left -= t.weight
		}
		return left < 0
	})]
	wants := each(chosen.wants[:c.count], func(i uint8) *Want { return c.candidates[i].Want })
	return wants, c.kinds[index]
}
