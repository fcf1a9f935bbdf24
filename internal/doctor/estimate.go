package doctor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"userbench/internal/batch"
	"userbench/internal/llm"
)

// wordier is how many times longer than the measured one each reply is, at most.
const wordier = 4

// Estimate is what the episodes that are left would use.
type Estimate struct {
	Episodes    int            `json:"episodes_left"`
	Finished    int            `json:"episodes_finished"`
	Seats       []SeatEstimate `json:"seats"`
	Assumptions []string       `json:"assumptions"`
}

// SeatEstimate covers the run, except that the judge's covers one pair of episodes.
type SeatEstimate struct {
	Seat    string `json:"seat"`
	Model   string `json:"model"`
	Typical Spend  `json:"typical"`
	Most    Spend  `json:"most"`
}

// Spend has no Dollars unless the config gives the model's price.
type Spend struct {
	Calls   int64    `json:"calls"`
	Input   int64    `json:"input_tokens"`
	Output  int64    `json:"output_tokens"`
	Dollars *float64 `json:"dollars,omitempty"`
}

// estimate is told whether the run's folder could be found and read.
func (x *exam) estimate(seats []*seat, preview batch.Preview, surveyed bool) {
	e := &Estimate{Finished: preview.Finished, Seats: []SeatEstimate{}}
	for _, left := range preview.Left {
		e.Episodes += len(left)
	}
	var tokens int64
	for _, s := range seats {
		typical, most := s.spends()
		e.Seats = append(e.Seats, SeatEstimate{Seat: s.role, Model: x.secrets.hide(s.name()), Typical: typical, Most: most})
		if s.role != judgeRole {
			tokens += typical.Input + typical.Output
		}
	}
	e.Assumptions = x.secrets.hideAll(assumptions(seats, surveyed))
	x.report.Estimate = e
	if budget := int64(x.Plan.TokenBudget); budget > 0 && tokens > 0 && preview.Spent+tokens > budget {
		x.add("budget", Warning, fmt.Sprintf("the run would stop early, with %d of %d tokens spent and about %s more needed; "+
			"raise --token-budget, or lower --limit", preview.Spent, budget, round(float64(tokens))))
	}
}

// input is a prompt's tokens, if each of the model's earlier replies in it has replyTokens.
func (s *seat) input(p prompt, replyTokens float64) float64 {
	return float64(p.bytes-p.replyBytes)/s.bytesPerToken + float64(p.replies)*replyTokens
}

func (s *seat) longestInput(replyTokens float64, tapes ...*tape) (longest float64) {
	if len(tapes) == 0 {
		tapes = s.tapes
	}
	for _, t := range tapes {
		for _, p := range t.prompts {
			longest = max(longest, s.input(p, replyTokens))
		}
	}
	return longest
}

func (s *seat) spends() (typical, most Spend) {
	var calls, input, mostCalls, mostInput float64
	longReply := min(wordier*s.replyTokens, float64(s.maxTokens))
	for _, t := range s.tapes {
		scale := float64(t.left) / float64(max(t.episodes, 1))
		calls += scale * float64(len(t.prompts))
		for _, p := range t.prompts {
			input += scale * s.input(p, s.keptTokens)
		}
		limit := float64(t.left) * float64(t.mostCalls*(1+s.reasks))
		mostCalls += limit
		mostInput += limit * s.longestInput(longReply, t)
	}
	return s.spend(calls, input, calls*s.replyTokens), s.spend(mostCalls, mostInput, mostCalls*longReply)
}

func (s *seat) spend(calls, input, output float64) Spend {
	spend := Spend{Calls: int64(math.Round(calls)), Input: int64(math.Round(input)), Output: int64(math.Round(output))}
	if price, known := s.price(); known {
		spend.Dollars = new((input**price.Input + output**price.Output) / 1e6)
	}
	return spend
}

// price looks the model up as its client does, but needs no key.
func (s *seat) price() (llm.Price, bool) {
	provider, model := "", strings.TrimSpace(s.model)
	if strings.TrimSpace(s.baseURL) == "" {
		provider = "openai"
	}
	prefix, rest, hasColon := strings.Cut(model, ":")
	for name := range s.config.Providers {
		if hasColon && strings.EqualFold(name, prefix) {
			provider, model = name, strings.TrimSpace(rest)
		}
	}
	price, err := llm.PriceOf(s.config.Prices, provider, model)
	return price, err == nil && price.Input != nil
}

func assumptions(seats []*seat, surveyed bool) (notes []string) {
	if len(seats) == 0 {
		return nil
	}
	notes = append(notes,
		"Typical is a rehearsal with no model, in which a script asks questions for most of its turns, or a scripted agent plays as itself. "+
			"A model that answers sooner uses less. An unfinished episode counts in full.",
		fmt.Sprintf("Most has every turn used, every reply asked for as often as is allowed, every prompt as long as the longest, "+
			"and replies %d times as long. Only --token-budget is a hard limit.", wordier))
	for _, s := range seats {
		source := "as its check measured"
		if !s.measured {
			source = "which is a guess; reasoning adds much more"
		}
		notes = append(notes, fmt.Sprintf("The %s, %s, takes %.1f bytes a token and %.0f tokens a reply, %s.",
			s.role, s.name(), s.bytesPerToken, s.replyTokens, source))
	}
	priced := func(s *seat) bool { _, known := s.price(); return known }
	if slices.ContainsFunc(seats, priced) {
		notes = append(notes, "Dollars are at your [prices], with no discount for cached input.")
	} else {
		notes = append(notes, "For dollars, add the model to [prices] in your config.")
	}
	if !surveyed {
		notes = append(notes, "Finished episodes are counted too, since the run's folder is not known until its faults are mended.")
	}
	return notes
}

// round gives a count no more digits than an estimate has earned.
func round(n float64) string {
	for _, unit := range []struct {
		size   float64
		suffix string
	}{{1e9, "G"}, {1e6, "M"}, {1e3, "k"}} {
		if n >= 10*unit.size {
			return fmt.Sprintf("%.0f%s", n/unit.size, unit.suffix)
		}
		if n >= unit.size {
			return fmt.Sprintf("%.1f%s", n/unit.size, unit.suffix)
		}
	}
	return fmt.Sprintf("%.0f", n)
}
