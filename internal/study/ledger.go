package study

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"userbench/internal/txt"
)

// docs/studies.md states these limits. frozen.json has the larger one, since it holds every scenario.
const (
	storedLimit = 64 << 20
	frozenLimit = 512 << 20
	// objectLimit keeps a file of empty records from filling the memory.
	objectLimit = 1_000_000
)

// ErrNotWritten marks a failure to write or erase a file, such as a full disk.
var ErrNotWritten = errors.New("cannot update the study's files")

func notWritten(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrNotWritten, err)
}

// stamp heads each file that the program keeps in a study folder.
type stamp struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Version 2 only adds fields to version 1, whose reader would drop them. So a file of version 1 is read as it is,
// and a ledger takes the new version when it is next saved.
var currentStamp = stamp{Format: "userbench-study", Version: 2}

func (s stamp) stamped() stamp { return s }

// ledger is people.json. It is replaced whole, under the lock, so no change is ever half made.
type ledger struct {
	stamp
	// Revision is new at each save, and comes first so that the file's head shows whether it has changed.
	Revision string    `json:"revision,omitempty"`
	Salt     string    `json:"salt"`
	People   []*person `json:"people"`
	// Withdrawn counts the people who consented and were erased, and Revoked the codes erased before that.
	Withdrawn int `json:"withdrawn"`
	Revoked   int `json:"revoked"`
	// Link is nil until a recruiting link is made.
	Link *link `json:"link,omitempty"`

	// own is the one person who is not shared with readers. It is set only under lockedFor.
	own *person
	// left stands in for the clock in saying who has left, when an export's totals are worked out again.
	left func(*person) bool
}

type person struct {
	Pseudonym  string       `json:"pseudonym"`
	CodeHash   string       `json:"code_hash"`
	Declined   bool         `json:"declined,omitempty"`
	Consented  time.Time    `json:"consented,omitzero"`
	Instructed bool         `json:"instructed,omitempty"`
	Practised  int          `json:"practised,omitempty"`
	Assigned   []assignment `json:"assigned,omitempty"`
	Completion string       `json:"completion,omitempty"`
	// Condition is given at consent, if the study has any.
	Condition string `json:"condition,omitempty"`
	// Worker is set for someone who came by the recruiting link. It never leaves the ledger but for payments.
	Worker *worker `json:"worker,omitempty"`
	responses
}

// assignment is written before its transcript is, so a crash between the two gives the same scenario again.
type assignment struct {
	Scenario string    `json:"scenario"`
	At       time.Time `json:"at"`
	// Finished can lag behind the transcript, which has the last word.
	Finished bool `json:"finished,omitempty"`
	// Reason is nil until the person has given one or passed.
	Reason *string `json:"reason,omitempty"`
}

func (l *ledger) person(pseudonym string) *person {
	if i := slices.IndexFunc(l.People, func(p *person) bool { return p.Pseudonym == pseudonym }); i >= 0 {
		return l.People[i]
	}
	return nil
}

// A pseudonym names a folder that withdraw removes, so nothing else may pass for one.
var pseudonymShape = regexp.MustCompile(`^p-[0-9a-z]{8}$`)

func (s *Study) loadLedger() (*ledger, error) {
	path := s.path(ledgerFile)
	if !exists(path) && !exists(s.path(frozenFile)) {
		return &ledger{stamp: currentStamp, Salt: rand.Text()}, nil
	}
	l := &ledger{}
	if err := readJSON(path, l); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(l.People, func(p *person) bool { return p == nil || !pseudonymShape.MatchString(p.Pseudonym) }) {
		return nil, damaged(path, errors.New("someone has no pseudonym"))
	}
	return l, nil
}

// read returns the ledger as it stands. Other goroutines share it, so it must not be changed.
func (s *Study) read() (l *ledger, err error) {
	err = s.reading(func(current *ledger) error { l = current; return nil })
	return l, err
}

// reading runs beside other readers, while nobody can change the books. A folder that cannot be locked can still be read.
func (s *Study) reading(do func(*ledger) error) error {
	s.books.RLock()
	defer s.books.RUnlock()
	lock := s.lockFile("books")
	defer lock.Close()
	_ = lock.RLock()
	l, err := s.sharedLedger()
	if err != nil {
		return err
	}
	return do(l)
}

// locked runs with the books closed to every other goroutine and process, on a ledger of its own to change.
func (s *Study) locked(do func(*ledger) error) error {
	return s.exclusively(s.loadLedger, do)
}

