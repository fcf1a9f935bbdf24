//go:build unix

package cli

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"syscall"
	"testing"

	"userbench/internal/testkit"
)

// frontPageOf starts a web command, and returns what a new browser gets at its base URL and this path.
func (h *hostedStudy) frontPageOf(path, scratch string, args ...string) string {
	h.server = h.command(binary, args...)
	h.server.Env = append(h.server.Env, "TMPDIR="+scratch)
	out, err := h.server.StdoutPipe()
	testkit.Check(h, err)
	testkit.Check(h, h.server.Start())
	base, err := bufio.NewReader(out).ReadString('\n')
	testkit.Check(h, err)
	jar, err := cookiejar.New(nil)
	testkit.Check(h, err)
	response, err := (&http.Client{Jar: jar}).Get(strings.TrimSpace(base) + path)
	testkit.Check(h, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	testkit.Check(h, err)
	return string(body)
}

func TestTheWebCommandsPrintTheirURLAndLeaveNothingBehind(t *testing.T) {
	h, scratch := hostStudy(t, 1), t.TempDir()
	h.stop(syscall.SIGTERM)
	for path, args := range map[string][]string{
		"/?code=" + h.codes[0]: {"study", "serve", "s", "--web", "--listen", "127.0.0.1:0"},
		"/":                    {"study", "preview", "s"},
	} {
		if page := h.frontPageOf(path, scratch, args...); !strings.Contains(page, "Do you agree") {
			t.Errorf("%v led to\n%s", args, page)
		}
		h.stop(syscall.SIGTERM)
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("%v left %v", args, left)
		}
	}
}
