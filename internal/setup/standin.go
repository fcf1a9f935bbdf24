package setup

import (
	"userbench/env/modeluser"
	"userbench/internal/runner"
	"userbench/transcripts"
)

// UserAnsweredBy is the configured model traveller with a stand-in for its model, so it needs no server or key.
func (s *Setup) UserAnsweredBy(standIn modeluser.Model) (runner.User, error) {
	c := s.Config.User
	options := modeluser.Options{Prompts: c.Prompts.files(), Strict: c.Protocol == PaperProtocol}
	traveller, err := modeluser.New(standIn, options)
	if err != nil {
		return runner.User{}, err
	}
	actor := transcripts.Actor{Kind: transcripts.Model, Name: c.Name}
	return runner.User{User: traveller, Actor: actor, With: withModes(traveller, actor)}, nil
}

// UserIsModel reports whether the configured traveller is a model.
func (c *Config) UserIsModel() bool { return !isOffline(c.User.Name) }

func (p Prompts) files() map[string]string {
	return map[string]string{
		"search": p.Search, "message": p.Message, "cue": p.Cue, "chat": p.Chat,
		"persona": p.Persona, "experience": p.Experience,
	}
}
