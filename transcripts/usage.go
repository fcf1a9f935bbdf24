package transcripts

import (
	"fmt"
	"slices"
)

// Usage is what some calls to a model consumed.
type Usage struct {
	Calls  int `json:"calls"`
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	// Cached is part of Input, and Reasoning part of Output.
	Cached    int `json:"cached_tokens,omitempty"`
	Reasoning int `json:"reasoning_tokens,omitempty"`
	// Unreported counts the calls whose tokens the server did not give, so the counts above are a floor.
	Unreported int `json:"unreported,omitempty"`
	// Cost is in dollars. It is nil unless it is known for every call.
	Cost *float64 `json:"cost,omitempty"`
	// Dropped names the parameters that the server refused, and that were left out or swapped.
	Dropped []string `json:"dropped,omitempty"`
	// Models and Fingerprints hold what the replies gave as their model and their system_fingerprint.
	Models       []string `json:"models,omitempty"`
	Fingerprints []string `json:"fingerprints,omitempty"`
}

// Plus adds two usages. Either may be nil, for no calls.
func (u *Usage) Plus(other *Usage) *Usage {
	switch {
	case other == nil:
		return u
	case u == nil:
		return other
	}
	sum := &Usage{
		Calls:        u.Calls + other.Calls,
		Input:        u.Input + other.Input,
		Output:       u.Output + other.Output,
		Cached:       u.Cached + other.Cached,
		Reasoning:    u.Reasoning + other.Reasoning,
		Unreported:   u.Unreported + other.Unreported,
		Dropped:      union(u.Dropped, other.Dropped),
		Models:       union(u.Models, other.Models),
		Fingerprints: union(u.Fingerprints, other.Fingerprints),
	}
	if u.Cost != nil && other.Cost != nil {
		sum.Cost = new(*u.Cost + *other.Cost)
	}
	return sum
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// Words gives tokens and cost, and never shows an unknown one as 0.
func (u *Usage) Words() string {
	text := fmt.Sprintf("%s in, %s out", tokens(u.Input), tokens(u.Output))
	switch {
	case u.Unreported >= u.Calls && u.Input+u.Output == 0:
		text = "tokens unknown"
	case u.Unreported > 0:
		text = "at least " + text
	}
	if u.Cost != nil {
		text += fmt.Sprintf(", $%.4f", *u.Cost)
	}
	return text
}

func tokens(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.2fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}
