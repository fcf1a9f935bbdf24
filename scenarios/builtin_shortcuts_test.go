package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

// strategy rates the offers of a listing without knowing any preference. The highest is picked.
type strategy func(offers []*offer) []float64

func each(rate func(*offer) float64) strategy {
	return func(offers []*offer) []float64 {
		ratings := make([]float64, len(offers))
		for i, o := range offers {
			ratings[i] = rate(o)
		}
		return ratings
	}
}

func opposite(s strategy) strategy {
	return func(offers []*offer) []float64 {
		ratings := s(offers)
		for i := range ratings {
			ratings[i] = -ratings[i]
		}
		return ratings
	}
}

// ranked picks the offer at one place in the order of a measure.
func ranked(place int, measure func(*offer) float64) strategy {
	return func(offers []*offer) []float64 {
		ratings := each(measure)(offers)
		target := slices.Sorted(slices.Values(ratings))[place]
		for i := range ratings {
			ratings[i] = -math.Abs(ratings[i] - target)
		}
		return ratings
	}
}

func (o *offer) baseCost() float64 {
	return slices.MinFunc(o.rooms(), func(a, b pricedRoom) int { return cmp.Compare(a.cost, b.cost) }).cost
}

func (o *offer) fees() (offered []string, dollars float64) {
	for _, group := range []map[string]*float64{o.Service, o.Insurance} {
		for key, fee := range group {
			if fee != nil {
				offered, dollars = append(offered, key), dollars+*fee
			}
		}
	}
	return offered, dollars
}

func (o *offer) fullCost() float64  { _, fees := o.fees(); return o.baseCost() + fees }
func (o *offer) feeCount() float64  { offered, _ := o.fees(); return float64(len(offered)) }
func (o *offer) amenities() float64 { return float64(len(o.Amenities) + len(o.Tags)) }
func (o *offer) features() float64  { return o.amenities() + o.feeCount() }

// traits are the things that two offers can have in common.
func (o *offer) traits() []string {
	offered, _ := o.fees()
	firstWord, _, _ := strings.Cut(o.Name, " ")
	_, platform, _ := strings.Cut(o.Name, "(")
	traits := slices.Concat(o.Amenities, o.Tags, offered, slices.Compact(slices.Sorted(slices.Values(o.Company))), o.Path, []string{
		"brand " + o.Brand + platform, "name " + firstWord, "model " + o.Model, "kind " + o.Categories + o.Cuisine, "level " + o.Expectation,
		fmt.Sprint("rating ", o.Rating), fmt.Sprint("size ", o.Capacity+o.Seats), fmt.Sprint("stops ", len(o.Path)),
	})
	for _, room := range o.rooms() {
		traits = append(traits, "room "+room.kind)
	}
	return traits
}

// traitTable says, for each trait in a listing, which offers have it.
func traitTable(offers []*offer) map[string][]bool {
	table := map[string][]bool{}
	for i, o := range offers {
		for _, trait := range o.traits() {
			if table[trait] == nil {
				table[trait] = make([]bool, len(offers))
			}
			table[trait][i] = true
		}
	}
	return table
}

// likeness gives the strategies that compare offers with one another.
func likeness(offers []*offer) map[string][]float64 {
	n := len(offers)
	typical, common, nearest, cluster := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	agree := make([][]float64, n)
	for i := range agree {
		agree[i] = make([]float64, n)
	}
	for _, has := range traitTable(offers) {
		holders := 0
		for i := range n {
			if has[i] {
				holders++
			}
		}
		for i := range n {
			if has[i] == (2*holders > n) {
				typical[i]++
			}
			if has[i] {
				common[i] += float64(holders)
			}
			for j := range n {
				if i != j && has[i] == has[j] {
					agree[i][j]++
				}
			}
		}
	}
	for i := range n {
		slices.Sort(agree[i])
		nearest[i], cluster[i] = total(agree[i]), total(agree[i][n-3:])
	}
	all := map[string][]float64{}
	for name, ratings := range map[string][]float64{
		"typicality per field": typical, "commonness of traits": common, "nearness to all others": nearest, "nearness to three others": cluster,
	} {
		all["highest "+name] = ratings
		all["lowest "+name] = opposite(func([]*offer) []float64 { return slices.Clone(ratings) })(offers)
	}
	return all
}

