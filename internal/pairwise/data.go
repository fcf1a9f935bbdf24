package pairwise

import (
	"userbench/env"
	"userbench/internal/persona"
	"userbench/internal/prompt"
	"userbench/transcripts"
)

// The fields of these types are what a template can use, so docs/pairwise.md lists them.
// Whatever was said is quoted before a template gets it, so a replaced prompt cannot undo the fence.

type pairData struct {
	Persona       string
	First, Second Conversation
}

type replyData struct {
	Persona, Measure       string
	Before                 Conversation
	Text, Reply, Reference string
}

func replyDataOf(r Replies, measure string) replyData {
	return replyData{persona.Describe(r.Persona), measure, quoted(r.Before), prompt.Quote(r.Text), prompt.Quote(r.Reply), prompt.Quote(r.Reference)}
}

func quoted(c Conversation) Conversation {
	fenced := Conversation{Earlier: prompt.QuoteIfAny(c.Earlier), Opening: prompt.QuoteIfAny(c.Opening)}
	for _, turn := range c.Turns {
		reply := prompt.Clip(prompt.WithoutListing(turn.Choice, turn.Reply), textLength)
		fenced.Turns = append(fenced.Turns, Turn{
			turn.Choice, prompt.Quote(prompt.Clip(turn.Text, textLength)), prompt.QuoteIfAny(reply), prompt.QuoteIfAny(prompt.Clip(turn.Picked, textLength)),
		})
	}
	return fenced
}

var trialPersona = &transcripts.Persona{Facets: map[string]string{persona.Facets[0].Name: persona.Facets[0].Values()[0]}}

func trialConversation(text string) Conversation {
	return Conversation{"Earlier.", "An opening.", []Turn{{env.Ask, text, "Yes.", ""}, {env.Answer, "H1", "", "A hotel."}}}
}

func pairTrials() []prompt.Trial {
	first, second := prompt.Need{What: "the .Turns of .First", Text: "one trial"}, prompt.Need{What: "the .Turns of .Second", Text: "another trial"}
	who := prompt.Need{What: "the persona, {{.Persona}}", Text: persona.Describe(trialPersona)}
	return []prompt.Trial{
		{Data: pairData{who.Text, quoted(trialConversation(first.Text)), quoted(trialConversation(second.Text))}, Needs: []prompt.Need{first, second, who}},
		{Data: pairData{}},
	}
}

func replyTrials() []prompt.Trial {
	reply, reference := prompt.Need{What: "the reply, {{.Reply}}", Text: "a trial reply"}, prompt.Need{What: "the reference, {{.Reference}}", Text: "a trial reference"}
	full := Replies{trialPersona, trialConversation("Hello"), "Hello", reply.Text, reference.Text}
	trials := []prompt.Trial{{Data: replyDataOf(Replies{}, Measures[0])}}
	for _, measure := range Measures {
		trials = append(trials, prompt.Trial{Data: replyDataOf(full, measure), Needs: []prompt.Need{reply, reference, {What: "the measure, {{.Measure}}", Text: measure}}})
	}
	return trials
}
