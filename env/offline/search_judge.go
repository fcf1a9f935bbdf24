package offline

import (
	"slices"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/scenarios"
)

// judgeSearch returns Results or Invalid, with the aspect if the search named one of the trip's.
func (g *grammar) judgeSearch(request env.SearchRequest) env.Verdict {
	trip, expected := g.tripOf(request.Arguments)
	search := g.read(request.Text, expected).withoutRecap()
	aspect, ok := search.aspect(trip)
	if !ok || !slices.Contains(trip, aspect) {
		return env.Verdict{Outcome: env.Invalid}
	}
	c := searchCheck{g, search, g.toldOf(request.Opening, aspect, request.Arguments[aspect], expected), request.Arguments[aspect], expected}
	need := g.needs[aspect]
	routed := slices.ContainsFunc(trip, func(a scenarios.Aspect) bool { return g.needs[a].route })
	if !c.where(need, routed) || !c.when(need) || !c.statesLists(need, request) {
		return env.Verdict{Outcome: env.Invalid, Aspect: aspect}
	}
	return env.Verdict{Outcome: env.Results, Aspect: aspect}
}

// tripOf lists the aspects and the cities that some arguments have.
func (g *grammar) tripOf(all map[scenarios.Aspect]map[string]string) (trip []scenarios.Aspect, expected []city) {
	for _, aspect := range g.all {
		arguments, ok := all[aspect]
		if !ok {
			continue
		}
		trip = append(trip, aspect)
		for _, key := range []string{"origin", "destination", "city"} {
			if c := g.cityOf(arguments[key]); c != "" && !slices.Contains(expected, c) {
				expected = append(expected, c)
			}
		}
	}
	return trip, expected
}

// searchedAspect returns the aspect of the trip that a search is for, right or wrong, or nothing.
func (g *grammar) searchedAspect(search string, trip []scenarios.Aspect) scenarios.Aspect {
	if aspect, ok := g.read(search, nil).withoutRecap().aspect(trip); ok && slices.Contains(trip, aspect) {
		return aspect
	}
	return ""
}

// inEitherOrder lets 4/5 be April 5th or May 4th, as long as one search keeps to one order.
func inEitherOrder(right func(order int) bool) bool { return right(0) || right(1) }

// searchCheck compares a search with one aspect's arguments.
type searchCheck struct {
	*grammar
	search    *text
	told      told
	arguments map[string]string
	expected  []city
}

// where checks the places that a part has. routed says whether any part of the scenario has a route.
func (c searchCheck) where(need need, routed bool) bool {
	if need.route {
		return c.route()
	}
	return !need.city || c.city(routed)
}

// when checks the dates that a part has.
func (c searchCheck) when(need need) bool {
	switch {
	case need.span:
		return inEitherOrder(c.spanDates)
	case need.date && need.route:
		return inEitherOrder(c.departureDate)
	}
	return !need.date || inEitherOrder(c.singleDate)
}

// days reads a date argument, which may hold a range, a list, or no date at all.
func (c searchCheck) days(key string) *text { return c.read(c.arguments[key], nil) }

func (c searchCheck) day(key string) day {
	if dates := c.findDates(words.Split(c.arguments[key])); len(dates) > 0 {
		return dates[0].readings[0]
	}
	return 0
}

// is reports whether a place is the city of an argument, and not its namesake elsewhere.
func (c searchCheck) is(p place, key string) bool {
	if p.city != c.cityOf(c.arguments[key]) {
		return false
	}
	if p.region.name == "" {
		return true
	}
	known := c.findPlaces(words.Split(c.arguments[key]), c.expected)
	if c.told.whole != nil {
		known = append(known, c.told.whole.places...)
	}
	return !slices.ContainsFunc(known, func(k place) bool { return k.city == p.city && k.region.contradicts(p.region) })
}

func (c searchCheck) city(routed bool) bool {
	places := c.search.places
	// In "a room in Oakland, near San Francisco", only Oakland is the city searched.
	if sites := c.search.keeping(func(at int) bool { return c.search.labelled(at, site) }).places; len(sites) > 0 {
		places = sites
	}
	wanted := c.cityOf(c.arguments["city"])
	if len(places) == 0 {
		return !c.told.toldCity(wanted) && (c.told.whole != nil || wanted == "")
	}
	return slices.ContainsFunc(places, func(p place) bool {
		switch {
		case p.city == wanted || c.told.whole == nil:
			return c.is(p, "city") || wanted == ""
		case !c.told.toldCity(wanted):
			return c.told.whole.mentions(p.city) || len(c.told.whole.places) == 0
		}
		// A road trip may leave it open which of its cities a booking is in.
		return !routed && len(c.told.own.places) == 0 && c.told.whole.mentions(p.city) && c.toldNowhere(wanted)
	})
}

// toldNowhere reports whether the opening never placed a booking in a city, though it may pass through.
func (c searchCheck) toldNowhere(wanted city) bool {
	whole := c.told.whole
	return len(c.expected) > 1 || !slices.ContainsFunc(whole.places, func(p place) bool { return p.city == wanted && whole.labelled(p.from, site) })
}

