package offline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

var optionID = regexp.MustCompile(`\b[A-Za-z][0-9]{1,3}\b`)

// converse answers what is not a question about a preference. It is empty if the message is nothing that it knows.
func (t *turn) converse(q question) string {
	if reply := t.aboutOptions(); reply != "" {
		return reply
	}
	isVague := t.Verdict.Outcome == env.Vague
	if (t.heard.puzzled || t.is("clarify")) && q.subject == nil {
		if told, found := t.lastHint(q.named); found {
			return t.reword(told)
		}
		if last := len(t.History) - 1; t.is("echo") && last >= 0 && t.History[last].Action.Choice == env.Ask {
			return t.History[last].Feedback
		}
		if !isVague && !t.is("when", "where", "recap", "budget") {
			return t.say("unclear")
		}
	}
	if reply := t.facts(q); reply != "" {
		return reply
	}
	for _, kind := range []string{"others", "sympathy", "occasion", "company", "identity", "excited", "personal"} {
		if t.is(kind) {
			return t.say(kind)
		}
	}
	if t.is("guess") && q.subject == nil && !isVague && !t.is("waiting", "permission", "farewell") {
		if told, found := t.lastHint(q.named); found {
			return t.restate(told)
		}
	}
	return ""
}

func (t *turn) aboutOptions() string {
	var ids []string
	for _, id := range optionID.FindAllString(t.Text, 8) {
		id = strings.ToUpper(id)
		if len(t.lexicon.among(t.Message.Aspects, id[:1])) > 0 && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	switch {
	case len(ids) > 1 && t.is("choose"), t.is("unnamed_choice") && t.Verdict.Outcome != env.Miss:
		return t.say("choose")
	case len(ids) == 0 && t.is("unnamed_pick") && t.Verdict.Outcome == env.Chat:
		return t.say("unnamed_pick")
	case len(ids) == 0:
		return ""
	case len(ids) > 1:
		return t.say("unnamed_pick")
	case t.is("pick") || strings.EqualFold(strings.Trim(t.Text, " .!?"), ids[0]):
		return cmp.Or(t.closed(t.lexicon.among(t.Message.Aspects, ids[0][:1])), t.say("pick", "{option}", ids[0]))
	}
	return t.say("option", "{option}", ids[0])
}

// facts repeats what the opening said.
func (t *turn) facts(q question) string {
	var said []string
	readsBack := slices.ContainsFunc(t.lexicon.sentences(t.Text), func(s *sentence) bool { return s.has(month) })
	if needs := t.needs(q.named); t.is("when", "where", "recap") || readsBack || t.is("size") && strings.Contains(needs, " people") {
		if needs == "" {
			return cmp.Or(t.closed(q.named), t.say("facts"))
		}
		said = append(said, t.say("needs", "{needs}", needs))
	}
	if t.is("budget") {
		said = append(said, t.budget())
	}
	return strings.Join(said, " ")
}

// budget keeps to the opening's own sentence, unless that only asks for the cheapest.
func (t *turn) budget() string {
	sentence := t.lexicon.domain.Terms.Budget
	if !strings.Contains(sentence, "cheapest") || strings.ContainsAny(sentence, "0123456789") {
		return sentence
	}
	return t.fresh(append([]string{sentence}, t.book.Lines["budget"]...))
}

// needs words the named parts as the opening asks for them, or else all of the scenario's.
func (t *turn) needs(named []scenarios.Aspect) string {
	var needs []string
	for _, aspect := range t.Message.Aspects {
		part := t.lexicon.domain.Part(string(aspect))
		if part == nil || len(named) > 0 && !slices.Contains(named, aspect) {
			continue
		}
		complete := true
		need := domain.Fill(part.Need, func(name string) string {
			value := t.Arguments[aspect][name]
			complete = complete && value != ""
			return value
		})
		if !complete {
			return ""
		}
		needs = append(needs, need)
	}
	if last := len(needs) - 1; last > 0 {
		needs[last] = "and " + needs[last]
	}
	return strings.Join(needs, ", ")
}

func (t *turn) smallTalk() string {
	kinds := []string{
		"wellbeing", "permission", "farewell", "greeting", "waiting", "noted", "thanks", "warmth", "apology", "facts", "question",
	}
	for _, kind := range kinds {
		if t.is(kind) {
			return t.say(kind)
		}
	}
	return t.fresh(t.book.Neutral)
}
