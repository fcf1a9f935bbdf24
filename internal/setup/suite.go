package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"userbench/internal/domain"
	"userbench/scenarios"
)

// SuiteSecretEnv is the variable that makes the generated suite private.
const SuiteSecretEnv = "USERBENCH_SUITE_SECRET"

func (c *Config) openSuite() (*scenarios.Suite, error) {
	chosen := c.Scenarios
	switch {
	case chosen.Data == "":
		return scenarios.Generate(scenarios.Recipe{Domain: chosen.Domain, Catalog: chosen.Catalog, Secret: c.SuiteSecret})
	case chosen.Domain != "":
		return nil, fmt.Errorf("--domain %s and --data %s do not go together, since data brings its own domain; leave one out, "+
			"or undo a config file's with --set scenarios.domain= or --set scenarios.data=", chosen.Domain, chosen.Data)
	}
	return scenarios.Open(chosen.Data)
}

// DomainOf gives scenarios.domain after a TOML file was merged, which reads it as a path.
// In any file, office is the shipped domain and ./office is a folder.
func DomainOf(file []byte, merged string) string {
	var written struct{ Scenarios struct{ Domain string } }
	_, _ = toml.Decode(string(file), &written) // the merge has reported any fault
	switch value := written.Scenarios.Domain; {
	case IsShippedDomain(value):
		return strings.ToLower(strings.TrimSpace(value))
	case value != "" && IsShippedDomain(merged):
		return "." + string(filepath.Separator) + merged
	}
	return merged
}

// IsShippedDomain reports whether a value of scenarios.domain is a name, and no folder.
func IsShippedDomain(name string) bool {
	return slices.Contains(domain.Shipped(), strings.ToLower(strings.TrimSpace(name)))
}
