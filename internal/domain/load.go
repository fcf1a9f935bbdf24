package domain

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/BurntSushi/toml"

	"userbench/internal/txt"
	data "userbench/scenarios/catalog"
)

const (
	maxFileBytes = 1 << 20
	maxCustom    = 500
)

var builtin = sync.OnceValues(func() (*Catalog, error) { return assemble(nil) })

// Load returns the built-in catalogue, with the preferences from any files or folders of them.
func Load(paths ...string) (*Catalog, error) {
	if len(paths) == 0 {
		return builtin()
	}
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(files))
	for i, path := range files {
		text, err := txt.ReadFile(path, maxFileBytes)
		if err != nil {
			return nil, err
		}
		texts[i] = string(text)
	}
	if last := latest.Load(); last != nil && slices.Equal(last.files, files) && slices.Equal(last.texts, texts) {
		return last.catalog, nil
	}
	c, err := extend(files, texts)
	if err != nil {
		return nil, err
	}
	latest.Store(&loaded{files, texts, c})
	return c, nil
}

// latest spares a caller that loads the same files for every scenario from parsing them each time.
var latest atomic.Pointer[loaded]

type loaded struct {
	files, texts []string
	catalog      *Catalog
}

func extend(files, texts []string) (*Catalog, error) {
	var custom []*Preference
	for i, path := range files {
		if err := txt.SettingsLimits.CheckTOML([]byte(texts[i])); err != nil {
			return nil, txt.Explain(path, err)
		}
		preferences, err := parse(path, texts[i])
		if err != nil {
			return nil, err
		}
		if custom = append(custom, preferences...); len(custom) > maxCustom {
			return nil, fmt.Errorf("%s: this takes your catalogues past the limit of %d preferences; remove some", path, maxCustom)
		}
	}
	return assemble(custom)
}

// expand replaces each folder with its TOML files, and drops a file that is named twice.
func expand(paths []string) ([]string, error) {
	var files []string
	var seen []os.FileInfo
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if found, err = tomlFiles(path); err != nil {
				return nil, err
			}
		}
		for _, file := range found {
			info, err := os.Stat(file)
			if err != nil {
				return nil, txt.Explain(file, err)
			}
			if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				files, seen = append(files, file), append(seen, info)
			}
		}
	}
	return files, nil
}

func tomlFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, txt.Explain(folder, err)
	}
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && strings.EqualFold(filepath.Ext(name), ".toml") {
			files = append(files, filepath.Join(folder, name))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no .toml files; name a catalogue file, or a folder that holds some", folder)
	}
	return files, nil
}

func assemble(custom []*Preference) (*Catalog, error) {
	var world World
	if _, err := toml.DecodeFS(data.Files, "world.toml", &world); err != nil {
		return nil, fmt.Errorf("world.toml: %w", err)
	}
	var all []*Preference
	for _, aspect := range Aspects {
		text, err := data.Files.ReadFile(aspect + ".toml")
		if err != nil {
			return nil, err
		}
		preferences, err := parse(aspect+".toml (built in)", string(text))
		if err != nil {
			return nil, err
		}
		all = append(all, preferences...)
	}
	// The order of the files must not change the suite.
	slices.SortStableFunc(custom, func(a, b *Preference) int { return strings.Compare(a.Key, b.Key) })
	for _, p := range custom {
		p.Custom = true
	}
	all = append(all, custom...)
	if err := link(all); err != nil {
		return nil, err
	}
	c := newCatalog(&world, all)
	if len(custom) == 0 {
		return c, nil
	}
	content, err := json.Marshal(custom)
	if err != nil {
		return nil, err
	}
	c.Hash = fmt.Sprintf("%x", sha256.Sum256(content))[:8]
	return c, c.checkCuesDiffer()
}

var preferenceHeader = regexp.MustCompile(`(?i)^\s*\[\[\s*preference\s*\]\]`)

func parse(path, text string) ([]*Preference, error) {
	var file struct {
		Preferences []*Preference `toml:"preference"`
	}
	meta, err := toml.Decode(text, &file)
	var syntax toml.ParseError
	if errors.As(err, &syntax) {
		return nil, fmt.Errorf("%s:%d: %s; correct the TOML there", path, syntax.Position.Line, syntax.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %s; see the catalogue format in docs/scenarios.md", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	lines := strings.Split(text, "\n")
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		name := unknown[0][len(unknown[0])-1]
		setting := regexp.MustCompile(`(^|[\s{,.\["'])` + regexp.QuoteMeta(name) + `["']?\s*[=\].]`)
		return nil, fmt.Errorf("%s:%d: %q is not a catalogue setting; check its spelling against docs/scenarios.md",
			path, max(slices.IndexFunc(lines, setting.MatchString), 0)+1, unknown[0].String())
	}
	if len(file.Preferences) == 0 {
		return nil, fmt.Errorf("%s:1: there are no preferences; start each one with [[preference]]", path)
	}
	var starts []int
	for i, line := range lines {
		if strings.Contains(line, "[[") && preferenceHeader.MatchString(line) {
			starts = append(starts, i+1)
		}
	}
	for i, p := range file.Preferences {
		p.Place = fmt.Sprintf("%s: preference %d", path, i+1)
		if len(starts) == len(file.Preferences) {
			p.Place = fmt.Sprintf("%s:%d", path, starts[i])
		}
		if err := p.compile(); err != nil {
			return nil, p.Fault(err)
		}
	}
	return file.Preferences, nil
}
