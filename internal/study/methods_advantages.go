package study

import (
	"fmt"
	"maps"
	"slices"

	"userbench/internal/txt"
	"userbench/transcripts"
)

var viewMeanings = map[transcripts.View]string{
	transcripts.Blind: "it showed nothing of the hidden preferences, and did not say which replies were hints.",
	transcripts.Tracked: "it showed how many preferences each part had and how many had been found, gave each turn's verdict " +
		"and reward, and marked and collected the replies that were hints.",
	transcripts.Open: "it showed the hidden preferences themselves, each turn's verdict and reward, and which replies were hints. " +
		"The score is thus an informed ceiling.",
}

const tableMeaning = "each listing was a table that could be sorted and filtered, with what all options share stated once, " +
	"and a warning on any option whose own listing was off the route, in another city or absurd."

var aidsMeanings = map[transcripts.Aids]string{
	transcripts.NoAids: "each listing was the text that a model gets, in the same order, with what its fields mean. " +
		"A mistaken search or question cost its turn.",
	transcripts.TableAids: tableMeaning + " There were no totals, and a mistaken search or question cost its turn.",
	transcripts.FullAids: tableMeaning + " It also totalled the price with chosen extras. Searches could be filled in from the " +
		"opening message. A step that could only waste its turn was refused at no cost, and a doubtful one had to be confirmed.",
}

const typedSteps = " Steps were typed as commands."

// wayMeanings are by an episode's via.
var wayMeanings = map[string]string{
	"web": "in a browser, asking and searching had separate fields, a search that named no part was given that of its field, an empty message was not sent, and giving up had to be " +
		"confirmed. Options could be starred or crossed out. An answer was a confirmed press on a listed option, " +
		"so it could not be malformed, repeated or given before a search, as a model's can.",
	"screen": "on a terminal's full screen, options could be starred or crossed out, and an answer could be picked from the listing.",
	"ssh":    "on a terminal's full screen over SSH, options could be starred or crossed out, and an answer could be picked from the listing.",
	"plain":  "in a terminal, as prose." + typedSteps,
	"pipe":   "as prose through a pipe, which a program can drive. No step had to be confirmed." + typedSteps,
	"json":   "as lines of JSON, which a program can drive. Such an episode had no aids, whatever the design.",
}

// advantages states all that people had beyond a model's prompt.
func (m *methodsPage) advantages() {
	m.paragraph("A model is sent the task, the opening message and the reply to each of its steps, and begins every episode afresh.",
		"People had the same task, under the same rules, and also the following.")
	m.list(m.sharedAdvantages())
	for _, a := range m.arms {
		if a.name != "" {
			m.subheading("Condition " + a.name)
		}
		m.list(m.advantagesIn(a))
	}
}

func (m *methodsPage) sharedAdvantages() []string {
	people := m.study.Settings.People
	practice := "Practice: there was none, and so no coach."
	if people.Practice > 0 {
		practice = fmt.Sprintf("Practice: %s came first, outside the sample and in no result. "+
			"A coach prompted each control in turn, and taught no strategy.", txt.Count(people.Practice, "practice episode"))
	}
	items := []string{practice}
	if people.Episodes > 1 {
		items = append(items, "Experience: people could carry what they learned in one episode into the next.")
	}
	if slices.ContainsFunc(m.study.Settings.Questions, func(q Question) bool { return q.When == Comprehension }) {
		items = append(items, "Comprehension: only those who passed a check on the instructions went on to play.")
	}
	return append(items,
		"Guidance: a short summary of how to play, with a form for searches and a sample question.",
		"Bookkeeping: the turns left, and a list of the parts with their state and the places and dates that the opening states.",
		"Notes: people could write notes, which cost no turn.",
		"Time: there was no limit, and people could pause, or leave and come back.")
}

func (m *methodsPage) advantagesIn(a arm) []string {
	instructions := "Instructions: the researcher added nothing to the task."
	if a.Text.Instructions != "" {
		instructions = "Instructions: people read the researcher's own words before the task, as quoted under Materials."
	}
	items := []string{
		fmt.Sprintf("View (%s): %s", a.View, viewMeanings[a.View]),
		fmt.Sprintf("Aids (%s): %s", a.Aids, aidsMeanings[a.Aids]),
		instructions,
	}
	ways := map[string]int{}
	for _, e := range m.peoplesEpisodes(a.name) {
		ways[e.Via]++
	}
	for _, via := range slices.Sorted(maps.Keys(ways)) {
		items = append(items, fmt.Sprintf("Way in (%s, where %s began): %s", via, txt.Count(ways[via], "finished episode"), wayMeanings[via]))
	}
	return items
}
