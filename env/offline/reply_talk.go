package offline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"userbench/env"
	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
	"userbench/scenarios"
)

var optionID = regexp.MustCompile(`\b[A-Za-z][0-9]{1,3}\b`)

// aboutTheChat answers messages whose purpose is clear, whatever subject their words also name.
func (t *turn) aboutTheChat(q question) string {
	switch {
	case t.is("summary"):
		return t.recap(q.named)
	case t.is("list") && q.isSlight():
		return t.say("list")
	case t.is("work_or_play"):
		return t.say("occasion")
	case t.is("quote"):
		if echoed := t.echoed(q.named, cueWord); len(echoed) > 0 && q.told == nil {
			return t.reword(echoed[0])
		}
	case t.is("confirm") && q.told == nil && q.isSlight() && !t.readsDateBack():
		if echoed := t.echoed(q.named, plainWord); len(echoed) > 0 {
			return t.stateAll(echoed)
		}
		if told, found := t.lastHint(q.named); found {
			return t.restate(told)
		}
		return t.recap(q.named)
	}
	return ""
}

// converse answers what is not a question about a preference. It is empty if the message is nothing that it knows.
func (t *turn) converse(q question) string {
	if reply := t.aboutOptions(); reply != "" {
		return reply
	}
	if (t.heard.puzzled || t.is("clarify")) && q.subject == nil {
		if reply := t.clarify(q); reply != "" {
			return reply
		}
	}
	if reply := t.facts(q); reply != "" {
		return reply
	}
	if q.subject == nil && t.Verdict.Outcome == env.Vague && t.is("open") {
		return ""
	}
	for _, kind := range []string{"others", "sympathy", "occasion", "company", "identity", "excited", "personal"} {
		if t.is(kind) {
			return t.say(kind)
		}
	}
	if q.subject != nil || t.Verdict.Outcome == env.Vague || t.is("closing", "waiting", "permission", "farewell", "warmth") {
		return ""
	}
	return t.answerGuess(q)
}

// clarify explains the last reply. It is empty if the message asks for something else.
func (t *turn) clarify(q question) string {
	if told, found := t.lastHint(q.named); found {
		return t.reword(told)
	}
	last := len(t.History) - 1
	justReplied := last >= 0 && t.History[last].Action.Choice == env.Ask
	switch {
	case justReplied && t.is("echo"):
		return t.History[last].Feedback
	case t.Verdict.Outcome == env.Vague || t.is("when", "where", "recap", "budget"):
		return ""
	case justReplied && slices.ContainsFunc(t.book.Lines["deferred"], func(line string) bool { return t.age(line) == 0 }):
		return t.say("why_deferred")
	}
	return t.say("unclear")
}

// answerGuess restates the told preference that a message with no known subject speaks of, if any.
func (t *turn) answerGuess(q question) string {
	isGuess := t.heard.guess || t.is("guess")
	least := plainWord
	if isGuess {
		least = cueWord
	}
	if echoed := t.echoed(q.named, least); len(echoed) > 0 {
		return t.restate(echoed[0])
	}
	if !isGuess {
		return ""
	}
	// With several told, words that fit none could be about any.
	if told, found := t.lastHint(q.named); found && (len(t.Message.Told) == 1 || len(t.tellingStems(t.Text)) == 0) {
		return t.restate(told)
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
	case len(ids) == 0 && t.is("opinion") && !t.is("when", "budget"):
		return t.say("opinion")
	case len(ids) == 0 && t.is("closing") && t.Verdict.Outcome == env.Chat:
		return t.say("closing")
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
	readsBack := t.readsDateBack()
	if needs := t.needs(q.named); t.is("when", "where", "recap") || readsBack || t.is("size") && strings.Contains(needs, " people") {
		if needs == "" {
			return cmp.Or(t.closed(q.named), t.say("facts"))
		}
		said = append(said, t.say("needs", "{needs}", needs))
	}
	if t.is("budget") || t.is("price") && (t.is("question") || t.Verdict.Outcome != env.Chat) {
		said = append(said, t.budget())
	}
	return strings.Join(said, " ")
}

// readsDateBack needs a day beside the month, since a month alone is usually small talk.
func (t *turn) readsDateBack() bool {
	return t.Verdict.Outcome != env.Vague && slices.ContainsFunc(t.lexicon.sentences(t.Text), func(s *sentence) bool {
		return s.has(month) && (s.asks(month) && s.asks(check) || slices.ContainsFunc(s.words, words.Word.IsNumber))
	})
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
		"wellbeing", "patience", "dropped", "correction", "permission", "farewell", "greeting", "waiting", "apology",
		"warmth", "thanks", "noted", "facts", "question",
	}
	for _, kind := range kinds {
		if t.is(kind) {
			return t.say(kind)
		}
	}
	return t.fresh(t.book.Neutral)
}
