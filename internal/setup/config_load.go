package setup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"userbench/internal/llm"
	"userbench/internal/txt"
)

const (
	fileName  = "config.toml"
	sizeLimit = 1 << 20
	// unsetOut stands in for the default while the layers merge, to show whether any of them sets out.
	unsetOut = "(not set)"
)

// Sources are the layers of a Config, from the weakest to the strongest.
type Sources struct {
	Defaults []byte
	// UserDir and WorkDir may each hold a config.toml. Either can be empty.
	UserDir, WorkDir string
	File             string
	// Paper is the text of docs/paper.toml, and UsePaper lays it over the files.
	Paper     []byte
	UsePaper  bool
	Overrides []Override
	// SuiteSecret is the value of SuiteSecretEnv.
	SuiteSecret string
	// Warn hears about a file that was passed over but looks meant for us.
	Warn func(string)
}

// Override is one value from the command line.
type Override struct {
	// Flag names it in errors.
	Flag string
	// Key is a dotted key, or the bare name of a rule.
	Key, Value string
}

// UserDir is the folder for the user's own config and state, or empty if the system has none.
func UserDir() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "userbench")
}

// LoadConfig merges the sources. It checks each as it goes, so that an error names the one at fault.
func LoadConfig(sources Sources) (*Config, error) {
	c := &Config{SuiteSecret: strings.TrimSpace(sources.SuiteSecret)}
	if err := c.addTOML("the built-in "+fileName, "", sources.Defaults); err != nil {
		return nil, err
	}
	c.defaultUserCap = c.User.MaxTokens
	defaultOut := c.Out
	c.Out = unsetOut
	if path, found := fileIn(sources.UserDir); found {
		if err := c.addFile(path); err != nil {
			return nil, err
		}
	}
	if path, found := fileIn(sources.WorkDir); found && sources.wants(path) {
		if err := c.addFoundFile(path, sources.File); err != nil {
			return nil, err
		}
	}
	if sources.File != "" {
		if err := c.addNamedFile(sources.File, sources.Paper); err != nil {
			return nil, err
		}
	}
	if sources.UsePaper {
		if err := c.addPreset(sources.Paper); err != nil {
			return nil, err
		}
	}
	for _, override := range sources.Overrides {
		if err := c.Set(override.Key, override.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", override.Flag, err)
		}
	}
	if c.Out == unsetOut {
		c.Out, c.outIsDefault = defaultOut, true
	}
	return c, nil
}

func fileIn(dir string) (path string, found bool) {
	path = filepath.Join(dir, fileName)
	_, err := os.Stat(path)
	return path, dir != "" && err == nil
}

var (
	marker       = regexp.MustCompile(`(?im)^\s*["']?app["']?\s*=\s*["']userbench["']`)
	tableHeader  = regexp.MustCompile(`(?m)^\s*\[.*\]\s*(#.*)?$`)
	ruleMentions = regexp.MustCompile(`\b(max_steps|one_choice_per_aspect|elicitation_interval|search_failure_interval)\b`)
)

// wants decides about ./config.toml, a name that many other programs use too.
func (s Sources) wants(path string) bool {
	text, err := txt.ReadFile(path, sizeLimit)
	if errors.Is(err, txt.ErrEncoding) {
		// If it is ours, loading it says what is wrong. Passing it over would play by other rules.
		raw, _ := txt.ReadRaw(path, sizeLimit)
		text, err = bytes.ReplaceAll(bytes.TrimPrefix(raw, []byte(txt.BOM)), []byte{0}, nil), nil
	}
	defaults, _ := txt.Decode(s.Defaults) // built in, and UTF-8
	// In a clone it is the defaults again, which must not undo the user's own file.
	if err != nil || bytes.Equal(text, defaults) {
		return false
	}
	// Inside a table, the same line may be another program's setting.
	ours := marker.MatchString(tableHeader.Split(string(text), 2)[0])
	if !ours && s.Warn != nil && (ruleMentions.Match(text) || marker.Match(text)) {
		s.Warn(path + ` is not used; if it is meant for userbench, start it with app = "userbench"`)
	}
	return ours
}

