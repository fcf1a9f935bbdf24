package agent

import (
	"context"
	"slices"
	"strings"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/domain"
	"userbench/internal/modes"
	"userbench/internal/runner"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// mostPreferences is the top of the published range for one aspect.
const mostPreferences = 4

// subject is one question, with the preferences that it asks about.
type subject struct {
	aspect      scenarios.Aspect
	question    string
	preferences []*domain.Preference
}

// subjects is the catalogue as things to ask about.
type subjects struct {
	catalog    *domain.Domain
	byAspect   map[scenarios.Aspect][]*subject
	byQuestion map[string][]*subject
	byKey      map[string]*subject
	// byCue spares a search through a reply that is a cue and nothing more.
	byCue map[string]*domain.Want
}

func newSubjects(c *domain.Domain) *subjects {
	all := &subjects{c, map[scenarios.Aspect][]*subject{}, map[string][]*subject{}, map[string]*subject{}, map[string]*domain.Want{}}
	for _, remark := range remarks {
		all.byQuestion[remark] = []*subject{}
	}
	for _, preference := range c.Preferences {
		aspect, question := scenarios.Aspect(preference.Aspect), preference.Question
		i := slices.IndexFunc(all.byAspect[aspect], func(s *subject) bool { return s.question == question })
		if i < 0 {
			s := &subject{aspect: aspect, question: question}
			i = len(all.byAspect[aspect])
			all.byAspect[aspect], all.byQuestion[question] = append(all.byAspect[aspect], s), append(all.byQuestion[question], s)
		}
		s := all.byAspect[aspect][i]
		s.preferences, all.byKey[preference.Key] = append(s.preferences, preference), s
		for _, want := range preference.Wants {
			for _, template := range want.CueTemplates() {
				all.byCue[want.Fill(template)] = want
			}
		}
	}
	return all
}

// knowledge is what the conversation so far has shown, whoever did the asking.
type knowledge struct {
	*subjects
	wants map[scenarios.Aspect][]*domain.Want
	// unlisted holds the wants that were heard with an Unlisted value.
	unlisted map[scenarios.Aspect][]*domain.Want
	// questions counts the turns spent on each aspect.
	questions map[scenarios.Aspect]int
	covered   map[*subject]bool
	// latest is what the last turn revealed, if anything.
	latest *domain.Want
	// fruitless counts the messages since the last cue.
	fruitless int
}

func (all *subjects) recall(p runner.Prompt) *knowledge { return all.recallWith(p, all.hear(p)) }

// hear recognises the cues in the history and the replies, word for word. A cue that is told again is no news.
func (all *subjects) hear(p runner.Prompt) Hearing {
	hearing := Hearing{0: modes.ReadHistory(all.catalog, p.History)}
	var told []*domain.Want
	for _, turn := range p.Turns {
		if turn.Choice != env.Ask {
			continue
		}
		for _, want := range all.cuesIn(turn.Feedback) {
			if !slices.Contains(told, want) {
				told = append(told, want)
				hearing[turn.Number] = append(hearing[turn.Number], want)
			}
		}
	}
	return hearing
}

// cuesIn finds every cue, since a reply may repeat one and then volunteer another.
func (all *subjects) cuesIn(reply string) []*domain.Want {
	if want := all.byCue[reply]; want != nil {
		return []*domain.Want{want}
	}
	var wants []*domain.Want
	for want := all.catalog.ReadCue(reply); want != nil; want = all.catalog.ReadCue(reply) {
		wants = append(wants, want)
		for _, template := range want.CueTemplates() {
			reply = strings.ReplaceAll(reply, want.Fill(template), "\n")
		}
	}
	return wants
}

func (all *subjects) recallWith(p runner.Prompt, hearing Hearing) *knowledge {
	k := &knowledge{subjects: all, wants: map[scenarios.Aspect][]*domain.Want{}, questions: map[scenarios.Aspect]int{}, covered: map[*subject]bool{}}
	k.unlisted = map[scenarios.Aspect][]*domain.Want{}
	for _, want := range hearing[0] {
		k.learn(want)
	}
	var focus scenarios.Aspect
	var heard int
	for _, turn := range p.Turns {
		k.latest = nil
		if turn.Choice == env.Search && turn.Aspect != "" {
			focus = turn.Aspect
		}
		if turn.Choice != env.Ask {
			continue
		}
		if heard++; p.MaxQuestions > 0 && heard > p.MaxQuestions {
			continue
		}
		asked := all.byQuestion[turn.Content]
		if asked == nil {
			asked = all.askedIn(turn.Content, p, focus)
		}
		if len(asked) > 0 {
			focus = asked[0].aspect
			k.questions[focus]++
		}
		k.fruitless++
		for _, want := range hearing[turn.Number] {
			k.latest, focus = want, k.learn(want)
			k.fruitless = 0
		}
		// A turn reveals one preference, so the rest of a longer list has had no answer.
		if k.latest != nil && len(asked) > 1 {
			continue
		}
		for _, s := range asked {
			k.covered[s] = true
		}
	}
	return k
}

func (k *knowledge) learn(want *domain.Want) scenarios.Aspect {
	s, known := k.byKey[want.Key], k.wants
	if !slices.Contains(want.Wants, want) && want.Value == Unlisted {
		known = k.unlisted
	}
	// A traveller has one value for a preference, so a later reading replaces an earlier one.
	if i := slices.IndexFunc(known[s.aspect], func(w *domain.Want) bool { return w.Preference == want.Preference }); i >= 0 {
		known[s.aspect][i] = want
	} else {
		known[s.aspect] = append(known[s.aspect], want)
	}
	k.covered[s] = true
	return s.aspect
}

// askedIn reads a question in someone else's words. It puts it to an imaginary offline traveller
// who wants everything in the catalogue, so the real traveller's preferences play no part.
func (all *subjects) askedIn(text string, p runner.Prompt, focus scenarios.Aspect) []*subject {
	request := env.MessageRequest{Text: text, Domain: all.catalog.Terms, Focus: focus, MaxSubjects: p.MaxSubjects}
	for _, part := range p.Parts {
		request.Aspects = append(request.Aspects, part.Aspect)
		for _, preference := range all.catalog.Of(string(part.Aspect)) {
			request.Hidden = append(request.Hidden, scenarios.Preference{ID: preference.Key, Aspect: part.Aspect, Category: preference.Category, Text: preference.Text})
		}
	}
	var asked []*subject
	for {
		verdict, err := offline.New().JudgeMessage(context.Background(), request)
		if err != nil || verdict.Outcome != env.Hit {
			return asked
		}
		s := all.byKey[verdict.Preference]
		asked = append(asked, s)
		request.Hidden = slices.DeleteFunc(request.Hidden, func(hidden scenarios.Preference) bool { return all.byKey[hidden.ID] == s })
	}
}

// worthAsking reports whether a question could still bring something new.
func (k *knowledge) worthAsking(s *subject) bool {
	wants := k.wants[s.aspect]
	// The catalogue's overlaps go unused: they are a habit of the generator, not something a traveller said.
	possible := func(preference *domain.Preference) bool {
		return !slices.ContainsFunc(wants, func(want *domain.Want) bool { return slices.Contains(want.Conflicts, preference.Key) })
	}
	return !k.covered[s] && len(wants) < mostPreferences && slices.ContainsFunc(s.preferences, possible)
}

// askable lists a part's subjects that are still worth a question, in the episode's seeded order.
func (k *knowledge) askable(p runner.Prompt, part *view.Part) []*subject {
	all := k.byAspect[part.Aspect]
	var left []*subject
	for _, i := range stream(p, "questions", part).Perm(len(all)) {
		if k.worthAsking(all[i]) {
			left = append(left, all[i])
		}
	}
	return left
}

// describe names wants in a few words, such as "wifi, rating 7 to 9".
func describe(wants ...*domain.Want) string {
	names := make([]string, len(wants))
	for i, want := range wants {
		_, name, _ := strings.Cut(want.Key, ".")
		names[i] = strings.TrimSpace(strings.ReplaceAll(name, "_", " ") + " " + strings.ReplaceAll(want.Value, "..", " to "))
	}
	return txt.Line(strings.Join(names, ", "))
}
