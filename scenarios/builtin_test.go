package scenarios

import (
	"testing"
)

func builtinScenarios(t testing.TB, selection Selection, paths ...string) []*Scenario {
	t.Helper()
	suite, err := Builtin(paths...)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := suite.List(selection)
	if err != nil {
		t.Fatal(err)
	}
	all := make([]*Scenario, len(entries))
	for i, entry := range entries {
		if all[i], err = suite.Load(entry.ID); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func TestBuiltinTestSplitIsPlayable(t *testing.T) {
	all := builtinScenarios(t, Selection{})
	if len(all) != 471 {
		t.Errorf("the test split has %d scenarios, want 471", len(all))
	}
	for _, s := range all {
		if err := s.Validate(); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkBuiltinTestSplit(b *testing.B) {
	for b.Loop() {
		builtinScenarios(b, Selection{})
	}
}
