package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"userbench/internal/txt"
)

// say prints a result. Each text or error among args is cleaned and kept to one line.
func (a *app) say(format string, args ...any) {
	cleaned := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case int, int64, float64:
			cleaned[i] = arg
		default:
			cleaned[i] = txt.Line(fmt.Sprint(arg))
		}
	}
	if _, err := io.WriteString(a.stdout, fmt.Sprintf(format, cleaned...)+"\n"); err != nil {
		a.unsaid = fmt.Errorf("cannot write the output: %w", err)
	}
}

// warn prints a message on stderr.
func (a *app) warn(message string) { fmt.Fprintln(a.stderr, "userbench:", txt.Clean(message)) }

// hasScreen reports whether a person is at a terminal that can be drawn on.
func (a *app) hasScreen() bool {
	return isTerminal(a.stdin) && isTerminal(a.stdout) && os.Getenv("TERM") != "dumb"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
