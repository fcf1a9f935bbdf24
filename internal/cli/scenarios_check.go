package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/scenarios"
)

func checkCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Find scenarios that cannot be loaded, and labels that contradict a preference",
		Long: `Find scenarios that cannot be loaded, and labels that contradict a preference. Nothing is changed.

Each PATH is a scenario file, a data folder or a clone, and is checked whole unless --envs or
--split narrows it. With no PATH, the selection is checked.`,
		Args: needs("paths that are not empty", 0, -1),
	}
	a.selectionFlags(cmd)
	id := a.scenarioFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) > 0 {
			if cmd.Flags().Changed("data") {
				return misuse(cmd, "name the data once: as a PATH or with --data")
			}
			a.overrides = slices.Insert(a.overrides, 0,
				setup.Override{Key: "scenarios.split", Value: "all"},
				setup.Override{Key: "scenarios.envs", Value: "[]"},
				setup.Override{Key: "scenarios.domain"})
		}
		s, err := a.setup()
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			if _, err := s.Suite(); err != nil {
				return err
			}
			paths = []string{s.Config.Scenarios.Data}
		}
		c := &checker{app: a, seen: s}
		for _, path := range paths {
			one := *s.Config
			one.Scenarios.Data = path
			if err := c.checkSuite(cmd.Context(), setup.New(&one), *id); err != nil {
				return err
			}
		}
		a.say("Checked %s: %d cannot be loaded; %s in %s; %s that no rule decides.",
			txt.Count(c.checked, "scenario"), c.unloadable, txt.Count(c.contradictions, "contradiction"), txt.Count(c.contradicted, "scenario"), txt.Count(c.undecided, "preference"))
		if faults := c.unloadable + c.contradictions; faults > 0 {
			return failed(fmt.Errorf("the check found %s", txt.Count(faults, "fault")))
		}
		return nil
	}
	return cmd
}

type checker struct {
	*app
	seen                                                         *setup.Setup
	checked, unloadable, contradicted, contradictions, undecided int
}

// checkSuite prints the faults that it finds. Its error is about the request.
func (c *checker) checkSuite(ctx context.Context, s *setup.Setup, only string) error {
	suite, err := s.Suite()
	if err != nil {
		return err
	}
	ids, err := c.idsToCheck(s, suite, only)
	if err != nil {
		return err
	}
	reported := map[string]bool{}
	for _, id := range ids {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		scenario, err := suite.Load(id)
		if err == nil {
			if err := c.checkLabels(scenario, s.Config.Scenarios.Catalog); err != nil {
				return err
			}
		} else if !reported[err.Error()] {
			// A fault in the file as a whole is the same for each of its ids.
			reported[err.Error()] = true
			c.cannotLoad(err)
		}
	}
	return nil
}

func (c *checker) idsToCheck(s *setup.Setup, suite *scenarios.Suite, only string) (ids []string, err error) {
	if only != "" {
		everything, listErr := suite.List(scenarios.Selection{Split: "all"})
		if listErr == nil && !slices.ContainsFunc(everything, func(entry scenarios.Entry) bool { return entry.ID == only }) {
			_, err = suite.Load(only)
		}
		return []string{only}, err
	}
	entries, err := suite.List(s.Selection())
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	if err == nil {
		return ids, nil
	}
	_, dataErr := suite.List(scenarios.Selection{Split: "all"})
	if dataErr == nil {
		return nil, err
	}
	// Listing stops at the first scenario whose env it cannot tell, which would hide the faults after it.
	if ids = keysOfFile(s.Config.Scenarios.Data); len(ids) == 0 {
		c.cannotLoad(dataErr)
	}
	return ids, nil
}

// keysOfFile lists the keys of a file that holds one JSON object, and nothing for any other path.
func keysOfFile(path string) (keys []string) {
	const sizeLimit = 256 << 20
	content, err := txt.ReadFile(path, sizeLimit)
	// Unlike gjson, json.Valid limits the nesting.
	if err != nil || !json.Valid(content) {
		return nil
	}
	if object := gjson.ParseBytes(content); object.IsObject() {
		for key := range object.ForEach {
			keys = append(keys, key.Str)
		}
	}
	return keys
}

func (c *checker) cannotLoad(err error) {
	c.checked++
	c.unloadable++
	c.say("%s", err)
}

func (c *checker) checkLabels(s *scenarios.Scenario, catalog []string) error {
	found, undecided, err := scenarios.Contradictions(s, catalog...)
	if err != nil {
		return err
	}
	c.checked++
	c.undecided += undecided
	c.contradictions += len(found)
	if len(found) > 0 {
		c.contradicted++
		c.seen.MarkSeen(s)
	}
	for _, contradiction := range found {
		c.say("%s: %s: %s", s.ID, contradiction.Aspect.Noun(), contradiction.Message)
	}
	return nil
}
