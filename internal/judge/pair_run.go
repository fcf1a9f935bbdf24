package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"userbench/internal/llm"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// Episode is a transcript that has not been read.
type Episode struct{ ID, Path string }

// Pair is two episodes to be judged for a persona, which may be nil.
type Pair struct {
	A, B     Episode
	Scenario string
	Persona  *transcripts.Persona
}

// Tournament is one judge's pass over some pairs.
type Tournament struct {
	Judge       *Model
	Concurrency int
	// Transcripts are the paths beside which earlier verdicts are looked for.
	Transcripts []string
	// Started is told how many pairs lack a verdict, before the first call.
	Started func(due int)
	// Judged is told of each pair that is settled or fails, one at a time.
	Judged func(pair Pair, err error)
}

// giveUpAfter is how many pairs may fail with no success between them before a run takes the provider to be down.
const giveUpAfter = 5

// Do judges the orders that have no verdict on disk, and saves each as it arrives. It counts the
// outcomes of all the pairs, with those that remain under the empty Choice.
func (r Tournament) Do(ctx context.Context, pairs []Pair) (map[Choice]int, error) {
	for i, pair := range pairs {
		if pair.A.ID > pair.B.ID {
			pairs[i].A, pairs[i].B = pair.B, pair.A
		}
	}
	unlock, err := r.lock(pairs)
	defer unlock()
	if err != nil {
		return nil, err
	}
	records, due := r.recordsOf(pairs)
	r.Started(len(due))

	var (
		workers  errgroup.Group
		mu       sync.Mutex
		failures int
		fatal    error
	)
	stopped := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return fatal != nil || ctx.Err() != nil
	}
	workers.SetLimit(max(r.Concurrency, 1))
	for _, i := range due {
		// Calls under way are paid for, so a failure elsewhere lets them finish.
		workers.Go(func() error {
			if stopped() {
				return nil
			}
			err := r.settle(ctx, pairs[i], records[i])
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				failures = 0
			case errors.Is(err, errUnsaved):
				fatal = err
			// These strike the same pairs every time, and must not keep a second run from the others.
			case errors.Is(err, llm.ErrContextOverflow), errors.Is(err, llm.ErrFiltered), errors.Is(err, errInTheWay):
			default:
				if failures++; failures >= giveUpAfter {
					fatal = fmt.Errorf("stopped after %d failures in a row", giveUpAfter)
				}
			}
			if ctx.Err() == nil {
				r.Judged(pairs[i], err)
			}
			return nil
		})
	}
	_ = workers.Wait() // the workers report through fatal

	outcomes := map[Choice]int{}
	for _, record := range records {
		outcomes[record.Outcome()]++
	}
	return outcomes, errors.Join(fatal, ctx.Err())
}

// recordsOf gives each pair its record so far, and lists the pairs with an order to judge.
func (r Tournament) recordsOf(pairs []Pair) (records []*Record, due []int) {
	stored, _ := LoadRecords(r.Transcripts) // settle reports a damaged record that stands in its way
	known := map[string]*Record{}
	for _, record := range stored {
		known[record.key()] = record
	}
	judge := r.Judge.OfPairs()
	for i, pair := range pairs {
		record := &Record{A: pair.A.ID, B: pair.B.ID, Scenario: pair.Scenario, Judge: judge, Persona: pair.Persona}
		earlier, renamed := known[record.key()], *record
		for _, renamed.Judge = range earlierNames(judge) {
			earlier = cmp.Or(earlier, known[renamed.key()])
		}
		if earlier != nil {
			record, earlier.Judge = earlier, judge
		}
		records = append(records, record)
		if record.Outcome() == "" {
			due = append(due, i)
		}
	}
	return records, due
}

var (
	errUnsaved  = errors.New("a verdict could not be saved")
	errInTheWay = errors.New("its file is left as it is")
)

func (r Tournament) settle(ctx context.Context, pair Pair, record *Record) error {
	if err := record.checkReplaceable(pair.A.Path); err != nil {
		return fmt.Errorf("%w: %w", errInTheWay, err)
	}
	var sides [2]Conversation
	participant := false
	for i, episode := range []Episode{pair.A, pair.B} {
		t, err := transcripts.Read(episode.Path)
		if err != nil {
			return err
		}
		sides[i] = ConversationOf(t)
		participant = participant || t.Study != "" && t.Player.Kind == transcripts.Human
	}
	for len(record.Orders) < 2 {
		verdict, err := r.Judge.Prefer(ctx, pair.Persona, sides[0], sides[1], len(record.Orders) == 1)
		if err != nil {
			return err
		}
		// A reason may quote a study's participant, and would outlast their withdrawal.
		if participant {
			verdict.Reason = ""
		}
		next := *record
		next.Orders = append(next.Orders, verdict)
		if err := next.saveBeside(pair.A.Path); err != nil {
			return fmt.Errorf("%w: %w", errUnsaved, err)
		}
		*record = next
	}
	return nil
}

// lock keeps a second process from paying for the same verdicts, and finds a read-only folder before any call.
func (r Tournament) lock(pairs []Pair) (unlock func(), err error) {
	locks := map[string]*flock.Flock{}
	unlock = func() {
		for _, lock := range locks {
			_ = lock.Close() // the lock ends with the process in any case
		}
	}
	seen := map[string]bool{}
	for _, pair := range pairs {
		folder := folderOf(pair.A.Path)
		if seen[folder] {
			continue
		}
		seen[folder] = true
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return unlock, txt.Explain(folder, err)
		}
		// Two spellings of one folder must share a lock.
		resolved, err := filepath.Abs(folder)
		if err == nil {
			resolved, err = filepath.EvalSymlinks(resolved)
		}
		if err != nil {
			return unlock, txt.Explain(folder, err)
		}
		if locks[resolved] != nil {
			continue
		}
		locks[resolved] = flock.New(filepath.Join(resolved, ".lock-"+digest(r.Judge.OfPairs())))
		if held, err := locks[resolved].TryLock(); err != nil {
			return unlock, txt.Explain(folder, err)
		} else if !held {
			return unlock, fmt.Errorf("another compare with this judge is writing to %s; wait for it to end", folder)
		}
	}
	return unlock, nil
}
