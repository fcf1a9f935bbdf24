package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"userbench/internal/agent"
	"userbench/internal/batch"
	"userbench/internal/llm"
	"userbench/internal/setup"
	"userbench/scenarios"
	"userbench/transcripts"
)

// A rehearsal plays some episodes in memory, with a script's moves and the offline traveller's replies. The
// models' own code builds each prompt, which is measured and not sent. That gives the estimate its
// sizes, and the checks their prompts.

const (
	// A run rehearses this many scenarios, and a large sweep fewer for each point.
	mostRehearsed, fewestRehearsed, rehearsedInAll = 24, 2, 120
	standInScript                                  = "asker"
)

var errNotSent = errors.New("a rehearsal calls no model")

// prompt is one call that a model would get.
type prompt struct {
	bytes int
	// replies counts the model's own earlier turns in it, and replyBytes is their share of bytes.
	replies, replyBytes int
	// send is nil for a prompt whose reply would prove little.
	send sender
}

// sender makes a call for real, and may remark on the reply. It adds to meter any usage that is counted elsewhere.
type sender func(ctx context.Context, s *setup.Setup, meter *llm.Meter) (remark string, err error)

// tape is what one seat was asked in the rehearsed episodes of one point.
type tape struct {
	prompts  []prompt
	episodes int
	// left is how many episodes the tape stands for, and mostCalls what one can take without asking again.
	left, mostCalls int
}

// capture adds the prompts that act builds, each with the way to send it.
func (t *tape) capture(send sender, act func()) {
	before := len(t.prompts)
	act()
	for i := before; i < len(t.prompts); i++ {
		t.prompts[i].send = send
	}
}

func (t *tape) answer(_ context.Context, system, user string, _ json.RawMessage) (string, error) {
	t.prompts = append(t.prompts, prompt{bytes: len(system) + len(user)})
	return "", errNotSent
}

func agentIsModel(c *setup.Config) bool {
	return !slices.Contains(agent.ScriptNames(), strings.ToLower(strings.TrimSpace(c.Agent.Name)))
}

// rehearse returns the model seats. Points of a sweep share a seat if its settings are the same.
func (x *exam) rehearse(ctx context.Context, left [][]scenarios.Entry) (seats []*seat) {
	add := func(s *seat, t *tape) {
		i := slices.IndexFunc(seats, func(other *seat) bool { return other.settings == s.settings })
		if i < 0 {
			i, seats = len(seats), append(seats, s)
		}
		seats[i].tapes = append(seats[i].tapes, t)
	}
	size := min(max(rehearsedInAll/len(left), fewestRehearsed), mostRehearsed)
	for i, point := range x.Plan.Points {
		c := point.Setup.Config
		judged := i == 0 && strings.TrimSpace(c.Judge.Name) != ""
		if !agentIsModel(c) && !c.UserIsModel() && !judged {
			continue
		}
		// A finished run still has its models checked.
		sample := x.Plan.Scenarios[:1]
		if len(left[i]) > 0 {
			sample = left[i][:min(len(left[i]), size)]
		}
		r := &rehearsal{config: c, agent: tape{left: len(left[i])}, user: tape{left: len(left[i])}}
		if err := r.play(ctx, x.Plan.Suite, sample); err != nil && ctx.Err() == nil {
			x.add("run", Fault, withoutRole(err))
		}
		if agentIsModel(c) {
			add(agentSeat(c, labelFor(point, "agent.")), &r.agent)
		}
		if c.UserIsModel() {
			add(travellerSeat(c, labelFor(point, "user.")), &r.user)
		}
		if judged {
			add(judgeSeat(c), r.judgeTape(ctx))
		}
	}
	return seats
}

// labelFor is the part of a point's label that tells one section's seats apart.
func labelFor(point batch.Point, section string) string {
	parts := slices.DeleteFunc(strings.Fields(point.Label), func(part string) bool {
		return !strings.HasPrefix(part, section) || strings.HasPrefix(part, section+"name=")
	})
	return strings.Join(parts, " ")
}

type rehearsal struct {
	config      *setup.Config
	agent, user tape
	last        *transcripts.Transcript
}

// play goes on without the modes if they are at fault, so that the models can still be checked.
func (r *rehearsal) play(ctx context.Context, suite batch.Source, sample []scenarios.Entry) error {
	err := r.playUnder(ctx, r.config, suite, sample)
	if err != nil && r.last == nil {
		plain := *r.config
		plain.Modes, plain.User.Prompts, plain.Scenarios.Catalog = setup.ModesConfig{}, setup.Prompts{}, nil
		r.agent.prompts, r.user.prompts = nil, nil
		_ = r.playUnder(ctx, &plain, suite, sample) // the first error is the one to mend
	}
	return err
}

func (r *rehearsal) playUnder(ctx context.Context, c *setup.Config, suite batch.Source, sample []scenarios.Entry) error {
	s := setup.New(c)
	player, err := r.player(c)
	if err != nil {
		return err
	}
	user, err := r.traveller(s)
	if err != nil {
		return err
	}
	r.agent.mostCalls, r.user.mostCalls = c.Rules.MaxSteps, 2*c.Rules.MaxSteps
	if c.Modes.Spec {
		r.agent.mostCalls++
	}
	if c.Modes.Experience {
		r.user.mostCalls += c.Rules.MaxSteps
	}
	for _, entry := range sample {
		scenario, err := suite.Load(entry.ID)
		if err != nil {
			return err
		}
		start := setup.NewEpisode{Scenario: scenario, Traveller: user, Player: player.Actor(), View: player.Audience().View}
		episode, err := s.Start(start)
		if err == nil {
			err = episode.Run(ctx, player, nil)
		}
		if err != nil {
			return err
		}
		r.last = episode.Transcript()
		r.agent.episodes++
		r.user.episodes++
	}
	return nil
}
