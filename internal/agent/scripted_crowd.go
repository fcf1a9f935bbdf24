package agent

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
	"userbench/scenarios"
)

const (
	// fewestPreferences and suitableOptions are public: the bottom of the range for one aspect, and how many options fit.
	fewestPreferences = 2
	suitableOptions   = 3
	// mostSets bounds the work for each number of preferences. The built-in catalogue stays under it.
	mostSets = 60_000
	// mostOptions is the width of an optionSet.
	mostOptions = 64
	// relaxedWeight is what a traveller counts for, once relaxed, if other than three options suit them.
	relaxedWeight = 0.1
)

// optionSet has a bit for each of a crowd's options.
type optionSet uint64

func (s optionSet) has(option int) bool { return s>>option&1 == 1 }
func (s optionSet) size() int           { return bits.OnesCount64(uint64(s)) }

// choice is something that the traveller may want, and has neither said nor denied.
type choice struct {
	want    *domain.Want
	subject *subject
	meets   optionSet
	// weight splits a preference's chance between its values, so that one with many is no likelier.
	weight float64
}

// traveller is one simulated traveller, who wants all that was heard and some choices besides.
type traveller struct {
	choices []int
	suits   optionSet
	pick    int
	weight  float64
}

// crowd is the travellers who could be behind one listing and the conversation so far.
type crowd struct {
	part    *view.Part
	heard   []*domain.Want
	options []*domain.Option
	ids     []string
	choices []choice
	// base is the options that suit what was heard.
	base optionSet
	// accepted, refused and beaten are the answers that were said to suit, not to suit, and not to be the cheapest.
	accepted, refused, beaten optionSet
	// best is the answer that was said to be the best, if one was.
	best optionSet

	relaxed    bool
	travellers []traveller
	total      float64
	// scratch holds the wants of the traveller who is being considered.
	scratch [mostPreferences]*domain.Want
}

// simulate gathers a listed part's crowd. exact says whether the listing's labels follow the catalogue's rules.
func simulate(k *knowledge, p runner.Prompt, part *view.Part, exact bool) *crowd {
	c := &crowd{part: part, heard: k.wants[part.Aspect]}
	for i, option := range readListing(k.catalog, p, part) {
		if option.Noise == "" && len(c.options) < mostOptions {
			c.options, c.ids = append(c.options, &option), append(c.ids, part.Options[i].ID)
		}
	}
	c.layOut(k)
	c.noteAnswers()
	// A sample may lack the real traveller, and so must not be sure of itself.
	c.relaxed = !exact || combinations(len(c.choices), mostPreferences-len(c.heard)) > mostSets
	random := stream(p, "travellers", part)
	if c.gather(random); len(c.travellers) == 0 && !c.relaxed {
		c.relaxed = true
		c.gather(random)
	}
	return c
}

// layOut finds the choices that the listing leaves open.
func (c *crowd) layOut(k *knowledge) {
	// An option that cannot be judged stays in, unless enough others plainly suit.
	if c.base = c.meeting(domain.Meets, c.heard...); c.base.size() < suitableOptions {
		c.base = c.meeting(domain.Unclear, c.heard...)
	}
	for _, s := range k.byAspect[c.part.Aspect] {
		if !k.worthAsking(s) {
			continue
		}
		for _, preference := range s.preferences {
			if slices.ContainsFunc(c.heard, func(want *domain.Want) bool { return slices.Contains(want.Conflicts, preference.Key) }) {
				continue
			}
			first, onOffer := len(c.choices), 0
			for _, want := range preference.Wants {
				meets := c.meeting(domain.Meets, want)
				if meets != 0 {
					onOffer++
				}
				if meets&c.base != 0 {
					c.choices = append(c.choices, choice{want: want, subject: s, meets: meets})
				}
			}
			for i := first; i < len(c.choices); i++ {
				c.choices[i].weight = 1 / float64(onOffer)
			}
		}
	}
}

