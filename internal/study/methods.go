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

const (
	noRules = "No exclusion rule was declared."
	noScore = "No person has finished a counted episode, so there is no human score."
)

// methodsPage is methods.md as it is being written.
type methodsPage struct {
	*results
	st   *Status
	page strings.Builder
}

// methods is the methods summary. Every fact in it comes from the settings, the ledger or a transcript.
func (r *results) methods(st *Status, programs []string) string {
	m := &methodsPage{results: r, st: st}
	m.opening(programs)
	m.heading("Design")
	m.design()
	m.heading("Participants")
	m.recruitment()
	m.peopleCounts()
	m.episodeCounts()
	m.heading("What people had that a model does not")
	m.advantages()
	m.questionnaires()
	m.heading("Monitoring and exclusions")
	m.monitoring()
	m.exclusions()
	m.nonFinishers()
	m.heading("Results")
	m.findings()
	m.heading("Materials")
	m.materials()
	return m.text()
}

func (m *methodsPage) text() string { return strings.TrimSpace(m.page.String()) + "\n" }

func (m *methodsPage) say(format string, args ...any) { m.paragraph(fmt.Sprintf(format, args...)) }

func (m *methodsPage) paragraph(sentences ...string) {
	m.page.WriteString(report.Markdown(strings.Join(sentences, " ")) + "\n\n")
}

func (m *methodsPage) list(items []string) {
	for _, item := range items {
		m.page.WriteString("- " + report.Markdown(item) + "\n")
	}
	m.page.WriteString("\n")
}

func (m *methodsPage) heading(text string) { m.page.WriteString("## " + text + "\n\n") }

func (m *methodsPage) subheading(text string) {
	m.page.WriteString("### " + report.Markdown(text) + "\n\n")
}

func (m *methodsPage) table(t report.Table) {
	if len(t.Rows) > 0 {
		m.page.WriteString(t.Markdown() + "\n")
	}
}

func (m *methodsPage) quote(title, text string) {
	m.subheading(title)
	for line := range strings.Lines(text) {
		m.page.WriteString(strings.TrimSpace("> "+report.Markdown(line)) + "\n")
	}
	m.page.WriteString("\n")
}

func (m *methodsPage) user() string { return m.plan.Scenarios[0].Terms().User }

func (m *methodsPage) opening(programs []string) {
	m.page.WriteString("# Methods\n\n")
	m.say("This describes study %s. Its design was frozen on %s, at the first consent, by userbench %s.",
		m.st.Study, m.st.Frozen.Format(time.DateOnly), m.plan.Program)
	if records := m.with.Records; len(records) > 0 {
		byStart := func(a, b *report.Episode) int { return a.Started.Compare(b.Started) }
		m.say("The first episode began on %s and the last on %s (UTC). They were played with userbench %s.",
			slices.MinFunc(records, byStart).Started.Format(time.DateOnly),
			slices.MaxFunc(records, byStart).Started.Format(time.DateOnly), strings.Join(programs, " and "))
	}
}

func (m *methodsPage) sample() {
	selected := 0
	for _, size := range m.plan.Selection {
		selected += size
	}
	m.say("The sample is %s out of %d in %s, drawn with seed %d and stratified by tier in proportion to that selection (%s).",
		txt.Count(len(m.plan.Scenarios), "scenario"), selected, m.plan.Scenarios[0].Suite, m.study.Settings.Seed, listed(m.plan.Selection))
}

