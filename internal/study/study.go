// Package study keeps the books of a study with human players: its frozen design, invitations,
// assignments, results and exports. docs/studies.md describes the folder.
package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/scenarios"
)

const (
	settingsFile   = "study.toml"
	frozenFile     = "frozen.json"
	ledgerFile     = "people.json"
	serverFile     = "server.json"
	createdFile    = "created.json"
	episodesFolder = "episodes"
	locksFolder    = ".locks"
	secretFile     = "suite_secret"
	hostKeyFile    = "ssh_host_key"

	privateFile   = 0o600
	privateFolder = 0o700
)

// Study is an open study folder. It is safe for concurrent use, and other processes may have it open too.
type Study struct {
	Dir string
	// Settings are study.toml as it was when the study was opened.
	Settings Settings
	// Setup has the study's conditions, and of the local config only what says how to reach a model.
	Setup *setup.Setup

	// books queues this process's goroutines, which would each hold a thread while waiting for the file lock.
	books sync.RWMutex
	now   func() time.Time
	// suite is private to the study, unlike the one in Setup.
	suite func() (*scenarios.Suite, error)
	// user is the simulated user as the config has it, whatever Setup has been given since.
	user func() (runner.User, error)

	mu     sync.Mutex
	frozen *plan

	drawing sync.Mutex
	drawn   *plan

	cache ledgerCache
	// activities has an activity for each transcript's path that has been looked at.
	activities sync.Map
}

// Init starts a study in a new or empty folder, and returns the path of its settings.
// domainName is a shipped domain, a folder, or empty for the default.
func Init(dir, domainName string) (string, error) {
	path := filepath.Join(dir, settingsFile)
	if isFile(dir) {
		return "", fmt.Errorf("%s is a file; name a new folder", dir)
	}
	if isStudy(dir) {
		return "", fmt.Errorf("%s holds a study already; edit its %s, or name a new folder", dir, settingsFile)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("%s has other files in it, and a study needs a private folder of its own; name a new one", dir)
	}
	settings, err := templateIn(domainName)
	if err != nil {
		return "", err
	}
	if err := makePrivate(dir); err != nil {
		return "", err
	}
	if err := os.Chmod(dir, privateFolder); err != nil {
		return "", notWritten(txt.Explain(dir, err))
	}
	if err := writePrivate(path, settings); err != nil {
		return "", err
	}
	if err := writeJSON(filepath.Join(dir, createdFile), currentStamp); err != nil {
		return "", err
	}
	return path, (&Study{Dir: dir}).drawSecret()
}

func isStudy(dir string) bool {
	return isFile(filepath.Join(dir, settingsFile)) || isFile(filepath.Join(dir, frozenFile))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Open reads a study, and refuses one whose frozen settings were changed. It calls no model and needs no key.
func Open(dir string, local *setup.Config) (*Study, error) {
	s, err := at(dir)
	if err != nil {
		return nil, err
	}
	if s.Settings, err = readSettings(s.Dir); err != nil {
		return nil, err
	}
	s.Setup = setup.New(s.Settings.over(*local))
	s.suite = sync.OnceValues(s.openSuite)
	s.user = sync.OnceValues(func() (runner.User, error) { return s.Setup.User(s.Settings.User.Name) })
	if _, err := s.readFrozen(); err != nil {
		return nil, err
	}
	return s, nil
}

// at is a study whose settings are not read. dir may also be the study.toml itself.
func at(dir string) (*Study, error) {
	if isFile(dir) {
		if filepath.Base(dir) != settingsFile {
			return nil, fmt.Errorf("%s is a file; name the study's folder", dir)
		}
		dir = filepath.Dir(dir)
	}
	if _, err := os.Stat(filepath.Join(dir, settingsFile)); errors.Is(err, fs.ErrPermission) {
		return nil, txt.Explain(dir, err)
	}
	if !isStudy(dir) {
		return nil, fmt.Errorf("%s has no %s; name a study's folder, or make one with userbench study init", dir, settingsFile)
	}
	return &Study{Dir: dir, now: time.Now}, nil
}

// Check finds now what would otherwise stop the first participant: missing data, a missing key or a changed traveller.
func (s *Study) Check() error {
	p, err := s.plan()
	if err == nil {
		_, err = s.traveller(p)
	}
	return err
}

// HostKeyPath is where a server keeps its SSH key. Exports leave it out.
func (s *Study) HostKeyPath() string { return s.path(hostKeyFile) }

func (s *Study) path(names ...string) string {
	return filepath.Join(s.Dir, filepath.Join(names...))
}
