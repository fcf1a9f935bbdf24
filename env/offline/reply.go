package offline

import (
	"context"
	"slices"
	"strings"

	"userbench/env"
)

// turn is one reply in the making. It never looks at the request's Secrets.
type turn struct {
	env.ReplyRequest
	lexicon *lexicon
	book    *replyBook
	heard   heard
}

func (traveller) Reply(_ context.Context, request env.ReplyRequest) (string, error) {
	known, err := languageOf(request.Domain)
	if err != nil {
		return "", err
	}
	t := &turn{ReplyRequest: request}
	if t.book, err = known.replies(); err != nil {
		return "", err
	}
	if t.lexicon, err = known.lexicon(); err != nil {
		return "", err
	}
	if request.Message == nil {
		return t.withoutConversation(), nil
	}
	var said []string
	if t.Preference == nil || t.Volunteered {
		if h, judged := request.Verdict.Reading.(*heard); judged {
			t.heard = *h
		} else if t.heard, err = known.hear(*request.Message); err != nil {
			return "", err
		}
		said = append(said, t.answer())
	} else {
		said = append(said, t.Preference.Cue)
	}
	if t.Verdict.Deferred {
		said = append(said, t.say("deferred"))
	}
	if t.Preference != nil && t.Volunteered {
		said = append(said, t.fresh(t.book.LeadIns, "{aspect}", t.Preference.Aspect.Noun()), t.Preference.Cue)
	}
	return strings.Join(said, " "), nil
}

// withoutConversation gives a cue, or else small talk that says nothing.
func (t *turn) withoutConversation() string {
	pick := func(choices []string) string { return t.fill(choices[t.Draw%uint64(len(choices))], nil) }
	switch {
	case t.Preference != nil && t.Volunteered:
		return strings.ReplaceAll(pick(t.book.LeadIns), "{aspect}", t.Preference.Aspect.Noun()) + " " + t.Preference.Cue
	case t.Preference != nil:
		return t.Preference.Cue
	}
	for _, talk := range t.book.SmallTalk {
		if t.is(talk.Kind) {
			return pick(talk.Replies)
		}
	}
	return pick(t.book.Neutral)
}

// is reports whether the message holds a phrase of any of these kinds.
func (t *turn) is(kinds ...string) bool { return t.holds(t.Text, kinds...) }

func (t *turn) holds(text string, kinds ...string) bool {
	return slices.ContainsFunc(t.book.kindsIn(t.lexicon, text), func(kind string) bool { return slices.Contains(kinds, kind) })
}

// say words a kind of line. blanks are pairs of a name in braces and its text.
func (t *turn) say(kind string, blanks ...string) string {
	return t.fresh(t.book.Lines[kind], blanks...)
}

// fresh draws a line that the chat has not had, or failing that the one it had longest ago.
func (t *turn) fresh(lines []string, blanks ...string) string {
	best, bestAge := "", -1
	for i := range lines {
		line := lines[(t.Draw+uint64(i))%uint64(len(lines))]
		age := t.age(longestFixedRun(line))
		if age > bestAge {
			best, bestAge = line, age
		}
		if age == len(t.History) {
			break
		}
	}
	return t.fill(best, blanks)
}

// age counts the replies since the last that held a text.
func (t *turn) age(text string) int {
	for i, past := range slices.Backward(t.History) {
		if past.Action.Choice == env.Ask && strings.Contains(past.Feedback, text) {
			return len(t.History) - 1 - i
		}
	}
	return len(t.History)
}

// longestFixedRun is the stretch by which a template is known, however it was filled.
func longestFixedRun(template string) (longest string) {
	for template != "" {
		run, rest, _ := strings.Cut(template, "{")
		if len(run) > len(longest) {
			longest = run
		}
		_, template, _ = strings.Cut(rest, "}")
	}
	return longest
}

func (t *turn) fill(line string, blanks []string) string {
	terms := t.lexicon.domain.Terms
	line = strings.ReplaceAll(strings.ReplaceAll(line, "{task}", terms.Task), "{user}", terms.User)
	for i := 0; i < len(blanks); i += 2 {
		line = strings.ReplaceAll(line, blanks[i], blanks[i+1])
	}
	return line
}
