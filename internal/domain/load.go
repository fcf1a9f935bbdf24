package domain

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"userbench/internal/txt"
	"userbench/scenarios/domains"
)

// Default is the domain of a scenario that names none.
const Default = "travel"

const (
	definitionFile = "domain.toml"
	wordsFolder    = "words/"
	addedFolder    = "added/"
	// maxBytes bounds all of a user's files together, since every transcript carries them.
	maxBytes  = 2 << 20
	maxCustom = 500
)

// file is one TOML file. Its name places it in the domain, and its path is for errors.
type file struct {
	name, path, text string
	custom           bool
}

// Shipped lists the domains that are built into the program.
func Shipped() []string {
	entries, _ := fs.ReadDir(domains.Files, ".") // the root of an embedded tree always reads
	return each(entries, fs.DirEntry.Name)
}

// Open returns a shipped domain by its name, or else the one in a folder. An empty name means Default.
// added are files, or folders of them, whose preferences join the domain's.
func Open(nameOrFolder string, added ...string) (*Domain, error) {
	var own []file
	var err error
	shipped := strings.ToLower(strings.TrimSpace(nameOrFolder))
	if shipped == "" {
		shipped = Default
	} else if !slices.Contains(Shipped(), shipped) {
		shipped = ""
		if own, err = readFolder(nameOrFolder); err != nil {
			return nil, err
		}
	}
	if own, err = readAdded(own, added); err != nil {
		return nil, err
	}
	return load(shipped, own)
}

// Load returns the domain that a scenario was made in, from the terms alone. Nil terms mean Default.
func (t *Terms) Load() (*Domain, error) {
	if t == nil {
		return load(Default, nil)
	}
	var own []file
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		own = append(own, file{name: name, path: name + " (in the scenario)", text: t.Files[name], custom: true})
	}
	if t.Files[definitionFile] != "" {
		return load("", own)
	}
	return load(t.Name, own)
}

// DefaultTerms are those of a scenario that has none.
var DefaultTerms = sync.OnceValue(func() *Terms {
	d, err := load(Default, nil)
	if err != nil {
		panic(err) // an embedded domain that does not load is a fault in the build
	}
	return d.Terms
})

// recent spares a caller that loads the same files on every turn from parsing them each time.
var recent struct {
	sync.Mutex
	loaded []loadedDomain
}

type loadedDomain struct {
	shipped string
	own     []file
	domain  *Domain
}

func load(shipped string, own []file) (*Domain, error) {
	const kept = 16
	slices.SortFunc(own, func(a, b file) int { return strings.Compare(a.name, b.name) })
	recent.Lock()
	defer recent.Unlock()
	same := func(a, b file) bool { return a.name == b.name && a.text == b.text }
	for _, earlier := range recent.loaded {
		if earlier.shipped == shipped && slices.EqualFunc(earlier.own, own, same) {
			return earlier.domain, nil
		}
	}
	files, err := readShipped(shipped)
	if err != nil {
		return nil, err
	}
	d, err := assemble(append(files, own...))
	if err != nil {
		return nil, err
	}
	recent.loaded = append(recent.loaded[max(0, len(recent.loaded)-kept):], loadedDomain{shipped, own, d})
	return d, nil
}

func readShipped(name string) (files []file, err error) {
	if name == "" {
		return nil, nil
	}
	if !slices.Contains(Shipped(), name) {
		return nil, fmt.Errorf("this userbench has no domain %.40q; upgrade it", name)
	}
	err = fs.WalkDir(domains.Files, name, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := domains.Files.ReadFile(path)
		files = append(files, file{name: path[len(name)+1:], path: path + " (built in)", text: string(text)})
		return err
	})
	return files, err
}

func readFolder(folder string) (files []file, err error) {
	for _, prefix := range []string{"", wordsFolder} {
		paths, _ := tomlFiles(filepath.Join(folder, prefix)) // a missing folder is explained below
		for _, path := range paths {
			if files, err = readFile(files, prefix+strings.ToLower(filepath.Base(path)), path); err != nil {
				return nil, err
			}
		}
	}
	if !slices.ContainsFunc(files, func(f file) bool { return f.name == definitionFile }) {
		return nil, fmt.Errorf("%s is not a domain; use %s, or a folder that holds a %s, as userbench domain init writes",
			folder, strings.Join(Shipped(), " or "), definitionFile)
	}
	return files, nil
}

// readAdded replaces each folder with its TOML files, and passes over a file that is named twice.
func readAdded(files []file, paths []string) (_ []file, err error) {
	var seen []os.FileInfo
	for _, path := range paths {
		found := []string{path}
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			if found, err = tomlFiles(path); err != nil {
				return nil, err
			}
		}
		for _, path := range found {
			info, err := os.Stat(path)
			if err != nil {
				return nil, txt.Explain(path, err)
			}
			if slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				continue
			}
			seen = append(seen, info)
			if files, err = readFile(files, fmt.Sprintf("%s%03d.toml", addedFolder, len(seen)), path); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func readFile(files []file, name, path string) ([]file, error) {
	text, err := txt.ReadFile(path, maxBytes/2)
	if err != nil {
		return nil, err
	}
	size := len(text)
	for _, f := range files {
		size += len(f.text)
	}
	if size > maxBytes {
		return nil, fmt.Errorf("%s takes your files past the limit of %d MiB in all; remove some", path, maxBytes>>20)
	}
	return append(files, file{name: name, path: path, text: string(text), custom: true}), nil
}

func tomlFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, txt.Explain(folder, err)
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && strings.EqualFold(filepath.Ext(name), ".toml") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no .toml files; name a file of preferences, or a folder that holds some", folder)
	}
	return paths, nil
}

// assemble reports all the faults of the first stage that has any.
func assemble(files []file) (*Domain, error) {
	d := &Domain{Words: map[string]string{}}
	d.cueIndex = sync.OnceValue(d.indexCues)
	own, ownWords := map[string]string{}, map[string]string{}
	var source string
	var custom []*Preference
	var faults []error
	for _, f := range files {
		if f.custom {
			own[f.name] = f.text
		}
		if name, isWords := strings.CutPrefix(f.name, wordsFolder); isWords {
			d.Words[name] = f.text
			if f.custom {
				ownWords[name] = f.text
			}
			continue
		}
		preferences, err := f.parse(&d.Definition)
		faults = append(faults, err)
		if f.name == definitionFile {
			source = f.path
		}
		if !f.custom {
			d.Preferences = append(d.Preferences, preferences...)
		} else if custom = append(custom, preferences...); len(custom) > maxCustom {
			return nil, fmt.Errorf("%s: this takes your files past the limit of %d preferences; remove some", f.path, maxCustom)
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	// The order of the files must not change the suite.
	slices.SortStableFunc(custom, func(a, b *Preference) int { return strings.Compare(a.Key, b.Key) })
	d.Preferences = append(d.Preferences, custom...)
	if err := d.compile(source); err != nil {
		return nil, err
	}
	if len(own) == 0 {
		return d, nil
	}
	content, err := json.Marshal([]any{d.Definition, custom, ownWords})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	d.Terms.Files = own
	d.Hash = fmt.Sprintf("%.4x", sha256.Sum256(content))
	return d, d.checkCuesDiffer()
}
