package batch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"userbench/internal/txt"
)

const receiptsName = ".written"

// ErrNotOurs marks a file that a run may not replace.
var ErrNotOurs = errors.New("it was edited, or holds another run's results")

// output is a file that a run writes outside its folder. fill gives the same bytes each time.
type output struct {
	path string
	fill func(io.Writer) error
}

// receipts lists the digests of a run's outputs, so that it replaces only what it wrote itself.
type receipts struct {
	path string
	// splits are the selection's. One folder holds both, but their results are not each other's.
	splits string
}

func (r *Run) receipts() receipts {
	splits := map[string]bool{}
	for _, j := range r.jobs {
		splits[j.scenario.Split] = true
	}
	return receipts{path: filepath.Join(r.Dir, receiptsName), splits: strings.Join(slices.Sorted(maps.Keys(splits)), "+")}
}

// tag tells this run's files from those of another under the same name.
func (r receipts) tag() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(r.path+r.splits))) }

func (r receipts) lineFor(fill func(io.Writer) error) (string, error) {
	digest := sha256.New()
	err := fill(digest)
	return fmt.Sprintf("%x %s\n", digest.Sum(nil), r.splits), err
}

// write writes the files in order, or none if any of their names is taken.
func (r receipts) write(files []output) error {
	written, _ := os.ReadFile(r.path) // without it, only an equal file is replaced
	var lines string
	for _, file := range files {
		line, err := r.lineFor(file.fill)
		if err != nil {
			return err
		}
		if !strings.Contains(string(written), line) {
			lines += line
		}
		if !exists(file.path) {
			continue
		}
		found, err := r.lineFor(func(w io.Writer) error { return copyFile(w, file.path) })
		if err != nil || found != line && !strings.Contains(string(written), found) {
			return fmt.Errorf("%s is left as it is, since %w; move it and its pair away to use the name again", file.path, ErrNotOurs)
		}
	}
	// The receipt comes first, so that a kill never leaves a file of ours without one.
	err := txt.AppendFile(r.path, []byte(lines), 0o644)
	for _, file := range files {
		if err == nil {
			err = txt.StreamToFile(file.path, 0o644, file.fill)
		}
	}
	return err
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
