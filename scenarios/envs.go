package scenarios

import (
	"cmp"
	"slices"
	"strings"
)

// paperEnv is one of the paper's eight environments, with the sizes of its splits.
type paperEnv struct {
	shape, tier string
	test, train int
}

var paperEnvs = []paperEnv{
	{"22", "easy", 101, 570},
	{"33", "medium", 87, 489},
	{"44", "hard", 67, 379},
	{"233", "medium", 61, 341},
	{"333", "medium", 53, 300},
	{"334", "hard", 47, 266},
	{"444", "hard", 38, 210},
	{"2222", "easy", 17, 96},
}

// paperEnvOf finds the paper's env that has the same shape, in whatever domain.
func paperEnvOf(env string) (paperEnv, bool) {
	shape := strings.TrimLeft(env, "abcdefghijklmnopqrstuvwxyz_")
	for _, known := range paperEnvs {
		if known.shape == shape {
			return known, true
		}
	}
	return paperEnv{}, false
}

// Tier is the paper's difficulty for an env: easy, medium or hard, or "other" for a shape it lacks.
func Tier(env string) string {
	known, _ := paperEnvOf(env)
	return cmp.Or(known.tier, "other")
}

// envName spells a domain's shape that has these preference counts.
func envName(domain string, counts []int) string {
	name := []byte(domain)
	for _, count := range slices.Sorted(slices.Values(counts)) {
		name = append(name, byte('0'+min(count, 9)))
	}
	return string(name)
}
