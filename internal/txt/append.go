package txt

import (
	"errors"
	"os"
)

// AppendFile adds to a file in one write, and creates the file if it is missing.
func AppendFile(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
