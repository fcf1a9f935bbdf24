package judge

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/modes"
	"userbench/transcripts"
)

// Choice is a verdict on a pair, or on a reply.
type Choice string

// A model says A, B or Tie, and a person A, B or Neither. Split is two orders that disagree.
const (
	A          Choice = "a"
	B          Choice = "b"
	Tie        Choice = "tie"
	Neither    Choice = "neither"
	Split      Choice = "split"
	Unreadable Choice = "unreadable"

	// Same and Different compare a reply with its reference.
	Same      Choice = "same"
	Different Choice = "different"
)

// Swapped is the same verdict with the sides exchanged.
func (c Choice) Swapped() Choice {
	switch c {
	case A:
		return B
	case B:
		return A
	}
	return c
}

// Agreed combines the verdicts of the two orders. A win or a tie needs both.
func Agreed(one, other Choice) Choice {
	switch {
	case one == Unreadable || other == Unreadable:
		return Unreadable
	case one != other:
		return Split
	}
	return one
}

// Measures are what a reply is compared with its reference on.
var Measures = []string{"feedback_signal", "content", "style"}

const (
	// protocol is hashed with each prompt. Raise it when the code changes what a judge is sent or how its reply is read.
	protocol   = 1
	textLength = 2000
)

var (
	//go:embed prompts/pair.tmpl
	pairPrompt []byte
	//go:embed prompts/reply.tmpl
	replyPrompt []byte
)

// Model is a model that looks on. It is safe for concurrent use.
type Model struct {
	asker       llm.Asker
	actor       transcripts.Actor
	pair, reply *llm.Template
	used        llm.Meter
}

// NewModel reads and checks the prompts, and makes no call. An empty file name keeps the built-in prompt.
func NewModel(asker llm.Asker, actor transcripts.Actor, pairFile, replyFile string) (_ *Model, err error) {
	j := &Model{asker: asker, actor: actor}
	if j.pair, err = llm.LoadTemplate("pair", pairPrompt, pairFile, "config.toml", pairTrials()); err != nil {
		return nil, err
	}
	if j.reply, err = llm.LoadTemplate("reply", replyPrompt, replyFile, "config.toml", replyTrials()); err != nil {
		return nil, err
	}
	return j, nil
}

// OfPairs is who judges pairs. Its version is the hash of that prompt alone, so editing the other discards no verdict.
func (j *Model) OfPairs() transcripts.Actor { return j.using(j.pair) }

// OfReplies is who judges replies.
func (j *Model) OfReplies() transcripts.Actor { return j.using(j.reply) }

func (j *Model) using(template *llm.Template) transcripts.Actor {
	actor := j.actor
	actor.Version = llm.HashTemplates(fmt.Sprint(protocol, " ", modes.PersonaVersion()), template)
	return actor
}

// Used totals the judge's calls, and is nil before the first.
func (j *Model) Used() *transcripts.Usage { return j.used.Total() }

// Verdict is what one call, with its re-asks, came to.
type Verdict struct {
	Choice Choice             `json:"choice"`
	Reason string             `json:"reason,omitempty"`
	Usage  *transcripts.Usage `json:"usage,omitempty"`
}

// Prefer judges one order: A is shown first, unless swapped. The verdict names A and B as they are passed.
func (j *Model) Prefer(ctx context.Context, p *transcripts.Persona, a, b Conversation, swapped bool) (Verdict, error) {
	if swapped {
		a, b = b, a
	}
	data := pairData{Persona: modes.DescribePersona(p), First: quoted(a), Second: quoted(b)}
	verdict, err := j.ask(ctx, j.pair.In(cmp.Or(a.Domain, b.Domain)), data, "first", "second", string(Tie))
	if side, won := map[Choice]Choice{"first": A, "second": B}[verdict.Choice]; won {
		verdict.Choice = side
	}
	if swapped {
		verdict.Choice = verdict.Choice.Swapped()
	}
	return verdict, err
}

// Replies is a traveller's answer to the agent's Text, beside the reference answer.
type Replies struct {
	Persona                *transcripts.Persona
	Before                 Conversation
	Text, Reply, Reference string
}

// Match compares the replies on one of Measures. Each has a call of its own, so that none colours another.
func (j *Model) Match(ctx context.Context, r Replies, measure string) (Verdict, error) {
	return j.ask(ctx, j.reply.In(r.Before.Domain), replyDataOf(r, measure), string(Same), string(Different))
}

func (j *Model) ask(ctx context.Context, template *llm.Template, data any, choices ...string) (Verdict, error) {
	question, err := template.Render(data)
	if err != nil {
		return Verdict{}, err
	}
	ctx, tokens := llm.StartMeter(ctx)
	answer, err := j.asker.Ask(ctx, question, llm.Form{llm.ReasonField, {Name: "verdict", Choices: choices}}, nil)
	j.used.Add(tokens.Total())
	switch {
	case errors.Is(err, llm.ErrUnusable):
		return Verdict{Choice: Unreadable, Usage: tokens.Total()}, nil
	case err != nil:
		return Verdict{}, fmt.Errorf("the judge: %w", err)
	}
	return Verdict{Choice: Choice(answer["verdict"]), Reason: llm.Clip(answer["reason"], textLength), Usage: tokens.Total()}, nil
}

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
	turns := []Turn{{Choice: env.Ask, Text: text, Reply: "Yes."}, {Choice: env.Answer, Text: "H1", Picked: "An option."}}
	return Conversation{Earlier: "Earlier.", Opening: "An opening.", Turns: turns}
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
