package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"userbench/internal/catalog"
	"userbench/internal/runner"
	"userbench/internal/view"
)

// offer is a listed option, weighed against what the traveller is known to want.
type offer struct {
	id        string
	plausible bool
	fit       catalog.Verdict
	priced    bool
	dollars   int
	// level stands in for the price of a published restaurant, which has none.
	level string
}

// rankOffers lists a part's untried options, most promising first: plausible, then fitting, then cheap.
// Ties keep the listing's order, which is a seeded shuffle.
func rankOffers(c *catalog.Catalog, p runner.Prompt, part *view.Part, wants []*catalog.Want) []offer {
	listing := make([]json.RawMessage, len(part.Options))
	for i, option := range part.Options {
		listing[i] = option.Fields
	}
	trip := p.Trip[part.Aspect]
	places := catalog.Places{Origin: trip["origin"], Destination: cmp.Or(trip["destination"], trip["city"])}
	var offers []offer
	for i, option := range c.ReadListing(string(part.Aspect), places, listing) {
		o := offer{id: part.Options[i].ID, plausible: option.Noise == "", fit: option.Fits(wants), level: strings.ToLower(option.Level)}
		if o.dollars, o.priced = option.Price(wants); !tried(part, o.id) {
			offers = append(offers, o)
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Or(trueFirst(a.plausible, b.plausible), int(b.fit-a.fit), trueFirst(a.priced, b.priced), a.dollars-b.dollars, a.levelRank()-b.levelRank())
	})
	return offers
}

func (o offer) levelRank() int {
	switch {
	case o.priced:
	case o.level == "cheap":
		return -1
	case o.level == "expensive":
		return 1
	}
	return 0
}

func (o offer) fits() bool { return o.plausible && o.fit == catalog.Meets }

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
