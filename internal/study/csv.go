package study

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"time"

	"userbench/env"
	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

func encodeCSV(rows [][]string) []byte {
	// No figure here is negative, so every cell can be treated as text.
	for _, row := range rows {
		for i := range row {
			row[i] = txt.Cell(row[i])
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
		"episodes_excluded", "score", "score_without_exclusions", "seconds"}}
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
		row := []string{who.Pseudonym, only(identifying, who.Consented.Format(time.RFC3339)),
			strconv.FormatBool(finished == r.study.Settings.People.Episodes), only(identifying, who.Completion)}
		row = append(row, counts(len(played), finished, scripted, excluded)...)
		with, without := r.scores(played...)
		rows = append(rows, append(row, with, without, figure(elapsed.Seconds())))
	}
	return encodeCSV(rows)
}

func (r *results) episodesCSV(identifying bool) []byte {
	rows := [][]string{{"person", "kind", "number", "id", "transcript", "scenario", "env", "tier", "started", "via", "status", "excluded",
		"score", "score_without_exclusions", "turns", "searches", "questions", "seconds", "reason_may_identify"}}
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
			rows = append(rows, append(row, figure(e.Elapsed.Seconds()), only(identifying, *reason)))
		}
	}
	return encodeCSV(rows)
}