func (c *Config) addFile(path string) error {
	text, err := txt.ReadFile(path, sizeLimit)
	if err != nil {
		return err
	}
	return c.addTOML(path, filepath.Dir(path), text)
}

func (c *Config) addTOML(name, dir string, text []byte) error {
	if err := txt.MergeTOML(c, name, dir, text); err != nil {
		return err
	}
	c.Scenarios.Domain = DomainOf(text, c.Scenarios.Domain)
	if err := c.validate(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Set changes one value, given as it would be typed on the command line. After an error, c is as it was.
func (c *Config) Set(key, value string) error {
	line := key + " = 0"
	if err := txt.SettingsLimits.CheckTOML([]byte(line)); err != nil {
		return err
	}
	var probe map[string]any
	meta, err := toml.Decode(line, &probe)
	if err != nil || len(meta.Keys()) == 0 {
		return fmt.Errorf("%q is not a key; write KEY=VALUE, such as max_steps=30", key)
	}
	path := meta.Keys()[len(meta.Keys())-1]
	if txt.HasKey(c.Rules, path[0]) {
		path = append(toml.Key{"rules"}, path...)
	}
	changed := *c
	if err := txt.SetKey(&changed, path, value); err != nil {
		return err
	}
	if err := changed.validate(); err != nil {
		return err
	}
	*c = changed
	return nil
}

// addFoundFile adds the working folder's file, which may be a stranger's, and marks each provider
// whose secrets it reroutes. Naming the same file with --config vouches for it.
func (c *Config) addFoundFile(path, named string) error {
	route := func(p llm.Provider) string {
		return fmt.Sprintf("%q %q %q %q", p.BaseURL, p.BaseURLEnv, p.KeyEnv, p.HeaderEnv)
	}
	before := map[string]string{}
	for name, p := range c.Providers {
		before[name] = route(p)
	}
	if err := c.addFile(path); err != nil {
		return err
	}
	found, _ := os.Stat(path)
	if vouched, err := os.Stat(named); err == nil && os.SameFile(found, vouched) {
		return nil
	}
	for name, p := range c.Providers {
		if route(p) != before[name] {
			p.Unvouched = path
			c.Providers[name] = p
		}
	}
	return nil
}

// addPreset adds the built-in paper.toml. Its data path is relative to a checkout, so the user's own stands.
func (c *Config) addPreset(paper []byte) error {
	data := c.Scenarios.Data
	err := c.addPaper("--preset paper", "", paper)
	c.Scenarios.Data = data
	return err
}

// addNamedFile adds the file given with --config, which may be paper.toml itself.
func (c *Config) addNamedFile(path string, paper []byte) error {
	text, err := txt.ReadFile(path, sizeLimit)
	if err != nil {
		return err
	}
	if len(paper) > 0 && bytes.Equal(text, bytes.ReplaceAll(paper, []byte("\r"), nil)) {
		return c.addPaper(path, filepath.Dir(path), text)
	}
	return c.addTOML(path, filepath.Dir(path), text)
}

func (c *Config) addPaper(name, dir string, text []byte) error {
	earlier := strings.ToLower(strings.TrimSpace(c.User.Name))
	if err := c.addTOML(name, dir, text); err != nil {
		return err
	}
	// A server that was set up for another model may answer to any name, and pass as the paper's traveller.
	model := c.User.Name[strings.Index(c.User.Name, ":")+1:]
	if earlier != "offline" && earlier != model && !strings.HasSuffix(earlier, ":"+model) {
		c.User.BaseURL = ""
	}
	// What a provider adds to every request must not undo the sampling that the paper fixes.
	for _, provider := range c.Providers {
		for _, field := range []string{"temperature", "top_p", "max_tokens", "max_completion_tokens", "tool_choice"} {
			delete(provider.Extra, field)
		}
	}
	return nil
}
