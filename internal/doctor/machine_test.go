package doctor

import (
	"testing"

	"userbench/internal/testkit"
)

func TestTerminalCheck(t *testing.T) {
	if c := terminalCheck(80, 24, "no colour", "en_GB.utf8"); c.Status != OK || c.Detail != "80x24, no colour, UTF-8" {
		t.Errorf("a good terminal got %+v", c)
	}
	c := terminalCheck(60, 24, "16 colours", "C")
	if c.Status != Warning {
		t.Errorf("a small terminal without UTF-8 is %s", c.Status)
	}
	testkit.WantText(t, c.Detail, "enlarge it to 80x24", "LANG=C.UTF-8")
}

func TestASecretThatWasCutShortIsHidden(t *testing.T) {
	s := secrets{"hunter2-0123456789abcdefghij"}
	for _, text := range []string{"got hunter2-01…", "got hunter2-0123456789abc", "got hunter2-\x1b[1m0123456789abcdefghij"} {
		testkit.WantNoText(t, s.hide(text), "hunter2")
	}
}
