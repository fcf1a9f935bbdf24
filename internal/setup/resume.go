package setup

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"userbench/internal/runner"
	"userbench/transcripts"
)

// Resume continues an episode with its own settings and traveller, whatever the config says now.
func (s *Setup) Resume(path string) (*runner.Episode, error) {
	episode, err := runner.Resume(path, func(header transcripts.Header) (runner.User, error) {
		if err := s.checkResumable(header); err != nil {
			return runner.User{}, fmt.Errorf("%s is %w", path, err)
		}
		return s.originalUser(header.User, header.Modes)
	})
	if err != nil {
		return nil, err
	}
	s.MarkShown(path, episode.Transcript())
	if err := s.ExcludeIfSeen(episode); err != nil {
		return nil, errors.Join(err, episode.Close())
	}
	return episode, nil
}

// checkResumable refuses an episode that the person or script now playing may not continue.
func (s *Setup) checkResumable(header transcripts.Header) error {
	// Scripted agents are scripts too, but they take no person's seat. In a branch, their version tells them apart.
	seatedBranch := header.Via == "branch" && header.Player.Version == ""
	seated := seatedBranch || slices.Contains([]string{"json", "plain", "pipe"}, header.Via)
	seatedScript := header.Player.Kind == transcripts.Script && seated
	switch {
	case seatedScript && !s.Script:
		return errors.New("a script's episode, so a person cannot continue it; " +
			"pipe its steps in without --human, or add --script")
	case header.Player.Kind != transcripts.Human && !seatedScript:
		return errors.New("an agent's episode, so nobody else can continue it")
	}
	return nil
}

// ResumeCommand is the command line that continues an episode.
func (s *Setup) ResumeCommand(episode *runner.Episode, plain bool) string {
	line := "userbench play"
	if plain {
		line += " --plain"
	}
	line += " --resume " + ShellWord(episode.Path())
	if s.Script {
		line += " --script"
	}
	// A transcript holds no address, so the flag has to be given again.
	if url := s.Config.User.BaseURL; url != "" && episode.Transcript().User.Kind == transcripts.Model {
		line += " --user-base-url " + ShellWord(url)
	}
	return line
}

// WatchCommand is the command line that follows a transcript or a folder.
func WatchCommand(path string) string { return "userbench watch " + ShellWord(path) }

var bareWord = regexp.MustCompile(`^[\w./:+@-]+$`)

// ShellWord quotes a path so that it can be pasted into a shell.
func ShellWord(path string) string {
	switch {
	case bareWord.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
