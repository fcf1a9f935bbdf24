package study

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const bonusLimit = 1_000_000

// Flags other than the exclusion rules' names.
const (
	// stoppedByFault marks someone whose last step failed on the study's side.
	stoppedByFault = "stopped_by_fault"
	lostTranscript = "lost_transcript"
	playedByScript = "played_by_script"
)

// Payments sorts the recruited workers by how far they got. It is the only output that holds their ids.
type Payments struct {
	// FullBonus is what a mean score of 1 earns.
	FullBonus   float64   `json:"full_bonus"`
	Approve     []Payment `json:"approve"`
	ScreenedOut []Payment `json:"screened_out"`
	Declined    []Payment `json:"declined"`
	Unfinished  []Payment `json:"unfinished"`
	NotBegun    []Payment `json:"not_begun"`
}

// Payment is one worker. It has no pseudonym, so that a saved list does not join a worker to published data by name.
type Payment struct {
	Worker         string `json:"worker"`
	Episodes       int    `json:"episodes_finished"`
	CompletionCode string `json:"completion_code,omitempty"`
	// Score is the mean of their finished episodes, without the exclusion rules, or nil if they have none.
	Score *float64 `json:"score"`
	// Bonus is 0 for everyone who has not finished.
	Bonus float64 `json:"bonus"`
	// Flags are for the researcher to judge, and change no amount.
	Flags []string `json:"flags"`
}

// Payments reads and verifies every transcript, as Status does. fullBonus is what a mean score of 1 earns.
func (s *Study) Payments(ctx context.Context, fullBonus float64) (*Payments, error) {
	if math.IsNaN(fullBonus) || fullBonus < 0 || fullBonus > bonusLimit {
		return nil, fmt.Errorf("the bonus is %v; it must be from 0 to %d", fullBonus, bonusLimit)
	}
	r, err := s.currentResults(ctx)
	if err != nil {
		return nil, err
	}
	none := []Payment{}
	all := &Payments{FullBonus: fullBonus, Approve: none, ScreenedOut: none, Declined: none, Unfinished: none, NotBegun: none}
	for _, who := range r.ledger.workers() {
		payment, list := r.payment(who), &all.Unfinished
		switch {
		case who.Declined:
			list = &all.Declined
		case who.Consented.IsZero():
			list = &all.NotBegun
		case who.ScreenedOut != "":
			list, payment.Flags = &all.ScreenedOut, append(payment.Flags, who.ScreenedOut)
		case s.hasFinished(who):
			list, payment.Bonus = &all.Approve, bonusFor(payment.Score, fullBonus)
		}
		*list = append(*list, payment)
	}
	return all, nil
}

// workers has each worker once, by id, since the ledger's order would match them to their pseudonyms.
func (l *ledger) workers() (workers []*person) {
	for _, p := range l.People {
		if p.Worker != nil && (!p.Consented.IsZero() || l.worker(p.Worker.ID) == p) {
			workers = append(workers, p)
		}
	}
	slices.SortFunc(workers, func(a, b *person) int { return strings.Compare(a.Worker.ID, b.Worker.ID) })
	return workers
}

// hasFinished is also true of someone who did everything, and whose last page never loaded.
func (s *Study) hasFinished(who *person) bool {
	if who.Completion != "" {
		return true
	}
	// advance changes the person, whom other readers share.
	who = new(*who)
	who.Assigned = slices.Clone(who.Assigned)
	stage, _, err := s.advance(who)
	return err == nil && stage.Step == Finished
}

// payment leaves a lost transcript out of the mean, since a zero would charge the worker for the study's fault.
func (r *results) payment(who *person) Payment {
	payment := Payment{Worker: who.Worker.ID, CompletionCode: who.Completion, Flags: []string{}}
	var finished []*report.Episode
	for i, e := range r.played(who) {
		switch {
		case isFinished(e):
			payment.Episodes++
			finished = append(finished, e)
			if e.Player.Kind != transcripts.Human {
				payment.Flags = append(payment.Flags, playedByScript)
			}
			if e.Excluded != "" && e.Excluded != didNotFinish {
				payment.Flags = append(payment.Flags, e.Excluded)
			}
		case who.Assigned[i].Finished:
			payment.Episodes++
			payment.Flags = append(payment.Flags, lostTranscript)
		}
	}
	for _, name := range r.study.begunFiles(r.folder, who) {
		if e := r.records[name]; e == nil && who.Completion == "" || e != nil && e.Status == transcripts.Errored {
			payment.Flags = append(payment.Flags, stoppedByFault)
		}
	}
	slices.Sort(payment.Flags)
	payment.Score, payment.Flags = report.Measure(finished).Score, slices.Compact(payment.Flags)
	return payment
}

// bonusFor rounds to the cent, with a half in the worker's favour. Someone whose every transcript was lost gets it all.
func bonusFor(score *float64, full float64) float64 {
	const floatError = 1e-6
	if score != nil {
		full *= *score
	}
	return math.Round(full*100+floatError) / 100
}

// WriteBonuses writes a line of id,amount for each worker to approve who has earned a cent or more.
func (p *Payments) WriteBonuses(w io.Writer) error {
	var rows [][]string
	for _, payment := range p.Approve {
		if payment.Bonus > 0 {
			rows = append(rows, []string{payment.Worker, fmt.Sprintf("%.2f", payment.Bonus)})
		}
	}
	_, err := w.Write(encodeCSV(rows))
	return err
}

// WriteApproved writes the id of each worker to approve on a line of its own.
func (p *Payments) WriteApproved(w io.Writer) error {
	var rows [][]string
	for _, payment := range p.Approve {
		rows = append(rows, []string{payment.Worker})
	}
	_, err := w.Write(encodeCSV(rows))
	return err
}

// Cautions name what the researcher should look at before pasting a bare list.
func (p *Payments) Cautions() (cautions []string) {
	for _, payment := range p.Approve {
		if len(payment.Flags) > 0 {
			cautions = append(cautions, payment.Worker+" finished and is to be paid, but is flagged: "+strings.Join(payment.Flags, ", "))
		}
	}
	for _, payment := range p.Unfinished {
		if slices.Contains(payment.Flags, stoppedByFault) {
			cautions = append(cautions, payment.Worker+" was stopped by a fault on the study's side; let them finish, or pay them by hand")
		}
	}
	return cautions
}

// WriteTable writes a table for each kind of worker. It never shortens an id.
func (p *Payments) WriteTable(w io.Writer) error {
	total := 0.0
	for _, payment := range p.Approve {
		total += payment.Bonus
	}
	page := fmt.Sprintf("%s to approve, with bonuses of %.2f in all.\n", txt.Count(len(p.Approve), "worker"), total) +
		paymentTable("Approve", p.Approve) +
		paymentTable("Screened out", p.ScreenedOut) +
		paymentTable("Declined", p.Declined) +
		paymentTable("Not finished", p.Unfinished) +
		paymentTable("Opened the link, and has not consented", p.NotBegun)
	_, err := io.WriteString(w, page)
	return err
}

func paymentTable(title string, payments []Payment) string {
	if len(payments) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\nWorker\tEpisodes\tScore\tBonus\tCompletion code\tFlags\n", title)
	for _, p := range payments {
		score := "-"
		if p.Score != nil {
			score = fmt.Sprintf("%.3f", *p.Score)
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%.2f\t%s\t%s\n", txt.Line(p.Worker), p.Episodes, score, p.Bonus,
			cmp.Or(p.CompletionCode, "-"), cmp.Or(strings.Join(p.Flags, ", "), "-"))
	}
	_ = table.Flush() // a builder takes every write
	return text.String()
}
