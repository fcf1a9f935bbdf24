package play

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"userbench/env"
	"userbench/internal/study"
	"userbench/internal/view"
	"userbench/transcripts"
)

// PrepareStep is Prepare for a page, which has a control for each kind of step, so that no text is a command.
// The page carries a confirmation itself. Its buttons pick only what is listed and open, as the full screen's table does.
func (s *Seat) PrepareStep(action env.Action, confirmed bool) Result {
	snapshot := s.Snapshot()
	result := Result{Outcome: Invalid, Command: Command{Kind: StepCommand, Action: action}, Snapshot: snapshot}
	if result.Err = CheckLength(action.Content); result.Err != nil {
		return result
	}
	var warning *Warning
	switch typed := action.Choice == env.Ask || action.Choice == env.Search; {
	case typed && action.Content == "":
		result.Outcome, warning = Refused, certain("Type something first.")
	case typed:
		result.Outcome, warning = s.review(snapshot, action, confirmed)
	case action.Choice == env.Answer && Check(snapshot, action) != nil:
		result.Outcome, warning = Refused, certain("That option cannot be picked now.")
	case confirmed:
		result.Outcome = Ready
	default:
		result.Outcome, warning = Doubted, doubtful("%s", lastCall(snapshot, action))
	}
	if warning != nil {
		result.Err = errors.New(cmp.Or(warning.onPage, warning.Message))
	}
	return result
}

// lastCall says what a pick or giving up would cost.
func lastCall(s *view.Snapshot, action env.Action) string {
	switch open := s.Unanswered(); {
	case action.Choice == env.Answer && s.SingleChoice:
		return "This uses a turn, and it is final."
	case action.Choice == env.Answer:
		return "This uses a turn."
	case len(open) > 0:
		return fmt.Sprintf("You have picked nothing for the %s. A part with no pick scores 0, and you cannot come back to it.", nouns(open))
	}
	return "Every part has a pick. You cannot come back to try others."
}

// SearchWords is a search from SearchForm or FilledSearch without its command, for a field that takes only searches.
func SearchWords(line string) string { return strings.TrimPrefix(line, "/search ") }

// HowToPlayOnPage is HowToPlay in terms of a page's controls.
func HowToPlayOnPage(s *view.Snapshot) []string {
	return howToPlay(s, SearchWords(OfferedSearch(s, s.Parts[0].Aspect)), "an option's Pick button")
}

// PageTip is Tip in terms of a page's controls.
func (s *Seat) PageTip(shown *view.Snapshot) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.coach == nil || shown.Done {
		return ""
	}
	part := coachedPart(shown)
	if part == nil {
		return "Every part has a pick. You may try others, or choose “End episode”."
	}
	return pageTip(shown, part, s.coach.due(shown, part))
}

func pageTip(s *view.Snapshot, part *view.Part, due drill) string {
	noun, user := part.Aspect.Noun(), s.Terms.User
	search := fmt.Sprintf("Under Options, type a search for the %s with what the %s said, and choose “Search”.", noun, user)
	if s.Aids == transcripts.FullAids {
		search = fmt.Sprintf("Under Options, the search for the %s is filled in for you. Choose “Search”.", noun)
	}
	switch due {
	case searchNextDrill:
		return fmt.Sprintf("Now do the same for the %s. %s", noun, search)
	case answerNextDrill:
		return fmt.Sprintf("Ask about the %s, and then pick one. “End episode” ends the practice early.", noun)
	case searchDrill:
		if took(s, env.Search) {
			return due.step("search again", search)
		}
		return due.step("search", search)
	case askDrill:
		const format = "Under Chat, ask the %s a question of your own, like “%s”"
		return due.step("ask", fmt.Sprintf(format, user, s.SampleQuestion(part.Aspect))+subjectsRule(s))
	case noteDrill:
		return due.step("take a note", "Below the options, write something to remember and choose “Save note”. Notes use no turn.")
	case lookDrill:
		return due.step("sort", "Choose a column under “Sort by” to put the options in order. Sorting uses no turn.")
	case filterDrill:
		return due.step("filter", "Open “Filters” above the options, and set one. Filtering uses no turn.")
	}
	return due.step("pick", "Choose “Pick” on an option. You see it in full before you confirm.")
}

// LastEpisode is as study.Session gives it, for a page that must show an episode's end at any later request.
func (p *Participant) LastEpisode() (study.Stage, *view.Snapshot, error) {
	stage, snapshot, err := p.Session.LastEpisode()
	return stage, snapshot, p.hide(err)
}
