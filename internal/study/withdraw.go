package study

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"userbench/internal/review"
	"userbench/internal/textfile"
	"userbench/transcripts"
)

// Withdrawal says what is left to do after someone was erased.
type Withdrawal struct {
	Pseudonym string
	// Exports are those inside the study. Their tables were removed, so export to them again.
	Exports []string
	// Mentions are the researcher's own files inside the study that name the person.
	Mentions []string
}

// Withdraw erases the holder of a code, or else the person with a pseudonym. It does not read
// study.toml, so that nothing there can stand in its way. If it fails, it can be run again.
func Withdraw(dir, code, pseudonym string) (w Withdrawal, err error) {
	s, err := at(dir)
	if err != nil {
		return w, err
	}
	err = s.update(func(l *ledger) error {
		who := l.person(strings.ToLower(strings.TrimSpace(pseudonym)))
		if code != "" {
			if who = l.holder(code); who == nil {
				return fmt.Errorf("%w, unless it was withdrawn already", ErrBadCode)
			}
		}
		if who == nil {
			return fmt.Errorf("the study has no person %.60q; study status lists them, and a withdrawn one is gone", pseudonym)
		}
		// The files go first: while the ledger still knows the code, an interrupted withdrawal can be repeated.
		w.Pseudonym = who.Pseudonym
		if err := w.sweep(s.Dir); err != nil {
			return err
		}
		if who.Consented.IsZero() {
			l.Revoked++
		} else {
			l.Withdrawn++
		}
		l.People = slices.DeleteFunc(l.People, func(p *person) bool { return p == who })
		return nil
	})
	return w, err
}

// sweep goes through the whole study, since a copy or a branch of an episode holds the person's words too.
func (w *Withdrawal) sweep(dir string) error {
	if err := erase(filepath.Join(dir, episodesFolder, w.Pseudonym)); err != nil {
		return err
	}
	// With the separator, a study that is reached through a link is entered.
	return filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case os.IsNotExist(err):
			return nil
		case err != nil:
			return textfile.Explain(path, err)
		case entry.Name() == w.Pseudonym:
			return erase(path)
		case entry.IsDir():
			return w.sweepExport(filepath.Clean(path))
		case !entry.Type().IsRegular() || path == filepath.Join(dir, ledgerFile):
			return nil
		}
		return w.sweepFile(path)
	})
}

func (w *Withdrawal) sweepExport(folder string) error {
	if markerIn(folder).Study == "" {
		return nil
	}
	w.Exports = append(w.Exports, folder)
	for _, name := range []string{peopleFile, episodesFile, methodsFile, summaryFile} {
		if err := erase(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Withdrawal) sweepFile(path string) error {
	const searchLimit = 256 << 20
	if text, _ := textfile.Read(path, searchLimit); !bytes.Contains(text, []byte(w.Pseudonym)) {
		return nil
	}
	// A crash can leave a temporary file behind with an earlier ledger or table in it.
	if strings.HasPrefix(filepath.Base(path), ".tmp-") {
		return erase(path)
	}
	t, _ := transcripts.Read(path)
	if t == nil || t.Player.Name != w.Pseudonym && !slices.ContainsFunc(t.Turns, func(turn transcripts.Turn) bool { return turn.By.Name == w.Pseudonym }) {
		w.Mentions = append(w.Mentions, path)
		return nil
	}
	if err := erase(review.Path(path)); err != nil {
		return err
	}
	return erase(path)
}

func erase(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return fmt.Errorf("cannot erase %s: %w; close whatever has it open, and run the command again", path, err)
	}
	return nil
}
