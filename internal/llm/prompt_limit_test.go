package llm

import (
	"testing"

	"userbench/internal/testkit"
)

func TestATemplateThatLoopsIsStopped(t *testing.T) {
	_, err := LoadTemplate("pair", []byte(`{{range 1000000}}{{printf "%900000d" 1}}{{end}}`), "", "page", []Trial{{}})
	testkit.WantError(t, err, "limit of 16 MiB")
}