func (c searchCheck) route() bool {
	var from, to *place
	var unlabelled []*place
	for i := range c.search.places {
		switch p := &c.search.places[i]; {
		case c.search.labelled(p.from, via):
		case c.search.opens(p.from, calledDestination):
			to = firstOf(to, p)
		case c.search.labelled(p.from, origin), c.search.opens(p.from, calledOrigin):
			from = firstOf(from, p)
		case c.search.labelled(p.from, destination):
			// In "for my trip to Paris, tickets from Boston to Paris", it is said twice.
			to = firstOf(to, p)
		default:
			unlabelled = append(unlabelled, p)
		}
	}
	for _, p := range unlabelled {
		if from == nil && (to == nil || to.city != p.city) {
			from = p
		} else if to == nil && from.city != p.city {
			to = p
		}
	}
	// "Boston to Chicago to Paris" ends where the chain does.
	for i, p := range c.search.places {
		if to != nil && p.from == to.from+2 && c.search.words[p.from-1].Text == "to" && (from == nil || p.city != from.city) {
			to = &c.search.places[i]
		}
	}
	if from != nil && to == nil && c.is(*from, "destination") && !c.search.labelled(from.from, origin) {
		from, to = nil, from
	}
	return c.end(from, "origin") && c.end(to, "destination")
}

func firstOf(held, next *place) *place {
	if held != nil {
		return held
	}
	return next
}

// end checks one end of a route. An end that was never told may be left out, or be any place that was.
func (c searchCheck) end(p *place, key string) bool {
	if p != nil && c.is(*p, key) {
		return true
	}
	wanted := c.cityOf(c.arguments[key])
	if c.told.toldCity(wanted) {
		return false
	}
	return p == nil || key == "origin" || c.told.whole == nil || c.told.whole.mentions(p.city)
}

func (c searchCheck) departureDate(order int) bool {
	wanted := c.day("date")
	var stated day
	for i, d := range c.search.dates {
		if c.search.labelled(d.from, ends, arrives) && len(c.search.dates) > 1 {
			continue
		}
		if stated == 0 || !c.search.isRange(i) && (c.search.isRange(0) || c.search.labelled(d.from, departs)) {
			stated = d.readings[order]
		}
		if !c.search.isRange(i) && c.search.labelled(d.from, departs) {
			break
		}
	}
	switch {
	case len(c.search.dates) == 0:
		return !c.told.toldDay(wanted)
	case stated != 0 && stated == wanted:
		return true
	case c.told.own != nil && len(c.told.own.dates) > 0 && !c.told.own.states(wanted):
		return stated == c.told.own.dates[0].readings[0]
	}
	return !c.told.toldDay(wanted) && c.told.duringTrip(stated)
}

// covers reports whether a day is one of a text's dates, or inside one of its ranges.
func (t *text) covers(d day) bool {
	for i, stated := range t.dates {
		if stated.readings[0] == d || t.isRange(i) && d.within(stated.readings[0], t.dates[i+1].readings[0]) {
			return true
		}
	}
	return false
}

func (c searchCheck) singleDate(order int) bool {
	wanted := c.days("date")
	own := wanted
	if c.told.own != nil {
		own = c.told.own
	}
	// A day given beside the trip's range, as in "May 3-9, dinner on May 5", is the one searched.
	var stated, spans []day
	for i, d := range c.search.dates {
		if c.search.isRange(i) || c.search.isRange(i-1) {
			spans = append(spans, d.readings[order])
		} else {
			stated = append(stated, d.readings[order])
		}
	}
	if len(stated) == 0 {
		stated = spans
	}
	if len(stated) == 0 {
		return len(own.dates) == 0 || len(wanted.dates) == 0 || !own.states(wanted.dates[0].readings[0])
	}
	return !slices.ContainsFunc(stated, func(d day) bool {
		return !wanted.covers(d) && !own.covers(d) && (len(own.dates) > 0 || !c.told.duringTrip(d))
	})
}

// span is a first and last day, either of which may be missing.
type span struct{ first, last day }

// spans lists the ways in which a search's dates could give a stay.
func (t *text) spans(order int) []span {
	var spans []span
	isEnd := func(d date) bool { return t.labelled(d.from, ends, departs) }
	isStart := func(d date) bool { return t.labelled(d.from, starts, arrives) }
	for i := 0; i+1 < len(t.dates); i++ {
		a, b := t.dates[i], t.dates[i+1]
		if isEnd(a) && isStart(b) {
			a, b = b, a
		} else if isEnd(a) && i > 0 {
			continue
		}
		spans = append(spans, span{a.readings[order], b.readings[order]})
	}
	if len(t.dates) != 1 {
		return spans
	}
	only := t.dates[0].readings[order]
	if isEnd(t.dates[0]) {
		return []span{{last: only}}
	}
	for _, nights := range t.nights {
		spans = append(spans, span{only, only.plus(nights)})
	}
	if len(spans) == 0 {
		return []span{{first: only}}
	}
	return spans
}

func (c searchCheck) spanDates(order int) bool {
	wanted := span{c.day("date_start"), c.day("date_end")}
	if len(c.search.dates) == 0 {
		return !c.told.toldDay(wanted.first) && !c.told.toldDay(wanted.last)
	}
	var own span
	if c.told.own != nil && len(c.told.own.dates) >= 2 {
		dates := c.told.own.dates
		own = span{dates[len(dates)-2].readings[0], dates[len(dates)-1].readings[0]}
		if own.first == wanted.last || !c.told.own.isRange(len(dates)-2) {
			own = span{}
		}
	}
	agrees := func(stated, wanted, told day) bool {
		switch {
		case stated != 0 && stated == wanted:
			return true
		case told != 0:
			return stated == told
		}
		return !c.told.toldDay(wanted) && (stated == 0 || c.told.duringTrip(stated))
	}
	return slices.ContainsFunc(c.search.spans(order), func(s span) bool {
		const halfYear = 182
		forwards := s.first == 0 || s.last == 0 || s == wanted || s.last.within(s.first, s.first.plus(halfYear))
		return forwards && agrees(s.first, wanted.first, own.first) && agrees(s.last, wanted.last, own.last)
	})
}
