package study

import (
	"userbench/internal/view"
	"userbench/transcripts"
)

// LastEpisode shows the Practice or Episode that they finished last, as they saw it, with the stage that it was.
// The snapshot is nil if there is none, or if they have begun another since.
func (s *Session) LastEpisode() (was Stage, snapshot *view.Snapshot, err error) {
	_, now, err := s.look()
	if err != nil {
		return was, nil, err
	}
	err = s.holding(func(who *person) error {
		finished, people := len(who.Assigned), s.study.Settings.People
		if finished > 0 && !who.Assigned[finished-1].Finished {
			finished--
		}
		var path string
		switch {
		case now.Begun:
			return nil
		case finished > 0:
			was, path = Stage{Step: Episode, Number: finished, Of: people.Episodes}, s.study.episodePath(s.Pseudonym, finished)
		case who.Practised > 0:
			was, path = Stage{Step: Practice, Number: who.Practised, Of: people.Practice}, s.study.practicePath(s.Pseudonym, who.Practised)
		default:
			return nil
		}
		t, err := transcripts.Read(path)
		if err == nil {
			snapshot = view.Of(t, view.Participant(t.View))
		}
		return err
	})
	return was, snapshot, err
}
