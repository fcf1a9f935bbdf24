package agent

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/runner"
	"userbench/internal/testkit"
	"userbench/transcripts"
)

// atTheSpec is an episode whose turns are over, and a model that gives these arguments in turn and then fails.
func atTheSpec(t *testing.T, arguments ...string) (*runner.Episode, Model, *[]llm.Request) {
	var requests []llm.Request
	m := Model{Identity: transcripts.Actor{Kind: transcripts.Model, Name: "m"}, Reprompts: 1, Complete: func(_ context.Context, request llm.Request) (reply llm.Reply, err error) {
		if requests = append(requests, request); len(requests) > len(arguments) {
			return reply, errors.New("the server is down")
		}
		reply.Call = &llm.ToolCall{Name: request.Tool.Name, Arguments: arguments[len(requests)-1]}
		return reply, nil
	}}
	header := transcripts.Header{Scenario: testkit.Trip(t), Settings: env.DefaultSettings(), Player: m.Identity}
	header.Modes = transcripts.Modes{Spec: true, History: &transcripts.History{Text: "Trip to Oslo", Hinted: []string{"P1"}}}
	e, err := runner.Start(filepath.Join(t.TempDir(), "t.jsonl"), header, runner.User{User: testkit.LiteralUser{}})
	testkit.Check(t, err)
	t.Cleanup(func() { _ = e.Close() })
	testkit.Check(t, e.Step(t.Context(), runner.Move{Action: env.Action{Choice: env.Finish}}))
	return e, m, &requests
}

func TestAModelHandsInItsSpecAfterAReprompt(t *testing.T) {
	e, m, requests := atTheSpec(t, `{"wishes":"direct"}`, `{"wishes":[{"aspect":"Flight","subject":"nonstop","value":true}]}`)
	testkit.Check(t, e.Run(t.Context(), m, nil))
	sent := (*requests)[1].Messages
	testkit.WantText(t, sent[1].Content, "Trip to Oslo\n\nToday\nTraveller: I fly")
	testkit.WantText(t, sent[len(sent)-1].Content, "- one_stop:", "values: Hilton", "were not an array")
	testkit.WantNoText(t, sent[len(sent)-1].Content, "rental_car", "P1")
	if log := e.Transcript(); !log.Spec.States("P1") || log.End == nil || log.Verify() != nil {
		t.Errorf("got %+v", log.Spec)
	}
}

func TestAModelThatCannotMakeTheCallHandsInNothing(t *testing.T) {
	e, m, _ := atTheSpec(t, `{}`, `{"wishes":[{"aspect":"flight"}]}`)
	testkit.Check(t, e.Run(t.Context(), m, nil))
	if log := e.Transcript(); !log.Spec.Missing || len(log.Spec.Wishes) != 0 || log.End.Forfeit != "" {
		t.Errorf("got %+v and %+v", log.Spec, log.End)
	}
}

func TestAProvidersFailureLeavesTheSpecDue(t *testing.T) {
	e, m, _ := atTheSpec(t)
	if err := e.Run(t.Context(), m, nil); err == nil || e.Transcript().Status() != transcripts.Errored {
		t.Fatalf("got %v", err)
	}
	testkit.Check(t, e.Close())
	resumed, err := runner.Resume(e.Path(), func(transcripts.Header) (runner.User, error) { return runner.User{User: testkit.LiteralUser{}}, nil })
	testkit.Check(t, err)
	_, m, _ = atTheSpec(t, `{"wishes":[]}`)
	testkit.Check(t, errors.Join(resumed.Run(t.Context(), m, nil), resumed.Close()))
	if log, err := transcripts.Read(e.Path()); err != nil || log.Status() != transcripts.Finished || log.Spec == nil || log.Spec.Missing {
		t.Errorf("got %+v, %v", log, err)
	}
}
