package llm

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// PriceOf finds a model under PROVIDER:MODEL, or else under MODEL. One that is not listed has the zero Price.
func PriceOf(prices map[string]Price, provider, model string) (Price, error) {
	for _, name := range []string{provider + ":" + model, model} {
		if price, listed := prices[name]; listed {
			if price.Input == nil || price.Output == nil {
				return price, fmt.Errorf("prices.%q lacks input or output; give both, in dollars for a million tokens", name)
			}
			return price, nil
		}
	}
	return Price{}, nil
}

// labels makes a name that the server gave fit for a transcript. A local model's is often a private path.
func (c *Client) labels(name string) []string {
	if strings.HasPrefix(name, "/") || strings.Contains(name, `\`) {
		name = name[strings.LastIndexAny(name, `/\`)+1:]
	}
	if name == "" {
		return nil
	}
	return []string{fmt.Sprintf("%.200s", txt.Line(c.scrub(name)))}
}

// usageOf reads the usage object of one attempt.
func (c *Client) usageOf(raw gjson.Result) transcripts.Usage {
	count := func(path string) int { return max(int(raw.Get(path).Int()), 0) }
	usage := transcripts.Usage{Calls: 1, Input: count("prompt_tokens")}
	if cost := raw.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && cost.Num < 1e9 {
		usage.Cost = new(cost.Num)
		// With one's own key, OpenRouter's cost is only its fee. Otherwise it includes the upstream cost.
		upstream := raw.Get("cost_details.upstream_inference_cost").Num
		if (cost.Num == 0 || raw.Get("is_byok").Bool()) && upstream > 0 && upstream < 1e9 {
			*usage.Cost += upstream
		}
	}
	// No prompt is empty, so a zero is a server that does not count.
	if usage.Input == 0 || raw.Get("completion_tokens").Type != gjson.Number && count("total_tokens") == 0 {
		usage.Output, usage.Unreported = count("completion_tokens"), 1
		return usage
	}
	// Some servers count thinking only in the total.
	usage.Output = max(count("completion_tokens"), count("total_tokens")-usage.Input)
	usage.Reasoning = min(usage.Output, cmp.Or(count("completion_tokens_details.reasoning_tokens"), count("reasoning_tokens")))
	usage.Cached = min(usage.Input, cmp.Or(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")))
	if p := c.price; usage.Cost == nil && p.Input != nil {
		written := min(usage.Input-usage.Cached, count("prompt_tokens_details.cache_write_tokens"))
		charge := func(tokens int, rate *float64) float64 { return float64(tokens) * *cmp.Or(rate, p.Input) }
		usage.Cost = new((charge(usage.Input-usage.Cached-written, p.Input) + charge(usage.Cached, p.Cached) +
			charge(written, p.CacheWrite) + charge(usage.Output, p.Output)) / 1e6)
	}
	return usage
}

type meterKey struct{}

// Meter adds up the calls made under one context.
type Meter struct {
	mu    sync.Mutex
	total *transcripts.Usage
}

// StartMeter returns a context whose calls the meter counts.
func StartMeter(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{}
	return context.WithValue(ctx, meterKey{}, m), m
}

// Add counts usage, which may be nil.
func (m *Meter) Add(usage *transcripts.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total = m.total.Plus(usage)
}

// Total is nil if no call was made.
func (m *Meter) Total() *transcripts.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}
