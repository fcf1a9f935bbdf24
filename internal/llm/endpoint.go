package llm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	defaultProvider = "openai"
	// ownKeyPrefix marks variables that were set for this program, and so hold no other's secret.
	ownKeyPrefix  = "USERBENCH_"
	defaultKeyEnv = ownKeyPrefix + "API_KEY"
)

// endpoint is where a model's requests go, and the secrets that may go with them.
type endpoint struct {
	// provider is empty for a bare model on a base URL.
	provider, model string
	url             *url.URL
	key, keyEnv     string
	// ownURL says that the caller's base URL is in use, with the caller's variable.
	ownURL   bool
	headers  http.Header
	capField string
	// extra is the role's own, laid over the provider's.
	extra, roleExtra map[string]any
	// role is the section of the config that errors point to.
	role string
	// hint is added to errors that a mistyped provider would explain.
	hint string
}

// variableName does not match a key pasted in its place, which is long and not all capitals.
var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$|^[A-Za-z_]\w{0,29}$`)

func resolve(providers map[string]Provider, name, baseURL, keyEnv string) (*endpoint, error) {
	e := &endpoint{model: strings.TrimSpace(name), headers: http.Header{}}
	baseURL = strings.TrimSpace(baseURL)
	prefix, rest, hasColon := strings.Cut(e.model, ":")
	names := slices.Sorted(maps.Keys(providers))
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, prefix) }); hasColon && i >= 0 {
		e.provider, e.model = names[i], strings.TrimSpace(rest)
		if _, exact := providers[prefix]; exact {
			e.provider = prefix
		}
	} else if baseURL == "" {
		e.provider = defaultProvider
		e.hint = ". For another server, give a base URL or write PROVIDER:MODEL with one of " + strings.Join(names, ", ")
	}
	if e.model == "" {
		return nil, fmt.Errorf("%q names no model; write MODEL or PROVIDER:MODEL", name)
	}
	p := providers[e.provider]
	e.capField, e.extra = cmp.Or(p.CapField, maxTokens), p.Extra

	fromEnv := strings.TrimSpace(os.Getenv(p.BaseURLEnv))
	home, err := parseBaseURL(cmp.Or(fromEnv, p.BaseURL), p.BasePath)
	switch {
	case baseURL != "":
		if e.url, err = parseBaseURL(baseURL, p.BasePath); err != nil {
			return nil, fmt.Errorf("the base URL %w", err)
		}
		if home == nil || !sameOrigin(home, e.url) {
			e.ownURL = true
			p = Provider{KeyEnv: keyEnv, KeyOptional: true}
		}
	case fromEnv == "" && p.BaseURL == "":
		return nil, fmt.Errorf("%s has no base URL; set %s", e.provider, cmp.Or(p.BaseURLEnv, "providers."+e.provider+".base_url"))
	case err != nil && fromEnv != "":
		return nil, fmt.Errorf("%s %w", p.BaseURLEnv, err)
	case err != nil:
		return nil, fmt.Errorf("providers.%s.base_url %w", e.provider, err)
	default:
		e.url = home
		// A variable that moves a provider usually points at a local server, which needs no key.
		if usual, _ := parseBaseURL(p.BaseURL, ""); usual != nil && !sameOrigin(usual, home) {
			p.KeyOptional = true
		}
	}
	return e, e.readSecrets(p)
}

// takeRole lays a role's extra over the provider's.
func (e *endpoint) takeRole(role string, extra map[string]any) error {
	merged := map[string]any{}
	maps.Copy(merged, e.extra)
	maps.Copy(merged, extra)
	e.role, e.roleExtra, e.extra = role, extra, merged
	for _, field := range []string{"model", "messages", "tools"} {
		if _, set := merged[field]; set {
			return fmt.Errorf("%s sets %s, which userbench writes itself; remove it", e.extraTable(field), field)
		}
	}
	return nil
}

// shares says whether a field comes from the provider's extra, which every role on that provider gets.
func (e *endpoint) shares(field string) bool {
	_, set := e.extra[field]
	_, own := e.roleExtra[field]
	return set && !own
}

// extraTable names the setting that a field of extra comes from.
func (e *endpoint) extraTable(field string) string {
	if e.shares(field) {
		return "providers." + e.provider + ".extra"
	}
	return e.role + ".extra"
}

// Extra is what the config adds to each request.
func (e *endpoint) Extra() map[string]any { return e.extra }

func (e *endpoint) readSecrets(p Provider) (err error) {
	read := func(variable string) (string, error) {
		if variable != "" && !variableName.MatchString(variable) {
			// It is not shown, since it may be the key itself.
			return "", fmt.Errorf("the key variable for %s is not a name such as MY_API_KEY; put the key in the environment, and name its variable", e.url.Host)
		}
		value := strings.TrimSpace(os.Getenv(variable))
		switch {
		case strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }):
			return "", fmt.Errorf("%s holds a line break or a character that no key has; copy it again", variable)
		case value != "" && p.Unvouched != "" && !strings.HasPrefix(variable, ownKeyPrefix) && !isLoopback(e.url):
			return "", fmt.Errorf("%s would send %s to %s; if you trust that file, name it with --config", p.Unvouched, variable, e.url.Host)
		}
		return value, nil
	}
	e.keyEnv = p.KeyEnv
	if e.key, err = read(p.KeyEnv); err != nil {
		return err
	}
	if e.key == "" && p.KeyEnv != "" && !p.KeyOptional {
		return fmt.Errorf("%s needs a key for %s; set %s%s", e.provider, e.model, p.KeyEnv, e.hint)
	}
	for header, variable := range p.HeaderEnv {
		value, err := read(variable)
		if err != nil {
			return err
		}
		if value != "" {
			e.headers.Set(header, value)
		}
	}
	return nil
}

// parseBaseURL takes a URL as people paste it. Its errors leave the URL out, in case it holds a secret.
func parseBaseURL(text, basePath string) (*url.URL, error) {
	schemeless := !strings.Contains(text, "://")
	if schemeless {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("is not a web address; write it like http://localhost:8000/v1")
	case u.User != nil:
		return nil, fmt.Errorf("holds a user name or password; remove it, and put the key in its variable")
	}
	if schemeless && isLoopback(u) {
		u.Scheme = "http"
	}
	path, whole := strings.CutSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	if path == "" && !whole {
		path = "/" + strings.Trim(cmp.Or(basePath, "v1"), "/")
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: strings.TrimRight(path, "/"), RawQuery: u.RawQuery}, nil
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

func isLoopback(u *url.URL) bool {
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

// address leaves out the query, which may hold a secret.
func (e *endpoint) address() string {
	return e.url.Scheme + "://" + e.url.Host + e.url.EscapedPath()
}

// Endpoint is a digest of the address, which tells two servers apart without publishing either.
func (e *endpoint) Endpoint() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(e.address()))) }

// maskedKey matches a key that a server quotes with its middle starred out.
var maskedKey = regexp.MustCompile(`[\w-]*\*{4,}[\w-]*`)

func (e *endpoint) scrub(text string) string {
	// Anything shorter is a placeholder, and replacing it would shred the message.
	const shortestSecret = 4
	secrets := []string{e.key, e.url.RawQuery}
	for _, values := range slices.Concat(slices.Collect(maps.Values(e.headers)), slices.Collect(maps.Values(e.url.Query()))) {
		secrets = append(secrets, values...)
	}
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			for _, form := range []string{secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`)} {
				text = strings.ReplaceAll(text, form, "[hidden]")
			}
		}
	}
	return maskedKey.ReplaceAllString(text, "[hidden]")
}
