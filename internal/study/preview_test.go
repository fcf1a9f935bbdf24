package study

import (
	"maps"
	"os"
	"testing"
)

func TestAPreviewLeavesTheStudyAsItWas(t *testing.T) {
	s := newStudy(t, recruitingStudy+"[[conditions]]\nname = \"plain\"\n[[conditions]]\nname = \"shown\"\nview = \"open\"")
	s.Setup.StateDir = t.TempDir()
	for _, state := range []string{"unfrozen", "frozen"} {
		before := contents(s.Dir)
		preview, eraseCopy, err := s.PreviewIn("Shown")
		check(err)
		session, _ := enrol(preview)
		played := must(session.Play("screen", false)).Transcript()
		if own := must(s.plan()).scenario(played.Scenario.ID); own == nil || !own.Same(played.Scenario) || played.View != "open" {
			t.Errorf("%s: the preview played %s in the view %s", state, played.Scenario.ID, played.View)
		}
		finish(t, session, true, true)
		finish(t, session, true, true)
		if step := must(session.Stage()).Step; step != Finished {
			t.Errorf("%s: the preview ended at %s", state, step)
		}
		check(session.Close())
		check(eraseCopy())
		if exists(preview.Dir) || !maps.Equal(before, contents(s.Dir)) || len(must(os.ReadDir(s.Setup.StateDir))) > 0 {
			t.Errorf("%s: the preview left something behind", state)
		}
		counted, _ := enrol(s)
		check(counted.Close())
	}
	_, _, err := s.PreviewIn("other")
	wantError(t, err, "plain", "shown")
}
