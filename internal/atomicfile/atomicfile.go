// Package atomicfile replaces files so that a crash leaves either the old content or the new.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"

	"userbench/internal/textfile"
)

// Write makes or replaces a file, and its folder.
func Write(path string, content []byte, mode os.FileMode) error {
	if err := write(path, content, mode); err != nil {
		return textfile.Explain(path, err)
	}
	return nil
}

func write(path string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
