package scenarios

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"userbench/internal/domain"
	"userbench/internal/txt"
)

// dataFolders are where the UserRL and UserBench repositories keep their scenario files.
var dataFolders = []string{filepath.Join("gyms", "TravelGym", "travelgym", "data"), filepath.Join("travelgym", "data")}

var (
	dataFileName     = regexp.MustCompile(`(?i)^travelgym_data_(?:([0-9]+)|.*)\.json$`)
	firstGeneratedID = regexp.MustCompile(`^[^"]*"(([a-z_]+)[0-9]+-[0-9]+)"`)
	splitFolderName  = regexp.MustCompile(`^travel[0-9]+_multiturn(_onechoice)?$`)
)

// The aspects of the published data.
const (
	Flight     Aspect = "flight"
	Hotel      Aspect = "hotel"
	Apartment  Aspect = "apartment"
	RentalCar  Aspect = "rental_car"
	Restaurant Aspect = "restaurant"
)

// published is data in the published format.
type published struct {
	path  string
	files []*dataFile
	// splits is nil where there are no split files.
	splits *splitFolder
}

// Open reads data in the published format from a clone of the UserBench or UserRL repository,
// a data folder or one JSON file. Inside a clone, it finds the clone's split files too.
func Open(path string) (*Suite, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, txt.Explain(path, err)
	}
	p := &published{path: path}
	if info.IsDir() {
		p.files = findDataFiles(path)
	} else {
		p.files = []*dataFile{namedDataFile(path)}
	}
	if len(p.files) == 0 {
		return nil, fmt.Errorf("%s has no travelgym_data_*.json files; give a clone of UserBench or UserRL, its data folder, or one scenario file", path)
	}
	if dir := findSplitFolder(filepath.Dir(p.files[0].path)); dir != "" {
		p.splits = &splitFolder{dir: dir, read: map[string]*split{}}
	}
	return &Suite{source: p}, nil
}

// namedDataFile takes an env's shape from the file's name, which is the same in every domain.
func namedDataFile(path string) *dataFile {
	f := newDataFile(path, "")
	if match := dataFileName.FindStringSubmatch(filepath.Base(path)); match != nil && match[1] != "" {
		f.env = f.domainName() + match[1]
	}
	return f
}

// domainName is that of the first scenario. The published files are large, so it is loaded only if its id looks
// generated in another domain. Any fault is left for whoever uses the file.
func (f *dataFile) domainName() string {
	file, err := os.Open(f.path)
	if err != nil {
		return domain.Default
	}
	defer file.Close()
	head := make([]byte, 512)
	n, _ := file.Read(head)
	// Without its zero bytes, an id in UTF-16 reads the same.
	first := firstGeneratedID.FindStringSubmatch(strings.ReplaceAll(string(head[:n]), "\x00", ""))
	if first == nil || first[2] == domain.Default {
		return domain.Default
	}
	scenario, err := f.load(first[1])
	if err != nil || scenario == nil {
		return domain.Default
	}
	return scenario.Terms().Name
}

func findDataFiles(dir string) []*dataFile {
	candidates := []string{dir, filepath.Join(dir, "data")}
	for _, folder := range dataFolders {
		candidates = append(candidates, filepath.Join(dir, folder))
		// A clone's top-level data folder holds only the splits.
		if holdsSplits(dir) {
			candidates = append(candidates, filepath.Join(dir, "..", folder))
		}
	}
	// The data may be in one subfolder of any name. Of several, none is likelier than another.
	below, _ := fs.Glob(os.DirFS(dir), "*/travelgym_data_*.json")
	if len(below) > 0 && path.Dir(below[0]) == path.Dir(below[len(below)-1]) {
		candidates = append(candidates, filepath.Join(dir, path.Dir(below[0])))
	}
	for _, candidate := range candidates {
		var files []*dataFile
		entries, _ := os.ReadDir(candidate)
		for _, entry := range entries {
			if dataFileName.MatchString(entry.Name()) {
				files = append(files, namedDataFile(filepath.Join(candidate, entry.Name())))
			}
		}
		if len(files) > 0 {
			return files
		}
	}
	return nil
}

