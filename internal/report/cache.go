package report

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"userbench/internal/txt"
)

// Cache is a folder of summaries, each filed under a hash of its transcript's bytes. Whatever goes wrong with it only
// costs time. The empty one keeps nothing.
type Cache string

const (
	// fewestCached is the fewest transcripts in a folder that are worth a file.
	fewestCached = 20
	shelfLife    = 30 * 24 * time.Hour
	shelfLimit   = 1 << 30
	shelfSuffix  = ".summaries"
)

// UserCache is outside the transcripts' folders, so that one from someone else cannot bring a way to skip verifying.
func UserCache() Cache {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return Cache(filepath.Join(folder, "userbench"))
}

// thisBuild tells this program from any other, whose rules or summaries may differ.
var thisBuild = sync.OnceValues(func() (uint64, error) {
	path, err := os.Executable()
	if err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return hash.Sum64(), err
})

type contentKey [16]byte

func keyOf(content []byte) contentKey { return xxh3.Hash128(content).Bytes() }

// shelf holds the summaries of one folder's transcripts. A nil one has and takes nothing.
type shelf struct {
	path   string
	build  uint64
	stored map[contentKey]*Episode

	mu sync.Mutex
	// wanted is what the folder holds now, and so what is saved.
	wanted map[contentKey]*Episode
	added  bool
}

// open gives a shelf for each folder that has enough of these files.
func (c Cache) open(files []string) map[string]*shelf {
	counts, shelves := map[string]int{}, map[string]*shelf{}
	for _, file := range files {
		counts[filepath.Dir(file)]++
	}
	for folder, count := range counts {
		if c == "" || count < fewestCached {
			continue
		}
		build, buildErr := thisBuild()
		absolute, err := filepath.Abs(folder)
		if buildErr != nil || err != nil {
			continue
		}
		name := fmt.Sprintf("%x%s", keyOf([]byte(absolute)), shelfSuffix)
		s := &shelf{path: filepath.Join(string(c), name), build: build, wanted: make(map[contentKey]*Episode, count)}
		s.read()
		shelves[folder] = s
	}
	return shelves
}

// checksum ends the file, and fails if that is damaged or another build's.
func (s *shelf) checksum(body []byte) []byte {
	return binary.BigEndian.AppendUint64(nil, xxh3.HashSeed(body, s.build))
}

func (s *shelf) read() {
	raw, _ := txt.ReadRaw(s.path, shelfLimit)
	end := max(len(raw)-len(s.checksum(nil)), 0)
	if bytes.Equal(raw[end:], s.checksum(raw[:end])) {
		s.stored, _ = unpack(raw[:end])
	}
}

func (s *shelf) write() error {
	body, err := pack(s.wanted)
	if err != nil {
		return err
	}
	return txt.ReplaceFile(s.path, append(body, s.checksum(body)...), 0o600)
}

// get returns nil for a transcript that it does not know.
func (s *shelf) get(key contentKey) *Episode {
	if s == nil || s.stored[key] == nil {
		return nil
	}
	s.put(key, s.stored[key])
	return s.stored[key]
}

func (s *shelf) put(key contentKey, e *Episode) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wanted[key] = e
	s.added = s.added || s.stored[key] == nil
}

// save writes the shelves that changed, and clears out those that have not been written for long.
func (c Cache) save(shelves map[string]*shelf) {
	if len(shelves) == 0 || os.MkdirAll(string(c), 0o700) != nil {
		return
	}
	for _, s := range shelves {
		if s.added || len(s.wanted) < len(s.stored) {
			_ = s.write()
		}
	}
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == shelfSuffix && time.Since(info.ModTime()) > shelfLife {
			_ = os.Remove(filepath.Join(string(c), entry.Name()))
		}
	}
}
