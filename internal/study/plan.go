package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/scenarios"
	"userbench/transcripts"
)

// plan is frozen.json: all that decides results. Until someone consents, each process draws it for itself.
type plan struct {
	stamp
	// ID is what transcripts name the study by.
	ID        string                     `json:"id"`
	Frozen    time.Time                  `json:"frozen"`
	Program   string                     `json:"program"`
	Design    map[string]json.RawMessage `json:"design"`
	Traveller transcripts.Actor          `json:"traveller"`
	// Task is the task as a model is told it.
	Task string `json:"task"`
	// Tasks has the task under each condition's rules, by the condition's name.
	Tasks map[string]string `json:"tasks,omitempty"`
	// Selection counts the scenarios that the sample was drawn from, by tier.
	Selection map[string]int        `json:"selection"`
	Scenarios []*scenarios.Scenario `json:"scenarios"`
	Practice  []*scenarios.Scenario `json:"practice"`
}

func (p *plan) scenario(id string) *scenarios.Scenario {
	if i := slices.IndexFunc(p.Scenarios, func(s *scenarios.Scenario) bool { return s.ID == id }); i >= 0 {
		return p.Scenarios[i]
	}
	return nil
}

// instructions are what people read under these settings, which may be one condition's.
func (p *plan) instructions(settings Settings) string {
	return strings.TrimSpace(settings.Text.Instructions + "\n\n" + cmp.Or(p.Tasks[settings.condition], p.Task))
}

// wording gives the task as this program words it, for the study and for each of its conditions.
func (p *plan) wording(settings Settings) (task string, tasks map[string]string) {
	tasks = map[string]string{}
	for _, c := range settings.Conditions {
		tasks[c.Name] = env.Instructions(p.Scenarios[0], settings.Under(c.Name).Rules)
	}
	return env.Instructions(p.Scenarios[0], settings.Rules), tasks
}

// name gives a plan its id. The folder's salt keeps a pilot apart from a main study of the same design.
func (p *plan) name(salt string) {
	design, _ := json.Marshal(p.Design) // it was decoded from JSON
	p.ID = fmt.Sprintf("%.4x", sha256.Sum256(append(design, salt...)))
}

// plan is the frozen plan, or else the one that the settings would give.
func (s *Study) plan() (*plan, error) {
	if p, err := s.readFrozen(); p != nil || err != nil {
		return p, err
	}
	s.drawing.Lock()
	defer s.drawing.Unlock()
	if s.drawn == nil {
		drawn, err := s.drawPlan()
		if err != nil {
			return nil, err
		}
		s.drawn = drawn
	}
	// The caller may name and freeze its copy.
	return new(*s.drawn), nil
}

func (s *Study) drawPlan() (*plan, error) {
	p := &plan{stamp: currentStamp, Design: s.Settings.design()}
	suite, err := s.suite()
	if err == nil {
		err = p.draw(suite, s.Settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path(settingsFile), err)
	}
	p.Task, p.Tasks = p.wording(s.Settings)
	return p, nil
}

// readFrozen returns nil while nobody has consented.
func (s *Study) readFrozen() (*plan, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.path(frozenFile)
	if s.frozen != nil {
		return s.frozen, nil
	}
	// The folder is looked for first, since it is made after the file.
	if played := exists(s.path(episodesFolder)); !exists(path) {
		if played {
			return nil, fmt.Errorf("%s is missing, though people have played; restore it from a copy", path)
		}
		return nil, nil
	}
	p := &plan{}
	if err := readJSON(path, p); err != nil {
		return nil, err
	}
	if lines := changes(p.Design, s.Settings.design()); len(lines) > 0 {
		return nil, fmt.Errorf("%s was changed after the first person consented, and results from before and after could not be pooled. It had:\n  %s\nPut that back, or make a new study with userbench study init",
			s.path(settingsFile), strings.Join(lines, "\n  "))
	}
	if err := p.validate(s.Settings); err != nil {
		return nil, damaged(path, err)
	}
	s.frozen = p
	return p, nil
}

func (p *plan) validate(settings Settings) error {
	if p.ID == "" || len(p.Design) == 0 || len(p.Scenarios) < settings.People.Episodes || len(p.Practice) != settings.People.Practice {
		return errors.New("it lacks its id, its design or some of its scenarios")
	}
	for _, scenario := range slices.Concat(p.Scenarios, p.Practice) {
		if scenario == nil || len(scenario.Parts) == 0 {
			return errors.New("a scenario is empty")
		}
	}
	return nil
}

// freeze needs the books locked.
func (s *Study) freeze(l *ledger) error {
	p, err := s.plan()
	if err != nil || !p.Frozen.IsZero() {
		return err
	}
	// A server may have been waiting for hours with settings that the researcher has since replaced.
	current, err := readSettings(s.Dir)
	if err != nil {
		return err
	}
	if len(changes(p.Design, current.design())) > 0 {
		return fmt.Errorf("%s was changed after this program started; start it again", s.path(settingsFile))
	}
	user, err := s.traveller(p)
	if err != nil {
		return err
	}
	p.name(l.Salt)
	p.Frozen = s.time()
	p.Program = runner.ProgramVersion()
	p.Traveller = user.Actor
	return writeJSON(s.path(frozenFile), p)
}

// traveller returns the simulated user. It is recorded as it was frozen, so a confirmed move leaves the episodes one group.
func (s *Study) traveller(p *plan) (runner.User, error) {
	user, err := s.sameTraveller(p)
	if err != nil || p.Frozen.IsZero() {
		return user, err
	}
	if err := s.checkServer(p, user.Actor.Endpoint); err != nil {
		return runner.User{}, err
	}
	user.Actor = p.Traveller
	return user, nil
}

// sameTraveller refuses if an upgrade or the config has changed what players would meet. The server may differ.
func (s *Study) sameTraveller(p *plan) (runner.User, error) {
	if task, tasks := p.wording(s.Settings); p.Task != task || !maps.Equal(p.Tasks, tasks) {
		return runner.User{}, fmt.Errorf("this userbench words the task differently from the one that the study began with; use userbench %s, or make a new study with userbench study init", p.Program)
	}
	user, err := s.user()
	frozen := p.Traveller
	frozen.Endpoint = user.Actor.Endpoint
	if err != nil || p.Frozen.IsZero() || user.Actor == frozen {
		return user, err
	}
	fix := "use userbench " + p.Program
	if frozen.Kind == transcripts.Model {
		fix += " with the prompts and provider options that it began with"
	}
	return runner.User{}, fmt.Errorf("the study began with the traveller %s and would go on with %s, which could change its results; "+
		"%s, or make a new study with userbench study init", describeActor(p.Traveller), describeActor(user.Actor), fix)
}

func describeActor(a transcripts.Actor) string {
	return fmt.Sprintf("%s (%s)", a.Name, strings.TrimSpace("version "+a.Version+" "+a.Setup))
}

func (s *Study) time() time.Time { return s.now().UTC().Truncate(time.Second) }
