package study

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"userbench/internal/runner"
	"userbench/internal/setup"
	"userbench/internal/txt"
)

// previewID keeps a preview's transcripts from passing for the study's.
const previewID = "preview"

// PreviewIn returns a scratch copy of the study, with its design and scenarios and nobody in it, and a function that
// erases the copy. Nothing done in it reaches the study. Everyone gets the named condition, or if none, each in turn.
func (s *Study) PreviewIn(condition string) (preview *Study, eraseCopy func() error, err error) {
	settings := s.Settings
	if condition != "" {
		if settings.Conditions, err = onlyCondition(settings.Conditions, condition); err != nil {
			return nil, nil, err
		}
	}
	p, err := s.plan()
	if err != nil {
		return nil, nil, err
	}
	user, err := s.sameTraveller(p)
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "userbench-preview-")
	if err != nil {
		return nil, nil, notWritten(err)
	}
	// The copy is frozen from the start, so it never reads study.toml, whose paths lead from the study's folder.
	frozen := *p
	frozen.ID, frozen.Frozen, frozen.Program, frozen.Traveller = previewID, s.time(), runner.ProgramVersion(), user.Actor
	frozen.Task, frozen.Tasks = p.wording(settings)
	// A new Setup has no StateDir, and so marks no scenario as seen.
	preview = &Study{
		Dir: dir, Settings: settings, Setup: setup.New(s.Setup.Config),
		now: s.now, suite: s.suite, user: s.user, frozen: &frozen,
	}
	preview.Setup.Warn = s.Setup.Warn
	return preview, func() error { return erase(dir) }, nil
}

func onlyCondition(conditions []Condition, name string) ([]Condition, error) {
	var names []string
	for _, c := range conditions {
		if strings.EqualFold(c.Name, strings.TrimSpace(name)) {
			return []Condition{c}, nil
		}
		names = append(names, c.Name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the study has no conditions, so leave out the condition %.60q", name)
	}
	slices.Sort(names)
	return nil, fmt.Errorf("the study has no condition %.60q; it has %s", name, txt.List(names))
}