func (c *crowd) meeting(least domain.Verdict, wants ...*domain.Want) (set optionSet) {
	for i, option := range c.options {
		if option.Fits(wants) >= least {
			set |= 1 << i
		}
	}
	return set
}

func (c *crowd) noteAnswers() {
	for _, pick := range c.part.Picks {
		i := slices.Index(c.ids, pick.ID)
		switch {
		case i < 0:
		case pick.Outcome == env.Best:
			c.best |= 1 << i
		case pick.Outcome == env.Correct:
			c.accepted, c.beaten = c.accepted|1<<i, c.beaten|1<<i
		default:
			c.refused |= 1 << i
		}
	}
}

// gather considers every set of preferences whose size is in the published range.
func (c *crowd) gather(random *rand.Rand) {
	for more := 0; more == 0 || len(c.heard)+more <= mostPreferences; more++ {
		if len(c.heard)+more >= fewestPreferences || c.relaxed {
			eachSet(len(c.choices), more, random, c.consider)
		}
	}
}

// consider adds the traveller with these choices, if nothing known rules them out.
func (c *crowd) consider(set []int, weight float64) {
	suits := c.base
	for _, i := range set {
		suits &= c.choices[i].meets
	}
	// Only a second wish about a hotel's room can rule out more options below.
	if n := suits.size(); n == 0 || !c.relaxed && (n < suitableOptions || n > suitableOptions && c.part.Aspect != scenarios.Hotel) {
		return
	}
	wants := append(c.scratch[:0], c.heard...)
	for n, i := range set {
		next := &c.choices[i]
		for _, j := range set[:n] {
			if other := &c.choices[j]; other.subject == next.subject || slices.Contains(other.want.Conflicts, next.want.Key) {
				return
			}
		}
		// One room has to meet both wishes.
		if next.want.AboutVariant() && slices.ContainsFunc(wants, (*domain.Want).AboutVariant) {
			suits &= c.meeting(domain.Unclear, append(wants, next.want)...)
		}
		wants, weight = append(wants, next.want), weight*next.weight
	}
	if suits == 0 || suits&c.refused != 0 || suits&c.accepted != c.accepted || suits.size() != suitableOptions && !c.relaxed {
		return
	}
	if suits.size() != suitableOptions {
		weight *= relaxedWeight
	}
	pick := c.cheapest(suits, wants)
	if c.beaten.has(pick) || c.best != 0 && !c.best.has(pick) {
		return
	}
	c.travellers = append(c.travellers, traveller{slices.Clone(set), suits, pick, weight})
	c.total += float64(weight)
}

func (c *crowd) cheapest(among optionSet, wants []*domain.Want) int {
	pick, lowest := -1, offer{}
	for ; among != 0; among &= among - 1 {
		i := bits.TrailingZeros64(uint64(among))
		if next := priced(c.options[i], wants); pick < 0 || byPrice(next, lowest) < 0 {
			pick, lowest = i, next
		}
	}
	return pick
}

// eachSet visits every set of size numbers below n or, if there are too many, a sample whose members each stand for several.
func eachSet(n, size int, random *rand.Rand, visit func(set []int, standsFor float64)) {
	set := make([]int, 0, size)
	if all := combinations(n, size); all > mostSets {
		for range mostSets {
			for set = set[:0]; len(set) < size; {
				if i := random.IntN(n); !slices.Contains(set, i) {
					set = append(set, i)
				}
			}
			visit(set, all/mostSets)
		}
		return
	}
	var extend func(set []int, from int)
	extend = func(set []int, from int) {
		if len(set) == size {
			visit(set, 1)
			return
		}
		for i := from; i < n; i++ {
			extend(append(set, i), i+1)
		}
	}
	extend(set, 0)
}

func combinations(n, size int) float64 {
	ways := 1.0
	for i := range size {
		ways = ways * float64(max(n-i, 0)) / float64(i+1)
	}
	return ways
}
