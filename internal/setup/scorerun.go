package setup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

// RunLength is the number of episodes in a score run, and the fewest that get an interval.
const RunLength = 5

const runsFolder = "score-runs"

var runTiers = [RunLength]string{"easy", "easy", "medium", "medium", "hard"}

func runPlace(number int) string { return fmt.Sprintf("Episode %d of %d", number, RunLength) }

// scoreRun is a player's latest run on one suite, as it is kept in runsFolder.
type scoreRun struct {
	Terms runTerms `json:"terms"`
	// Episodes are the ids of those dealt so far.
	Episodes []string `json:"episodes"`
	// Reported is set once the result has been given. Only then can another run begin.
	Reported bool `json:"reported"`

	path string
}

// runTerms are the settings that a run began with. They hold to its end, so that its episodes can be averaged.
type runTerms struct {
	Seed      int64               `json:"seed"`
	Rules     env.Settings        `json:"rules"`
	Play      PlayConfig          `json:"play"`
	Modes     ModesConfig         `json:"modes"`
	User      string              `json:"user"`
	Selection scenarios.Selection `json:"selection"`
}

func (s *Setup) runTerms() runTerms {
	c := s.Config
	return runTerms{Seed: c.Seed, Rules: c.Rules, Play: c.Play, Modes: c.Modes, User: c.User.Name, Selection: s.Selection()}
}

// under is the setup with a run's terms in place of the configured ones.
func (s *Setup) under(terms runTerms) *Setup {
	if reflect.DeepEqual(terms, s.runTerms()) {
		return s
	}
	s.warn("this score run keeps the settings that it began with; the new ones apply from the next run")
	c := *s.Config
	c.Seed, c.Rules, c.Play, c.Modes, c.User.Name = terms.Seed, terms.Rules, terms.Play, terms.Modes, terms.User
	c.Scenarios.Envs, c.Scenarios.Split = terms.Selection.Envs, terms.Selection.Split
	return &Setup{
		Config: &c, Suite: s.Suite, Script: s.Script, Warn: s.warn,
		StateDir: s.StateDir, OwnDir: s.OwnDir, Attended: s.Attended,
	}
}

// ScoreRun gives what is due in the player's score run: the episode that they left, the next one, or the result.
// The call after the result begins a new run.
func (s *Setup) ScoreRun(ctx context.Context, via string) (Sitting, error) {
	run, err := s.currentRun()
	if err != nil {
		return Sitting{}, err
	}
	played, err := s.transcriptsOf(run)
	if err != nil {
		return Sitting{}, err
	}
	if last := len(played) - 1; last >= 0 && played[last].Status() != transcripts.Finished {
		episode, err := s.Resume(s.episodePath(run.Episodes[last]))
		if err != nil {
			return Sitting{}, err
		}
		if len(played[last].Turns) > 0 || episode.Transcript().Excluded == "" {
			return Sitting{Episode: episode, Number: len(played)}, nil
		}
		// Its scenario was shown before the first turn, so there is no bad start to dodge.
		if err := episode.Close(); err != nil {
			return Sitting{}, err
		}
		run.Episodes = run.Episodes[:last]
	}
	if len(run.Episodes) < RunLength {
		return s.under(run.Terms).dealInto(run, via)
	}
	result, err := s.resultOf(ctx, played)
	if err != nil {
		return Sitting{}, err
	}
	run.Reported = true
	return Sitting{Result: result}, run.save()
}

// RunProgress counts the finished episodes of the player's score run, if one is under way.
func (s *Setup) RunProgress() (finished int, underWay bool) {
	if _, err := os.Stat(s.runsDir()); err != nil {
		return 0, false
	}
	run, err := s.currentRun()
	if err != nil {
		return 0, false
	}
	played, _ := s.transcriptsOf(run) // ScoreRun says what is wrong
	for _, t := range played {
		if t.Status() == transcripts.Finished {
			finished++
		}
	}
	return finished, len(run.Episodes) > 0
}

