package setup

import (
	"fmt"
	"maps"
	"slices"

	"userbench/internal/report"
	"userbench/internal/txt"
)

// OwnScore words the configured player's running score, under the conditions of their latest
// counted episode. It is empty until they have one.
func (d *Setup) OwnScore(saved []Saved) string {
	var episodes []report.Episode
	for _, s := range saved {
		if s.Player == d.Config.Play.Player {
			episodes = append(episodes, s.summary)
		}
	}
	r, err := report.Build(episodes, nil, report.Options{})
	if err != nil {
		return ""
	}
	for _, latest := range episodes {
		i := slices.IndexFunc(r.Groups, func(g *report.Group) bool { return g.Score != nil && maps.Equal(g.Conditions, latest.Conditions) })
		if i < 0 {
			continue
		}
		group := r.Groups[i]
		text := fmt.Sprintf("Your score: %.2f over %s in the %s view", *group.Score, txt.Count(group.Episodes, "episode"), group.Conditions["view"])
		if ci := group.ScoreCI; ci != nil {
			text += fmt.Sprintf(" (95%% interval %.2f to %.2f)", ci[0], ci[1])
		}
		return text + "."
	}
	return ""
}
