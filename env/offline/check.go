package offline

import (
	"errors"
	"fmt"
	"slices"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// Check returns the faults in a domain's words, joined. They include a part that its own need does not name,
// and a preference that its question reaches only when it is asked word for word.
func Check(d *domain.Domain) error {
	known := languageFor(d)
	l, messageErr := known.lexicon()
	g, searchErr := known.grammar()
	_, replyErr := known.replies()
	if err := errors.Join(messageErr, searchErr, replyErr); err != nil {
		return err
	}
	var faults []error
	for _, part := range d.Parts {
		asked := domain.Fill(part.Need, func(string) string { return "" })
		if aspect := scenarios.Aspect(part.Name); g.searchedAspect(asked, g.all) != aspect {
			faults = append(faults, fmt.Errorf("%s: part %q: its need does not read as a search for it; name the %s before any other part",
				part.Source, part.Name, aspect.Noun()))
		}
	}
	for _, p := range d.Preferences {
		aspect := scenarios.Aspect(p.Aspect)
		request := env.MessageRequest{Text: p.Question, Focus: aspect, MaxSubjects: 1}
		request.Hidden = []scenarios.Preference{{Aspect: aspect, Text: p.Text}}
		if l.judge(l.hearMessage(request), request).Outcome == env.Hit {
			continue
		}
		fix := "add the question's word for the subject to its words"
		if !slices.ContainsFunc(l.sentences(p.Question), (*sentence).isQuestion) {
			fix = "write it as a question"
		}
		faults = append(faults, p.Fault(fmt.Errorf("the offline user does not hear its subject in %.100q; %s", p.Question, fix)))
	}
	return errors.Join(faults...)
}
