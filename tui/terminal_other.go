//go:build !unix

package tui

import (
	"errors"
	"os"
)

const hasJobControl = false

func fatalSignals() []os.Signal { return []os.Signal{os.Interrupt} }

func stopProcess() error { return errors.ErrUnsupported }
