package domain

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"userbench/internal/seeded"
)

// A listing has 13 real offers, and then 5 options that are noise.
const (
	offerCount  = 13
	optionCount = 18
	// varyingSubjects is how many subjects differ between a listing's offers. With fewer, a guess scores too well.
	// With more, the turns do not suffice to ask.
	varyingSubjects = 10
	// maxCandidates bounds the sets of wants to go through.
	maxCandidates = 40
)

// offerSet has a bit for each option.
type offerSet uint32

const allOffers offerSet = 1<<offerCount - 1

func (s offerSet) has(i int) bool { return s>>i&1 == 1 }
func (s offerSet) size() int      { return bits.OnesCount32(uint32(s)) }
func (s offerSet) first() int     { return bits.TrailingZeros32(uint32(s)) }

// facet is what is drawn in one go: fields that depend on each other, or the items of one subject.
type facet struct {
	// field leads the others. It is nil for items.
	field   *Field
	columns []*Field
	// items holds indices into the part's items.
	items       []int
	preferences []*Preference
	always      bool
}

func (p *Part) gatherFacets() {
	for _, f := range p.Fields {
		columns := p.columnsOf(f)
		if measures[f.Kind] != nil {
			columns = []*Field{f}
		}
		if len(columns) == 0 {
			continue
		}
		made := &facet{field: f, columns: columns, always: measures[f.Kind] != nil}
		made.always = made.always || slices.ContainsFunc(columns, func(c *Field) bool { return c.Always })
		made.preferences = keep(p.Preferences, func(pref *Preference) bool { return slices.Contains(columns, pref.Check.field) })
		p.facets = append(p.facets, made)
	}
	// Reviews are drawn after the score that they follow.
	if reviews := p.fieldOf(Reviews); reviews != nil {
		followed := p.leaderOf(reviews.Follows)
		find(p.facets, func(f *facet) bool { return f.field == followed }).always = true
		p.facets = slices.Concat(
			keep(p.facets, func(f *facet) bool { return f.field != reviews }),
			keep(p.facets, func(f *facet) bool { return f.field == reviews }))
	}
	for i, item := range p.items {
		subject := find(p.facets, func(f *facet) bool { return f.field == nil && p.items[f.items[0]].Question == item.Question })
		if subject == nil {
			subject = &facet{}
			p.facets = append(p.facets, subject)
		}
		subject.items = append(subject.items, i)
		for _, pref := range p.Preferences {
			if slices.ContainsFunc(pref.Wants, item.sameItem) && !slices.Contains(subject.preferences, pref) {
				subject.preferences = append(subject.preferences, pref)
			}
		}
	}
}

func (w *Want) sameItem(other *Want) bool {
	return w.Target == other.Target && w.Check.field == other.Check.field
}

// candidate is a want that some offers plainly meet and the rest plainly break.
type candidate struct {
	*Want
	meets offerSet
}

// draftOption is an option with what only its drawing and its wording need.
type draftOption struct {
	Option
	// rows has the row that each leading field drew.
	rows []*row
	// prices is a percentage of the part's price, in Units.
	prices int
	// place is where its name says that it is.
	place string
}

func (o *draftOption) scalePrice(percentage int) { o.prices = o.prices * percentage / 100 }

type listing struct {
	*setting
	options [optionCount]draftOption
	// holders has the options that have each of the part's items, and varied says whether its fee differs too.
	holders    []offerSet
	varied     []bool
	candidates []candidate
}

// balancedListing draws listings until one can hide its answer.
func (s *setting) balancedListing() (*listing, *crowd, error) {
	const patience, draws = 20, 400
	for draw := range draws {
		l := s.drawListing()
		crowd := l.crowd()
		if ceiling := crowd.balance(); ceiling <= wantedCeiling || ceiling <= highestCeiling && draw >= patience {
			return l, crowd, nil
		}
	}
	return nil, nil, fmt.Errorf("%s: part %q, for %d preferences: %w; add preferences until it has %d or more subjects, or loosen its conflicts and overlaps",
		s.part.Source, s.part.Name, s.count, ErrTooFewSubjects, varyingSubjects)
}

func (s *setting) newListing() *listing {
	fields, items := len(s.part.Fields), len(s.part.items)
	l := &listing{setting: s, holders: make([]offerSet, items), varied: make([]bool, items)}
	values, rows := make([]value, optionCount*fields), make([]*row, optionCount*fields)
	for i := range l.options {
		o := &l.options[i]
		o.values, o.rows = values[i*fields:][:fields], rows[i*fields:][:fields]
		o.prices, o.place = 100*Unit, s.place().Name
	}
	return l
}

