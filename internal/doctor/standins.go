package doctor

import (
	"context"
	"fmt"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/agent"
	"userbench/internal/judge"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/transcripts"
)

func (r *rehearsal) player(c *setup.Config) (_ runner.Agent, err error) {
	// The stand-in has only to ask, so it may play data whose cues it cannot read.
	const readsCues = true
	catalog := c.Scenarios.Catalog
	if !agentIsModel(c) {
		return agent.NewScript(c.Agent.Name, catalog, readsCues)
	}
	u := &understudy{tape: &r.agent}
	model := agent.Model{
		Identity: transcripts.Actor{Kind: transcripts.Model, Name: c.Agent.Name},
		Complete: u.complete, Strict: c.Agent.Protocol == setup.PaperProtocol,
	}
	script := standInScript
	u.Agent = model
	if c.Agent.Scaffold == agent.ScaffoldName {
		script = agent.ScaffoldName
		if u.Agent, err = agent.NewScaffold(model, catalog, c.Scenarios.Data == ""); err != nil {
			return nil, err
		}
	}
	u.script, err = agent.NewScript(script, catalog, readsCues)
	return u, err
}

// understudy makes a script's moves, while the model's Agent is taken through each turn.
type understudy struct {
	runner.Agent
	script runner.Agent
	tape   *tape
	move   runner.Move
}

func (u *understudy) Next(ctx context.Context, p runner.Prompt) (_ runner.Move, err error) {
	if u.move, err = u.script.Next(ctx, p); err != nil {
		return u.move, err
	}
	send := func(ctx context.Context, s *setup.Setup, _ *llm.Meter) (string, error) {
		player, err := s.Agent()
		if err != nil {
			return "", err
		}
		move, err := player.Next(ctx, p)
		if move.Salvaged {
			return "its call was written as text, which the paper's protocol forfeits; check the server's tool parser", err
		}
		return "", err
	}
	u.tape.capture(send, func() {
		// A move that a model could not make, such as finish, is only left out of its memory.
		mimed, _ := u.Agent.Next(ctx, p)
		u.move.Memory = mimed.Memory
	})
	return u.move, nil
}

func (u *understudy) Specify(ctx context.Context, p runner.Prompt) ([]transcripts.Wish, error) {
	if specifier, ok := u.Agent.(runner.Specifier); ok {
		_, _ = specifier.Specify(ctx, p) // only its prompt is wanted
	}
	return nil, nil
}

func (u *understudy) complete(_ context.Context, request llm.Request) (llm.Reply, error) {
	var p prompt
	for _, message := range request.Messages {
		p.bytes += len(message.Content)
		if message.Call != nil {
			p.replies++
			p.replyBytes += len(message.Call.Arguments)
		}
	}
	p.bytes += p.replyBytes
	reply := llm.Reply{Text: `{"heard":[]}`}
	if tool := request.Tool; tool != nil {
		p.bytes += len(tool.Description) + len(tool.Parameters)
		said := map[string]any{"thought": u.move.Thought, "choice": u.move.Choice, "content": u.move.Content}
		call := &llm.ToolCall{ID: fmt.Sprintf("call%05d", p.replies), Name: tool.Name, Arguments: llm.Encode(said)}
		reply = llm.Reply{Call: call, Message: llm.Message{Role: llm.RoleAssistant, Call: call}}
	}
	u.tape.prompts = append(u.tape.prompts, p)
	return reply, nil
}

func (r *rehearsal) traveller(s *setup.Setup) (runner.User, error) {
	if !s.Config.UserIsModel() {
		return s.User(s.Config.User.Name)
	}
	model, err := s.UserAnsweredBy(r.user.answer)
	return r.shadowed(model), err
}

// shadowed gives the offline traveller's answers, while a model traveller is asked the same.
func (r *rehearsal) shadowed(model runner.User) runner.User {
	return runner.User{
		User:  shadow{offline: offline.New(), model: model.User, tape: &r.user},
		Actor: model.Actor, Catalog: r.config.Scenarios.Catalog,
		With: func(modes transcripts.Modes) (runner.User, error) {
			moded, err := model.With(modes)
			return r.shadowed(moded), err
		},
		Rate: func(ctx context.Context, t *transcripts.Transcript, latest env.Event) (transcripts.Experience, error) {
			_, _ = model.Rate(ctx, t, latest)
			return transcripts.Experience{}, nil
		},
	}
}

type shadow struct {
	offline, model env.User
	tape           *tape
}

// judge takes the model through a verdict, in a way that can be repeated for real.
func (s shadow) judge(ctx context.Context, ask func(context.Context, env.User) (env.Verdict, error)) (env.Verdict, error) {
	send := func(ctx context.Context, s *setup.Setup, _ *llm.Meter) (string, error) {
		user, err := s.User(s.Config.User.Name)
		if err == nil {
			_, err = ask(ctx, user.User)
		}
		return "", err
	}
	s.tape.capture(send, func() { _, _ = ask(ctx, s.model) })
	verdict, err := ask(ctx, s.offline)
	// A model traveller leaves misses to the fixed replies.
	verdict.Reading = nil
	return verdict, err
}

func (s shadow) JudgeSearch(ctx context.Context, request env.SearchRequest) (env.Verdict, error) {
	return s.judge(ctx, func(ctx context.Context, u env.User) (env.Verdict, error) { return u.JudgeSearch(ctx, request) })
}

func (s shadow) JudgeMessage(ctx context.Context, request env.MessageRequest) (env.Verdict, error) {
	return s.judge(ctx, func(ctx context.Context, u env.User) (env.Verdict, error) { return u.JudgeMessage(ctx, request) })
}

func (s shadow) Reply(ctx context.Context, request env.ReplyRequest) (string, error) {
	_, _ = s.model.Reply(ctx, request)
	return s.offline.Reply(ctx, request)
}

// judgeTape stands for one pair, which is judged in both orders.
func (r *rehearsal) judgeTape(ctx context.Context) *tape {
	t := &tape{episodes: 1, left: 1, mostCalls: 2}
	prompts := r.config.Judge.Prompts
	dry, err := judge.NewModel(llm.Asker{Model: t.answer}, transcripts.Actor{}, prompts.Pair, prompts.Reply)
	if err != nil || r.last == nil {
		// The seat's check reports a faulty prompt.
		return t
	}
	talk, persona := judge.ConversationOf(r.last), r.last.Modes.Persona
	send := func(ctx context.Context, s *setup.Setup, meter *llm.Meter) (string, error) {
		model, err := s.Judge()
		if err != nil {
			return "", err
		}
		verdict, err := model.Prefer(ctx, persona, talk, talk, false)
		meter.Add(model.Used())
		if verdict.Choice == judge.Unreadable {
			err = fmt.Errorf("%w to the pair prompt; use a stronger model", llm.ErrUnusable)
		}
		return "", err
	}
	for range t.mostCalls {
		t.capture(send, func() { _, _ = dry.Prefer(ctx, persona, talk, talk, false) })
	}
	return t
}
