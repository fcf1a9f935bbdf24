package domain

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"userbench/internal/txt"
)

var tableHeader = regexp.MustCompile(`(?i)^\s*\[\[\s*([a-z.]+)\s*\]\]`)

// parse returns a file's preferences. domain.toml also fills in the definition.
func (f file) parse(definition *Definition) ([]*Preference, error) {
	if f.custom {
		if err := txt.SettingsLimits.CheckTOML([]byte(f.text)); err != nil {
			return nil, txt.Explain(f.path, err)
		}
	}
	var content struct {
		Definition
		Preferences []*Preference `toml:"preference"`
	}
	meta, err := toml.Decode(f.text, &content)
	var syntax toml.ParseError
	if errors.As(err, &syntax) {
		return nil, fmt.Errorf("%s:%d: %s; correct the TOML there", f.path, syntax.Position.Line, syntax.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %s; see the format in docs/domains.md", f.path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	lines := strings.Split(f.text, "\n")
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, f.faultAt(lines, unknown[0], "is not a setting; check its spelling against docs/domains.md")
	}
	if f.name == definitionFile {
		*definition = content.Definition
		f.locateParts(lines, definition.Parts)
	} else if len(content.Preferences) == 0 {
		return nil, fmt.Errorf("%s:1: there are no preferences; start each one with [[preference]]", f.path)
	} else if i := slices.IndexFunc(meta.Keys(), outsidePreferences); i >= 0 {
		return nil, f.faultAt(lines, meta.Keys()[i], "belongs in "+definitionFile+"; move it there")
	}
	for i, source := range f.locate(lines, "preference", len(content.Preferences)) {
		content.Preferences[i].Source = source
		content.Preferences[i].Custom = f.custom
	}
	return content.Preferences, nil
}

func outsidePreferences(key toml.Key) bool { return !strings.EqualFold(key[0], "preference") }

func (f file) faultAt(lines []string, key toml.Key, problem string) error {
	setting := regexp.MustCompile(`(^|[\s{,.\["'])` + regexp.QuoteMeta(key[len(key)-1]) + `["']?\s*[=\].]`)
	line := max(slices.IndexFunc(lines, setting.MatchString), 0) + 1
	return fmt.Errorf("%s:%d: %q %s", f.path, line, key.String(), problem)
}

func (f file) locateParts(lines []string, parts []*Part) {
	var fields []*Field
	for i, source := range f.locate(lines, "part", len(parts)) {
		parts[i].Source = source
		fields = append(fields, parts[i].Fields...)
	}
	for i, source := range f.locate(lines, "part.field", len(fields)) {
		fields[i].Source = source
	}
}

// locate gives the file and line of each of count tables, or their numbers if some are written inline.
func (f file) locate(lines []string, table string, count int) []string {
	var sources []string
	for i, line := range lines {
		if !strings.Contains(line, "[[") {
			continue
		}
		if header := tableHeader.FindStringSubmatch(line); header != nil && strings.EqualFold(header[1], table) {
			sources = append(sources, fmt.Sprintf("%s:%d", f.path, i+1))
		}
	}
	if len(sources) != count {
		sources = nil
		for i := range count {
			sources = append(sources, fmt.Sprintf("%s: %s %d", f.path, table, i+1))
		}
	}
	return sources
}