func (s *setting) drawListing() *listing {
	l := s.newListing()
	optional := keep(s.part.facets, func(f *facet) bool { return !f.always })
	seeded.Shuffle(s.r, optional)
	for _, f := range append(keep(s.part.facets, func(f *facet) bool { return f.always }), optional...) {
		if f.always || l.subjects() < varyingSubjects {
			if focus := s.focus(f); focus != nil || f.always || len(f.preferences) == 0 {
				l.vary(f, focus)
				continue
			}
		}
		l.hold(f)
	}
	l.addItems()
	l.setPrices()
	return l
}

// subjects counts what is worth asking about so far.
func (l *listing) subjects() int {
	count := 0
	for i, c := range l.candidates {
		if !slices.ContainsFunc(l.candidates[:i], func(earlier candidate) bool { return earlier.Question == c.Question }) {
			count++
		}
	}
	return count
}

// suits reports whether a want makes sense in this place, and beside the earlier parts.
func (s *setting) suits(want *Want) bool {
	switch want.Check.measure {
	case "via":
		return slices.ContainsFunc(s.route.hubs, func(hub int) bool { return s.domain.Places[hub].Name == want.Target })
	case "carrier":
		return slices.ContainsFunc(s.part.fieldOf(LegCarriers).rows, func(r row) bool { return s.carrierName(&r) == want.Target && s.serves(&r) })
	}
	return !slices.Contains(s.place().Lacks, want.Target)
}

func (s *setting) isFree(p *Preference) bool {
	return len(p.Conflicts)+len(p.Overlaps) == 0 || !slices.ContainsFunc(s.rivals, p.Excludes)
}

// focus picks a want that a facet will plainly split the offers on. It is the listing's draw, not the traveller's.
func (s *setting) focus(f *facet) *Want {
	for _, i := range s.r.Perm(len(f.preferences)) {
		if p := f.preferences[i]; s.isFree(p) {
			if wants := keep(p.Wants, s.suits); len(wants) > 0 {
				return seeded.Pick(s.r, wants)
			}
		}
	}
	return nil
}

// someOptions picks the options that will meet a want. The more preferences a traveller has, the more offers must
// meet each, for one to three to meet them all.
func (s *setting) someOptions() offerSet {
	var set offerSet
	for size := between(s.r, s.count+2, 2*s.count+2-s.count/4); set.size() < size; {
		set |= 1 << s.r.IntN(offerCount)
	}
	return set | offerSet(s.r.Uint32N(1<<(optionCount-offerCount)))<<offerCount
}

// vary draws a facet so that the offers differ, and notes the wants that they then split on. focus may be nil.
func (l *listing) vary(f *facet, focus *Want) {
	switch {
	case f.field == nil:
		for _, i := range f.items {
			if l.suits(l.part.items[i]) {
				l.holders[i], l.varied[i] = l.someOptions(), true
			}
		}
	case f.field.Kind == Legs:
		l.drawJourneys(focus)
	case f.field.Kind == Variants:
		l.drawVariants(f.field)
	case f.field.Kind == Reviews:
		l.drawReviews(l.part.field(f.field.Follows))
	default:
		l.drawRows(f, focus)
	}
	for _, p := range keep(f.preferences, l.isFree) {
		for _, want := range p.Wants {
			meets := l.meeting(want)
			known := slices.ContainsFunc(l.candidates, func(c candidate) bool { return c.Want == want })
			if meets != 0 && meets != allOffers && !known && len(l.candidates) < maxCandidates {
				l.candidates = append(l.candidates, candidate{Want: want, meets: meets})
			}
		}
	}
}

// meeting gives the offers that meet a want, or none if any offer is borderline.
func (l *listing) meeting(want *Want) (meets offerSet) {
	if kind := want.Check.Kind(); kind == List || kind == Fees {
		return l.holders[slices.IndexFunc(l.part.items, want.sameItem)] & allOffers
	}
	for i := range offerCount {
		switch want.Judge(&l.options[i].Option) {
		case Meets:
			meets |= 1 << i
		case Unclear:
			return 0
		}
	}
	return meets
}

// hold makes a facet the same for every option.
func (l *listing) hold(f *facet) {
	for _, i := range f.items {
		if l.suits(l.part.items[i]) && l.r.IntN(3) == 0 {
			l.holders[i] = 1<<optionCount - 1
		}
	}
	if f.field == nil {
		return
	}
	first := &l.options[0]
	row := &f.field.rows[l.r.IntN(len(f.field.rows))]
	for i := range l.options {
		o := &l.options[i]
		l.take(o, f, row)
		for _, column := range f.columns {
			o.values[column.index] = first.values[column.index]
		}
	}
}

func (l *listing) take(o *draftOption, f *facet, r *row) {
	o.rows[f.field.index] = r
	o.scalePrice(r.prices)
	for _, column := range f.columns {
		if c := r.cells[column.Key]; column.Kind == Name {
			o.values[column.index].name = seeded.Pick(l.r, c.names)
		} else {
			o.values[column.index].number = seeded.Pick(l.r, c.numbers)
		}
	}
}

