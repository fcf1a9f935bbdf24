package training

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"userbench/internal/agent"
	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

// caveatsOf says where an episode's row is not all that its player was sent, or is a risk to train on.
func caveatsOf(e *report.Episode, t *transcripts.Transcript) (caveats []string) {
	add := func(applies bool, caveat string) {
		if applies {
			caveats = append(caveats, caveat)
		}
	}
	model := agent.IsModel(t.Player)
	reprompted := slices.ContainsFunc(t.Turns, func(turn transcripts.Turn) bool { return turn.Reprompts > 0 })
	add(e.Split == "test", "in the test split, so a model trained on this cannot be scored there")
	add(!model, "played by a person, a script, a scaffold or an outside agent; "+
		"the moves stand under eval's prompt, as calls with an empty thought")
	add(agent.IsOracle(t), "played by the oracle, which chose its moves knowing the answers")
	add(model && t.Player.Version != agent.ModelVersion,
		"played under another version of userbench, whose tool may have been worded otherwise")
	add(model && reprompted, "with unusable replies, which are left out as they are from a model's later turns")
	add(t.Spec != nil, "played with --spec; the list of wishes is a separate request, and is left out")
	return caveats
}

// account counts the attempts that are in no row, and the caveats of the rest.
func (p *Plan) account(attempts []*attempt) {
	used := map[*attempt]bool{}
	for _, r := range p.rows {
		for _, a := range r.attempts() {
			used[a] = true
		}
	}
	for _, a := range attempts {
		switch {
		case used[a]:
			for _, caveat := range a.caveats {
				p.caveats[caveat]++
			}
		case !a.reaches(p.options.MinScore):
			p.leftOut[fmt.Sprint("below --min-score ", p.options.MinScore)]++
		default:
			p.leftOut[unpaired]++
		}
	}
}

const unpaired = "in no pair"

// Notes say what is left out and why, and what to know about the rest.
func (p *Plan) Notes() []string {
	return append(counted("left out", p.leftOut), counted("kept", p.caveats)...)
}

// counted puts the commonest first.
func counted(verb string, counts map[string]int) (lines []string) {
	commonest := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, what := range slices.SortedFunc(maps.Keys(counts), commonest) {
		lines = append(lines, fmt.Sprintf("%s %s: %s", verb, txt.Count(counts[what], "episode"), what))
	}
	return lines
}

// Size words the number of rows.
func (p *Plan) Size() string {
	if p.options.As == DPO {
		return txt.Count(len(p.rows), "pair")
	}
	return txt.Count(len(p.rows), "conversation")
}

// Empty is nil if there is a row to write. Otherwise it says how to get one.
func (p *Plan) Empty() error {
	switch {
	case len(p.rows) > 0:
		return nil
	case p.leftOut[unpaired] > 0:
		return errors.New("there is nothing to export: a pair needs two attempts at one scenario, with the same rules, " +
			"traveller and prompt, that differ in a move and in score; run eval with --pass-k, or with a second agent")
	case p.otherSplits > 0:
		return fmt.Errorf("there is nothing to export from the %s split; play it with userbench eval --split %[1]s, "+
			"or add --split all to take the other episodes", p.options.Split)
	}
	return errors.New("there is nothing to export, since every episode was left out for a reason given above")
}
