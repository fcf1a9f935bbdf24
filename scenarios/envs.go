package scenarios

import "slices"

// paperEnv is one of the paper's eight environments, with the sizes of its splits.
type paperEnv struct {
	name, tier  string
	test, train int
}

var paperEnvs = []paperEnv{
	{"travel22", "easy", 101, 570},
	{"travel33", "medium", 87, 489},
	{"travel44", "hard", 67, 379},
	{"travel233", "medium", 61, 341},
	{"travel333", "medium", 53, 300},
	{"travel334", "hard", 47, 266},
	{"travel444", "hard", 38, 210},
	{"travel2222", "easy", 17, 96},
}

// Tier is the paper's difficulty for an env: easy, medium or hard, or "other" for a shape it lacks.
func Tier(env string) string {
	for _, known := range paperEnvs {
		if known.name == env {
			return known.tier
		}
	}
	return "other"
}

// envName spells the shape that has these preference counts.
func envName(counts []int) string {
	name := []byte("travel")
	for _, count := range slices.Sorted(slices.Values(counts)) {
		name = append(name, byte('0'+min(count, 9)))
	}
	return string(name)
}
