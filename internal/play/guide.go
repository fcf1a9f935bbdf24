package play

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

var leadingArticle = regexp.MustCompile(`(?i)^(an?|the|some) `)

// SearchForm shows how to search an aspect. The player fills it in, since that is part of the task.
func SearchForm(s *view.Snapshot, aspect scenarios.Aspect) string {
	need := leadingArticle.ReplaceAllString(s.Terms.Part(string(aspect)).Need, "")
	return "/search " + txt.Line(domain.Fill(need, blankFor))
}

func blankFor(argument string) string {
	switch argument {
	case "origin", "destination":
		return "CITY"
	case "date_start", "date_end":
		return "DATE"
	}
	return strings.ToUpper(argument)
}

// unfilledBlank finds a blank of a SearchForm that still follows the form's word before it, or returns "".
func unfilledBlank(s *view.Snapshot, search string) string {
	for _, part := range s.Terms.Parts {
		for _, match := range wordAndBlank.FindAllStringSubmatch(leadingArticle.ReplaceAllString(part.Need, ""), -1) {
			blank := blankFor(match[2])
			if strings.Contains(search, match[1]+blank) {
				return blank
			}
		}
	}
	return ""
}

var wordAndBlank = regexp.MustCompile(`(\pL* ?)\{([^{}]+)\}`)

// allAspects lists the domain's parts, of which the scenario may have only some.
func allAspects(s *view.Snapshot) []scenarios.Aspect {
	var aspects []scenarios.Aspect
	for _, name := range s.Terms.Names() {
		aspects = append(aspects, scenarios.Aspect(name))
	}
	return aspects
}

// HowToPlay gives the rules in a few short paragraphs, for this episode's settings.
func HowToPlay(s *view.Snapshot) []string {
	return howToPlay(s, OfferedSearch(s, s.Parts[0].Aspect), "/answer ID")
}

func howToPlay(s *view.Snapshot, search, pick string) []string {
	answers := "one answer each, and it is final"
	if !s.SingleChoice {
		answers = "you may try several"
	}
	return append([]string{
		fmt.Sprintf("Find the cheapest option that meets the %s's hidden preferences, for each part of the %s. You have %d turns.", s.Terms.User, s.Terms.Task, s.MaxTurns),
		"1. Search each part: " + search,
		fmt.Sprintf("2. Ask about one concrete thing at a time, and name the part: %q Replies only hint.%s",
			s.SampleQuestion(s.Parts[0].Aspect), subjectsRule(s)),
		fmt.Sprintf("3. Pick with %s (%s). Count the fees for extras they want.", pick, answers),
		"Some listings are junk. The cheapest fit scores 1, another 0.8, the rest 0.",
	}, ModeRules(s)...)
}

// subjectsRule is a sentence to add to another, or empty if every subject of a message counts.
func subjectsRule(s *view.Snapshot) string {
	switch s.MaxSubjects {
	case 0:
		return ""
	case 1:
		return " Only a message's first subject counts."
	}
	return fmt.Sprintf(" Only a message's first %d subjects count.", s.MaxSubjects)
}

// Caveat tells the player that the episode will not count, or is empty if it will.
func Caveat(s *view.Snapshot) string {
	switch s.Excluded {
	case "":
		return ""
	case "practice":
		return "This is practice, so it does not count towards your score."
	case "seen":
		return "This scenario has been played, watched or shown on this computer, so no baseline will count this episode."
	}
	return fmt.Sprintf("No baseline will count this episode (%s).", s.Excluded)
}

// ModeRules is a paragraph on the history, the question budget and the specification, or none if the episode has none of them.
func ModeRules(s *view.Snapshot) []string {
	var rules []string
	if s.MaxQuestions > 0 {
		rules = append(rules, fmt.Sprintf("You may ask %s.", txt.Count(s.MaxQuestions, "question")))
	}
	if s.History != "" {
		rules = append(rules, s.Say("/history shows their earlier {task}s."))
	}
	if s.WithSpec {
		rules = append(rules, "At the end you list what they want, so take notes.")
	}
	if len(rules) == 0 {
		return nil
	}
	return []string{strings.Join(rules, " ")}
}

// coach teaches the controls in a practice episode, one at a time. In a study it teaches no strategy that a model is not told.
type coach struct {
	// screen is set for the full screen, whose options are reached by keys and not by commands.
	screen bool
	// solo is set outside a study, where the coach gives a lesson instead.
	solo bool
	// looked and filtered are what the person has done that a snapshot does not show.
	looked, filtered bool
}