func findSplitFolder(dataDir string) string {
	candidates := []string{dataDir, filepath.Join(dataDir, "data")}
	if absolute, err := filepath.Abs(dataDir); err == nil {
		for _, folder := range dataFolders {
			if root, inClone := strings.CutSuffix(absolute, string(filepath.Separator)+folder); inClone {
				candidates = append(candidates, filepath.Join(root, "data"))
			}
		}
	}
	if i := slices.IndexFunc(candidates, holdsSplits); i >= 0 {
		return candidates[i]
	}
	return ""
}

func holdsSplits(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return splitFolderName.MatchString(e.Name()) })
}

func (p *published) envs() ([]string, error) {
	var envs []string
	for _, file := range p.files {
		if file.env != "" {
			envs = append(envs, file.env)
			continue
		}
		entries, err := entriesOf(file)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			envs = append(envs, entry.Env)
		}
	}
	slices.SortFunc(envs, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return slices.Compact(envs), nil
}

func entriesOf(file *dataFile) ([]Entry, error) {
	index, err := file.index()
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(index.ids))
	for i, id := range index.ids {
		entries[i] = Entry{ID: id, Env: cmp.Or(file.env, envOfPublishedID(id))}
		if entries[i].Env == "" {
			scenario, err := file.load(id)
			if err != nil {
				return nil, err
			}
			entries[i].Env = scenario.Env
		}
	}
	return entries, nil
}

func (p *published) list(env, splitName string) ([]Entry, error) {
	var entries []Entry
	listed := map[string]bool{}
	for _, name := range splitNames {
		if p.splits == nil || splitName != name && splitName != "all" {
			continue
		}
		s, err := p.splits.split(env, name)
		if err != nil {
			return nil, err
		}
		if s == nil {
			continue
		}
		for _, id := range s.ids {
			if !listed[id] {
				entries, listed[id] = append(entries, Entry{ID: id, Env: env, Split: name}), true
			}
		}
	}
	if p.splits != nil && splitName != "all" {
		return entries, nil
	}
	for _, file := range p.filesFor(env) {
		found, err := entriesOf(file)
		if err != nil {
			return nil, err
		}
		for _, entry := range found {
			if entry.Env == env && !listed[entry.ID] {
				entries, listed[entry.ID] = append(entries, entry), true
			}
		}
	}
	return entries, nil
}

// filesFor returns the files that can hold an env's scenarios.
func (p *published) filesFor(env string) []*dataFile {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *dataFile) bool { return f.env != env && f.env != "" })
}

func (p *published) holds(entry Entry) (bool, error) {
	for _, file := range p.filesFor(entry.Env) {
		index, err := file.index()
		if err != nil {
			return false, err
		}
		if _, found := index.spans[entry.ID]; found {
			return true, nil
		}
	}
	return false, nil
}

func (p *published) load(id string) (*Scenario, error) {
	// The id usually names its file, so the others are read only if that fails.
	for _, file := range slices.Concat(p.filesFor(envOfPublishedID(id)), p.files) {
		scenario, err := file.load(id)
		if err != nil {
			return nil, err
		}
		if scenario == nil {
			continue
		}
		if p.splits != nil && scenario.Paper == nil {
			if scenario.Paper, err = p.splits.messages(scenario.Env, id); err != nil {
				return nil, err
			}
			if err := scenario.Validate(); err != nil {
				return nil, fmt.Errorf("the split files in %s: %w", p.splits.dir, err)
			}
		}
		return scenario, nil
	}
	return nil, fmt.Errorf("%s has no scenario %q; `userbench scenarios list --split all --data %[1]s` lists the ids", p.path, id)
}
