package study

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"userbench/env"
	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

// negativeNumber is a point on a scale, and no formula.
var negativeNumber = regexp.MustCompile(`^-\d+$`)

func encodeCSV(rows [][]string) []byte {
	for _, row := range rows {
		for i := range row {
			if !negativeNumber.MatchString(row[i]) {
				row[i] = txt.Cell(row[i])
			}
		}
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer takes every write
	return out.Bytes()
}

func figure(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// scores gives the score of these episodes with and without the exclusion rules. Each is empty if it has
// no episode that a person played, so that a column's mean cannot take in one that the results leave out.
func (r *results) scores(episodes ...*report.Episode) (with, without string) {
	score := func(counts func(*report.Episode) bool) string {
		scored := slices.DeleteFunc(slices.Clone(episodes), func(e *report.Episode) bool {
			return e == nil || !r.isInScore(e) || !counts(e)
		})
		if score := report.Measure(scored).Score; score != nil {
			return figure(*score)
		}
		return ""
	}
	return score(func(e *report.Episode) bool { return e.Standing == report.Scored }),
		score(func(e *report.Episode) bool { return r.unscreened[e.Path] == report.Scored })
}

// only keeps a cell empty unless it was asked for. The column stays, so that scripts read either kind of export.
func only(wanted bool, cell string) string {
	if !wanted {
		return ""
	}
	return cell
}

func (r *results) peopleCSV(identifying bool) []byte {
	rows := [][]string{{"person", "consented", "completed", "completion_code", "episodes_assigned", "episodes_finished", "episodes_by_script",
		"episodes_excluded", "score", "score_without_exclusions", "seconds",
		"gave_consent", "condition", "recruited", "screened_out", "comprehension_tries", "failed_attention"}}
	for _, q := range r.study.Settings.Questions {
		rows[0] = append(rows[0], "answer_"+q.ID)
		if len(q.Expect) > 0 {
			rows[0] = append(rows[0], "passed_"+q.ID)
		}
	}
	for _, who := range r.ledger.People {
		if who.Consented.IsZero() {
			continue
		}
		var finished, scripted, excluded int
		var elapsed time.Duration
		played := r.played(who)
		for _, e := range played {
			if e == nil {
				continue
			}
			elapsed += e.Elapsed
			for count, applies := range map[*int]bool{&finished: isFinished(e), &scripted: e.Player.Kind != transcripts.Human, &excluded: e.Excluded != ""} {
				if applies {
					*count++
				}
			}
		}
		// An empty cell would read as no consent.
		consented := cmp.Or(only(identifying, who.Consented.Format(time.RFC3339)), noTime)
		row := []string{who.Pseudonym, consented,
			strconv.FormatBool(finished == r.study.Settings.People.Episodes), only(identifying, who.Completion)}
		row = append(row, counts(len(played), finished, scripted, excluded)...)
		with, without := r.scores(played...)
		row = append(row, with, without, figure(elapsed.Seconds()), "true", who.Condition, strconv.FormatBool(who.Worker != nil))
		rows = append(rows, append(row, r.responseCells(who, identifying)...))
	}
	return encodeCSV(rows)
}

// responseCells are empty for whatever a person was not asked, or left blank.
func (r *results) responseCells(who *person, identifying bool) []string {
	var answers []string
	attended := false
	for _, q := range r.study.Settings.Questions {
		answer := who.Answers[q.ID]
		if q.Kind == FreeText {
			answer = only(identifying, withoutWorkerID(who, answer))
		}
		answers = append(answers, answer)
		if len(q.Expect) > 0 {
			answers = append(answers, only(wasAsked(who, q), strconv.FormatBool(!q.isFailedBy(who.Answers[q.ID]))))
		}
		attended = attended || q.Check == attentionCheck && wasAsked(who, q)
	}
	return append([]string{
		who.ScreenedOut,
		only(who.ComprehensionTries > 0, strconv.Itoa(who.ComprehensionTries)),
		only(attended, strconv.Itoa(who.FailedAttention)),
	}, answers...)
}

// withoutWorkerID is for a person's own words, since workers are used to giving their id when asked anything.
func withoutWorkerID(who *person, text string) string {
	if who.Worker == nil || who.Worker.ID == "" {
		return text
	}
	return regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(who.Worker.ID)+`\b`).ReplaceAllLiteralString(text, "[worker id]")
}

func (r *results) episodesCSV(identifying bool) []byte {
	rows := [][]string{{"person", "kind", "number", "id", "transcript", "scenario", "env", "tier", "started", "via", "status", "excluded",
		"score", "score_without_exclusions", "turns", "searches", "questions", "seconds", "reason_may_identify",
		"condition", "view", "aids", "pasted_characters", "away_seconds", "pasted_may_identify"}}
	for _, who := range r.ledger.People {
		for i, e := range r.played(who) {
			if e == nil {
				continue
			}
			with, without := r.scores(e)
			id, reason := anonymousID(e.ID), cmp.Or(who.Assigned[i].Reason, new(""))
			if identifying {
				id = e.ID
			}
			row := []string{who.Pseudonym, string(e.Player.Kind), strconv.Itoa(i + 1), id, exportedName(e.Path),
				e.Scenario, e.Env, scenarios.Tier(e.Env), only(identifying, e.Started.Format(time.RFC3339)),
				e.Via, string(e.Status), e.Excluded, with, without}
			row = append(row, counts(len(e.Turns), turnsOf(*e, env.Search), turnsOf(*e, env.Ask))...)
			row = append(row, figure(e.Elapsed.Seconds()), only(identifying, withoutWorkerID(who, *reason)))
			row = append(row, who.Condition, e.Conditions["view"], e.Conditions["aids"])
			conduct, recorded := r.conductIn(who, i+1, e)
			rows = append(rows, append(row,
				only(recorded, strconv.Itoa(conduct.PastedCharacters)), only(recorded, figure(conduct.AwaySeconds)),
				only(identifying, withoutWorkerID(who, strings.Join(conduct.Pasted, " | ")))))
		}
	}
	return encodeCSV(rows)
}
