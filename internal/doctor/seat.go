package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"userbench/internal/agent"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	agentRole, travellerRole, judgeRole = "agent", "traveller", "judge"

	// A tokenizer's bytes for one token are assumed, until a server gives a count that is within reason.
	usualBytesPerToken, fewestBytesPerToken, mostBytesPerToken = 3.5, 1, 8
	usualReplyTokens                                           = 100
)

// seat is a model in one role.
type seat struct {
	role, model, baseURL string
	// label tells apart the seats that a sweep gives one model, and settings is all that does.
	label, settings string
	config          *setup.Config
	// open prepares the seat as a run does, and makes no call.
	open func(*setup.Setup) error
	// converses says that the model calls a tool, and gets its earlier turns back.
	converses         bool
	reasks, maxTokens int
	tapes             []*tape

	// A check replaces these with what it measured. keptTokens is a reply less its reasoning.
	bytesPerToken, replyTokens, keptTokens float64
	measured                               bool
}

func newSeat(role string, c *setup.Config, section any) *seat {
	return &seat{
		role: role, config: c, settings: fmt.Sprint(role, section),
		bytesPerToken: usualBytesPerToken, replyTokens: usualReplyTokens, keptTokens: usualReplyTokens,
	}
}

func agentSeat(c *setup.Config, label string) *seat {
	s := newSeat(agentRole, c, c.Agent)
	s.model, s.baseURL, s.label = c.Agent.Name, c.Agent.BaseURL, label
	s.reasks, s.maxTokens = c.Agent.Reprompts, c.Agent.MaxTokens
	s.converses = c.Agent.Scaffold != agent.ScaffoldName
	if s.converses && c.Agent.Protocol == setup.PaperProtocol {
		s.reasks = 0
	}
	s.open = func(in *setup.Setup) error { _, err := in.Agent(); return err }
	return s
}

func travellerSeat(c *setup.Config, label string) *seat {
	s := newSeat(travellerRole, c, c.User)
	s.model, s.baseURL, s.label = c.User.Name, c.User.BaseURL, label
	s.reasks, s.maxTokens = c.User.Reasks, c.User.MaxTokens
	s.open = func(in *setup.Setup) error { _, err := in.User(c.User.Name); return err }
	return s
}

func judgeSeat(c *setup.Config) *seat {
	s := newSeat(judgeRole, c, c.Judge)
	s.model, s.baseURL = c.Judge.Name, c.Judge.BaseURL
	s.reasks, s.maxTokens = c.Judge.Reasks, c.Judge.MaxTokens
	s.open = func(in *setup.Setup) error { _, err := in.Judge(); return err }
	return s
}

func (s *seat) name() string { return strings.TrimSpace(s.model + " " + s.label) }

// trials are the prompts to send. A model that converses gets its first turn, where no earlier call shows it
// what to do, and then the longest. Any other gets only the longest.
func (s *seat) trials() (trials []prompt) {
	var all []prompt
	for _, t := range s.tapes {
		all = append(all, t.prompts...)
	}
	if all = slices.DeleteFunc(all, func(p prompt) bool { return p.send == nil }); len(all) == 0 {
		return nil
	}
	longest := slices.MaxFunc(all, func(a, b prompt) int { return a.bytes - b.bytes })
	if s.converses && longest.replies > 0 {
		return []prompt{all[0], longest}
	}
	return []prompt{longest}
}

// impatient is the seat's setup with few and short retries.
func (s *seat) impatient() *setup.Setup {
	const retries, waitSeconds = 1, 10
	c := *s.config
	c.LLM.Retries, c.LLM.MaxWaitSeconds = min(c.LLM.Retries, retries), min(c.LLM.MaxWaitSeconds, waitSeconds)
	return setup.New(&c)
}

// outcome is how a model took one prompt.
type outcome struct {
	remark  string
	err     error
	late    bool
	seconds float64
	usage   *transcripts.Usage
}

func (x *exam) send(ctx context.Context, s *seat, in *setup.Setup, p prompt, what string) (o outcome) {
	x.Progress(x.secrets.hide(fmt.Sprintf("Waiting up to %v s for the %s, %s, to answer %s", x.Wait.Seconds(), s.role, s.name(), what)))
	ctx, stop := context.WithTimeout(ctx, x.Wait)
	defer stop()
	ctx, meter := llm.StartMeter(ctx)
	began := time.Now()
	o.remark, o.err = p.send(ctx, in, meter)
	o.seconds, o.usage = time.Since(began).Round(time.Millisecond).Seconds(), meter.Total()
	o.late = o.err != nil && ctx.Err() != nil
	return o
}

func (x *exam) checkSeat(ctx context.Context, s *seat) {
	in := s.impatient()
	in.Warn = func(text string) { x.Progress(x.secrets.hide(text)) }
	if err := s.open(in); err != nil {
		x.add(s.role, Fault, s.name()+": "+withoutRole(err))
		return
	}
	trials := s.trials()
	if len(trials) == 0 || ctx.Err() != nil {
		x.add(s.role, Skipped, s.name()+" was not called, since no prompt came up for it")
		return
	}
	o := x.send(ctx, s, in, trials[0], "a prompt")
	check := Check{Name: s.role, Status: OK, Seconds: o.seconds, Usage: o.usage}
	if o.err != nil {
		check.Status, check.Detail = Fault, x.diagnose(s, o)
		x.record(check)
		return
	}
	s.measure(trials[0], o.usage)
	did := "gave a usable reply"
	if s.converses {
		did = "called the tool"
	}
	check.Detail = fmt.Sprintf("%s %s in %.1f s: %s", s.name(), did, o.seconds, used(o.usage))
	x.record(check)
	for _, remark := range remarksOn(o) {
		x.add(s.role, Warning, s.name()+": "+remark)
	}
	if len(trials) > 1 {
		x.checkContext(ctx, s, trials[1])
	}
}

