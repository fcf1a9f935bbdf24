package transcripts

import (
	"os"
	"path/filepath"
	"strings"

	"userbench/internal/textfile"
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
	// macOS puts a "._" file of metadata beside each file that it copies to another system.
	wanted := named || strings.EqualFold(filepath.Ext(path), ".jsonl") && !strings.HasPrefix(filepath.Base(path), "._")
	info, err := os.Stat(path)
	switch {
	case err != nil && wanted:
		return textfile.Explain(path, err)
	case err == nil && info.IsDir():
		return f.visitFolder(path)
	case wanted && (named || info.Mode().IsRegular()) && f.isNew(path):
		f.files = append(f.files, path)
	}
	return nil
}

func (f *finder) visitFolder(path string) error {
	if !f.isNew(path) {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return textfile.Explain(path, err)
	}
	for _, entry := range entries {
		if err := f.visit(filepath.Join(path, entry.Name()), false); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	seen := f.seen[path]
	f.seen[path] = true
	return !seen
}
