// Package atomicfile replaces files so that a crash leaves either the old content or the new.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"userbench/internal/textfile"
)

// Write makes or replaces a file, and its folder.
func Write(path string, content []byte, mode os.FileMode) error {
	return Stream(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Stream is Write for content that is too large to hold. If fill fails, the file stays as it was.
func Stream(path string, mode os.FileMode, fill func(io.Writer) error) error {
	if err := write(path, mode, fill); err != nil {
		return textfile.Explain(path, err)
	}
	return nil
}

func write(path string, mode os.FileMode, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	if err := errors.Join(fill(temp), temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
