package transcripts

import (
	"fmt"
	"strconv"
	"strings"
)

const attemptsPrefix = "attempts="

// OutsideAgent is a player who came in through the server. Origin tells apart those that gave no name, and is empty
// for the rest. It goes into Setup with any declared attempts, so that a report pools across neither.
func OutsideAgent(name, origin string, attempts int) Actor {
	setup := origin
	if attempts > 1 {
		setup = strings.TrimSpace(fmt.Sprintf("%s%d %s", attemptsPrefix, attempts, origin))
	}
	return Actor{Kind: Agent, Name: name, Setup: setup}
}

// Declared returns the origin and attempts that OutsideAgent was given. Attempts is at least 1.
func (a Actor) Declared() (origin string, attempts int) {
	rest, declared := strings.CutPrefix(a.Setup, attemptsPrefix)
	if !declared {
		return a.Setup, 1
	}
	number, origin, _ := strings.Cut(rest, " ")
	attempts, _ = strconv.Atoi(number)
	return origin, max(attempts, 1)
}
