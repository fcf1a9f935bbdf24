package agent

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
)

const (
	// fewestPreferences is the bottom of the published range for one aspect.
	fewestPreferences = 2
	// mostSets bounds the work for each number of preferences. The built-in catalogue stays under it.
	mostSets = 60_000
	// mostOptions is the width of an optionSet.
	mostOptions = 64
)

// optionSet has a bit for each of a crowd's options.
type optionSet uint64

func (s optionSet) has(option int) bool { return s>>option&1 == 1 }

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

	travellers []traveller
	total      float64
	// scratch holds the wants of the traveller who is being considered.
	scratch [mostPreferences]*domain.Want
}

// simulate gathers a listed part's crowd.
func simulate(k *knowledge, p runner.Prompt, part *view.Part) *crowd {
	c := &crowd{part: part, heard: k.wants[part.Aspect]}
	for i, option := range readListing(k.catalog, p, part) {
		if option.Noise == "" && len(c.options) < mostOptions {
			c.options, c.ids = append(c.options, &option), append(c.ids, part.Options[i].ID)
		}
	}
	c.layOut(k)
	c.noteAnswers()
	c.gather(stream(p, "travellers", part), len(c.heard)+len(k.unlisted[part.Aspect]))
	return c
}

// layOut finds the choices that the listing leaves open.
func (c *crowd) layOut(k *knowledge) {
	// An option that cannot be judged stays in, unless another plainly suits.
	if c.base = c.meeting(domain.Meets, c.heard...); c.base == 0 {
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

// gather considers every set of preferences whose size is in the published range, given how many were told.
func (c *crowd) gather(random *rand.Rand, told int) {
	for more := max(fewestPreferences-told, 0); more == 0 || told+more <= mostPreferences; more++ {
		eachSet(len(c.choices), more, random, c.consider)
	}
}

// consider adds the traveller with these choices, if nothing known rules them out.
func (c *crowd) consider(set []int, weight float64) {
	suits := c.base
	for _, i := range set {
		suits &= c.choices[i].meets
	}
	if suits == 0 {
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
		// One variant has to meet both wishes.
		if next.want.AboutVariant() && slices.ContainsFunc(wants, (*domain.Want).AboutVariant) {
			suits &= c.meeting(domain.Unclear, append(wants, next.want)...)
		}
		wants, weight = append(wants, next.want), weight*next.weight
	}
	if suits == 0 || suits&c.refused != 0 || suits&c.accepted != c.accepted {
		return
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
	if among&(among-1) == 0 {
		return bits.TrailingZeros64(uint64(among))
	}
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
