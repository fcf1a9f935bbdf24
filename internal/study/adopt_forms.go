package study

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// firstReadme is the SHA-256 of the README.md in exports that list no files.
const firstReadme = "2025b4c44338bcb901a65ccda2d4441175707c0d4ac0208136e9faa8172fc067"

// firstColumns counts the columns of the tables in 0.1. Later ones stand after them.
var firstColumns = map[string]int{peopleFile: 11, episodesFile: 19}

// isEarlierForm recognises an unedited file that this version would write differently.
func (d *draft) isEarlierForm(name string, found, drafted []byte) bool {
	switch name {
	case readmeFile:
		return fmt.Sprintf("%x", sha256.Sum256(found)) == firstReadme
	case methodsFile:
		found = firstNoteLines.ReplaceAll(found, nil)
		return bytes.Equal(withoutIntervals(found), withoutIntervals([]byte(d.firstMethods())))
	case summaryFile:
		return gjson.ValidBytes(found) && agrees(gjson.ParseBytes(found), gjson.ParseBytes(drafted))
	case peopleFile, episodesFile:
		rows, err := csv.NewReader(bytes.NewReader(drafted)).ReadAll()
		for i := range rows {
			rows[i] = rows[i][:firstColumns[name]]
		}
		return err == nil && bytes.Equal(found, encodeCSV(rows))
	}
	return false
}

// firstNotes are the cautions that 0.1 gave with a study's score.
const firstNotes = `(A score on fewer than 5 scenarios has no interval\.` +
	`|An interval for one person covers the choice of scenarios only\. It says nothing about other people\.` +
	`|An interval for fewer than 5 people covers these people on other scenarios\. ` +
	`They are too few for it to hold for people in general\.` +
	`|\d+ of \d+ scored human episodes? came in through play --json or a pipe, which a program can drive\.)`

var (
	firstNote      = regexp.MustCompile(`^` + firstNotes + `$`)
	firstNoteLines = regexp.MustCompile(`(?m)^- ` + firstNotes + `\n`)
	intervalCells  = regexp.MustCompile(`(?m)^(\| (?:not )?applied \|.*\|) (?:-|\\\[\d\.\d{3}, \d\.\d{3}\\\]) \|$`)
)

// withoutIntervals drops the bootstrap intervals of 0.1, which cannot be worked out again, and the gap that its notes leave.
func withoutIntervals(page []byte) []byte {
	return bytes.ReplaceAll(intervalCells.ReplaceAll(page, []byte("$1")), []byte("\n\n\n## Materials"), []byte("\n\n## Materials"))
}

// isReworked is true of a field of summary.json that holds an interval of 0.1, or only its notes.
func isReworked(name string, field gjson.Result) bool {
	if name == "notes" {
		return !slices.ContainsFunc(field.Array(), func(note gjson.Result) bool { return !firstNote.MatchString(note.Str) })
	}
	return strings.HasSuffix(name, "_ci")
}

var firstViews = map[transcripts.View]string{
	transcripts.Blind:   "only what a model is sent",
	transcripts.Tracked: "what a model is sent, plus counts of hidden preferences and marks on cues, which a model does not get",
	transcripts.Open:    "the hidden preferences themselves, so the score is an informed ceiling",
}

// firstMethods is methods.md as 0.1 worded it, without firstNotes.
func (d *draft) firstMethods() string {
	st, settings := *d.status, d.results.study.Settings
	st.Notes = nil
	m := &methodsPage{results: d.results, st: &st}
	m.opening(d.programs)
	m.heading("Design")
	m.sample()
	m.say("Each person was to play %s, never the same scenario twice. Each was assigned when it began, from the least covered "+
		"scenarios, with ties broken by tier balance and then by lot. Before those came %s outside the sample. Everyone had "+
		"the same option order. Practice is in no result, and the answers to counted episodes were shown only after the last.",
		txt.Count(settings.People.Episodes, "episode"), txt.Count(settings.People.Practice, "practice episode"))
	m.say("The simulated traveller was %s. People had the %s view, which shows %s. They had up to %s an episode.",
		describeActor(m.plan.Traveller), settings.View, firstViews[settings.View], txt.Count(settings.Rules.MaxSteps, "turn"))
	m.heading("Participation")
	m.firstParticipation()
	m.heading("Results")
	var rules []string
	for _, rule := range settings.Exclude.declared("traveller") {
		rules = append(rules, rule.text+" ("+rule.key+")")
	}
	if len(rules) == 0 {
		m.say(noRules)
	} else {
		m.say("Rules declared before anyone played leave out %s. An episode is counted under the first that applies.", strings.Join(rules, "; "))
	}
	if st.Without == nil {
		m.say(noScore)
	} else {
		m.say("The score is the mean over finished episodes. Its interval is a bootstrap over scenarios and people, with 4000 resamples.")
		m.table(st.scoreTable())
	}
	m.heading("Materials")
	m.quote("Consent", settings.Text.Consent)
	m.quote("Instructions", strings.TrimSpace(settings.Text.Instructions+"\n\n"+m.plan.Task))
	m.table(m.plan.designTable())
	m.table(st.scenarioTable())
	return m.text()
}

func (m *methodsPage) firstParticipation() {
	if m.st.People.Withdrawn > 0 {
		m.say(withdrawals)
	}
	m.table(m.st.peopleTable())
	m.table(m.st.episodeTable())
	ways := map[string]int{}
	for _, e := range m.without.Records {
		if e.Standing == report.Scored {
			ways[e.Via]++
		}
	}
	m.waysIn(ways)
	m.table(m.st.coverageTable())
}

// firstFields are the names in the summary.json of 0.1. One that lacks such a field was edited.
var firstFields = strings.Fields(`
	study frozen people invited declined consented finished withdrawn episodes in_progress abandoned by_script
	excluded_by_rule min_questions median_seconds per_scenario coverage with_exclusions player kind label
	conditions choice_best_reward choice_correct_reward elicitation_interval instructions max_steps
	noise_choice_number normalize_rewards one_choice_per_aspect preference_correct_reward reward_scale
	search_correct_reward search_failure_interval step_penalty suite user view wrong_choice_number
	wrong_choice_penalty errors unfinished mixed excluded duplicates repeats excluded_by_reason forfeits
	user_changed human_via_json scenarios score best_exist_rate correct_exist_rate all_best_rate weighted_score
	valid_search valid_action miss_rate vague_rate chat_rate elicited_active elicited_passive chance mean_turns
	mean_seconds score_ci score_with_failures score_with_failures_ci agent_usage user_usage without_exclusions
	damaged notes did_not_finish min_seconds min_searches practice calls input_tokens output_tokens cached_tokens
	reasoning_tokens unreported cost dropped`)

// agrees is true of JSON that is the same but for fields that were added after firstFields,
// and for what has been worked out in another way since.
func agrees(earlier, now gjson.Result) bool {
	if !earlier.IsObject() || !now.IsObject() {
		return earlier.Raw == now.Raw
	}
	fields := earlier.Map()
	for name, value := range now.Map() {
		if field, had := fields[name]; had && !isReworked(name, field) && !agrees(field, value) || !had && slices.Contains(firstFields, name) {
			return false
		}
		delete(fields, name)
	}
	return len(fields) == 0
}
