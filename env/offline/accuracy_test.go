package offline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"userbench/env/offline"
	"userbench/env/offline/internal/words"
	"userbench/internal/judge"
	"userbench/internal/testkit"
)

// checkFloor guards against regressions. The lexicon has seen these rows, so they measure nothing else.
func checkFloor(t *testing.T, rows []judge.Row) {
	t.Helper()
	result, err := judge.Audit(t.Context(), offline.New(), rows, 4)
	if err != nil {
		t.Fatal(err)
	}
	if 100*result.Ask.Right < 99*result.Ask.Total || result.Search.Right < result.Search.Total || result.FalseReveals.Count > 1 {
		var table strings.Builder
		_ = result.WriteTable(&table)
		t.Error("below the floor:\n" + table.String())
	}
}

func TestLabelledSets(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl.gz")
	if len(paths) == 0 {
		t.Fatal("testdata has no labelled sets")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			rows, err := judge.ParseRows(path, []byte(words.Unzip(file)))
			if err != nil {
				t.Fatal(err)
			}
			checkFloor(t, rows)
		})
	}
}

func TestSharedDevelopmentSet(t *testing.T) {
	rows, err := judge.ReadRows(testkit.Shared(t, "judge/dev.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	checkFloor(t, rows)
}
