package env

import (
	"fmt"

	"userbench/scenarios"
)

func (e *Env) answer(event *Event) {
	terms := e.scenario.Terms()
	id, name, _ := terms.ParseID(event.Content)
	aspect := scenarios.Aspect(name)
	part := e.scenario.Part(aspect)
	if part == nil {
		event.Outcome, event.Feedback = Malformed, fmt.Sprintf(malformedReply, terms.Task)
		return
	}
	event.Aspect = aspect
	if e.closed(aspect) {
		event.Outcome, event.Feedback = Closed, fmt.Sprintf(closedReply, aspect.Noun())
		return
	}
	if e.happened(func(past *Event) bool { return past.Picked == id }) {
		event.Outcome, event.Feedback = Repeat, fmt.Sprintf(repeatAnswerReply, id)
		return
	}
	option, _ := part.Option(id)
	reply := wrongReply
	event.Outcome = Wrong
	switch option.Label {
	case scenarios.Best:
		event.Outcome, reply = Best, bestReply
	case scenarios.Correct:
		event.Outcome, reply = Correct, correctReply
	}
	event.Picked, event.Feedback = id, fmt.Sprintf(reply, id, aspect.Noun())
	event.Terminated = e.settlesTrip(event)
}

func (e *Env) closed(aspect scenarios.Aspect) bool {
	return e.settings.OneChoicePerAspect && e.happened(func(past *Event) bool { return e.settles(past, aspect) })
}

// settles reports whether an event leaves nothing to do for an aspect.
func (e *Env) settles(event *Event, aspect scenarios.Aspect) bool {
	return event.Aspect == aspect && event.Picked != "" && (e.settings.OneChoicePerAspect || event.Outcome == Best)
}

func (e *Env) settlesTrip(latest *Event) bool {
	for _, part := range e.scenario.Parts {
		settles := func(event *Event) bool { return e.settles(event, part.Aspect) }
		if !settles(latest) && !e.happened(settles) {
			return false
		}
	}
	return true
}
