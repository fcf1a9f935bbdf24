package serve

import (
	"fmt"
	"slices"

	"userbench/internal/study"
)

// stageKey names a stage in the forms that are drawn for it, as in "episode-2".
func stageKey(stage study.Stage) string {
	switch {
	case stage.Form != nil:
		return fmt.Sprintf("%s-%d", stage.Form.When, stage.Form.Try)
	case stage.Number > 0:
		return fmt.Sprintf("%s-%d", stage.Step, stage.Number)
	}
	return string(stage.Step)
}

// milestone is a part of the path, as the progress indicator shows it.
type milestone struct {
	Name          string
	Done, Current bool
}

// milestones is empty at a stage from which the path does not go on.
func milestones(settings study.Settings, stage study.Stage) []milestone {
	if stage.Step == "" || stage.Step == study.ScreenedOut || stage.Declined {
		return nil
	}
	asks := func(when study.When) bool {
		return slices.ContainsFunc(settings.Questions, func(q study.Question) bool { return q.When == when })
	}
	var path []milestone
	passed := true
	add := func(name string, exists, current bool) {
		if passed = passed && !current; exists {
			path = append(path, milestone{Name: name, Done: passed, Current: current})
		}
	}
	episodes := "Episodes"
	playing := stage.Step == study.Episode || stage.Step == study.Reason
	if playing {
		episodes = stage.Label()
	}
	add("Consent", true, stage.Step == study.Consent)
	add("Questions", asks(study.Before), answering(stage, study.Before))
	add("Instructions", true, stage.Step == study.Instructions || answering(stage, study.Comprehension))
	add("Practice", settings.People.Practice > 0, stage.Step == study.Practice)
	add(episodes, true, playing)
	add("Last questions", asks(study.After), answering(stage, study.After))
	add("Finish", true, stage.Step == study.Finished)
	return path
}

func answering(stage study.Stage, when study.When) bool {
	return stage.Form != nil && stage.Form.When == when
}

// instructed reports whether someone at this stage has been shown the instructions, and may still need them.
func instructed(stage study.Stage) bool {
	early := []study.Step{"", study.Consent, study.Instructions, study.ScreenedOut}
	return !slices.Contains(early, stage.Step) && !answering(stage, study.Before)
}
