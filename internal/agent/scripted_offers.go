package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/internal/runner"
	"userbench/internal/view"
)

// offer is a listed option, weighed against what the traveller is known to want.
type offer struct {
	id        string
	plausible bool
	fit       domain.Verdict
	priced    bool
	dollars   int
	// level stands in for the price of an option that has none, and levelRank orders it.
	level     string
	levelRank int
}

// rankOffers lists a part's untried options, most promising first: plausible, then fitting, then cheap.
// Ties keep the listing's order, which is a seeded shuffle.
func rankOffers(c *domain.Domain, p runner.Prompt, part *view.Part, wants []*domain.Want) []offer {
	var offers []offer
	for i, option := range readListing(c, p, part) {
		o := priced(&option, wants)
		if o.id, o.plausible, o.fit = part.Options[i].ID, option.Noise == "", option.Fits(wants); !tried(part, o.id) {
			offers = append(offers, o)
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Or(trueFirst(a.plausible, b.plausible), int(b.fit-a.fit), byPrice(a, b))
	})
	return offers
}

func readListing(c *domain.Domain, p runner.Prompt, part *view.Part) []domain.Option {
	listing := make([]json.RawMessage, len(part.Options))
	for i, option := range part.Options {
		listing[i] = option.Fields
	}
	return c.ReadListing(string(part.Aspect), p.Trip[part.Aspect], listing)
}

// priced is an offer with only what byPrice reads.
func priced(option *domain.Option, wants []*domain.Want) (o offer) {
	if o.dollars, o.priced = option.Price(wants); !o.priced {
		o.level, o.levelRank = strings.ToLower(option.Level), option.LevelRank
	}
	return o
}

func byPrice(a, b offer) int {
	return cmp.Or(trueFirst(a.priced, b.priced), a.dollars-b.dollars, a.levelRank-b.levelRank)
}

func (o offer) fits() bool { return o.plausible && o.fit == domain.Meets }

func (o offer) String() string {
	switch {
	case o.priced:
		return fmt.Sprintf("%s at $%d", o.id, o.dollars)
	case o.level != "":
		return fmt.Sprintf("%s, listed as %s", o.id, o.level)
	}
	return o.id + ", with no price given"
}

func countFitting(offers []offer) int {
	fitting := 0
	for _, o := range offers {
		if o.fits() {
			fitting++
		}
	}
	return fitting
}
