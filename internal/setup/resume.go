package setup

import (
	"regexp"
	"runtime"
	"strings"

	"userbench/internal/runner"
	"userbench/transcripts"
)

// ResumeCommand is the command line that continues an episode.
func (d *Setup) ResumeCommand(episode *runner.Episode, plain bool) string {
	line := "userbench play"
	if plain {
		line += " --plain"
	}
	line += " --resume " + shellWord(episode.Path())
	if d.Script {
		line += " --script"
	}
	// A transcript holds no address, so the flag has to be given again.
	if url := d.Config.User.BaseURL; url != "" && episode.Transcript().User.Kind == transcripts.Model {
		line += " --user-base-url " + shellWord(url)
	}
	return line
}

// WatchCommand is the command line that follows a transcript or a folder.
func WatchCommand(path string) string { return "userbench watch " + shellWord(path) }

var bareWord = regexp.MustCompile(`^[\w./:+@-]+$`)

// shellWord quotes a path so that it can be pasted into a shell.
func shellWord(path string) string {
	switch {
	case bareWord.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
