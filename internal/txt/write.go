package txt

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// ReplaceFile makes or replaces a file, and its folder.
func ReplaceFile(path string, content []byte, mode os.FileMode) error {
	return StreamToFile(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// StreamToFile is Write for content that is too large to hold. If fill fails, the file stays as it was.
func StreamToFile(path string, mode os.FileMode, fill func(io.Writer) error) error {
	if err := write(path, mode, fill); err != nil {
		return Explain(path, err)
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
