package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

var viewMeanings = map[transcripts.View]string{
	transcripts.Blind:   "only what a model is sent",
	transcripts.Tracked: "what a model is sent, plus counts of hidden preferences and marks on cues, which a model does not get",
	transcripts.Open:    "the hidden preferences themselves, so the score is an informed ceiling",
}

const aidsLead = "The aids were set to "

var aidsMeanings = map[transcripts.Aids]string{
	transcripts.NoAids:    "people read each listing as a model gets it, and a mistake cost its turn",
	transcripts.TableAids: "people could sort and filter each listing as a table, which a model cannot, and a mistake cost its turn",
	transcripts.FullAids: "people could sort and filter each listing as a table, and had the interface's other help, " +
		"such as totals and the free refusal of a step that could only waste its turn. A model gets none of that",
}

// methods is the methods summary. Every fact in it comes from the frozen plan, the ledger or a transcript.
func (r *results) methods(st *Status, programs []string) string {
	var page strings.Builder
	say := func(format string, args ...any) {
		page.WriteString(report.Markdown(fmt.Sprintf(format, args...)) + "\n\n")
	}
	heading := func(text string) { page.WriteString("## " + text + "\n\n") }
	table := func(t report.Table) {
		if len(t.Rows) > 0 {
			page.WriteString(t.Markdown() + "\n")
		}
	}
	settings, people := r.study.Settings, r.study.Settings.People

	page.WriteString("# Methods\n\n")
	say("This describes study %s. Its design was frozen on %s, at the first consent, by userbench %s.", st.Study, st.Frozen.Format(time.DateOnly), r.plan.Program)
	if len(r.with.Records) > 0 {
		byStart := func(a, b *report.Episode) int { return a.Started.Compare(b.Started) }
		say("The first episode began on %s and the last on %s (UTC). They were played with userbench %s.", slices.MinFunc(r.with.Records, byStart).Started.Format(time.DateOnly),
			slices.MaxFunc(r.with.Records, byStart).Started.Format(time.DateOnly), strings.Join(programs, " and "))
	}

	heading("Design")
	selected := 0
	for _, size := range r.plan.Selection {
		selected += size
	}
	say("The sample is %s out of %d in %s, drawn with seed %d and stratified by tier in proportion to that selection (%s).",
		txt.Count(len(r.plan.Scenarios), "scenario"), selected, r.plan.Scenarios[0].Suite, settings.Seed, listed(r.plan.Selection))
	say("Each person was to play %s, never the same scenario twice. Each was assigned when it began, from the least covered scenarios, with ties broken by tier balance and then by lot. "+
		"Before those came %s outside the sample. Everyone had the same option order. Practice is in no result, and the answers to counted episodes were shown only after the last.",
		txt.Count(people.Episodes, "episode"), txt.Count(people.Practice, "practice episode"))
	user := r.plan.Scenarios[0].Terms().User
	say("The simulated %s was %s. People had the %s view, which shows %s. They had up to %s an episode.",
		user, describeActor(r.plan.Traveller), settings.View, viewMeanings[settings.View], txt.Count(settings.Rules.MaxSteps, "turn"))
	say("%s%s: %s.", aidsLead, settings.Aids, aidsMeanings[settings.Aids])
	if limit := settings.Rules.MaxSubjects; limit > 0 {
		say("A message counted for at most %s, taken from its start, and the instructions said so.", txt.Count(limit, "subject"))
	}

	heading("Participation")
	if st.People.Withdrawn > 0 {
		say("Those who withdrew count as invited and as having consented. Their records were erased, and are in no other figure.")
	}
	table(st.peopleTable())
	table(st.episodeTable())
	if ways := r.waysIn(); len(ways) > 0 {
		say("Finished episodes by way in: %s.", listed(ways))
	}
	table(st.coverageTable())

	heading("Results")
	say("%s", settings.Exclude.describe(user))
	if st.Without == nil {
		say("No person has finished a counted episode, so there is no human score.")
	} else {
		say("The score is the mean over finished episodes. Its interval is a bootstrap over scenarios and people, with %d resamples.", r.with.Resamples)
		table(st.scoreTable())
		say("%s", st.floors())
	}

	heading("Materials")
	for _, text := range [][2]string{{"Consent", settings.Text.Consent}, {"Instructions", r.plan.instructions(settings)}} {
		page.WriteString("### " + text[0] + "\n\n")
		for line := range strings.Lines(text[1]) {
			page.WriteString(strings.TrimSpace("> "+report.Markdown(line)) + "\n")
		}
		page.WriteString("\n")
	}
	table(r.plan.designTable())
	table(st.scenarioTable())
	return strings.TrimSpace(page.String()) + "\n"
}

func (r *results) waysIn() map[string]int {
	ways := map[string]int{}
	for _, e := range r.without.Records {
		if e.Standing == report.Scored {
			ways[e.Via]++
		}
	}
	return ways
}

func listed(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

func (x Exclusions) describe(user string) string {
	var rules []string
	add := func(declared bool, text string) {
		if declared {
			rules = append(rules, text)
		}
	}
	add(x.DidNotFinish, "every episode of a person who did not finish them all (did_not_finish)")
	add(x.MinSeconds > 0, "an episode shorter than "+txt.Count(x.MinSeconds, "second")+" (min_seconds)")
	add(x.MinSearches > 0, "an episode with fewer than "+txt.Count(x.MinSearches, "search turn")+" (min_searches)")
	add(x.MinQuestions > 0, "an episode with fewer than "+txt.Count(x.MinQuestions, "message")+" to the "+user+" (min_questions)")
	if len(rules) == 0 {
		return "No exclusion rule was declared."
	}
	return "Rules declared before anyone played leave out " + strings.Join(rules, "; ") + ". An episode is counted under the first that applies."
}

func (p *plan) designTable() report.Table {
	t := report.Table{Title: "Frozen settings", Head: []string{"Key", "Value"}, TextColumns: 2}
	for _, key := range slices.Sorted(maps.Keys(p.Design)) {
		unused := strings.HasPrefix(key, "user.") && key != "user.name" && p.Traveller.Kind != transcripts.Model
		if !unused && !strings.HasPrefix(key, "text.") {
			t.Rows = append(t.Rows, []string{key, literal(p.Design[key])})
		}
	}
	return t
}

func (st *Status) scenarioTable() report.Table {
	t := report.Table{Title: "Scenarios", Head: []string{"Scenario", "Tier", "Finished", "Scored"}, TextColumns: 2}
	for _, c := range slices.SortedFunc(slices.Values(st.Coverage), func(a, b Coverage) int {
		return cmp.Or(slices.Index(tierOrder, a.Tier)-slices.Index(tierOrder, b.Tier), cmp.Compare(a.Scenario, b.Scenario))
	}) {
		t.Rows = append(t.Rows, append([]string{c.Scenario, c.Tier}, counts(c.Finished, c.Scored)...))
	}
	return t
}
