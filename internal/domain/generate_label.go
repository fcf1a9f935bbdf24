package domain

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/seeded"
)

// label finishes the listing, and only then draws its traveller, from a stream of their own.
func (l *listing) label(c *crowd, r *rand.Rand, test bool) DraftPart {
	listed := l.render()
	wants, drawn := c.draw(r)
	seeded.Shuffle(r, wants)
	part := DraftPart{Name: l.part.Name, Wants: wants, Ceiling: float64(c.ceiling) / million}
	for _, want := range wants {
		part.Cues = append(part.Cues, want.Fill(seeded.Pick(r, want.SplitCues(test))))
	}
	best := &l.options[drawn.best].Option
	lowest, _ := best.Price(wants)
	sums := []string{sum(best, wants)}
	for i, option := range listed {
		o := &l.options[i].Option
		switch {
		case i >= offerCount:
			option.Reason = "Not a real offer: " + o.Noise + "."
			part.Noise = append(part.Noise, option)
		case i == drawn.best:
			option.Reason = fmt.Sprintf("Meets every preference at the lowest total, $%d.", lowest)
			part.Correct = slices.Insert(part.Correct, 0, option)
		case drawn.suits.has(i):
			price, _ := o.Price(wants)
			option.Reason = fmt.Sprintf("Meets every preference, but its total of $%d is $%d more than %s.", price, price-lowest, best.ID)
			part.Correct = append(part.Correct, option)
			sums = append(sums, sum(o, wants))
		default:
			broken := keep(wants, func(want *Want) bool { return want.Judge(o) != Meets })
			option.Reason = "Breaks: " + strings.Join(each(broken, (*Want).Describe), "; ") + "."
			part.Wrong = append(part.Wrong, option)
		}
	}
	part.BestReason = fmt.Sprintf("%d options meet every preference. %s. %s is the cheapest.", len(sums), strings.Join(sums, "; "), best.ID)
	if len(sums) == 1 {
		part.BestReason = "Only one option meets every preference. " + sums[0] + "."
	}
	return part
}

// Describe is the preference's text, with its value in place of any note on who gives it.
func (w *Want) Describe() string {
	if w.Value == "" {
		return w.Text
	}
	text := strings.TrimSuffix(strings.TrimSuffix(w.Text, " (user specifies)"), " (user designated)")
	return text + " (" + strings.Replace(w.Value, "..", " to ", 1) + ")"
}

// sum spells out a total, such as "F3 costs $410 + $35 (check bag) = $445".
func sum(o *Option, wants []*Want) string {
	text := o.ID + " costs $" + strconv.Itoa(o.Base(wants))
	if variant := o.Variant(wants); variant != nil {
		text += " for the " + variant.Type
	}
	fees := o.ImpliedFees(wants)
	for _, fee := range fees {
		text += fmt.Sprintf(" + $%d (%s)", fee.Dollars, FeeName(fee.Key))
	}
	if total, _ := o.Price(wants); len(fees) > 0 {
		text += " = $" + strconv.Itoa(total)
	}
	return text
}