func (s *Setup) dealInto(run *scoreRun, via string) (Sitting, error) {
	id, err := s.nextUnmet(len(run.Episodes))
	if err != nil {
		return Sitting{}, err
	}
	episode, err := s.Play(id, via)
	if err != nil {
		return Sitting{}, err
	}
	run.Episodes = append(run.Episodes, episode.Transcript().ID)
	if err := run.save(); err != nil {
		return Sitting{}, errors.Join(err, episode.Close())
	}
	return Sitting{Episode: episode, Number: len(run.Episodes)}, nil
}

// nextUnmet chooses the scenario that follows those dealt: one of the tier that is due, if the selection has any left.
func (s *Setup) nextUnmet(dealt int) (string, error) {
	suite, err := s.Suite()
	if err != nil {
		return "", err
	}
	met, err := s.historyOf(s.Config.Play.Player)
	if err != nil {
		return "", err
	}
	var unmet []scenarios.Entry
	for entry, err := range suite.Deal(s.Selection()) {
		if err != nil {
			return "", err
		}
		if met.times(entry.ID) == 0 {
			unmet = append(unmet, entry)
		}
	}
	if needed := RunLength - dealt; len(unmet) < needed {
		return "", fmt.Errorf("a score run needs %s that you have not met, and this selection has %d; "+
			"choose other --envs, another --split or other --data", txt.Count(needed, "scenario"), len(unmet))
	}
	// Play and Watch deal from the front, where they would spoil an episode that was left.
	slices.Reverse(unmet)
	due := slices.IndexFunc(unmet, func(entry scenarios.Entry) bool { return scenarios.Tier(entry.Env) == runTiers[dealt] })
	return unmet[max(due, 0)].ID, nil
}

// currentRun is the configured player's run on the configured suite, which has no episodes if it has yet to begin.
func (s *Setup) currentRun() (*scoreRun, error) {
	suite, err := s.Suite()
	if err != nil {
		return nil, err
	}
	id, err := s.ScenarioAfter("")
	if err != nil {
		return nil, err
	}
	first, err := suite.Load(id)
	if err != nil {
		return nil, err
	}
	return s.readRun(s.forPerson().Player, first.Suite)
}

func (s *Setup) readRun(player transcripts.Actor, suite string) (*scoreRun, error) {
	owner := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", player.Kind, player.Name, suite))
	path := filepath.Join(s.runsDir(), fmt.Sprintf("%.8x.json", owner))
	run := &scoreRun{path: path}
	text, err := txt.ReadFile(path, sizeLimit)
	if err == nil {
		err = json.Unmarshal(text, run)
	}
	if err == nil && len(run.Episodes) > RunLength {
		err = errors.New("it lists too many episodes")
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && run.Reported:
		return &scoreRun{Terms: s.runTerms(), path: path}, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read the score run (%w); delete %s to give it up", err, path)
	}
	return run, nil
}

func (r *scoreRun) save() error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.path), 0o755); err != nil {
		return txt.Explain(r.path, err)
	}
	return txt.ReplaceFile(r.path, text, 0o644)
}

func (s *Setup) transcriptsOf(run *scoreRun) ([]*transcripts.Transcript, error) {
	var played []*transcripts.Transcript
	for i, id := range run.Episodes {
		t, err := transcripts.Read(s.episodePath(id))
		if err != nil {
			return nil, fmt.Errorf("cannot read episode %d of the score run (%w); put it back, or delete %s to give the run up",
				i+1, err, run.path)
		}
		played = append(played, t)
	}
	return played, nil
}

// numberInRun is 0 for an episode that is in no run under way, or in another player's.
func (s *Setup) numberInRun(header transcripts.Header) int {
	run, err := s.readRun(s.forPerson().Player, header.Scenario.Suite)
	if err != nil {
		return 0
	}
	return slices.Index(run.Episodes, header.ID) + 1
}
