package serve

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	// unnamed is the config's default player, which tells no agent from another.
	unnamed     = "agent"
	maxName     = 100
	maxAttempts = 100
)

// player says who is starting an episode. client is what their software says of itself.
func (p *Pool) player(request startRequest, client string) (transcripts.Actor, error) {
	name := cmp.Or(strings.TrimSpace(request.Player), p.setup.Config.Serve.Player, unnamed)
	if utf8.RuneCountInString(name) > maxName || txt.Line(name) != name {
		return transcripts.Actor{}, badRequest("player must be one line of plain text, of at most %d characters", maxName)
	}
	if request.Attempts < 1 || request.Attempts > maxAttempts {
		return transcripts.Actor{}, badRequest("attempts is %d; set it between 1 and %d", request.Attempts, maxAttempts)
	}
	origin := ""
	if name == unnamed {
		// A digest keeps whatever the client put in its header out of transcripts.
		origin = fmt.Sprintf("session=%.4x", sha256.Sum256([]byte(p.session+client)))
	}
	return transcripts.OutsideAgent(name, origin, request.Attempts), nil
}
