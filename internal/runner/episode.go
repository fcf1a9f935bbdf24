// Package runner plays and records episodes, the same way for every kind of player.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"userbench/env"
	"userbench/internal/llm"
	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

// User is a simulated user, with the identity that transcripts record for it.
type User struct {
	env.User
	Actor transcripts.Actor
	// Catalog has the files of preferences that a specification may also name, if the scenario carries no domain.
	Catalog []string
	// With returns the user in a persona, or rating its experience. It is nil for one that can do neither.
	With func(transcripts.Modes) (User, error)
	// Rate judges the turn that follows the transcript's. A user that With returned for that mode has it.
	Rate func(context.Context, *transcripts.Transcript, env.Event) (transcripts.Experience, error)
}

// Episode is a game and its transcript, kept in step. It is safe for concurrent use,
// and a slow Step does not hold up a Snapshot or a Note.
type Episode struct {
	path string
	user User

	stepping sync.Mutex
	game     *env.Env

	mu       sync.Mutex
	log      transcripts.Transcript
	recorder *transcripts.Recorder
	prompted time.Time
}

// NewID returns an episode id that sorts by time and says nothing about the scenario.
func NewID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
}

// Start begins an episode and records it at path, or nowhere if path is empty. The caller gives the
// header's scenario, settings, seed, player and view; Start fills in the rest.
func Start(path string, header transcripts.Header, user User) (*Episode, error) {
	user, err := user.Under(header.Modes)
	if err != nil {
		return nil, err
	}
	game, err := env.New(header.Scenario, header.Settings, user)
	if err != nil {
		return nil, err
	}
	if header.ID == "" {
		header.ID = NewID()
	}
	header.View = cmp.Or(header.View, transcripts.Blind)
	header.Instructions = env.Instructions(header.Scenario, header.Settings)
	header.Program = ProgramVersion()
	header.Started = now()
	header.User = user.Actor
	header.Opening = game.Reset(header.Seed)
	e := &Episode{path: path, user: user, game: game, log: transcripts.Transcript{Header: header}, prompted: time.Now()}
	if path != "" {
		if e.recorder, err = transcripts.Create(path, header); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Resume takes up a recorded episode where it stopped. users supplies the simulated user that it was played with.
func Resume(path string, users func(transcripts.Header) (User, error)) (*Episode, error) {
	recorder, log, err := transcripts.Reopen(path)
	if err != nil {
		return nil, err
	}
	e := &Episode{path: path, log: *log, recorder: recorder, prompted: time.Now()}
	if err := e.resume(users); err != nil {
		return nil, errors.Join(err, recorder.Close())
	}
	return e, nil
}

func (e *Episode) resume(users func(transcripts.Header) (User, error)) (err error) {
	finished := e.log.Status() == transcripts.Finished
	if !finished {
		if e.user, err = users(e.log.Header); err != nil {
			return err
		}
		if e.user, err = e.user.Under(e.log.Modes); err != nil {
			return err
		}
	}
	if e.game, err = e.log.Restore(e.user); err != nil {
		return fmt.Errorf("%s cannot be resumed: %w; restore the file from a copy", e.path, err)
	}
	if finished {
		return e.endIfOver()
	}
	return e.record(transcripts.Resume{After: len(e.log.Turns), At: now(), Program: ProgramVersion(), User: e.user.Actor})
}

// Move is a player's step, with what the transcript keeps about how it was made.
type Move struct {
	env.Action
	// By is who made it. The zero value means the episode's own player.
	By transcripts.Actor
	// These are an agent's; transcripts.Turn explains them.
	Thought   string
	Reprompts int
	Salvaged  bool
	Memory    json.RawMessage
	Grid      []transcripts.Grid

	usage *transcripts.Usage
}

// Step plays a turn and puts it on disk. If it returns an error, the turn was not used.
func (e *Episode) Step(ctx context.Context, move Move) error {
	e.stepping.Lock()
	defer e.stepping.Unlock()
	// The rules do not know of a forfeit, or of a traveller who left.
	if e.Done() || e.Transcript().AwaitsSpec() {
		return env.ErrDone
	}
	submitted := time.Now()
	metered, tokens := llm.StartMeter(ctx)
	event, err := e.game.Step(metered, move.Action)
	var experience *transcripts.Experience
	if err == nil {
		experience, err = e.rate(metered, event)
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if err != nil {
		// Waiting for a reply that never came is not thinking.
		e.prompted = e.prompted.Add(time.Since(submitted))
		return e.fail(ctx, err, move.usage, tokens.Total())
	}
	turn := transcripts.Turn{
		Event:   event,
		At:      now(),
		ThinkMS: max(0, submitted.Sub(e.prompted).Milliseconds()),
		ReplyMS: time.Since(submitted).Milliseconds(),

		Experience: experience,
		Thought:    move.Thought,
		Reprompts:  move.Reprompts,
		Salvaged:   move.Salvaged,
		Memory:     move.Memory,
		Grid:       move.Grid,
		AgentUsage: move.usage,
		UserUsage:  tokens.Total(),
	}
	by := cmp.Or(move.By, e.log.Player)
	turn.By = transcripts.Actor{Kind: by.Kind, Name: by.Name}
	if err := e.record(turn.Sealed()); err != nil {
		return errors.Join(err, e.rewind())
	}
	e.prompted = time.Now()
	// The last turn already says that the episode is over, and Resume adds a missing end.
	_ = e.endIfOver()
	return nil
}

// rewind takes back a step that could not be saved.
func (e *Episode) rewind() error {
	game, err := e.log.Restore(e.user)
	if err == nil {
		e.game = game
	}
	return err
}

// fail records an error that was not the player's doing, and returns it. A timeout is one; cancelling is not.
func (e *Episode) fail(ctx context.Context, cause error, agent, user *transcripts.Usage) error {
	if errors.Is(cause, env.ErrBadAction) || errors.Is(cause, env.ErrDone) || errors.Is(ctx.Err(), context.Canceled) {
		return cause
	}
	return errors.Join(cause, e.record(transcripts.Failure{
		After:      len(e.log.Turns),
		At:         now(),
		Message:    cause.Error(),
		AgentUsage: agent,
		UserUsage:  user,
	}))
}

func (e *Episode) endIfOver() error {
	if e.log.End != nil || e.log.Status() != transcripts.Finished {
		return nil
	}
	return e.record(transcripts.End{At: now(), Score: e.log.Score()})
}

// Note saves something the player wrote down, under an aspect or none.
func (e *Episode) Note(aspect scenarios.Aspect, text string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.record(transcripts.Note{After: len(e.log.Turns), Aspect: aspect, Text: text})
}

// Exclude keeps the episode out of baselines.
func (e *Episode) Exclude(reason string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.record(transcripts.Exclusion{After: len(e.log.Turns), Reason: reason})
}

// ToggleMark gives an option a mark, or clears it if the option has that mark already.
func (e *Episode) ToggleMark(option, mark string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, earlier := range slices.Backward(e.log.Marks) {
		if earlier.Option == option {
			if earlier.Mark == mark {
				mark = ""
			}
			break
		}
	}
	return e.record(transcripts.Mark{After: len(e.log.Turns), Option: option, Mark: mark})
}

func (e *Episode) record(record transcripts.Record) error {
	if e.path != "" {
		if e.recorder == nil {
			return fmt.Errorf("%s: %w", e.path, fs.ErrClosed)
		}
		if err := e.recorder.Append(record); err != nil {
			return err
		}
	}
	return e.log.Add(record)
}

// Snapshot shows the episode to an audience.
func (e *Episode) Snapshot(audience view.Audience) *view.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	return view.Of(&e.log, audience)
}

// Latest shows only the last turn and no options, which is much quicker than a Snapshot.
func (e *Episode) Latest(audience view.Audience) *view.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	return view.Latest(&e.log, audience)
}

// PlayerAudience is the audience of the episode's own player, who is debriefed at the end.
func (e *Episode) PlayerAudience() view.Audience {
	return view.Audience{View: e.log.View, Debrief: true}
}

// Transcript returns the records so far, hidden state included. It is not for players.
func (e *Episode) Transcript() *transcripts.Transcript {
	e.mu.Lock()
	defer e.mu.Unlock()
	return new(e.log)
}

// SkipSync stops flushing each record, for runs that a power cut would only make repeat some turns.
func (e *Episode) SkipSync() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.recorder != nil {
		e.recorder.SkipSync = true
	}
}

// Done reports whether the episode is over.
func (e *Episode) Done() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.log.Status() == transcripts.Finished
}

// Path is the transcript's file, or empty if the episode is not recorded.
func (e *Episode) Path() string { return e.path }

// Close releases the transcript. An unfinished episode can be resumed.
func (e *Episode) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	recorder := e.recorder
	if recorder == nil {
		return nil
	}
	e.recorder = nil
	return recorder.Close()
}
