package env

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"userbench/scenarios"
)

func (e *Env) ask(ctx context.Context, event *Event) error {
	if e.outOfQuestions() {
		event.Outcome, event.Feedback = OverBudget, overBudgetReply
		return nil
	}
	request := e.messageRequest(event.Content)
	verdict, err := e.user.JudgeMessage(ctx, request)
	if err != nil {
		return fmt.Errorf("the simulated user could not judge the message: %w", err)
	}
	converses := verdict.Reading != nil && e.settings.Conversation
	recorded := verdict
	recorded.Reading = nil
	event.Verdict, event.Outcome = &recorded, verdict.Outcome

	random := e.random("turn", event.Turn)
	reply := ReplyRequest{Text: event.Content, Domain: e.scenario.Domain, Opening: e.scenario.Opening(), History: request.History, Draw: random.Uint64()}
	switch {
	case verdict.Outcome == Hit:
		i := slices.IndexFunc(request.Hidden, func(p scenarios.Preference) bool { return p.ID == verdict.Preference })
		if i < 0 {
			return fmt.Errorf("the verdict is a hit on %q, which is not a hidden preference", verdict.Preference)
		}
		reply.Preference = &request.Hidden[i]
		event.Active++
	case verdict.Outcome != Miss && verdict.Outcome != Vague && verdict.Outcome != Chat:
		return fmt.Errorf("the verdict %q does not fit a message", verdict.Outcome)
	case len(request.Hidden) > 0 && e.volunteeringIsDue():
		reply.Preference, reply.Volunteered = new(e.volunteer(random, request.Hidden)), true
		event.Passive++
	}
	if reply.Preference != nil {
		event.Revealed, event.Aspect = reply.Preference.ID, reply.Preference.Aspect
	}
	if converses {
		// With nothing hidden in the request, the reply cannot leak it.
		request.Hidden = nil
		reply.Message = &request
		reply.Verdict = verdict
		reply.Arguments = e.scenario.Arguments()
	} else {
		reply.Secrets = e.scenario.Preferences()
	}
	if event.Feedback, err = e.reply(ctx, reply, verdict.Outcome); err == nil && verdict.Deferred && !converses {
		event.Feedback += " " + deferredReply
	}
	return err
}

func (e *Env) reply(ctx context.Context, request ReplyRequest, outcome Outcome) (string, error) {
	switch fixed := request.Preference == nil && request.Message == nil; {
	case fixed && outcome == Miss:
		return missReply, nil
	case fixed && outcome == Vague:
		return vagueReply, nil
	}
	text, err := e.user.Reply(ctx, request)
	if err != nil {
		return "", fmt.Errorf("the simulated user could not reply: %w", err)
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the simulated user gave an empty reply")
	}
	return text, nil
}

func (e *Env) outOfQuestions() bool {
	asked := 0
	for i := range e.events {
		if e.events[i].Choice == Ask {
			asked++
		}
	}
	return e.settings.MaxQuestions > 0 && asked >= e.settings.MaxQuestions
}

func (e *Env) volunteeringIsDue() bool {
	fruitless := 1 // this turn counts
	for _, past := range e.events {
		switch {
		case past.Revealed != "":
			fruitless = 1
		case past.Choice == Ask:
			fruitless++
		}
	}
	return e.settings.ElicitationInterval > 0 && fruitless >= e.settings.ElicitationInterval
}

func (e *Env) messageRequest(text string) MessageRequest {
	request := MessageRequest{Text: text, Domain: e.scenario.Domain, Aspects: e.scenario.Aspects(), History: make([]Exchange, len(e.events))}
	request.MaxSubjects = e.settings.MaxSubjects
	request.Conversation = e.settings.Conversation
	revealed := make([]string, 0, 16)
	for i := range e.events {
		past := &e.events[i]
		request.History[i] = Exchange{past.Action, past.Feedback}
		if past.Revealed != "" {
			revealed = append(revealed, past.Revealed)
		}
		switch {
		case past.Choice == Answer:
		case past.Aspect != "":
			request.Focus = past.Aspect
		case past.Verdict != nil && slices.Contains(request.Aspects, past.Verdict.Aspect):
			request.Focus = past.Verdict.Aspect
		}
	}
	total := 0
	for i := range e.scenario.Parts {
		total += len(e.scenario.Parts[i].Preferences)
	}
	request.Told = slices.Grow(request.Told, len(revealed))
	for _, part := range e.scenario.Parts {
		closed := e.closed(part.Aspect)
		if closed {
			request.Answered = append(request.Answered, part.Aspect)
		}
		for _, preference := range part.Preferences {
			if slices.Contains(revealed, preference.ID) {
				request.Told = append(request.Told, preference)
			} else if !closed {
				request.Hidden = append(slices.Grow(request.Hidden, total-len(revealed)-len(request.Hidden)), preference)
			}
		}
	}
	return request
}
