package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"userbench/env"
	"userbench/env/offline"
	"userbench/internal/domain"
	"userbench/internal/modes"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

func domainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "domain", Short: "Start and check a domain of your own"}
	cmd.AddCommand(&cobra.Command{
		Use:               "init DIR",
		Short:             "Write a small working domain to make your own",
		Args:              needs("one folder to write to", 1, 1),
		ValidArgsFunction: folders,
		RunE:              func(_ *cobra.Command, args []string) error { return a.initDomain(args[0]) },
	}, &cobra.Command{
		Use:   "check DIR",
		Short: "Name each fault of a domain, with its file, line and fix",
		Long: `Name each fault of a domain, with its file, line and fix. Nothing is changed.

DIR may also be a shipped domain's name. For a sound domain, check prints the ceiling of its test split.`,
		Args:              needs("one folder, or a shipped domain's name", 1, 1),
		ValidArgsFunction: folders,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.checkDomain(cmd.Context(), args[0]) },
	})
	return cmd
}

// shadowedFolder is the path of a domain that has a shipped one's name in the working folder, or empty.
func shadowedFolder(name string) string {
	if _, err := os.Stat(filepath.Join(name, "domain.toml")); err != nil || !setup.IsShippedDomain(name) {
		return ""
	}
	return "." + string(filepath.Separator) + name
}

func (a *app) initDomain(dir string) error {
	path, err := domain.WriteStarter(dir)
	if errors.Is(err, domain.ErrOccupied) {
		return err
	} else if err != nil {
		return failed(err)
	}
	word := setup.ShellWord(cmp.Or(shadowedFolder(dir), dir))
	a.say("Wrote %s. Edit it, and then run:", path)
	a.say("  userbench domain check %s", word)
	a.say("  userbench play --domain %s", word)
	return nil
}

func (a *app) checkDomain(ctx context.Context, dir string) error {
	dir = cmp.Or(shadowedFolder(dir), dir)
	d, err := domain.Open(dir)
	if err != nil && !isFolder(dir) {
		return err
	}
	if err == nil {
		_, wordingFault := view.ParseWording(d.Words[view.WordingFile])
		err = errors.Join(d.Audit(), offline.Check(d), modes.CheckWords(d), wordingFault)
	}
	var floors selectionFloors
	if err == nil {
		floors, err = testSplitFloors(ctx, dir)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		faults := strings.Split(err.Error(), "\n")
		for _, fault := range faults {
			a.say("%s", fault)
		}
		return failed(fmt.Errorf("the check found %s", txt.Count(len(faults), "fault")))
	}
	a.say("The domain %s is sound: %s and %s.", d.Name, txt.Count(len(d.Parts), "part"), txt.Count(len(d.Preferences), "preference"))
	a.sayFloors(floors)
	return nil
}

func testSplitFloors(ctx context.Context, dir string) (selectionFloors, error) {
	suite, err := scenarios.Generate(scenarios.Recipe{Domain: dir})
	if err != nil {
		return selectionFloors{}, err
	}
	entries, err := suite.List(scenarios.Selection{})
	if err != nil {
		return selectionFloors{}, err
	}
	return selection{suite: suite, entries: entries, rules: env.DefaultSettings()}.floors(ctx)
}
