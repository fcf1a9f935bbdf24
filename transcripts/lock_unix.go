//go:build unix

package transcripts

import (
	"errors"
	"os"
	"syscall"
)

// lock uses the descriptor that reads and writes the file: over SMB, a lock shuts out every other.
func lock(file *os.File) (unlock func() error, err error) {
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrInUse
	}
	return func() error { return syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }, err
}

// readyToReplace leaves the file open, because closing it would drop the lock.
func readyToReplace(*os.File) {}
