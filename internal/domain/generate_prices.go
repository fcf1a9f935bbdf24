package domain

import (
	"slices"

	"userbench/internal/seeded"
)

// levelFloors is the lowest cost of a meal at each of the world's price levels.
var levelFloors = []int{8, 26, 55}

// priceOrder lists the offers from cheapest to dearest. The near misses must undercut the best,
// so the correct rows are spread evenly over the ranks that remain.
func (l *listing) priceOrder() []int {
	count := len(l.wants)
	var ranks []int
	for {
		ranks = l.r.Perm(offerRows - count)[:correctRows]
		slices.Sort(ranks)
		// A low rank usually holds the best, which scores more, so it is drawn a little less often.
		if l.r.IntN(100) >= 30-10*ranks[0] {
			break
		}
	}
	order := make([]int, 0, offerRows)
	for i := correctRows; i < offerRows; i++ {
		order = append(order, i)
	}
	seeded.Shuffle(l.r, order[count:])
	seeded.Shuffle(l.r, order[:count+ranks[0]])
	for i, rank := range ranks {
		order = slices.Insert(order, count+rank, i)
	}
	return order
}

// setPrices puts the offers on a ladder of totals, then takes off the implied fees to get each cost.
// The order of the costs alone therefore often differs from the true order.
func (l *listing) setPrices() {
	if l.order == nil {
		l.order = l.priceOrder()
	}
	if l.aspect == "restaurant" {
		l.priceMeals()
		return
	}
	total := l.lowestCost() * between(l.r, 85, 115) / 100
	step := max(3, total/20)
	for _, want := range l.wants {
		if len(want.Check.Fee) > 0 {
			_, high := l.feeRange(&want.Check)
			total += high
		}
	}
	lowest := total
	for _, i := range l.order {
		total += between(l.r, 1+step/3, step*3/2)
		l.setTotal(&l.rows[i], total)
	}
	for i := offerRows; i < allRows; i++ {
		l.setTotal(&l.rows[i], between(l.r, lowest, total))
	}
}

func (l *listing) lowestCost() int {
	local := l.days * l.city().Prices
	switch l.aspect {
	case "flight":
		return 90 + 42*l.hours[l.route.from][l.route.to]/Unit
	case "hotel":
		return 130 * local / 100
	case "apartment":
		return 125 * local / 100
	}
	return 45 * local / 100
}

func (l *listing) setTotal(o *row, total int) {
	o.Cost = total
	for _, fee := range o.Fees {
		if slices.ContainsFunc(l.wants, func(w *Want) bool { return w.Pays(fee) }) {
			o.Cost -= fee.Dollars
		}
	}
	if room := o.Room(l.wants); room != nil {
		relative := room.Cost
		for i := range o.Rooms {
			o.Rooms[i].Cost = o.Cost * o.Rooms[i].Cost / relative
		}
	}
}

// priceMeals keeps each restaurant's cost and price level in step.
func (l *listing) priceMeals() {
	levels := l.catalog.World.PriceLevels
	if l.wanted("expectation") != nil {
		costs := slices.Clone(levelFloors)
		for _, i := range l.order {
			level := max(0, slices.Index(levels, l.rows[i].Level))
			costs[level] += between(l.r, 1, 2+level*level)
			l.rows[i].Cost = costs[level]
		}
	} else {
		cost, step := between(l.r, 12, 22), 6
		if l.cuisineOf(l.rows[0].Cuisine).Group == "casual" {
			cost, step = between(l.r, 5, 8), 2
		}
		for _, i := range l.order {
			cost += between(l.r, 1, step)
			l.rows[i].Cost = cost
		}
	}
	for i := range l.rows {
		o := &l.rows[i]
		if i >= offerRows {
			o.Cost = l.rows[l.r.IntN(offerRows)].Cost
		}
		if l.wanted("expectation") == nil {
			above, _ := slices.BinarySearch(levelFloors, o.Cost+1)
			o.Level = levels[max(0, above-1)]
		} else if i >= offerRows {
			o.Cost = levelFloors[max(0, slices.Index(levels, o.Level))] + l.r.IntN(12)
		}
	}
}
