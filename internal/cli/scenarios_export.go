package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/atomicfile"
	"userbench/internal/english"
	"userbench/scenarios"
)

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the selected scenarios in the published format",
		Long: `Write the selected scenarios in the published format, as DIR/travelgym_data_*.json, one file an env.
--data DIR reads them back.`,
		Args:              needs("one folder to write to", 1, 1),
		ValidArgsFunction: folders,
	}
	a.selectionFlags(cmd)
	id := a.scenarioFlag(cmd)
	force := cmd.Flags().Bool("force", false, "replace files of the same names that hold something else")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.export(cmd.Context(), args[0], *id, *force) }
	return cmd
}

type exportFile struct {
	path      string
	scenarios int
	content   []byte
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
		file := exportFile{path: filepath.Join(dir, "travelgym_data_"+strings.TrimPrefix(env, "travel")+".json"), scenarios: len(ids[env])}
		if file.content, err = exported(ctx, suite, ids[env]); err != nil {
			return err
		}
		// The published data has the same file names.
		if old, err := os.ReadFile(file.path); err == nil && !force && !bytes.Equal(old, file.content) {
			return fmt.Errorf("%s exists and holds something else; choose another folder, or add --force to replace it", file.path)
		}
		prepared = append(prepared, file)
	}
	for _, file := range prepared {
		if err := atomicfile.Write(file.path, file.content, 0o644); err != nil {
			return failed(err)
		}
		a.say("%s: %s", file.path, english.Count(file.scenarios, "scenario"))
	}
	return nil
}

func exported(ctx context.Context, suite *scenarios.Suite, ids []string) ([]byte, error) {
	loaded := make([]*scenarios.Scenario, len(ids))
	for i, id := range ids {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var err error
		if loaded[i], err = suite.Load(id); err != nil {
			return nil, err
		}
	}
	var content bytes.Buffer
	err := scenarios.Export(&content, loaded)
	return content.Bytes(), err
}
