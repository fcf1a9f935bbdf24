package report

import (
	"math"
	"slices"

	"userbench/env"
	"userbench/transcripts"
)

// Metrics are the figures of some finished episodes. One with no denominator is nil.
type Metrics struct {
	// Score weighs each episode the same, and Pooled each aspect, so longer scenarios count for more in it.
	Score           *float64 `json:"score"`
	Pooled          *float64 `json:"pooled_score"`
	BestExist       *float64 `json:"best_exist_rate"`
	CorrectExist    *float64 `json:"correct_exist_rate"`
	AllBest         *float64 `json:"all_best_rate"`
	Weighted        *float64 `json:"weighted_score"`
	ValidSearch     *float64 `json:"valid_search"`
	ValidAction     *float64 `json:"valid_action"`
	Miss            *float64 `json:"miss_rate"`
	Vague           *float64 `json:"vague_rate"`
	Chat            *float64 `json:"chat_rate"`
	ElicitedActive  *float64 `json:"elicited_active"`
	ElicitedPassive *float64 `json:"elicited_passive"`
	Floors
	// Turns and Seconds are means over episodes.
	Turns   *float64 `json:"mean_turns"`
	Seconds *float64 `json:"mean_seconds"`
	// Losses add up to 1 minus Score.
	Losses Losses      `json:"losses"`
	Wasted WastedTurns `json:"wasted_turns"`
}

// mean is a numerator and a denominator, each summed over episodes.
type mean struct{ sum, n float64 }

func (m *mean) add(value float64) { m.sum, m.n = m.sum+value, m.n+1 }
func (m *mean) count(hit bool)    { m.add(float64(oneIf(hit))) }

func (m mean) value() *float64 {
	if m.n == 0 {
		return nil
	}
	return new(tidy(m.sum / m.n))
}

// tidy drops the noise of summing floats, so that 0.9 is written as 0.9 on every processor, and 0 never as -0.
func tidy(x float64) float64 {
	if x = math.Round(x*1e12) / 1e12; x == 0 {
		return 0
	}
	return x
}

// Measure gives the metrics of some whole, finished episodes.
func Measure(episodes []*Episode) Metrics { return measure(episodes, true) }

// measure is the one implementation of the metrics. Episodes that were cut down to an aspect or
// a preference have no turns, so what depends on turns is nil for them.
func measure(episodes []*Episode, whole bool) Metrics {
	var score, best, correct, allBest, weighted, search, hit, miss, vague, chat, active, passive, turns, seconds mean
	var pooled mean
	var floors []Floors
	for _, e := range episodes {
		if len(e.Aspects) > 0 {
			score.add(e.Score())
			weighted.add(e.overAspects(func(a AspectResult) float64 { return a.Weighted }))
			floors = append(floors, e.floors())
		}
		for _, aspect := range e.Aspects {
			pooled.add(aspect.Score)
			best.count(aspect.Score == env.Best.Score())
			correct.count(aspect.Score > 0)
		}
		for _, preference := range e.Preferences {
			active.count(preference.Reveal == Active)
			passive.count(preference.Reveal == Passive)
		}
		for _, turn := range e.Turns {
			switch turn.Choice {
			case env.Search:
				search.count(turn.Outcome == env.Results)
			case env.Ask:
				hit.count(turn.Outcome == env.Hit)
				miss.count(turn.Outcome == env.Miss)
				vague.count(turn.Outcome == env.Vague)
				chat.count(turn.Outcome == env.Chat)
			}
		}
		if whole {
			allBest.count(e.Score() == env.Best.Score())
			turns.add(float64(len(e.Turns)))
			seconds.add(e.Elapsed.Seconds())
		}
	}
	return Metrics{
		Score: score.value(), Pooled: pooled.value(),
		BestExist: best.value(), CorrectExist: correct.value(), AllBest: allBest.value(), Weighted: weighted.value(),
		ValidSearch: search.value(), ValidAction: hit.value(), Miss: miss.value(), Vague: vague.value(), Chat: chat.value(),
		ElicitedActive: active.value(), ElicitedPassive: passive.value(),
		Floors: MeanFloors(floors), Turns: turns.value(), Seconds: seconds.value(),
		Losses: measureLosses(episodes), Wasted: measureWaste(episodes, whole),
	}
}

// Attempts sums up an agent's several tries at each scenario. Every scenario weighs the same.
type Attempts struct {
	// K is the number of finished attempts that every scored scenario has, and MostAttempts the most that any has.
	K            int      `json:"k,omitempty"`
	MostAttempts int      `json:"most_attempts,omitempty"`
	MeanOfK      *float64 `json:"mean_of_k,omitempty"`
	BestOfK      *float64 `json:"best_of_k,omitempty"`
}

