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

// StreamToFile is ReplaceFile for content that is too large to hold. If fill fails, the file stays as it was.
func StreamToFile(path string, mode os.FileMode, fill func(io.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = Explain(path, err)
		}
	}()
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

// AppendFile adds to a file in one write, and creates the file if it is missing.
func AppendFile(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