func (m *methodsPage) design() {
	settings := m.study.Settings
	m.sample()
	m.say("Each person was to play %s, never the same scenario twice. Each scenario was assigned when its episode began, "+
		"from the least covered%s, with ties broken by tier balance and then by lot. Everyone had the same option order, "+
		"and the answers to counted episodes were shown only after the last. The simulated %s was %s.",
		txt.Count(settings.People.Episodes, "counted episode"), only(len(m.arms) > 1, " in the person's condition"),
		m.user(), describeActor(m.plan.Traveller))
	if len(m.arms) > 1 {
		m.say("The study had %d conditions, varied between people and played on the same scenarios. Each person was assigned "+
			"at consent to the condition with the fewest people, with ties broken by lot, and met no other. "+
			"Those who had been screened out or had left did not count towards that balance.", len(m.arms))
	}
	for _, a := range m.arms {
		sentences := []string{fmt.Sprintf("%s had the %s view, the aids \"%s\" and up to %s an episode.",
			a.people(), a.View, a.Aids, txt.Count(a.Rules.MaxSteps, "turn"))}
		if limit := a.Rules.MaxSubjects; limit > 0 {
			sentences = append(sentences, fmt.Sprintf(
				"A message counted for at most %s, taken from its start, and the instructions said so.", txt.Count(limit, "subject")))
		}
		if changed := rulesChanged(settings, a.Settings); len(changed) > 0 {
			sentences = append(sentences, "Unlike the frozen settings below, they played with "+txt.List(changed)+".")
		}
		m.paragraph(sentences...)
	}
}

// rulesChanged lists a condition's rules that are not the study's own.
func rulesChanged(study, condition Settings) (rules []string) {
	usual, own := txt.DottedKeys(study.Rules), txt.DottedKeys(condition.Rules)
	keys := maps.Clone(usual)
	maps.Copy(keys, own)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if value := literal(own[key]); value != literal(usual[key]) {
			rules = append(rules, key+" "+cmp.Or(value, "off"))
		}
	}
	return rules
}

// questionnaires writes nothing for a study that asks no questions.
func (m *methodsPage) questionnaires() {
	settings := m.study.Settings
	if len(settings.Questions) == 0 {
		return
	}
	asked, checks := map[When]int{}, map[string]int{}
	for _, q := range settings.Questions {
		asked[q.When]++
		checks[q.Check]++
	}
	var sentences []string
	add := func(count int, format, noun string) {
		if count > 0 {
			sentences = append(sentences, fmt.Sprintf(format, txt.Count(count, noun)))
		}
	}
	add(asked[Before], "After consent, people were asked %s.", "question")
	add(checks[eligibilityCheck], "Eligibility rested on %s, and anyone who failed was screened out before playing.", "question")
	add(asked[Comprehension], "After the instructions came a comprehension check of %s.", "question")
	if asked[Comprehension] > 0 {
		add(settings.People.ComprehensionTries, "Anyone who had not passed it in %s was screened out.", "attempt")
	}
	add(asked[After], "After the last episode, people were asked %s.", "question")
	add(checks[attentionCheck], "The questionnaires held %s, and failing did not stop anyone from playing.", "attention check")
	m.heading("Questionnaires and checks")
	m.paragraph(append(sentences, "The wording is under Materials.")...)
	m.table(m.st.checkTable())
	m.table(m.st.answerTable())
}

func (m *methodsPage) monitoring() {
	sentences := []string{"Every turn was recorded with its time."}
	if m.study.Settings.People.AskReason {
		sentences = append(sentences, "After each episode, people could say why they chose as they did.")
	}
	if m.st.Monitored == nil {
		m.paragraph(append(sentences, "No counted episode was played in a browser, so pasted text and time in other windows were not recorded.")...)
		return
	}
	m.paragraph(append(sentences, "In a browser, the site also recorded text pasted during counted episodes and time spent in another tab "+
		"or window, as people were told at consent. The participant's own browser reported both, so they cannot show help from a "+
		"second device or text that was retyped, and a browser with scripts turned off counts as having seen none. "+
		"Neither was recorded outside a browser.")...)
}

// declaredRule is an exclusion rule that is on. text is what it leaves out.
type declaredRule struct{ key, text string }

