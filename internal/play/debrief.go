package play

import (
	"fmt"
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/modes"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// Debrief is how a finished episode went. Each front end lays it out in its own way.
type Debrief struct {
	*view.Snapshot
	// Found is how many of the Total preferences came out.
	Found, Total int
	OutOfTurns   bool
	Results      []PartResult
}

// PartResult is how one part went.
type PartResult struct {
	Aspect      scenarios.Aspect
	Preferences []PreferenceResult
	// Pick is the answer that the part is scored by, and Picked describes it. Both are nil if there was none.
	Pick         *view.Pick
	Picked, Best *view.Row
	BestReason   string
	// Loss is nil if the part lost nothing.
	Loss *view.Loss
	// PickBill and BestBill are nil where the data leaves a total in doubt.
	PickBill, BestBill *scenarios.Bill
}

// PreferenceResult is a preference, with what the history and the specification had of it.
type PreferenceResult struct {
	view.Preference
	// Wish is the preference in plain words, and Verdict is whether the pick meets it.
	Wish    string
	Verdict domain.Verdict
	Facts   []string
}

// NewDebrief takes a snapshot that has labels.
func NewDebrief(s *view.Snapshot) *Debrief {
	d := &Debrief{Snapshot: s, OutOfTurns: s.TurnsLeft() == 0 && len(s.Unanswered()) > 0}
	for _, part := range s.Parts {
		d.Found += part.Found()
		d.Total += len(part.Preferences)
		result := PartResult{
			Aspect:     part.Aspect,
			Pick:       part.BestPick(),
			Best:       view.DescribeOption(*part.Best),
			BestReason: part.BestReason,
			Loss:       part.Loss,
		}
		if result.Pick != nil {
			result.Picked = view.DescribeOption(result.Pick.Option)
		}
		rules, explained := s.Explain(&part)
		for _, p := range part.Preferences {
			n := slices.IndexFunc(part.Source.Preferences, func(q scenarios.Preference) bool { return q.Text == p.Text && q.Cue == p.Cue })
			words, _ := s.Wish(p)
			if explained {
				words = txt.Capital(view.PlainWish(p.Text, rules.Want(n)))
			}
			result.Preferences = append(result.Preferences,
				PreferenceResult{Preference: p, Wish: words, Verdict: part.Verdicts[n], Facts: preferenceFacts(s, p)})
		}
		if explained {
			result.price(rules)
		}
		d.Results = append(d.Results, result)
	}
	return d
}

// price leaves out totals that contradict the labels, since either may be at fault.
func (r *PartResult) price(rules scenarios.Explanation) {
	r.BestBill = rules.Bill(r.Best.ID)
	if r.Pick == nil {
		return
	}
	r.PickBill = rules.Bill(r.Pick.ID)
	if r.Pick.Outcome == env.Correct && r.PickBill != nil && r.BestBill != nil && r.Loss.Excess == 0 {
		r.PickBill, r.BestBill = nil, nil
	}
}

// preferenceFacts says what the history and the specification had of a preference.
func preferenceFacts(s *view.Snapshot, p view.Preference) []string {
	var facts []string
	if p.InHistory {
		facts = append(facts, s.Say("hinted at on an earlier {task}"))
	}
	switch {
	case s.Spec == nil:
	case p.Specified:
		facts = append(facts, "in the specification")
	default:
		facts = append(facts, "not in the specification")
	}
	return facts
}

// WishResult is one wish of a specification that was handed in.
type WishResult struct {
	view.Wish
	Label string
	// Remark says how it was marked.
	Remark string
}

// WishResults words a specification, if one was due. The summary and the remarks are empty where it is not marked.
func WishResults(s *view.Snapshot) (summary string, wishes []WishResult) {
	if s.NoList {
		return "no list was handed in", nil
	}
	if s.Spec == nil {
		return "", nil
	}
	right, preferences := 0, 0
	for _, wish := range s.Spec.Wishes {
		result := WishResult{Wish: wish, Label: modes.WishLabel(wish.Subject, wish.Value)}
		switch {
		case wish.States != "":
			right++
			result.Remark = "right"
		case s.Spec.Marked:
			result.Remark = "not one of their preferences, or listed twice"
		}
		if wish.Lenient {
			result.Remark += ", though its value could not be checked"
		}
		wishes = append(wishes, result)
	}
	if !s.Spec.Marked {
		return "", wishes
	}
	for _, part := range s.Parts {
		preferences += len(part.Preferences)
	}
	const format = "%d right of %d listed (precision), and %[1]d of %[3]s stated (recall)"
	return fmt.Sprintf(format, right, len(wishes), txt.Count(preferences, "preference")), wishes
}