// lockedFor is a cheaper locked, for a change to one person, who is nil if the study lacks them.
// Other people may be removed from the list, but they and the link are shared with readers, and must not be changed.
func (s *Study) lockedFor(pseudonym string, do func(*ledger, *person) error) error {
	return s.exclusively(s.sharedLedger, func(shared *ledger) error {
		l := shared.withCopyOf(shared.person(pseudonym))
		return do(l, l.own)
	})
}

func (s *Study) exclusively(load func() (*ledger, error), do func(*ledger) error) error {
	s.books.Lock()
	defer s.books.Unlock()
	if err := makePrivate(s.path(locksFolder)); err != nil {
		return err
	}
	lock := s.lockFile("books")
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return notWritten(txt.Explain(lock.Path(), err))
	}
	l, err := load()
	if err != nil {
		return err
	}
	return do(l)
}

// update saves a change, unless it fails.
func (s *Study) update(change func(*ledger) error) error {
	return s.locked(func(l *ledger) error {
		if err := change(l); err != nil {
			return err
		}
		return s.save(l)
	})
}

// save needs the books locked.
func (s *Study) save(l *ledger) error {
	l.stamp, l.Revision = currentStamp, rand.Text()
	text, err := s.encodeLedger(l)
	if err != nil {
		return notWritten(err)
	}
	if err := writeWithinLimits(s.path(ledgerFile), text); err != nil {
		return err
	}
	if l.own != nil {
		s.share(l.withCopyOf(l.own))
	}
	return nil
}

type fileLock struct{ *flock.Flock }

// Close cannot fail in a way that matters: the lock goes with the file descriptor.
func (f fileLock) Close() { _ = f.Flock.Close() }

func (s *Study) lockFile(name string) fileLock {
	return fileLock{flock.New(s.path(locksFolder, name), flock.SetPermissions(privateFile))}
}

func makePrivate(folder string) error {
	if err := os.MkdirAll(folder, privateFolder); err != nil {
		return notWritten(txt.Explain(folder, err))
	}
	return nil
}

func writePrivate(path string, content []byte) error {
	if err := makePrivate(filepath.Dir(path)); err != nil {
		return err
	}
	return notWritten(txt.ReplaceFile(path, content, privateFile))
}

// limitsOf gives the most bytes and objects that a file is read with, and so the most that it is written with.
func limitsOf(path string) (size int64, objects int) {
	if filepath.Base(path) == frozenFile {
		return frozenLimit, 5 * objectLimit
	}
	return storedLimit, objectLimit
}

// hasMoreObjects passes over the braces in strings, where participants can put as many as they like.
func hasMoreObjects(text []byte, limit int) bool {
	if bytes.Count(text, []byte("{")) <= limit {
		return false
	}
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quoted:
			i++
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '{' && !quoted:
			limit--
		}
	}
	return limit < 0
}

func readJSON(path string, into interface{ stamped() stamp }) error {
	size, objects := limitsOf(path)
	text, err := txt.ReadFile(path, size)
	if err != nil {
		return err
	}
	if hasMoreObjects(text, objects) {
		return damaged(path, fmt.Errorf("it is over the limit of %d records", objects))
	}
	err = json.Unmarshal(text, into)
	switch found := into.stamped(); {
	case found.Format == currentStamp.Format && found.Version > currentStamp.Version:
		return fmt.Errorf("%s has format version %d, and this userbench reads up to %d; upgrade it", path, found.Version, currentStamp.Version)
	case err != nil:
		return damaged(path, err)
	case found.Format != currentStamp.Format || found.Version < 1:
		return damaged(path, errors.New("it does not name its format and version"))
	}
	return nil
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged: %w; restore it from a copy", path, cause)
}

func writeJSON(path string, value any) error {
	text, err := encodeJSON(value)
	if err != nil {
		return notWritten(txt.Explain(path, err))
	}
	return writeWithinLimits(path, text)
}

// encodeJSON neither escapes nor indents, which would alter an option's fields, and players see those as they are.
func encodeJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// writeWithinLimits leaves a file as it is, sooner than replace it with one that readJSON would refuse.
func writeWithinLimits(path string, text []byte) error {
	if size, objects := limitsOf(path); int64(len(text)) > size || hasMoreObjects(text, objects) {
		return notWritten(fmt.Errorf("this change would take %s past its limit of %d MiB or %d records, so it was not made; "+
			"all else is kept, and more people or scenarios need another study", path, size>>20, objects))
	}
	return notWritten(txt.ReplaceFile(path, text, privateFile))
}
