package judge

import (
	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/transcripts"
)

// The fields of these types are what a template can use, so config.toml lists them.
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
	return replyData{modes.DescribePersona(r.Persona), measure, quoted(r.Before), llm.Quote(r.Text), llm.Quote(r.Reply), llm.Quote(r.Reference)}
}

func quoted(c Conversation) Conversation {
	fenced := Conversation{Earlier: llm.QuoteIfAny(c.Earlier), Opening: llm.QuoteIfAny(c.Opening)}
	for _, turn := range c.Turns {
		reply := llm.Clip(llm.WithoutListing(turn.Choice, turn.Reply), textLength)
		fenced.Turns = append(fenced.Turns, Turn{
			turn.Choice, llm.Quote(llm.Clip(turn.Text, textLength)), llm.QuoteIfAny(reply), llm.QuoteIfAny(llm.Clip(turn.Picked, textLength)),
		})
	}
	return fenced
}

var trialPersona = &transcripts.Persona{Facets: map[string]string{modes.Facets[0].Name: modes.Facets[0].Values()[0]}}

func trialConversation(text string) Conversation {
	return Conversation{"Earlier.", "An opening.", []Turn{{env.Ask, text, "Yes.", ""}, {env.Answer, "H1", "", "A hotel."}}}
}

func pairTrials() []llm.Trial {
	first := llm.Need{What: "the .Turns of .First", Text: "one trial"}
	second := llm.Need{What: "the .Turns of .Second", Text: "another trial"}
	who := llm.Need{What: "the persona, {{.Persona}}", Text: modes.DescribePersona(trialPersona)}
	full := pairData{Persona: who.Text, First: quoted(trialConversation(first.Text)), Second: quoted(trialConversation(second.Text))}
	return []llm.Trial{llm.Try(full, first, second, who), llm.Try(pairData{})}
}

func replyTrials() []llm.Trial {
	reply := llm.Need{What: "the reply, {{.Reply}}", Text: "a trial reply"}
	reference := llm.Need{What: "the reference, {{.Reference}}", Text: "a trial reference"}
	full := Replies{trialPersona, trialConversation("Hello"), "Hello", reply.Text, reference.Text}
	trials := []llm.Trial{{Data: replyDataOf(Replies{}, Measures[0])}}
	for _, measure := range Measures {
		trials = append(trials, llm.Try(replyDataOf(full, measure), reply, reference, llm.Need{What: "the measure, {{.Measure}}", Text: measure}))
	}
	return trials
}
