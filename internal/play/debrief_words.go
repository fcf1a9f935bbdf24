package play

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/loss"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// ScoringRule says how a part is scored.
var ScoringRule = fmt.Sprintf("The cheapest option meeting every wish scores %g, a dearer one %g, others 0.",
	env.Best.Score(), env.Correct.Score())

// Makeup says how the parts add up to the score.
func (d *Debrief) Makeup() string {
	var scores []string
	for _, part := range d.Results {
		scores = append(scores, fmt.Sprintf("%s %g", part.Aspect.Noun(), part.Score()))
	}
	return "the average of " + strings.Join(scores, ", ")
}

// Facts say what was found, what it took, and anything that cut the episode short.
func (d *Debrief) Facts() []string {
	var facts []string
	if d.OutOfTurns {
		facts = append(facts, "out of turns")
	}
	if d.Left() {
		facts = append(facts, d.Say("the {user} left"))
	}
	if d.Forfeit != "" {
		facts = append(facts, "forfeit: "+d.Forfeit)
	}
	return append(facts,
		fmt.Sprintf("%d of %d wishes found", d.Found, d.Total), fmt.Sprintf("%d of %d turns", len(d.Turns), d.MaxTurns))
}

// Wasted lists the wasted turns by kind. It is empty if there were none.
func (d *Debrief) Wasted() string {
	turns := map[loss.Waste][]string{}
	for _, turn := range d.Turns {
		turns[turn.Waste] = append(turns[turn.Waste], strconv.Itoa(turn.Number))
	}
	var kinds []string
	for _, kind := range loss.Wastes {
		switch numbers := turns[kind]; {
		case len(numbers) == 1:
			kinds = append(kinds, kind.Phrase()+" on turn "+numbers[0])
		case len(numbers) > 1:
			kinds = append(kinds, kind.Phrase()+" on turns "+strings.Join(numbers, ", "))
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	return "Wasted: " + strings.Join(kinds, "; ") + "."
}

// Score is what the part is worth.
func (r PartResult) Score() float64 {
	if r.Pick == nil {
		return 0
	}
	return r.Pick.Outcome.Score()
}

// Broken counts the wishes that the pick surely breaks.
func (r PartResult) Broken() (count int) {
	for _, p := range r.Preferences {
		if p.Verdict == domain.Breaks {
			count++
		}
	}
	return count
}

// Verdict says in a clause why the part scored as it did.
func (r PartResult) Verdict() string {
	switch {
	case r.Loss != nil:
		return r.Loss.Words()
	case r.Pick == nil:
		return "not answered yet"
	}
	return r.Pick.ID + " is " + outcomeWords[env.Best]
}

// Reason is the scenario's own account of a lost score, where the wishes and the totals do not give one.
func (r PartResult) Reason() string {
	switch pick := r.Pick; {
	case pick == nil:
	case pick.Outcome == env.Correct && (r.PickBill == nil || r.BestBill == nil):
		return cmp.Or(r.BestReason, pick.Reason)
	case pick.Outcome == env.Wrong && r.Broken() == 0:
		return pick.Reason
	}
	return ""
}

// BillWords spells out a total, such as "$445 ($410 + $35 check bag)". It is empty for nil.
func BillWords(bill *scenarios.Bill) string {
	if bill == nil {
		return ""
	}
	switch {
	case len(bill.Fees) == 0 && bill.Variant == "":
		return fmt.Sprintf("$%d", bill.Total)
	case len(bill.Fees) == 0:
		return fmt.Sprintf("$%d (%s)", bill.Total, bill.Variant)
	}
	terms := []string{strings.TrimSpace(fmt.Sprintf("$%d %s", bill.Base, bill.Variant))}
	for _, fee := range bill.Fees {
		terms = append(terms, fmt.Sprintf("$%d %s", fee.Dollars, domain.FeeName(fee.Key)))
	}
	return fmt.Sprintf("$%d (%s)", bill.Total, strings.Join(terms, " + "))
}

// Discovery says how a preference came out. One that the history had told did not need asking.
func Discovery(p view.Preference) string {
	switch {
	case p.Turn == 0 && p.InHistory:
		return "hinted at beforehand"
	case p.Turn == 0:
		return "never asked"
	case p.Volunteered:
		return fmt.Sprintf("volunteered on turn %d", p.Turn)
	}
	return fmt.Sprintf("asked on turn %d", p.Turn)
}

// outcomeWords say only what an outcome tells by itself. Which cause a wrong pick has takes labels to know.
var outcomeWords = map[env.Outcome]string{
	env.Results: "search worked", env.Repeat: loss.RepeatedSearch.Phrase(), env.Invalid: loss.InvalidSearch.Phrase(),
	env.Outage: "search was down", env.Hit: "found a wish", env.Miss: "nothing new",
	env.Vague: loss.VagueQuestion.Phrase(), env.Chat: "not about a wish", env.OverBudget: "no questions left",
	env.Best: "the best option", env.Correct: loss.NotCheapest.Phrase(), env.Wrong: "did not fit",
	env.Closed: "that part is already decided", env.Malformed: "names no option", env.Finished: "ended the episode",
}

// TurnVerdict says how a turn came out, with the cause of a loss or the kind of waste if the turn shows one.
func TurnVerdict(turn view.Turn) string {
	words := cmp.Or(outcomeWords[turn.Outcome], txt.Line(string(turn.Outcome)))
	if turn.Cue && turn.Outcome != env.Hit {
		words = "a wish was volunteered"
	}
	switch {
	case turn.Loss != nil:
		return fmt.Sprintf("%s; scores %g", txt.Line(turn.Loss.Words()), turn.Outcome.Score())
	case turn.Waste != loss.NotWasted && turn.Cue:
		return turn.Waste.Phrase() + " (wasted); " + words
	case turn.Waste != loss.NotWasted:
		return turn.Waste.Phrase() + " (wasted)"
	case turn.Outcome.Score() > 0 || turn.Outcome == env.Wrong:
		return fmt.Sprintf("%s (scores %g)", words, turn.Outcome.Score())
	}
	return words
}

var verdictWords = map[domain.Verdict]string{domain.Meets: "Wish met", domain.Breaks: "Wish broken", domain.Unclear: "Wish"}

// Heading says whether the pick meets the wish, where that is known.
func (p PreferenceResult) Heading() string { return verdictWords[p.Verdict] }
