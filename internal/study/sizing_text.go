package study

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"userbench/internal/report"
	"userbench/internal/txt"
)

// WriteTable writes the answer first, and then what it rests on, as text that fits 80 columns.
func (z *Sizing) WriteTable(w io.Writer) error {
	const width = 80
	var blocks []string
	say := func(text string) { blocks = append(blocks, ansi.Wordwrap(text, width, "")) }
	for _, need := range z.Needs {
		say(z.answer(need))
	}
	if len(z.Sizes) > 0 {
		blocks = append(blocks, strings.Join(z.sizeTable().Lines(width), "\n"))
	}
	say(z.method())
	say(z.Spread.describe())
	if z.comparesSides() {
		say(z.sideAssumptions())
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func (z *Sizing) comparesSides() bool {
	return len(z.Needs) == 0 || z.Needs[len(z.Needs)-1].Aim != ScoreMargin
}

func (z *Sizing) chance() string { return fmt.Sprintf("%.4g%% power", 100*z.Power) }

func (z *Sizing) answer(need Need) string {
	goal := map[Aim]string{
		ScoreMargin: fmt.Sprintf("A margin of ±%g on the human score%s", need.Target, only(z.Conditions > 1, " of each condition")),
		BetweenConditions: fmt.Sprintf("Finding a difference of %g between two conditions%s, with %s,",
			need.Target, only(z.Conditions < 2, " (the study has none yet)"), z.chance()),
		GapToModel: fmt.Sprintf("Finding a gap of %g to a model, with %s,", need.Target, z.chance()),
	}[need.Aim]
	if need.People != nil {
		each := only(*need.People != *need.PerCondition, fmt.Sprintf(", %d in each condition", *need.PerCondition))
		return fmt.Sprintf("%s needs %d people%s. On these scenarios, no number of people gets below %.3f.", goal, *need.People, each, need.Limit)
	}
	raise := "people.episodes"
	if need.Scenarios > 0 {
		raise = fmt.Sprintf("scenarios.count to about %d", need.Scenarios)
	}
	if need.Limit < need.Target {
		return fmt.Sprintf("%s needs more than %d people%s, which is as far as the simulation goes. Raise %s, and plan again.",
			goal, need.most, only(z.Conditions > 1 || need.Aim == BetweenConditions, " in each condition"), raise)
	}
	return fmt.Sprintf("%s is out of reach for any number of people, because %d scenarios limit it to %.3f. Raise %s, and plan again.",
		goal, z.Scenarios, need.Limit, raise)
}

func (z *Sizing) sizeTable() report.Table {
	t := report.Table{
		Title: "What each number of people gives",
		Head:  []string{"People a condition", "Score margin", "Between conditions", "Gap to a model"},
		Notes: []string{"The last two are the least true differences that are found with " + z.chance() + "."},
	}
	cell := func(sign string, value *float64) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf("%s%.3f", sign, *value)
	}
	for _, size := range z.Sizes {
		people := "unlimited"
		if size.PerCondition != nil {
			people = strconv.Itoa(*size.PerCondition)
		}
		t.Rows = append(t.Rows, []string{people, cell("±", size.Margin), cell("", size.Between), cell("", size.Gap)})
	}
	return t
}

func (z *Sizing) method() string {
	return fmt.Sprintf("This simulates %d scenarios and %s a person, assigned in balance, with the estimator that reports use. "+
		"A margin is half the width of the 95%% interval, on average. The counts are of people who finish and are not excluded, "+
		"so recruit more than that.", z.Scenarios, txt.Count(z.Episodes, "episode"))
}

func (s Spread) describe() string {
	figures := fmt.Sprintf("a mean of %.2f, with standard deviations of %.3f between people, %.3f between scenarios and %.3f for the rest.",
		s.Mean, s.Person, s.Scenario, s.Residual)
	if s.Source == assumedSpread.Source {
		return "The variances are assumed, not measured: " + figures + " The study's own replace them once it has " + pilotNeeds +
			". --pilot takes them from another study."
	}
	from := map[string]string{"study": "this study's", "pilot": "the pilot's"}[s.Source]
	return fmt.Sprintf("The variances come from %s %d scored episodes, by %d people: %s%s", from, s.Episodes, s.People, figures,
		only(s.People < 20, " So few people give rough variances, so plan again when more have played."))
}

func (z *Sizing) sideAssumptions() string {
	basis := "estimated"
	if z.Spread.BySideAssumed {
		basis = "assumed"
	}
	text := fmt.Sprintf("Of the deviation between scenarios, %.3f is %s to be each condition's or model's own. "+
		"The model is assumed to play each scenario once, and to vary as much as one person's episodes do. A difference is found at p < 0.05",
		z.Spread.ScenarioBySide, basis)
	if pairs := z.simulator().comparisons; pairs > 1 {
		return fmt.Sprintf("%s, and between conditions after Holm's adjustment for %d pairs.", text, pairs)
	}
	return text + ", with no adjustment for other comparisons."
}
