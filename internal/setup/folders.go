package setup

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"userbench/transcripts"
)

// ownFolder is the name of OwnDir, inside StateDir.
const ownFolder = "episodes"

// UseStateDir keeps the user's state in dir, and their episodes too unless they have named an out folder.
func (s *Setup) UseStateDir(dir string) {
	s.StateDir = dir
	if dir != "" && s.Config.outIsDefault {
		s.OwnDir = filepath.Join(dir, ownFolder)
	}
}

// roams reports whether episodes are looked for beyond the out folder. A script's never are.
func (s *Setup) roams() bool { return s.OwnDir != "" && !s.Script }

// NewEpisodesDir is where an episode that is played or watched now is saved.
func (s *Setup) NewEpisodesDir() string {
	if s.roams() && s.Attended {
		return s.OwnDir
	}
	return s.Config.Out
}

// runsDir holds the score runs. A person has one, so that changing folders starts no new run.
func (s *Setup) runsDir() string {
	if s.roams() {
		return filepath.Join(s.OwnDir, runsFolder)
	}
	return filepath.Join(s.Config.Out, runsFolder)
}

// nearFolders are those whose every transcript is on show, at any depth and whoever played it.
func (s *Setup) nearFolders() []string {
	if s.roams() {
		return []string{s.OwnDir, s.Config.Out}
	}
	return []string{s.Config.Out}
}

// episodeFolders adds the default out folders, under other working folders, in which the seen list has a person's
// episode. A folder that was named with --out stays apart. Any of them may have gone.
func (s *Setup) episodeFolders() []string {
	folders := s.nearFolders()
	if !s.roams() {
		return folders
	}
	here, _ := filepath.Abs(s.Config.Out)
	listed := map[string]bool{here: true}
	ending := string(filepath.Separator) + filepath.Clean(s.Config.Out)
	sightings, _ := s.readSightings() // starting an episode says what is wrong
	for _, met := range sightings {
		folder := filepath.Dir(met.Transcript)
		if !met.Script && !listed[folder] && strings.HasSuffix(folder, ending) {
			listed[folder] = true
			folders = append(folders, folder)
		}
	}
	return folders
}

// episodePath finds an episode by its id. One that is lost gets the path where it is to be put back.
func (s *Setup) episodePath(id string) string {
	for _, folder := range s.episodeFolders() {
		path := filepath.Join(folder, id+".jsonl")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return filepath.Join(s.NewEpisodesDir(), id+".jsonl")
}

// StoredPaths names what Replay and Results show: the near folders, and people's episodes from elsewhere.
// It is empty if there is no transcript.
func (s *Setup) StoredPaths() []string {
	near := s.nearFolders()
	paths := slices.DeleteFunc(slices.Clone(near), func(folder string) bool { return !holdsTranscripts(folder) })
	if !s.roams() {
		return paths
	}
	saved, outdated := s.savedAndOutdated()
	isNear := func(path string) bool { return slices.Contains(near, filepath.Dir(path)) }
	if outdated = slices.DeleteFunc(outdated, func(path string) bool { return !isNear(path) }); len(outdated) > 0 {
		// Naming the folder would bring the outdated copy in with it.
		if files, err := transcripts.Find(paths...); err == nil {
			paths = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(outdated, file) })
		}
	}
	for _, one := range saved {
		if !isNear(one.Path) {
			paths = append(paths, one.Path)
		}
	}
	return paths
}

// holdsTranscripts reports whether a folder has any, without listing them all.
func holdsTranscripts(folder string) bool {
	found := false
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, _ error) error {
		if found = filepath.Ext(path) == ".jsonl"; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