func measureAttempts(scored []*Episode) Attempts {
	var a Attempts
	tries := byScenario(scored)
	for _, same := range tries {
		numbers := map[int]bool{}
		for _, e := range same {
			numbers[max(e.Attempt, 1)] = true
		}
		if a.MostAttempts = max(a.MostAttempts, len(numbers)); a.K == 0 || len(numbers) < a.K {
			a.K = len(numbers)
		}
	}
	var means, bests mean
	for _, content := range sortedKeys(tries) {
		var scores []float64
		for _, e := range tries[content] {
			scores = append(scores, e.Score())
		}
		means.add(expectedBest(scores, 1))
		bests.add(expectedBest(scores, a.K))
	}
	a.MeanOfK, a.BestOfK = means.value(), bests.value()
	return a
}

// expectedBest is the mean, over every way to choose k of the scores, of the highest chosen.
func expectedBest(scores []float64, k int) float64 {
	slices.Sort(scores)
	var sum float64
	share := float64(k) / float64(len(scores))
	for rank := len(scores); rank >= k; rank-- {
		sum += share * scores[rank-1]
		share *= float64(rank-k) / float64(max(rank-1, 1))
	}
	return sum
}

func byScenario(episodes []*Episode) map[string][]*Episode {
	return collect(episodes, func(e *Episode) string { return e.Content })
}

// Spend is what one seat's model calls consumed. Tokens are nil if no call reported any, and
// a floor if some did not. Cost is in dollars, and nil unless it is known for every call.
type Spend struct {
	Calls      int      `json:"calls"`
	Unreported int      `json:"unreported_calls"`
	Input      *int     `json:"input_tokens"`
	Output     *int     `json:"output_tokens"`
	Cached     *int     `json:"cached_tokens,omitempty"`
	Reasoning  *int     `json:"reasoning_tokens,omitempty"`
	Cost       *float64 `json:"cost"`
	Dropped    []string `json:"dropped,omitempty"`
	// Models and Fingerprints are what the replies said of the model behind the name.
	Models       []string `json:"models,omitempty"`
	Fingerprints []string `json:"fingerprints,omitempty"`
}

func spend(episodes []*Episode) (agent, user *Spend) {
	var agentUsage, userUsage *transcripts.Usage
	for _, e := range episodes {
		agentUsage, userUsage = agentUsage.Plus(e.AgentUsage), userUsage.Plus(e.UserUsage)
	}
	return spendOf(agentUsage), spendOf(userUsage)
}

func spendOf(u *transcripts.Usage) *Spend {
	if u == nil {
		return nil
	}
	s := &Spend{Calls: u.Calls, Unreported: u.Unreported, Dropped: u.Dropped, Models: u.Models, Fingerprints: u.Fingerprints}
	if u.Unreported < u.Calls || u.Input+u.Output > 0 {
		s.Input, s.Output = new(u.Input), new(u.Output)
	}
	s.Cached, s.Reasoning = positive(u.Cached), positive(u.Reasoning)
	if u.Cost != nil {
		s.Cost = new(tidy(*u.Cost))
	}
	return s
}

// TurnFigures describes one turn number across a group's scored episodes.
type TurnFigures struct {
	Turn int
	// Playing counts the episodes that lasted this long, and Questions their messages to the user by outcome.
	Playing   int
	Questions map[env.Outcome]int
	// Active and Passive are the shares of all preferences that had come out by the end of the turn.
	// An episode that is over keeps its total, so the last turn's shares are the group's elicited rates.
	Active, Passive float64
}

// ByTurn gives the figures for plots by turn, up to the end of the longest scored episode.
func (g *Group) ByTurn() []TurnFigures {
	var figures []TurnFigures
	var preferences float64
	reach := func(turn int) *TurnFigures {
		for len(figures) < turn {
			figures = append(figures, TurnFigures{Turn: len(figures) + 1, Questions: map[env.Outcome]int{}})
		}
		return &figures[turn-1]
	}
	for _, e := range g.scored {
		for i, turn := range e.Turns {
			at := reach(i + 1)
			at.Playing++
			if turn.Choice == env.Ask {
				at.Questions[turn.Outcome]++
			}
		}
		for _, preference := range e.Preferences {
			preferences++
			switch preference.Reveal {
			case Active:
				reach(preference.Turn).Active++
			case Passive:
				reach(preference.Turn).Passive++
			}
		}
	}
	var active, passive float64
	for i := range figures {
		active, passive = active+figures[i].Active, passive+figures[i].Passive
		figures[i].Active, figures[i].Passive = tidy(active/max(preferences, 1)), tidy(passive/max(preferences, 1))
	}
	return figures
}

func positive(n int) *int {
	if n <= 0 {
		return nil
	}
	return &n
}