// checkContext sends the longest prompt once. Only its size is on trial, so a poor reply passes.
func (x *exam) checkContext(ctx context.Context, s *seat, longest prompt) {
	in := s.impatient()
	in.Config.Agent.Reprompts = 0
	expected := float64(longest.bytes) / s.bytesPerToken
	o := x.send(ctx, s, in, longest, "its longest prompt")
	check := Check{Name: "context", Status: OK, Seconds: o.seconds, Usage: o.usage}
	// Listings take more tokens than prose does, so a count well under the first prompt's rate means a cut.
	const leastShare = 0.7
	switch {
	case errors.Is(o.err, llm.ErrContextOverflow):
		check.Status, check.Detail = Fault, x.diagnose(s, o)
	case o.late:
		check.Status = Warning
		check.Detail = fmt.Sprintf("%s did not answer a late turn's prompt within %v s; see that its context holds %s tokens, or raise --wait",
			s.name(), x.Wait.Seconds(), round(s.contextNeeded()))
	case o.err != nil && !errors.As(o.err, new(runner.Forfeit)):
		check.Status, check.Detail = Warning, "a late turn's prompt failed: "+x.diagnose(s, o)
	case s.measured && counted(o.usage) && float64(o.usage.Input) < leastShare*expected:
		check.Status = Fault
		check.Detail = fmt.Sprintf("%s counted %d tokens in a prompt of about %s, so the server drops messages; "+
			"raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama) to %s or more",
			s.name(), o.usage.Input, round(expected), round(s.contextNeeded()))
	default:
		s.measureInput(longest, o.usage)
		check.Detail = fmt.Sprintf("%s took a late turn's prompt in %.1f s: %s", s.name(), o.seconds, used(o.usage))
	}
	x.record(check)
}

// contextNeeded leaves room for a longer episode than any that was rehearsed, and for the reply.
func (s *seat) contextNeeded() float64 {
	const margin = 1.5
	return margin * s.longestInput(s.keptTokens)
}

func counted(u *transcripts.Usage) bool { return u != nil && u.Calls > 0 && u.Unreported == 0 }

func (s *seat) measure(p prompt, u *transcripts.Usage) {
	if counted(u) {
		s.replyTokens = float64(u.Output) / float64(u.Calls)
		s.keptTokens = float64(u.Output-u.Reasoning) / float64(u.Calls)
		s.measureInput(p, u)
	}
}

func (s *seat) measureInput(p prompt, u *transcripts.Usage) {
	if !counted(u) {
		return
	}
	if rate := float64(p.bytes*u.Calls) / float64(u.Input); rate >= fewestBytesPerToken && rate <= mostBytesPerToken {
		s.bytesPerToken, s.measured = rate, true
	}
}

func used(u *transcripts.Usage) string {
	if u == nil {
		return "tokens unknown"
	}
	text := u.Words()
	if u.Unreported == 0 {
		text = strings.Replace(text, " in,", " tokens in,", 1)
	}
	if len(u.Models) > 0 {
		text += ", served as " + txt.List(u.Models)
	}
	return text
}

func remarksOn(o outcome) (remarks []string) {
	if o.remark != "" {
		remarks = append(remarks, o.remark)
	}
	switch u := o.usage; {
	case u == nil:
		return remarks
	case u.Calls > 1:
		remarks = append(remarks, fmt.Sprintf("it took %d calls to get a usable reply, so a run may cost more than is typical", u.Calls))
	case u.Unreported > 0:
		remarks = append(remarks, "the server does not count tokens, so --token-budget cannot stop a run; use --limit")
	}
	if len(o.usage.Dropped) > 0 {
		remarks = append(remarks, "the server refuses "+txt.List(o.usage.Dropped)+", so a run would do without")
	}
	return remarks
}

// diagnose words a failed call. The client's errors name their own fixes.
func (x *exam) diagnose(s *seat, o outcome) string {
	forfeit, forfeited := errors.AsType[runner.Forfeit](o.err)
	text := withoutRole(o.err)
	switch {
	case o.late:
		text = fmt.Sprintf("no reply within %v s; check that the server is up and not overloaded, or give a slow model longer with --wait",
			x.Wait.Seconds())
	case forfeited:
		text = "it would forfeit, with " + text + "; " + s.fixFor(forfeit)
	case errors.Is(o.err, llm.ErrContextOverflow):
		text += fmt.Sprintf(". This run needs about %s tokens (--ctx-size for llama-server, --max-model-len for vLLM)", round(s.contextNeeded()))
	}
	if strings.HasPrefix(text, s.name()+": ") {
		return text
	}
	return s.name() + ": " + text
}

func (s *seat) fixFor(f runner.Forfeit) string {
	const stronger = "use a stronger model"
	const tools = "start the server with tool calling on (--jinja for llama-server, --enable-auto-tool-choice and " +
		"--tool-call-parser for vLLM) and a chat template that has tools, or use a model that calls them"
	if !s.converses {
		return stronger
	}
	fixes := map[string]string{llm.NoCall: tools, llm.CallAsText: tools, llm.CutOff: "raise agent.max_tokens"}
	return cmp.Or(fixes[f.Cause], "check the server's tool parser, or "+stronger)
}

var rolePrefix = regexp.MustCompile(`^the (agent|traveller|judge)( could not [^:]*)?: `)

// withoutRole drops what a check's name already says.
func withoutRole(err error) string { return rolePrefix.ReplaceAllString(err.Error(), "") }
