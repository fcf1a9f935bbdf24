package transcripts

import (
	"cmp"
	"os"

	"github.com/gofrs/flock"
)

// lock uses a file beside the transcript. Windows locks are mandatory, so one on the transcript would shut out its readers.
func lock(file *os.File) (unlock func() error, err error) {
	beside := flock.New(file.Name()+".lock", flock.SetFlag(os.O_RDWR|os.O_CREATE))
	if locked, err := beside.TryLock(); !locked {
		return nil, cmp.Or(err, ErrInUse)
	}
	return func() error {
		err := beside.Close()
		// Windows refuses this while another process has the lock file open, which is right.
		_ = os.Remove(beside.Path())
		return err
	}, nil
}

// readyToReplace closes the file, because Windows cannot replace an open one.
func readyToReplace(file *os.File) { _ = file.Close() }
