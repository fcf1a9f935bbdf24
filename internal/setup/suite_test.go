package setup

import (
	"path/filepath"
	"testing"
)

func TestDomainOfTellsNamesFromFolders(t *testing.T) {
	for _, c := range []struct{ file, merged, want string }{
		{file: `scenarios.domain = "Office"`, merged: filepath.Join("lab", "Office"), want: "office"},
		{file: `scenarios.domain = "./office"`, merged: "office", want: filepath.FromSlash("./office")},
		{file: `scenarios.domain = "garden"`, merged: filepath.Join("lab", "garden"), want: filepath.Join("lab", "garden")},
		{file: `seed = 1`, merged: "office", want: "office"},
	} {
		if got := DomainOf([]byte(c.file), c.merged); got != c.want {
			t.Errorf("%s: got %q; want %q", c.file, got, c.want)
		}
	}
}
