package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

func TestAFileThatNestsTooDeeplyHasNoKeys(t *testing.T) {
	path := filepath.Join(t.TempDir(), "deep.json")
	testkit.Check(t, os.WriteFile(path, []byte(`{"a":`+strings.Repeat("[", 12_000_000)), 0o644))
	if keys := keysOfFile(path); keys != nil {
		t.Errorf("got the keys %q", keys)
	}
}
