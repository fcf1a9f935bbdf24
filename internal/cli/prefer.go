package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"userbench/internal/judge"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

func preferCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prefer LEFT RIGHT CHOICE",
		Short: "Say which of two episodes served the traveller better, as in the side-by-side replay",
		Long: `Say which of two episodes served the traveller better, as in the side-by-side replay.

CHOICE is left, right or neither, or clear to take back what you said. The transcripts never change.`,
		Args:              needs("two transcripts, and left, right, neither or clear", 3, 3),
		ValidArgsFunction: files("jsonl"),
		RunE:              func(_ *cobra.Command, args []string) error { return a.prefer(args[:2], args[2]) },
	}
	a.settings(cmd, setting{name: "player", key: "play.player", usage: "record the preference under this `NAME`", complete: words()})
	return cmd
}

func (a *app) prefer(paths []string, word string) error {
	word = strings.ToLower(strings.TrimSpace(word))
	choice, known := map[string]judge.Choice{"left": judge.A, "right": judge.B, "neither": judge.Neither, "clear": ""}[word]
	if !known {
		return fmt.Errorf("%.60q is not a choice; use left, right, neither or clear", word)
	}
	d, err := a.setup()
	if err != nil {
		return err
	}
	var sides [2]judge.Side
	for i, path := range paths {
		sides[i].Path = path
		if sides[i].Transcript, err = transcripts.Read(path); err != nil {
			return err
		}
	}
	ballot, err := judge.NewBallot(d.Config.Play.Player, sides[0], sides[1])
	if err != nil {
		return fmt.Errorf("%s and %s: %w", paths[0], paths[1], err)
	}
	if err := ballot.Put(choice); err != nil {
		return failed(err)
	}
	if choice == "" {
		a.say("%s now has no preference on this pair.", d.Config.Play.Player)
	} else {
		a.say("%s prefers: %s. Saved in %s.", d.Config.Play.Player, word, ballot.Path())
	}
	return nil
}

// exportPreferences stops at a damaged label, since a file of labels with some missing would mislead.
func (a *app) exportPreferences(paths []string) error {
	found, err := transcripts.Find(paths...)
	if err != nil {
		return err
	}
	records, faults := judge.LoadRecords(found)
	if len(faults) > 0 {
		return faults[0].Err
	}
	var labels []*judge.Record
	scenarioOf := map[string]*scenarios.Scenario{}
	conversations := map[string]*judge.Conversation{}
	for _, record := range records {
		if record.Judge.Kind == transcripts.Human {
			labels, conversations[record.A], conversations[record.B] = append(labels, record), nil, nil
		}
	}
	for i := 0; i < len(found) && len(labels) > 0; i++ {
		t, err := transcripts.Read(found[i])
		if err != nil {
			a.warn("skipped " + err.Error())
		} else if _, wanted := conversations[t.ID]; wanted && t.Status() == transcripts.Finished {
			conversations[t.ID], scenarioOf[t.ID] = new(judge.ConversationOf(t)), t.Scenario
		}
	}
	d, written := a.bareSetup(), 0
	for _, label := range labels {
		row := judge.PairRow{Kind: judge.PairKind, Scenario: label.Scenario, A: conversations[label.A], B: conversations[label.B], Want: label.Prefers}
		if row.A == nil || row.B == nil {
			continue
		}
		d.MarkSeen(scenarioOf[label.A])
		if label.Persona != nil {
			row.Persona = judge.FacetsOf(label.Persona)
		}
		if err := txt.WriteJSON(a.stdout, row); err != nil {
			return failed(err)
		}
		written++
	}
	switch {
	case written == 0:
		return fmt.Errorf("nobody has said which they prefer of two episodes in %s; use replay FILE FILE, or review prefer", strings.Join(paths, " or "))
	case written < len(labels):
		a.warn(fmt.Sprintf("left out %d of %d preferences, whose episodes are not both in these paths", len(labels)-written, len(labels)))
	}
	return nil
}