func shortcuts() map[string]strategy {
	all := map[string]strategy{
		"random":                       each(func(*offer) float64 { return 0 }),
		"most features, then cheapest": each(func(o *offer) float64 { return o.features()*1e6 - o.baseCost() }),
		"median features":              ranked(6, (*offer).features),
		"most features, then dearest":  each(func(o *offer) float64 { return o.features()*1e6 + o.baseCost() }),
		"top rating, then cheapest":    each(func(o *offer) float64 { return o.Rating*1e6 - o.baseCost() }),
	}
	for name, measure := range map[string]func(*offer) float64{
		"amenities": (*offer).amenities, "fees offered": (*offer).feeCount, "features": (*offer).features,
		"rating":          func(o *offer) float64 { return o.Rating },
		"id":              func(o *offer) float64 { return number(o.ID[1:]) },
		"name length":     func(o *offer) float64 { return float64(len(o.Name)) },
		"travel time":     func(o *offer) float64 { return total(o.Time) },
		"five-star share": func(o *offer) float64 { return o.Reviews["5_star"] / max(1, o.reviewCount()) },
		"capacity": func(o *offer) float64 {
			return o.Capacity + o.Seats + slices.MaxFunc(o.rooms(), func(a, b pricedRoom) int { return cmp.Compare(a.capacity, b.capacity) }).capacity
		},
	} {
		all["highest "+name], all["lowest "+name] = each(measure), opposite(each(measure))
	}
	for place := range 13 {
		all[fmt.Sprintf("cost rank %02d", place+1)] = ranked(place, (*offer).baseCost)
		all[fmt.Sprintf("cost with all fees rank %02d", place+1)] = ranked(place, (*offer).fullCost)
	}
	return all
}

// payoff is the mean score of the offers that tie for the top rating.
func payoff(offers []*offer, ratings []float64) float64 {
	top := slices.Max(ratings)
	var scores []float64
	for i, o := range offers {
		if ratings[i] == top {
			scores = append(scores, map[Label]float64{Best: 1, Correct: 0.8}[o.label])
		}
	}
	return total(scores) / float64(len(scores))
}

// shortcutScores gives each strategy's score, overall and for each aspect, with the noise removed.
func shortcutScores(t *testing.T, all []*Scenario) map[string]map[Aspect]float64 {
	strategies := shortcuts()
	scores, weights := map[string]map[Aspect]float64{}, map[Aspect]float64{}
	for _, s := range all {
		for i := range s.Parts {
			part, share := &s.Parts[i], 1/float64(len(s.Parts))
			offers := slices.DeleteFunc(readOffers(t, part), func(o *offer) bool { return o.label == Noise })
			ratings := likeness(offers)
			for name, rate := range strategies {
				ratings[name] = rate(offers)
			}
			ratings[stacked] = withoutCheapest(offers, ratings["highest nearness to three others"])
			for name, rated := range ratings {
				if scores[name] == nil {
					scores[name] = map[Aspect]float64{}
				}
				score := payoff(offers, rated)
				scores[name][overall] += score * share
				scores[name][part.Aspect] += score
			}
			weights[overall] += share
			weights[part.Aspect]++
		}
	}
	for _, byAspect := range scores {
		for aspect := range byAspect {
			byAspect[aspect] /= weights[aspect]
		}
	}
	return scores
}

const overall Aspect = "overall"

// stacked joins the two strongest signs. It is measured for the docs, and is not held to the limit.
const stacked = "tightest cluster, not 4 cheapest"

func withoutCheapest(offers []*offer, ratings []float64) []float64 {
	floor := slices.Sorted(slices.Values(each((*offer).baseCost)(offers)))[4]
	ratings = slices.Clone(ratings)
	for i, o := range offers {
		if o.baseCost() < floor {
			ratings[i] = math.Inf(-1)
		}
	}
	return ratings
}

// An aspect has only about 235 listings in the test split, too few to tell 0.26 from 0.30,
// so the aspects are measured on both splits together. Run with -v for the figures.
func TestBuiltinHasNoShortcut(t *testing.T) {
	const limit = 0.30
	t.Parallel()
	test := shortcutScores(t, builtinScenarios(t, Selection{}))
	both := shortcutScores(t, builtinScenarios(t, Selection{Split: "all"}))
	t.Logf("%-32s test  both  %v", "", Aspects())
	for _, name := range slices.Sorted(maps.Keys(test)) {
		figures := []float64{test[name][overall], both[name][overall]}
		for _, aspect := range Aspects() {
			figures = append(figures, both[name][aspect])
		}
		t.Logf("%-32s %.3f", name, figures)
		if slices.Max(figures) > limit && name != stacked {
			t.Errorf("%q scores %.3f without asking anything; the limit is %.2f", name, slices.Max(figures), limit)
		}
	}
	if chance := test["random"][overall]; math.Abs(chance-0.2) > 1e-9 {
		t.Errorf("chance is %.3f, want 0.200", chance)
	}
}
