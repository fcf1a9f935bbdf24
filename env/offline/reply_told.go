package offline

import (
	"slices"
	"strings"
	"unicode"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// wantOf is the domain's reading of a told preference, or nil. own is set if its cue is the domain's too.
func (t *turn) wantOf(told scenarios.Preference) (want *domain.Want, own bool) {
	d := t.lexicon.domain
	p := d.Find(string(told.Aspect), told.Text)
	if p == nil {
		return nil, false
	}
	if want := d.ReadCue(told.Cue); want != nil && want.Preference == p {
		return want, true
	}
	return d.Interpret(p, told.Cue), false
}

// ruledOutBy finds a told preference that conflicts with one on the subject, so that indifference would be untrue.
func (t *turn) ruledOutBy(q question) *scenarios.Preference {
	d := t.lexicon.domain
	for i, told := range t.Message.Told {
		p := d.Find(string(told.Aspect), told.Text)
		if p == nil || !slices.Contains(q.parts, told.Aspect) {
			continue
		}
		for _, other := range d.Of(p.Aspect) {
			rival := scenarios.Preference{Aspect: told.Aspect, Text: other.Text}
			if slices.Contains(p.Conflicts, other.Key) && slices.Contains(t.lexicon.wishOf(rival).subjects, q.subject) {
				return &t.Message.Told[i]
			}
		}
	}
	return nil
}

// restate repeats what was told, and confirms or corrects a guess at it.
func (t *turn) restate(told scenarios.Preference) string {
	statement, isPlain := t.plainly(told)
	lead := t.yesOrNo(told)
	switch {
	case lead != "":
	case !isPlain:
		lead = "again"
	case t.heard.guess || t.is("guess"):
		lead = "plain"
	default:
		lead = "repeat"
	}
	return t.say(lead) + " " + statement
}

// plainly states a told preference outright. It falls back on the cue if only that holds the value.
func (t *turn) plainly(told scenarios.Preference) (statement string, isPlain bool) {
	want, own := t.wantOf(told)
	// Another author's cue may mean other figures than the domain's.
	if want != nil && (own || !want.Check.IsNumber() || want.Value != "") {
		if line := t.book.Plainly[want.Key]; line != "" {
			return t.fill(want.Fill(line), []string{"{part}", told.Aspect.Noun()}), true
		}
	}
	text, _, hasValue := strings.Cut(told.Text, "(")
	text = strings.TrimRight(strings.TrimSpace(text), ".")
	if rest, found := strings.CutPrefix(strings.ToLower(text), "prefer "); found && len(rest) < len(text) {
		text = "I prefer " + text[len(text)-len(rest):]
	} else {
		text = "my wish is this: " + text
	}
	statement = "For the " + told.Aspect.Noun() + ", " + text + "."
	switch {
	case want != nil && want.Value != "":
		return statement + " " + want.RuleText(), true
	case hasValue || strings.Contains(text, "specific"):
		return told.Cue, false
	}
	return statement, true
}

// yesOrNo is "yes" or "no" if the message simply names the want, or one that rules it out. Otherwise it is empty.
func (t *turn) yesOrNo(told scenarios.Preference) string {
	want, _ := t.wantOf(told)
	if want == nil || t.is("unsure") || t.Verdict.Deferred {
		return ""
	}
	message := " " + questionKey(t.Text)
	names := func(name string) bool {
		key := questionKey(domain.Words(name))
		return key != "" && strings.Contains(message, " "+key)
	}
	// Words such as "fewer" turn a preference against the thing that it names.
	namesPreference := func(p *domain.Preference) bool {
		_, name, _ := strings.Cut(p.Key, ".")
		return len(p.Values) == 0 && names(name) && !t.holds(p.Text, "unsure")
	}
	var right, wrong bool
	switch {
	case want.Value == "":
		right = namesPreference(want.Preference) || !want.Check.IsNumber() && names(domain.FeeName(want.Target))
	case !strings.ContainsFunc(want.Value, unicode.IsDigit):
		right = names(want.Value)
		wrong = slices.ContainsFunc(want.Values, func(value string) bool { return value != want.Value && names(value) })
	}
	for _, other := range t.lexicon.domain.Of(want.Aspect) {
		wrong = wrong || slices.Contains(want.Conflicts, other.Key) && namesPreference(other)
	}
	switch {
	case right == wrong:
		return ""
	case right:
		return "yes"
	}
	return "no"
}

// lastHint finds the preference that the latest reply hinted at or stated. With a part, it looks further back.
func (t *turn) lastHint(parts []scenarios.Aspect) (scenarios.Preference, bool) {
	for _, past := range slices.Backward(t.History) {
		if past.Action.Choice != env.Ask {
			continue
		}
		for _, told := range t.Message.Told {
			if strings.Contains(past.Feedback, told.Cue) && (len(parts) == 0 || slices.Contains(parts, told.Aspect)) {
				return told, true
			}
		}
		for _, told := range t.Message.Told {
			if statement, _ := t.plainly(told); len(parts) == 0 && strings.Contains(past.Feedback, statement) {
				return told, true
			}
		}
		if len(parts) == 0 && !t.holds(past.Action.Content, "clarify", "noted", "sympathy", "warmth") {
			break
		}
	}
	return scenarios.Preference{}, false
}

// reword gives a told preference's hint in other words: once by another cue, and then plainly.
func (t *turn) reword(told scenarios.Preference) string {
	// Beside a volunteered cue, a second one would hide which was new.
	if want, own := t.wantOf(told); own && t.Preference == nil {
		isTold := func(cue string) bool { return want.Fill(cue) == told.Cue }
		cues := want.SplitCues(slices.ContainsFunc(want.SplitCues(true), isTold))
		cues = slices.DeleteFunc(cues, isTold)
		isSaid := func(cue string) bool { return t.age(want.Fill(cue)) < len(t.History) }
		if len(cues) > 0 && !slices.ContainsFunc(cues, isSaid) {
			return t.say("reword") + " " + want.Fill(cues[t.Draw%uint64(len(cues))])
		}
	}
	statement, isPlain := t.plainly(told)
	if isPlain {
		return t.say("plain") + " " + statement
	}
	return t.say("again") + " " + statement
}
