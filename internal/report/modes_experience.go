package report

import (
	"slices"
	"strconv"

	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	// resolvedAt is the goal progress that resolves an episode, and abandonedAt the most with which leaving abandons one.
	resolvedAt  = 5
	abandonedAt = 2
)

// Experience sums up the simulated user's ratings in some finished episodes. A figure with no denominator is nil.
type Experience struct {
	Resolution        *float64 `json:"resolution_rate"`
	TurnsToResolution *float64 `json:"turns_to_resolution"`
	Left              *float64 `json:"left_rate"`
	Abandonment       *float64 `json:"abandonment_rate"`
	// These count the episodes that missing ratings keep out of Resolution and of Abandonment.
	ResolutionUnknown  int `json:"resolution_unknown"`
	AbandonmentUnknown int `json:"abandonment_unknown"`
	// The ratings are means over the turns that have one.
	Progress          *float64 `json:"goal_progress"`
	Emotional         *float64 `json:"emotional_fit"`
	Cognitive         *float64 `json:"cognitive_fit"`
	Engagement        *float64 `json:"engagement"`
	Turns             int      `json:"rated_turns"`
	ProgressMissing   int      `json:"goal_progress_missing"`
	EmotionalMissing  int      `json:"emotional_fit_missing"`
	CognitiveMissing  int      `json:"cognitive_fit_missing"`
	EngagementMissing int      `json:"engagement_missing"`
}

// episodeRatings is what a report keeps of an episode with the experience mode.
type episodeRatings struct {
	ratings [4]mean
	turns   int
	// resolvedOn is the first turn with full goal progress, or 0.
	resolvedOn int
	left       bool
	// lastProgress is 0 if it is missing.
	lastProgress int
}

func ratingsOf(t *transcripts.Transcript) *episodeRatings {
	if !t.Modes.Experience {
		return nil
	}
	f := &episodeRatings{turns: len(t.Turns)}
	for i, turn := range t.Turns {
		f.left, f.lastProgress = turn.Left(), 0
		if turn.Experience == nil {
			continue
		}
		for kind, rating := range turn.Experience.Ratings() {
			if rating != nil {
				f.ratings[kind].add(float64(*rating))
			}
		}
		if progress := turn.Experience.Progress; progress != nil {
			f.lastProgress = *progress
		}
		if f.lastProgress == resolvedAt && f.resolvedOn == 0 {
			f.resolvedOn = i + 1
		}
	}
	return f
}

// measureExperience is nil unless one of the episodes has the mode.
func measureExperience(episodes []*Episode) *Experience {
	var x Experience
	var resolved, turns, left, abandoned mean
	var ratings [4]mean
	for _, e := range episodes {
		f := e.ratings
		if f == nil {
			continue
		}
		x.Turns += f.turns
		for i, rating := range f.ratings {
			ratings[i].sum += rating.sum
			ratings[i].n += rating.n
		}
		// A forfeit before the first turn misses no rating: it is unresolved.
		if f.turns > 0 && f.ratings[0].n == 0 {
			x.ResolutionUnknown++
		} else {
			resolved.count(f.resolvedOn > 0)
		}
		if f.resolvedOn > 0 {
			turns.add(float64(f.resolvedOn))
		}
		left.count(f.left)
		if f.left && f.lastProgress == 0 {
			x.AbandonmentUnknown++
		} else {
			abandoned.count(f.left && f.lastProgress <= abandonedAt)
		}
	}
	if left.n == 0 {
		return nil
	}
	missing := func(i int) int { return x.Turns - int(ratings[i].n) }
	x.Resolution = resolved.value()
	x.TurnsToResolution = turns.value()
	x.Left = left.value()
	x.Abandonment = abandoned.value()
	x.Progress, x.ProgressMissing = ratings[0].value(), missing(0)
	x.Emotional, x.EmotionalMissing = ratings[1].value(), missing(1)
	x.Cognitive, x.CognitiveMissing = ratings[2].value(), missing(2)
	x.Engagement, x.EngagementMissing = ratings[3].value(), missing(3)
	return &x
}

func (r *Report) experienceTables() []Table {
	of := columnsOf(func(g *Group) *Experience { return g.Experience })
	return []Table{
		r.groupTable(txt.Capital(userOf(r.Records))+"'s experience",
			of("Resolved", func(x *Experience) string { return percent(x.Resolution) }),
			of("Turns to resolve", func(x *Experience) string { return figure("%.1f", x.TurnsToResolution) }),
			of("Left early", func(x *Experience) string { return percent(x.Left) }),
			of("Abandoned", func(x *Experience) string { return percent(x.Abandonment) }),
		),
		r.groupTable("Mean ratings, from 1 to 5",
			of("Goal", func(x *Experience) string { return figure("%.2f", x.Progress) }),
			of("Emotional", func(x *Experience) string { return figure("%.2f", x.Emotional) }),
			of("Cognitive", func(x *Experience) string { return figure("%.2f", x.Cognitive) }),
			of("Engagement", func(x *Experience) string { return figure("%.2f", x.Engagement) }),
		),
		r.groupTable("Ratings missing",
			of("Of turns", func(x *Experience) string { return strconv.Itoa(x.Turns) }),
			of("Goal", func(x *Experience) string { return strconv.Itoa(x.ProgressMissing) }),
			of("Emotional", func(x *Experience) string { return strconv.Itoa(x.EmotionalMissing) }),
			of("Cognitive", func(x *Experience) string { return strconv.Itoa(x.CognitiveMissing) }),
			of("Engagement", func(x *Experience) string { return strconv.Itoa(x.EngagementMissing) }),
		),
	}
}

func (r *Report) noteExperience(note noter) {
	for _, g := range r.Groups {
		if x := g.Experience; x != nil {
			note(true, "The ratings and the decision to leave are a model's, and have not been checked against people's.")
			note(x.ResolutionUnknown+x.AbandonmentUnknown > 0,
				"For %s, missing ratings keep %d of %d episodes out of the resolution rate, and %d out of abandonment.",
				g.Name(), x.ResolutionUnknown, g.Episodes, x.AbandonmentUnknown)
		}
	}
}

// experienceColumns adds to a CSV row only if the report has the mode, so that other reports keep their columns.
func (r *Report) experienceColumns() func(*csvRow, *Experience) {
	rated := slices.ContainsFunc(r.Groups, func(g *Group) bool { return g.Experience != nil })
	return func(row *csvRow, x *Experience) {
		switch from := len(row.cells); {
		case x != nil:
			row.numbers(*x)
		case rated:
			row.numbers(Experience{})
			clear(row.cells[from:])
		}
	}
}
