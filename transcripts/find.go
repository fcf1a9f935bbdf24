package transcripts

import (
	"os"
	"path/filepath"
	"strings"

	"userbench/internal/txt"
)

// Find lists the files that paths name: each file itself, and every *.jsonl at any depth of each
// folder. It follows links, and a file that is reached twice is listed once.
func Find(paths ...string) ([]string, error) {
	f := finder{seen: map[string]bool{}}
	for _, path := range paths {
		if err := f.visit(path, true); err != nil {
			return nil, err
		}
	}
	return f.files, nil
}

type finder struct {
	files []string
	seen  map[string]bool
}

func (f *finder) visit(path string, named bool) error {
	wanted := named || isTranscriptName(filepath.Base(path))
	info, err := os.Stat(path)
	switch {
	case err != nil && wanted:
		return txt.Explain(path, err)
	case err == nil && info.IsDir():
		return f.visitFolder(path)
	case wanted && (named || info.Mode().IsRegular()) && f.isNew(resolve(path)):
		f.files = append(f.files, path)
	}
	return nil
}

func (f *finder) visitFolder(path string) error {
	resolved := resolve(path)
	if !f.isNew(resolved) {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return txt.Explain(path, err)
	}
	for _, entry := range entries {
		// A plain file needs no system call of its own, which tells in a folder of thousands.
		if entry.Type().IsRegular() {
			if isTranscriptName(entry.Name()) && f.isNew(filepath.Join(resolved, entry.Name())) {
				f.files = append(f.files, filepath.Join(path, entry.Name()))
			}
		} else if err := f.visit(filepath.Join(path, entry.Name()), false); err != nil {
			return err
		}
	}
	return nil
}

// isTranscriptName passes over the "._" files of metadata that macOS puts beside what it copies.
func isTranscriptName(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".jsonl") && !strings.HasPrefix(name, "._")
}

func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

func (f *finder) isNew(path string) bool {
	seen := f.seen[path]
	f.seen[path] = true
	return !seen
}