// declared lists the rules in the order that they are applied.
func (x Exclusions) declared(user string) (rules []declaredRule) {
	add := func(on bool, key, text string) {
		if on {
			rules = append(rules, declaredRule{key: key, text: text})
		}
	}
	add(x.DidNotFinish, didNotFinish, "every episode of a person who did not finish them all")
	add(x.MinSeconds > 0, minSeconds, "an episode shorter than "+txt.Count(x.MinSeconds, "second"))
	add(x.MinSearches > 0, minSearches, "an episode with fewer than "+txt.Count(x.MinSearches, "search turn"))
	add(x.MinQuestions > 0, minQuestions, "an episode with fewer than "+txt.Count(x.MinQuestions, "message")+" to the "+user)
	add(x.FailedAttention > 0, failedAttention,
		"every episode of a person who failed at least "+txt.Count(x.FailedAttention, "attention check")+
			", counting as failed any that they left the study without answering")
	add(x.PastedCharacters > 0, pastedCharacters, "an episode with at least "+txt.Count(x.PastedCharacters, "pasted character"))
	add(x.AwaySeconds > 0, awaySeconds, "an episode with at least "+txt.Count(x.AwaySeconds, "second")+" in another tab or window")
	order := func(rule declaredRule) int { return slices.Index(ruleNames, rule.key) }
	slices.SortStableFunc(rules, func(a, b declaredRule) int { return cmp.Compare(order(a), order(b)) })
	return rules
}

func (m *methodsPage) exclusions() {
	rules := m.study.Settings.Exclude.declared(m.user())
	if len(rules) == 0 {
		m.say(noRules)
		return
	}
	m.say("These exclusion rules were declared before anyone played. An episode is counted under the first that applies. " +
		"Models are not held to them, so results are given with and without them.")
	t := report.Table{Title: "Exclusion rules", Head: []string{"Rule", "Leaves out", "Episodes"}, TextColumns: 2}
	if len(m.arms) > 1 {
		for _, c := range m.st.Conditions {
			t.Head = append(t.Head, "In "+c.Name)
		}
	}
	for _, rule := range rules {
		row := append([]string{rule.key, rule.text}, counts(m.st.Episodes.Excluded[rule.key])...)
		for _, c := range m.st.Conditions {
			row = append(row, counts(c.Excluded[rule.key])...)
		}
		t.Rows = append(t.Rows, row[:len(t.Head)])
	}
	if finished := m.finished(m.ledger.People).ruledOut; finished < len(m.rules) {
		t.Notes = []string{fmt.Sprintf("People finished %d of these %s. The rest would be in no human score anyway.",
			finished, txt.Count(len(m.rules), "episode"))}
	}
	m.table(t)
}

func (m *methodsPage) findings() {
	if len(m.st.scored()) == 0 {
		m.say(noScore)
		return
	}
	m.paragraph("The score is the mean over finished episodes"+only(len(m.arms) > 1, ", within each condition")+".", intervalMethod)
	m.table(m.st.scoreTable())
	for _, sentence := range m.st.floors() {
		m.paragraph(sentence)
	}
	if t := m.st.differenceTable(); len(t.Rows) > 0 {
		m.paragraph(differenceMethod)
		m.table(t)
	}
}

const (
	intervalMethod = "Its 95% interval treats people and scenarios as crossed random effects, with variances fitted by REML and " +
		"Satterthwaite's degrees of freedom. It also has a minimum width, which allows for kinds of episode that the sample " +
		"may have missed, as the Intervals section of userbench's manual (docs/reports.md) describes."
	differenceMethod = "Differences between conditions use the same model, and are paired by scenario, with each weighing the same. " +
		"The p-values are two-sided, and are given before and after Holm's adjustment."
)

func (m *methodsPage) materials() {
	settings := m.study.Settings
	m.quote("Consent", settings.consent())
	if m.st.Monitored != nil {
		m.quote("Added to the consent in a browser", ConductNotice)
	}
	for _, a := range m.arms {
		m.quote("Instructions"+inCondition(a.name), m.plan.instructions(a.Settings))
	}
	m.table(questionTable(settings.Questions))
	m.table(m.plan.designTable())
	m.table(m.st.scenarioTable())
}

func listed(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

func (p *plan) designTable() report.Table {
	t := report.Table{Title: "Frozen settings", Head: []string{"Key", "Value"}, TextColumns: 2}
	for _, key := range slices.Sorted(maps.Keys(p.Design)) {
		unused := strings.HasPrefix(key, "user.") && key != "user.name" && p.Traveller.Kind != transcripts.Model
		isQuoted := strings.HasPrefix(key, "text.") || key == "conditions" || key == "questions"
		if !unused && !isQuoted {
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
