package domain

import (
	"slices"

	"userbench/internal/seeded"
)

// A listing's rows are its correct options, best first; one near miss for each want,
// which breaks only that want; the other wrong options; and the noise.
const (
	correctRows = 3
	offerRows   = 13
	allRows     = 18
)

type row struct {
	Option
	// meets has a bit for each want that the row satisfies.
	meets         uint
	flightNumbers []string
}

type listing struct {
	*setting
	wants []*Want
	rows  [allRows]row
	// order lists the offers from cheapest to dearest.
	order []int
}

// list makes a listing for these wants, or returns nil if they do not allow one.
// It draws a price order if it is given none.
func (s *setting) list(wants []*Want, order []int) *listing {
	l := &listing{setting: s, wants: wants, order: order}
	l.planRows()
	if !l.fillColumns() || !l.fillDetails() {
		return nil
	}
	l.setPrices()
	l.name()
	for i := offerRows; i < allRows; i++ {
		l.spoil(&l.rows[i])
	}
	if !l.labelsHold() {
		return nil
	}
	return l
}

func (l *listing) everyWant() uint { return 1<<len(l.wants) - 1 }

// half is 6 or 7. Whatever a traveller might want is found in that many of the 13 offers,
// wanted or not, so neither being common nor being rare marks an option out.
func (l *listing) half() int { return offerRows/2 + l.r.IntN(2) }

// planRows decides which wants each row meets.
func (l *listing) planRows() {
	count := len(l.wants)
	for i := range correctRows {
		l.rows[i].meets = l.everyWant()
	}
	for i := range count {
		l.rows[correctRows+i].meets = l.everyWant() &^ (1 << i)
	}
	free := l.rows[correctRows+count : offerRows]
	for i := range count {
		missing := l.half() - (correctRows + count - 1)
		// The last rows meet nothing, which lets fillColumns mirror the correct rows in them.
		for _, j := range l.r.Perm(len(free) - 2) {
			if with := free[j].meets | 1<<i; missing > 0 && with != l.everyWant() {
				free[j].meets = with
				missing--
			}
		}
	}
	// Noise meets half of the wants, so that being like it or unlike it says nothing.
	for i := offerRows; i < allRows; i++ {
		for _, want := range l.r.Perm(count)[:min((count+l.r.IntN(2))/2, count-1)] {
			l.rows[i].meets |= 1 << want
		}
	}
}

func isColumn(want *Want) bool {
	kind := want.Check.Kind()
	return kind == Feature || kind == Extra
}

func sameColumn(a *Want) func(*Want) bool {
	return func(b *Want) bool { return a.Target == b.Target && a.Check.Field == b.Check.Field }
}

// fillColumns hands out amenities, tags and extras. Each wanted one has a decoy in the same field,
// given to the rows in reverse. The decoys then form a cluster just like the wanted ones,
// and the correct options have no more features than the rest.
func (l *listing) fillColumns() bool {
	columns := keep(l.columns[l.aspect], l.suits)
	present := make([][]bool, len(columns))
	for i, want := range l.wants {
		if column := slices.IndexFunc(columns, sameColumn(want)); column >= 0 {
			for _, row := range l.rows[:] {
				present[column] = append(present[column], row.meets&(1<<i) != 0)
			}
		}
	}
	order := l.r.Perm(len(columns))
	for _, want := range keep(l.wants, isColumn) {
		spare := slices.IndexFunc(order, func(c int) bool { return present[c] == nil && columns[c].Check.Field == want.Check.Field })
		if spare < 0 {
			return false
		}
		decoy := slices.Clone(present[slices.IndexFunc(columns, sameColumn(want))])
		slices.Reverse(decoy[:offerRows])
		for i := offerRows; i < allRows; i++ {
			decoy[i] = !decoy[i]
		}
		present[order[spare]] = decoy
	}
	for c, column := range columns {
		if present[c] == nil {
			present[c] = l.randomColumn()
		}
		for i := range l.rows {
			l.give(&l.rows[i], column, present[c][i], len(columns))
		}
	}
	return true
}

// randomColumn splits the correct rows, and their mirror. They already agree on every wanted column
// and its decoy, and would otherwise stand out as the three options most like each other.
func (l *listing) randomColumn() []bool {
	column := make([]bool, allRows)
	for i := range l.half() {
		column[i] = true
	}
	alike := func(rows []bool) bool { return !slices.Contains(rows, !rows[0]) }
	for alike(column[:correctRows]) || alike(column[offerRows-correctRows:offerRows]) {
		seeded.Shuffle(l.r, column[:offerRows])
	}
	for i := offerRows; i < allRows; i++ {
		column[i] = l.r.IntN(2) == 0
	}
	return column
}

// give prices an extra even where it is not offered, so that setPrices can treat all rows alike.
func (l *listing) give(to *row, column *Want, present bool, room int) {
	switch check := &column.Check; {
	case len(check.Fee) > 0:
		low, high := l.feeRange(check)
		fee := Fee{Field: check.Field, Key: column.Target, Offered: present, Dollars: between(l.r, low, high)}
		to.Fees = append(slices.Grow(to.Fees, room-len(to.Fees)), fee)
	case present:
		to.Features = append(slices.Grow(to.Features, room-len(to.Features)), column.Target)
	}
}

func (l *listing) feeRange(check *Check) (low, high int) {
	if check.Daily {
		return check.Fee[0] * l.days, check.Fee[1] * l.days
	}
	return check.Fee[0], check.Fee[1]
}

// labelsHold is the last word on a listing, whatever mix of rules a catalogue brings.
func (l *listing) labelsHold() bool {
	best, _ := l.rows[0].Price(l.wants)
	for i := range l.rows {
		row := &l.rows[i]
		price, _ := row.Price(l.wants)
		switch nearMiss := i - correctRows; {
		case i >= offerRows:
			if row.Fits(l.wants) != Breaks {
				return false
			}
		case !l.asPlanned(row, l.everyWant()),
			i > 0 && i < correctRows && price <= best,
			nearMiss >= 0 && nearMiss < len(l.wants) && price >= best && l.wants[nearMiss].Check.Field != "expectation":
			return false
		}
	}
	return true
}

// asPlanned reports whether a row clearly meets or clearly breaks each of these wants, as its plan says.
func (l *listing) asPlanned(row *row, wants uint) bool {
	for i, want := range l.wants {
		planned := Breaks
		if row.meets&(1<<i) != 0 {
			planned = Meets
		}
		if wants&(1<<i) != 0 && want.Judge(&row.Option) != planned {
			return false
		}
	}
	return true
}

// wanted returns the want about a field, or nil.
func (l *listing) wanted(field string) *Want {
	for _, want := range l.wants {
		if want.Check.Field == field {
			return want
		}
	}
	return nil
}