// Tip is the first thing that the person has yet to try, or empty if the seat has no coach.
// atPrompt says that what they type would be sent.
func (s *Seat) Tip(shown *view.Snapshot, atPrompt bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.coach == nil {
		return ""
	}
	return s.coach.tip(shown, atPrompt)
}

// TellCoach passes on that the person has looked at the options, or filtered them, without a command.
func (s *Seat) TellCoach(looked, filtered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.coach.see(looked, filtered)
}

func (c *coach) see(looked, filtered bool) {
	if c != nil {
		c.looked = c.looked || looked
		c.filtered = c.filtered || filtered
	}
}

func (c *coach) hear(s *view.Snapshot, command Command) {
	if command.Kind == Options {
		_, filter := CutAspect(command.Content, allAspects(s))
		c.see(true, filter != "")
	}
}

// drill is the next thing for a practice to teach.
type drill int

// The numbered drills are for the first part. The last two are for the others.
const (
	searchDrill drill = iota + 1
	askDrill
	noteDrill
	lookDrill
	filterDrill
	answerDrill
	searchNextDrill
	answerNextDrill
)

// coachedPart is the part to talk about, or nil if every part has an answer.
func coachedPart(s *view.Snapshot) *view.Part {
	open := s.Unanswered()
	if len(open) == 0 {
		return nil
	}
	part := s.Part(open[0])
	for i := range s.Parts {
		if len(part.Options) == 0 && len(s.Parts[i].Options) > 0 && len(s.Parts[i].Picks) == 0 {
			part = &s.Parts[i]
		}
	}
	return part
}

func (c *coach) due(s *view.Snapshot, part *view.Part) drill {
	switch begun := len(s.Unanswered()) < len(s.Parts); {
	case begun && len(part.Options) == 0:
		return searchNextDrill
	case begun:
		return answerNextDrill
	case len(part.Options) == 0:
		return searchDrill
	case !took(s, env.Ask):
		return askDrill
	case len(s.Notes) == 0:
		return noteDrill
	case !c.looked && s.Aids != transcripts.NoAids:
		return lookDrill
	case !c.filtered && s.Aids != transcripts.NoAids:
		return filterDrill
	}
	return answerDrill
}

func (d drill) step(name, how string) string {
	return fmt.Sprintf("Step %d of %d, %s. %s", d, answerDrill, name, how)
}

func (c *coach) tip(s *view.Snapshot, atPrompt bool) string {
	part := coachedPart(s)
	if part == nil {
		return "Every part has an answer. You may try others, or end the episode with /finish."
	}
	if c.solo {
		return c.lesson(s, part, atPrompt)
	}
	noun, search := part.Aspect.Noun(), SearchForm(s, part.Aspect)
	typing, atTable := "Type", ""
	if !atPrompt {
		typing = "Press esc and type"
	} else if c.screen {
		atTable = "Tab to the options. "
	}
	look := "Type /options to list them again."
	filter := "Type a limit after it, such as /options cost<900."
	answer := "Type /answer and an option's id."
	if c.screen {
		look = "Press tab to move to the table."
		filter = atTable + "Press f, type a word or a limit such as cost<900, and press enter."
		answer = atTable + "Choose a row with ↑↓ (d shows it in full), then press enter and y."
	}
	due := c.due(s, part)
	switch due {
	case searchNextDrill:
		return fmt.Sprintf("Now do the same for the %s. %s %s", noun, typing, search)
	case answerNextDrill:
		return fmt.Sprintf("Ask about the %s, and then answer for it. /finish ends the practice early.", noun)
	case searchDrill:
		if took(s, env.Search) {
			return due.step("search again", fmt.Sprintf("%s %s, with the %s's own places and dates.", typing, search, s.Terms.User))
		}
		return due.step("search", fmt.Sprintf("%s %s, filled in from what the %s said.", typing, search, s.Terms.User))
	case askDrill:
		return due.step("ask", fmt.Sprintf("%s a question of your own, like %q", typing, s.SampleQuestion(part.Aspect))+subjectsRule(s))
	case noteDrill:
		return due.step("take a note", typing+" /note and something to remember. Notes use no turn.")
	case lookDrill:
		return due.step("see the options", look)
	case filterDrill:
		return due.step("filter", filter)
	}
	return due.step("answer", answer)
}

func took(s *view.Snapshot, choice env.Choice) bool {
	return slices.ContainsFunc(s.Turns, func(turn view.Turn) bool { return turn.Choice == choice })
}
