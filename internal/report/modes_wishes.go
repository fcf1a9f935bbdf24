package report

import (
	"slices"

	"userbench/env"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Findings are the figures of the question budget, --history and --spec. One that does not apply is nil.
type Findings struct {
	// OverBudget is the share of messages that came after the question budget, in the episodes that had one.
	OverBudget *float64 `json:"over_budget_rate,omitempty"`
	// KnownQuestions counts the messages that hit a preference that the history had hinted at, and KnownShare is their share of all.
	KnownQuestions *int     `json:"known_questions,omitempty"`
	KnownShare     *float64 `json:"known_question_rate,omitempty"`
	Precision      *float64 `json:"spec_precision,omitempty"`
	Recall         *float64 `json:"spec_recall,omitempty"`
	// Lenient counts the matches whose value could not be checked.
	Lenient *int `json:"spec_lenient,omitempty"`
	// NoList counts the episodes in which no list was handed in, and Unlisted their aspects that scored 0.
	NoList   *int `json:"no_list,omitempty"`
	Unlisted *int `json:"missed_with_no_list,omitempty"`
	// NotFoundOut and PickedBadly split the other aspects that scored 0, by whether the list states all their preferences.
	NotFoundOut *int `json:"did_not_find_out,omitempty"`
	PickedBadly *int `json:"knew_but_picked_badly,omitempty"`
}

// findings is what a report keeps of a transcript's history and specification.
type findings struct {
	history, spec, noList bool
	// known counts the questions that went to what the history had told.
	known  int
	wishes []transcripts.Wish
}

func findingsOf(t *transcripts.Transcript) findings {
	f := findings{history: t.Modes.History != nil, spec: t.Modes.Spec, noList: true}
	for i := range t.Turns {
		f.known += oneIf(t.Turns[i].Outcome == env.Hit && t.Modes.History.Hints(t.Turns[i].Revealed))
	}
	if t.Spec != nil {
		// Transcripts from before endpoints were recorded hold an empty list where a model gave none.
		gaveNone := len(t.Spec.Wishes) == 0 && t.Player.Kind == transcripts.Model && t.Player.Endpoint == ""
		f.noList = t.Spec.Missing || gaveNone
		for _, wish := range t.Spec.Wishes {
			f.wishes = append(f.wishes, transcripts.Wish{Aspect: wish.Aspect, Matches: wish.Matches, Lenient: wish.Lenient})
		}
	}
	return f
}

// measureFindings pools over episodes, as the elicited rates do. No list counts against recall, or giving none would pay.
func measureFindings(episodes []*Episode, whole bool) Findings {
	var late, known, precision, recall, lenient, knew mean
	var history, picks bool
	var noList, unlisted int
	for _, e := range episodes {
		for _, turn := range e.Turns {
			known.n += float64(oneIf(turn.Choice == env.Ask && e.findings.history))
			if turn.Choice == env.Ask && e.Conditions["max_questions"] != "" {
				late.count(turn.Outcome == env.OverBudget)
			}
		}
		if whole && e.findings.history {
			history = true
			known.sum += float64(e.findings.known)
		}
		if !e.findings.spec {
			continue
		}
		picks = picks || len(e.Aspects) > 0
		noList += oneIf(e.findings.noList)
		for _, preference := range e.Preferences {
			recall.count(preference.Specified)
		}
		for _, wish := range e.findings.wishes {
			if whole || slices.ContainsFunc(e.Aspects, func(a AspectResult) bool { return a.Aspect == scenarios.Aspect(wish.Aspect) }) {
				precision.count(wish.Matches != "")
				lenient.count(wish.Lenient)
			}
		}
		for _, aspect := range e.Aspects {
			if aspect.Score == 0 && e.findings.noList {
				unlisted++
			} else if aspect.Score == 0 {
				knew.count(!slices.ContainsFunc(e.Preferences, func(p PreferenceResult) bool { return p.Aspect == aspect.Aspect && !p.Specified }))
			}
		}
	}
	f := Findings{
		OverBudget: late.value(),
		KnownShare: known.value(),
		Precision:  precision.value(),
		Recall:     recall.value(),
		Lenient:    positive(int(lenient.sum)),
		NoList:     positive(noList),
		Unlisted:   positive(unlisted),
	}
	if history {
		f.KnownQuestions = new(int(known.sum))
	}
	if picks {
		f.NotFoundOut, f.PickedBadly = new(int(knew.n-knew.sum)), new(int(knew.sum))
	}
	return f
}

func (r *Report) findingsTables() []Table {
	specs := r.groupTable("Specification",
		column{"Precision", func(g *Group) string { return percent(g.Precision) }},
		column{"Recall", func(g *Group) string { return percent(g.Recall) }},
		column{"Lenient", func(g *Group) string { return figure("%d", g.Lenient) }},
		column{"No list", func(g *Group) string { return figure("%d", g.NoList) }},
	)
	if slices.Contains(specs.Head, "Lenient") {
		specs.Notes = []string{"Lenient counts the wishes that were taken as right although their value could not be checked."}
	}
	if slices.Contains(specs.Head, "No list") {
		specs.Notes = append(specs.Notes, "No list counts the episodes in which none was handed in. They recall nothing.")
	}
	return []Table{
		r.groupTable("Questions on what the history had told",
			column{"Count", func(g *Group) string { return figure("%d", g.KnownQuestions) }},
			column{"Share", func(g *Group) string { return percent(g.KnownShare) }},
		),
		specs,
		r.groupTable("Aspects not picked correctly",
			column{"Did not find out", func(g *Group) string { return figure("%d", g.NotFoundOut) }},
			column{"Knew, but picked badly", func(g *Group) string { return figure("%d", g.PickedBadly) }},
			column{"No list", func(g *Group) string { return figure("%d", g.Unlisted) }},
		),
	}
}
