package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// MinScenarios is the fewest scenarios that get an interval.
	MinScenarios = 5
	// Alpha is the share of intervals that may miss, and the p-value below which a difference is found.
	Alpha = 0.05
)

// Result is an estimate and how uncertain it is.
type Result struct {
	// Estimate is MeanA for a mean, and MeanA minus MeanB for a difference.
	Estimate, MeanA, MeanB float64
	// People and Scenarios count those that the estimate rests on.
	People, Scenarios int
	// Error is the standard error, and Freedom its degrees of freedom.
	Error, Freedom float64
	Variances      Variances

	least float64
	// roomBelow and roomAbove are how far the estimate would move if one side's scores all went to an extreme.
	roomBelow, roomAbove float64
	blindSpots           []blindSpot
}

// blindSpot allows for a kind of episode that is rare enough for the draws to have missed it, which no variance shows.
// Whole people or scenarios count as the draws only when nearly all values are alike, so that force fades as they vary.
type blindSpot struct{ draws, force float64 }

// Known reports whether there are enough scenarios for an interval and a p-value.
func (r Result) Known() bool { return r.Scenarios >= MinScenarios }

// Interval is the 95% interval. Unless the result is Known, it is the whole range.
func (r Result) Interval() (low, high float64) {
	if !r.Known() {
		return r.least, 1
	}
	return max(r.least, r.Estimate-r.reach(r.roomBelow)), min(1, r.Estimate+r.reach(r.roomAbove))
}

// reach is how far the interval goes from the estimate, on the side that has this much room.
func (r Result) reach(room float64) float64 {
	reach := r.Error * r.critical()
	for _, b := range r.blindSpots {
		reach = max(reach, room*b.force*(1-math.Pow(Alpha/2, 1/b.draws)))
	}
	return reach
}

// P is the two-sided p-value for a true value of null. It takes its standard error from the Interval, so it is
// below Alpha just when that leaves null out.
func (r Result) P(null float64) float64 {
	distance, room := math.Abs(r.Estimate-null), r.roomAbove
	if !r.Known() || distance < 1e-12 {
		return 1
	}
	if null < r.Estimate {
		room = r.roomBelow
	}
	return 2 * r.student().CDF(-r.critical()*distance/r.reach(room))
}

func (r Result) critical() float64 { return r.student().Quantile(1 - Alpha/2) }

func (r Result) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: r.Freedom} }

// Holm adjusts a family of p-values, so that the chance of any false finding among them is at most Alpha.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted := make([]float64, len(ps))
	var highest float64
	for rank, i := range order {
		highest = max(highest, min(1, ps[i]*float64(len(ps)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
