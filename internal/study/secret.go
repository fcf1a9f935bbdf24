package study

import (
	"crypto/rand"
	"errors"
	"strings"

	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/scenarios"
)

// openSuite gives what the sample is drawn from. Generated scenarios come from the study's own secret,
// so that no participant can work out their answers from the source.
func (s *Study) openSuite() (*scenarios.Suite, error) {
	private := *s.Setup.Config
	if private.Scenarios.Data == "" {
		var err error
		if private.SuiteSecret, err = s.secret(); err != nil {
			return nil, err
		}
	}
	return setup.New(&private).Suite()
}

// secret reads the study's secret, and first draws one if the folder has none.
func (s *Study) secret() (string, error) {
	path := s.path(secretFile)
	if !exists(path) {
		if err := s.drawSecret(); err != nil {
			return "", err
		}
	}
	text, err := txt.ReadFile(path, settingsLimit)
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(string(text))
	if secret == "" {
		return "", damaged(path, errors.New("it is empty"))
	}
	return secret, nil
}

// drawSecret keeps one that another process drew first. It has a lock of its own, since the books may be locked.
func (s *Study) drawSecret() error {
	if err := makePrivate(s.path(locksFolder)); err != nil {
		return err
	}
	lock := s.lockFile(secretFile)
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return notWritten(txt.Explain(lock.Path(), err))
	}
	if exists(s.path(secretFile)) {
		return nil
	}
	return writePrivate(s.path(secretFile), []byte(rand.Text()+"\n"))
}
