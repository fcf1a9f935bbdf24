package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/txt"
	"userbench/scenarios"
)

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the selected scenarios in the published format",
		Long: `Write the selected scenarios in the published format, as DIR/travelgym_data_*.json, one file an env.
--data DIR reads them back. The files hold the answers, so the scenarios are marked as seen.`,
		Args:              needs("one folder to write to", 1, 1),
		ValidArgsFunction: folders,
	}
	a.selectionFlags(cmd)
	id := a.scenarioFlag(cmd)
	force := cmd.Flags().Bool("force", false, "set aside files of the same names that hold something else, as NAME.N.bak")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), args[0], *id, *force) }
	return cmd
}

type exportFile struct {
	path      string
	scenarios []*scenarios.Scenario
	content   []byte
	// taken is set if the path holds something else.
	taken bool
}

// export prepares every file before it writes any, so that bad input leaves the folder as it was.
func (a *app) export(ctx context.Context, dir, id string, force bool) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; name a folder", dir)
	}
	suite, entries, err := a.selected(id)
	if err != nil {
		return err
	}
	var envs []string
	ids := map[string][]string{}
	for _, entry := range entries {
		if ids[entry.Env] == nil {
			envs = append(envs, entry.Env)
		}
		ids[entry.Env] = append(ids[entry.Env], entry.ID)
	}
	var prepared []exportFile
	for _, env := range envs {
		file := exportFile{path: filepath.Join(dir, "travelgym_data_"+strings.TrimPrefix(env, "travel")+".json")}
		if file.scenarios, file.content, err = exported(ctx, suite, ids[env]); err != nil {
			return err
		}
		// The published data has the same file names.
		if file.taken = holdsOther(file.path, file.content); file.taken && !force {
			return fmt.Errorf("%s exists and holds something else; choose another folder, or add --force to set it aside", file.path)
		}
		prepared = append(prepared, file)
	}
	d := a.bareSetup()
	for _, file := range prepared {
		if file.taken {
			kept, err := setAside(file.path)
			if err != nil {
				return failed(err)
			}
			a.warn("kept the earlier file as " + kept)
		}
		if err := txt.ReplaceFile(file.path, file.content, 0o644); err != nil {
			return failed(err)
		}
		d.MarkSeen(file.scenarios...)
		a.say("%s: %s", file.path, txt.Count(len(file.scenarios), "scenario"))
	}
	return nil
}

// holdsOther is also true of a file that cannot be read.
func holdsOther(path string, content []byte) bool {
	if _, err := os.Lstat(path); err != nil {
		return false
	}
	old, err := txt.ReadRaw(path, int64(len(content)))
	return err != nil || !bytes.Equal(old, content)
}

// setAside renames a file to a name that is free.
func setAside(path string) (string, error) {
	for number := 1; ; number++ {
		kept := fmt.Sprintf("%s.%d.bak", path, number)
		if _, err := os.Lstat(kept); err != nil {
			return kept, os.Rename(path, kept)
		}
	}
}

func exported(ctx context.Context, suite *scenarios.Suite, ids []string) ([]*scenarios.Scenario, []byte, error) {
	loaded := make([]*scenarios.Scenario, len(ids))
	for i, id := range ids {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		var err error
		if loaded[i], err = suite.Load(id); err != nil {
			return nil, nil, err
		}
	}
	var content bytes.Buffer
	err := scenarios.Export(&content, loaded)
	return loaded, content.Bytes(), err
}
