package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"userbench/internal/llm"
	"userbench/internal/setup"
	"userbench/internal/txt"
)

const (
	hidden = "[hidden]"
	// Anything shorter is a placeholder, and hiding it would shred the report.
	shortestSecret = 4
	// plainWord is the longest text that passes for an option, such as "minimal", unless its name says otherwise.
	plainWord = 7
	// longPart is how much of a secret gives it away, and how long a part of a URL's path must be to pass for one.
	longPart = 16
)

var (
	secretName   = regexp.MustCompile(`(?i)key|token$|secret|passw|auth|credential`)
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	// These catch a key in a config that did not load, where an error may quote it.
	usualKey = regexp.MustCompile(`\bsk-[\w-]{8,}`)
	urlLogin = regexp.MustCompile(`(://)[^\s/]+@`)
	urlQuery = regexp.MustCompile(`(://[^\s?#]*[?#])[^\s"]+`)
)

// secrets are texts that must not be printed, the longest first.
type secrets []string

func secretsOf(p Patient) (all secrets) {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasSuffix(name, "API_KEY") && len(value) >= longPart {
			all = append(all, strings.TrimSpace(value))
		}
	}
	for _, override := range p.Sources.Overrides {
		all = append(all, secretsIn(setup.FullKey(override.Key), override.Value)...)
	}
	if p.Setup != nil {
		all = append(all, secretsOfConfig(p.Setup.Config)...)
	}
	for _, point := range p.Plan.Points {
		all = append(all, secretsOfConfig(point.Setup.Config)...)
	}
	slices.Sort(all)
	all = slices.DeleteFunc(slices.Compact(all), func(secret string) bool { return len(secret) < shortestSecret })
	for _, secret := range all {
		all = append(all, url.QueryEscape(secret), strings.Trim(llm.Encode(secret), `"`))
	}
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}

func secretsOfConfig(c *setup.Config) (found []string) {
	for _, variable := range secretVariables(c) {
		found = append(found, strings.TrimSpace(os.Getenv(variable)))
	}
	for _, provider := range c.Providers {
		found = append(found, secretsInURL(os.Getenv(provider.BaseURLEnv))...)
	}
	for key, value := range c.Values() {
		found = append(found, secretsIn(key, value)...)
	}
	return found
}

// secretVariables are those that the config reads keys from.
func secretVariables(c *setup.Config) []string {
	names := []string{"USERBENCH_API_KEY", "USERBENCH_USER_API_KEY", "USERBENCH_JUDGE_API_KEY", setup.SuiteSecretEnv}
	for _, provider := range c.Providers {
		names = slices.AppendSeq(append(names, provider.KeyEnv), maps.Values(provider.HeaderEnv))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// secretsIn finds what may be a key in one setting.
func secretsIn(key string, value any) (found []string) {
	text, isText := value.(string)
	switch {
	case strings.Contains(key+".", ".extra."):
		var plain any
		_ = json.Unmarshal([]byte(llm.Encode(value)), &plain) // Encode gives JSON
		return secretsInExtra(key, plain)
	case !isText || text == "":
	case strings.HasSuffix(key, "base_url"):
		return secretsInURL(text)
	case strings.HasSuffix(key, "_env") || strings.Contains(key, ".header_env."):
		// A key may have been pasted in place of its variable's name.
		if _, exists := os.LookupEnv(text); !exists && !variableName.MatchString(text) {
			return []string{text}
		}
	}
	return nil
}

func secretsInExtra(name string, value any) (found []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, secretsInExtra(name, item)...)
		}
	case map[string]any:
		for inner, item := range value {
			found = append(found, secretsInExtra(inner, item)...)
		}
	case string:
		if len(value) > plainWord || secretName.MatchString(name) {
			// A server may echo the key alone, out of "Bearer KEY".
			return []string{value, strings.TrimPrefix(value, "Bearer ")}
		}
	case float64:
		if secretName.MatchString(name) {
			return []string{fmt.Sprintf("%.0f", value)}
		}
	}
	return found
}

// secretsInURL does not parse the address, since one that is malformed can hold a key too.
func secretsInURL(address string) (found []string) {
	address = strings.TrimSpace(address)
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	if at := strings.LastIndex(address, "@"); at >= 0 {
		found = append(found, address[:at])
	}
	if start := strings.IndexAny(address, "?#"); start >= 0 {
		found = append(found, address[start+1:])
		query, _ := url.ParseQuery(address[start+1:])
		found = append(found, slices.Concat(slices.Collect(maps.Values(query))...)...)
		address = address[:start]
	}
	for _, part := range strings.Split(address, "/")[1:] {
		if len(part) >= longPart {
			found = append(found, part)
		}
	}
	return found
}

// hide makes text one clean line with no secret in it.
func (s secrets) hide(text string) string {
	text = txt.Line(text)
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, hidden)
		// A long message may have been cut in the middle of one.
		for end := len(secret) - 1; end >= shortestSecret; end-- {
			if end >= longPart {
				text = strings.ReplaceAll(text, secret[:end], hidden)
			} else {
				text = strings.ReplaceAll(text, secret[:end]+"…", hidden+"…")
			}
		}
	}
	text = usualKey.ReplaceAllString(text, hidden)
	text = urlLogin.ReplaceAllString(text, "${1}"+hidden+"@")
	return urlQuery.ReplaceAllString(text, "${1}"+hidden)
}

func (s secrets) hideAll(texts []string) []string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		safe[i] = s.hide(text)
	}
	return safe
}
