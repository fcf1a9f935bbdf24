package study

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"userbench/internal/judge"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Withdrawal says what was erased, and what is left for the researcher to do.
type Withdrawal struct {
	Pseudonym string
	// Exports are those inside the study, which no longer hold the person.
	Exports []string
	// Mentions are the researcher's own or edited files inside the study that name the person.
	Mentions []string
	// Unsure are edited tables in which no row could be told to be the person's.
	Unsure []string
	// Stale are edited summaries, whose figures may still count the person.
	Stale []string
	// Uncounted says why the exports' summaries could not be written again, if they could not.
	Uncounted error

	// workerID finds a recruited person in a saved list of payments.
	workerID *regexp.Regexp
}

// Withdraw erases the holder of a code, or else the person with a pseudonym. Nothing in study.toml
// can stand in its way. If it fails, it can be run again.
func Withdraw(ctx context.Context, dir, code, pseudonym string) (Withdrawal, error) {
	return withdraw(ctx, dir, func(l *ledger) (*person, error) {
		if code != "" {
			return l.holder(code), fmt.Errorf("%w, unless it was withdrawn already", ErrBadCode)
		}
		missing := fmt.Errorf("the study has no person %.60q; study status lists them, and a withdrawn one is gone", pseudonym)
		return l.person(strings.ToLower(strings.TrimSpace(pseudonym))), missing
	})
}

// WithdrawWorker is Withdraw for someone who is known by their id on a recruiting site.
func WithdrawWorker(ctx context.Context, dir, id string) (Withdrawal, error) {
	return withdraw(ctx, dir, func(l *ledger) (*person, error) { return l.worker(id), noSuchWorker(id) })
}

func withdraw(ctx context.Context, dir string, find func(*ledger) (who *person, ifNil error)) (w Withdrawal, err error) {
	s, err := at(dir)
	if err != nil {
		return w, err
	}
	err = s.locked(func(l *ledger) (err error) {
		who, missing := find(l)
		if who == nil {
			return missing
		}
		if who.Worker != nil {
			l.dropOtherClaims(who)
			w.workerID = regexp.MustCompile(`(?im)(^ *|")` + regexp.QuoteMeta(who.Worker.ID) + `([\s,;"]|$)`)
		}
		defer func() { err = errors.Join(err, erase(s.draftFolder())) }()
		// The files go first: while the ledger still knows the code, an interrupted withdrawal can be repeated.
		w.Pseudonym = who.Pseudonym
		countable, err := w.sweepExports(ctx, s, l, who)
		if err != nil {
			return err
		}
		if err := w.sweep(s); err != nil {
			return err
		}
		if who.Consented.IsZero() {
			l.Revoked++
		} else {
			l.Withdrawn++
		}
		l.People = slices.DeleteFunc(l.People, func(p *person) bool { return p == who })
		if err := s.save(l); err != nil {
			return err
		}
		for _, x := range countable {
			// The totals cover the episodes that the export holds, and none that were played since.
			l.left = func(p *person) bool { return x.Inattentive[p.Pseudonym] }
			d, err := s.draft(ctx, l, x.Holds, x.Identifying)
			if err == nil {
				_, err = x.update(d, totals)
			}
			w.Uncounted = errors.Join(w.Uncounted, err)
		}
		return nil
	})
	return w, err
}

// sweepExports returns the exports whose totals can be written again.
func (w *Withdrawal) sweepExports(ctx context.Context, s *Study, l *ledger, who *person) (countable []*export, err error) {
	exports, err := s.exports(l)
	if err != nil {
		return nil, err
	}
	var p *plan
	var unreadable error
	if s.Settings, unreadable = readSettings(s.Dir); unreadable == nil {
		p, unreadable = s.readFrozen()
	}
	for _, x := range exports {
		if p != nil && x.Study == p.ID {
			if err := x.adopt(ctx, s, l); err != nil {
				w.Uncounted = errors.Join(w.Uncounted, err)
			} else {
				countable = append(countable, x)
			}
		}
		if err := w.leave(x, s.aliases(who)); err != nil {
			return nil, err
		}
		w.Exports = append(w.Exports, x.folder)
	}
	if len(exports) > 0 {
		w.Uncounted = errors.Join(w.Uncounted, unreadable)
	}
	return countable, nil
}

// sweep goes through the whole study, since a copy or a branch of an episode holds the person's words too.
func (w *Withdrawal) sweep(s *Study) error {
	if err := errors.Join(erase(s.draftFolder()), erase(s.path(episodesFolder, w.Pseudonym))); err != nil {
		return err
	}
	return s.walk(func(path string, entry fs.DirEntry) error {
		switch {
		case entry.Name() == w.Pseudonym:
			return erase(path)
		case !entry.Type().IsRegular() || path == s.path(ledgerFile):
			return nil
		}
		return w.sweepFile(path)
	})
}

// walk visits all that is in the study, and passes over what was erased on the way.
func (s *Study) walk(visit func(string, fs.DirEntry) error) error {
	// With the separator, a study that is reached through a link is entered.
	return filepath.WalkDir(s.Dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case os.IsNotExist(err):
			return nil
		case err != nil:
			return txt.Explain(path, err)
		}
		return visit(path, entry)
	})
}

func (w *Withdrawal) sweepFile(path string) error {
	const searchLimit = 256 << 20
	raw, _ := txt.ReadRaw(path, searchLimit)
	if text, _, _ := narrowed(raw); !bytes.Contains(bytes.ToLower(text), []byte(w.Pseudonym)) && !w.isListedIn(path, text) {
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
	if err := erase(judge.ReviewPath(path)); err != nil {
		return err
	}
	return erase(path)
}

// isListedIn passes over scenarios and transcripts, where a short id would match by chance.
func (w *Withdrawal) isListedIn(path string, text []byte) bool {
	return w.workerID != nil && filepath.Base(path) != frozenFile && filepath.Ext(path) != ".jsonl" && w.workerID.Match(text)
}

func erase(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return notWritten(fmt.Errorf("cannot erase %s: %w; close whatever has it open, and run the command again", path, err))
	}
	return nil
}
