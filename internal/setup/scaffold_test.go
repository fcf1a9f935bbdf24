package setup

import (
	"testing"

	"userbench/internal/testkit"
)

func TestAScaffoldIsNotTakenForItsModel(t *testing.T) {
	server := testkit.NewModel(t, testkit.ModelReply{Text: `{"heard":[]}`})
	_, bare := watching(t, server.URL)
	episode, scaffolded := watching(t, server.URL, "agent.scaffold=Buddy")
	testkit.Check(t, episode.Run(t.Context(), scaffolded, nil))
	if log := episode.Transcript(); log.Player.Name != "buddy+tiny" || log.Player.Setup != bare.Actor().Setup || log.End.Forfeit != "" {
		t.Errorf("%+v ended with %+v", log.Player, log.End)
	}

	s, warned := setupWith(t, "agent.name=random", "agent.scaffold=buddy"), ""
	s.Warn = func(text string) { warned += text }
	_, err := s.Agent()
	testkit.Check(t, err)
	testkit.WantText(t, warned, "scaffold is not used", "--agent")
}