// drawRows gives some options rows that meet the focus, and the others rows that break it.
func (l *listing) drawRows(f *facet, focus *Want) {
	const poolSize = 3
	all := each(l.r.Perm(len(f.field.rows)), func(i int) *row { return &f.field.rows[i] })
	meeting := keep(all, func(r *row) bool { return focus == nil || r.verdict(focus) == Meets })
	if len(meeting) == 0 {
		meeting = all
	}
	group := meeting[0].group
	meeting = keep(meeting, func(r *row) bool { return r.group == group })
	breaking := keep(all, func(r *row) bool { return focus != nil && r.group == group && r.verdict(focus) == Breaks })
	if len(breaking) == 0 {
		breaking = meeting
	} else {
		meeting, breaking = meeting[:min(len(meeting), poolSize)], breaking[:min(len(breaking), poolSize)]
	}
	planned := l.someOptions()
	for i := range l.options {
		pool := breaking
		if planned.has(i) {
			pool = meeting
		}
		l.take(&l.options[i], f, seeded.Pick(l.r, pool))
	}
}

func (r *row) verdict(want *Want) Verdict {
	c := r.cells[want.Check.Field]
	if want.Check.IsNumber() {
		return unanimous(len(c.numbers), func(i int) Verdict { return want.judgeNumber(c.numbers[i]) })
	}
	return unanimous(len(c.names), func(i int) Verdict { return want.judgeName(c.names[i]) })
}

// drawVariants gives each option half of the types. A variant's Cost is a percentage until setPrices.
func (l *listing) drawVariants(f *Field) {
	for i := range l.options {
		o := &l.options[i]
		left := (len(f.rows) + 1) / 2
		for j, r := range f.rows {
			if l.r.IntN(len(f.rows)-j) < left {
				left--
				capacity := seeded.Pick(l.r, r.cells["capacity"].numbers) / Unit
				o.Variants = append(o.Variants, Variant{Type: r.name("type"), Capacity: capacity, Cost: r.prices + 2*min(capacity, 10)})
			}
		}
	}
}

// drawReviews keeps the top share well away from a half, so that nobody needs a calculator.
func (l *listing) drawReviews(score *Field) {
	for i := range l.options {
		o := &l.options[i]
		total := between(l.r, 80, 900)
		points := min(max(o.values[score.index].number/Unit, 4), 10)
		share := between(l.r, 2*points+4, 4*points)
		if points >= 8 && l.r.IntN(10) < 2*points-11 {
			share = between(l.r, 60, 40+4*points)
		}
		five := total * share / 100
		four := (total - five) * (13*points - 45) / 100
		rest := total - five - four
		one := 1 + rest*between(l.r, 5, 20)/100
		if l.r.IntN(8) < points-4 {
			one = 0
		}
		two := (rest - one) * between(l.r, 20, 40) / 100
		o.reviews = [5]int{one, two, rest - one - two, four, five}
	}
}

func (l *listing) addItems() {
	for i, item := range l.part.items {
		f := item.Check.field
		dollars := l.fee(item)
		for j := range l.options {
			o := &l.options[j]
			switch held := l.holders[i].has(j); {
			case f.Kind == Fees:
				if l.varied[i] {
					dollars = l.fee(item)
				}
				o.Fees = append(slices.Grow(o.Fees, len(l.part.items)-i), Fee{Field: f.Key, Key: item.Target, Offered: held, Dollars: dollars})
			case held:
				own := &o.values[f.index]
				own.items = append(slices.Grow(own.items, len(l.part.items)-i), item.Target)
				o.scalePrice(100 + *cmp.Or(f.Premium, &usualPremium))
			}
		}
	}
}

var usualPremium = 3

func (s *setting) fee(item *Want) int {
	check := &item.Check
	switch {
	case len(check.Fee) == 0:
		return 0
	case check.Daily:
		return between(s.r, check.Fee[0]*s.days, check.Fee[1]*s.days)
	}
	return between(s.r, check.Fee[0], check.Fee[1])
}

// setPrices follows the place, the length of the stay or the journey, and what each option is and has.
func (l *listing) setPrices() {
	cents := between(l.r, l.part.Price[0]*100, l.part.Price[1]*100)
	if l.part.Daily {
		cents *= l.days
	}
	if l.part.Local {
		cents = cents * l.place().Prices / 100
	}
	if l.part.fieldOf(Legs) != nil {
		cents = cents * (l.hours[l.route.from][l.route.to] + 2*Unit) / Unit
	}
	bounded := func(dollars int) int { return min(max(dollars, 1), l.part.absurdPrice) }
	for i := range l.options {
		o := &l.options[i]
		o.scalePrice(between(l.r, 90, 110))
		o.Cost = bounded(cents * o.prices / (100 * 100 * Unit))
		for j := range o.Variants {
			o.Variants[j].Cost = bounded(o.Cost * o.Variants[j].Cost / 100)
		}
	}
}
