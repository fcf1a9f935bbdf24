// Package doctor checks what a run would use, and estimates what it would spend, without starting it.
package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"userbench/internal/batch"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

// Patient is a run as a command planned it, with whatever went wrong in the planning.
type Patient struct {
	Sources setup.Sources
	// Setup is nil if the config did not load, and ConfigErr says why.
	Setup     *setup.Setup
	ConfigErr error
	// Plan has no scenarios after a PlanErr, and may have no points.
	Plan    batch.Plan
	PlanErr error
	// Selection words the plan's scenarios, given their suite's name.
	Selection func(suite string) string
	// Study is the folder of the study whose settings Setup has, and Swept has each swept key's values.
	Study string
	Swept map[string][]string
	// Exports is a further folder that the run would write to, or empty.
	Exports string

	// Terminal is nil if there is none to draw on.
	Terminal    *os.File
	AllSettings bool
	// Wait is the longest that one model may take over one prompt.
	Wait time.Duration
	// Progress hears what is being waited for, from any goroutine.
	Progress func(string)
}

// Status is how a check came out. Only a Fault would stop or spoil the run.
type Status string

// The statuses of a Check.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Fault   Status = "fault"
	Skipped Status = "skipped"
)

// Check is one finding. The Detail of a Fault ends with its fix.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Seconds and Usage are those of the call to a model, if the check made one.
	Seconds float64            `json:"seconds,omitempty"`
	Usage   *transcripts.Usage `json:"usage,omitempty"`
}

// Report holds no key, and nothing that a terminal would obey.
type Report struct {
	Faults   int       `json:"faults"`
	Files    []string  `json:"config_files"`
	Settings []Setting `json:"settings"`
	Checks   []Check   `json:"checks"`
	// Estimate is nil if the run could not be planned.
	Estimate *Estimate `json:"estimate"`
}

type exam struct {
	Patient
	report  Report
	secrets secrets
}

// Examine runs every check that the faults before it allow. Its only error is that ctx ended.
func Examine(ctx context.Context, p Patient) (*Report, error) {
	x := &exam{Patient: p, secrets: secretsOf(p)}
	x.checkConfig()
	if p.Setup == nil {
		x.add("run", Skipped, "the data, the folders and the models are checked once the config loads")
		x.checkTerminal()
		return &x.report, nil
	}
	if len(x.Plan.Points) == 0 {
		x.Plan.Points = []batch.Point{{Setup: p.Setup}}
	}
	planned := x.checkData()
	x.checkFolders()
	x.checkTerminal()
	if !planned {
		// The models can still be tried, on a built-in scenario.
		x.Plan.Suite, x.Plan.Scenarios = spareScenario()
	}
	left := slices.Repeat([][]scenarios.Entry{slices.Repeat(x.Plan.Scenarios, max(x.Plan.Attempts, 1))}, len(x.Plan.Points))
	preview, runErr := batch.Preview{Left: left}, error(nil)
	if planned {
		preview, runErr = x.preview(ctx, preview)
	}
	seats := x.rehearse(ctx, preview.Left)
	for _, s := range seats {
		x.checkSeat(ctx, s)
	}
	if planned {
		x.checkRun(preview, runErr)
		x.estimate(seats, preview, runErr == nil)
	}
	return &x.report, ctx.Err()
}

func (x *exam) add(name string, status Status, detail string) {
	x.record(Check{Name: name, Status: status, Detail: detail})
}

// record leaves out a finding that has been made already, as one missing key is by a seat and by the run.
func (x *exam) record(c Check) {
	c.Detail = x.secrets.hide(c.Detail)
	repeats := func(earlier Check) bool { return c.Status != OK && strings.HasSuffix(earlier.Detail, c.Detail) }
	if slices.ContainsFunc(x.report.Checks, repeats) {
		return
	}
	if c.Usage != nil {
		c.Usage.Models, c.Usage.Fingerprints = x.secrets.hideAll(c.Usage.Models), x.secrets.hideAll(c.Usage.Fingerprints)
	}
	if c.Status == Fault {
		x.report.Faults++
	}
	x.report.Checks = append(x.report.Checks, c)
}

// checkData opens every scenario of the plan, and reports whether there is a run to estimate.
func (x *exam) checkData() bool {
	if x.PlanErr != nil {
		x.add("data", Fault, x.PlanErr.Error())
		return false
	}
	if len(x.Plan.Scenarios) == 0 {
		x.add("data", Warning, "this shard has no scenarios; use fewer shards")
		return false
	}
	var suite string
	var sound []scenarios.Entry
	var broken []error
	for _, entry := range x.Plan.Scenarios {
		if scenario, err := x.Plan.Suite.Load(entry.ID); err != nil {
			broken = append(broken, err)
		} else {
			sound, suite = append(sound, entry), scenario.Suite
		}
	}
	if len(broken) == 0 {
		x.add("data", OK, "the scenarios open: "+x.Selection(suite))
		return true
	}
	x.add("data", Fault, fmt.Sprintf("%d of %s cannot be opened, and the first says: %v",
		len(broken), txt.Count(len(x.Plan.Scenarios), "scenario"), broken[0]))
	x.Plan.Scenarios = sound
	return len(sound) > 0
}

func spareScenario() (batch.Source, []scenarios.Entry) {
	suite, err := scenarios.Generate(scenarios.Recipe{})
	if err != nil {
		panic(err) // it is built in
	}
	entries, _ := suite.List(scenarios.Selection{Split: "test"})
	return suite, entries[:1]
}

// preview gives fresh if the run cannot be set up, since its folder is then unknown.
func (x *exam) preview(ctx context.Context, fresh batch.Preview) (batch.Preview, error) {
	x.Plan.Warn = func(text string) { x.add("run", Warning, text) }
	b, err := batch.New(x.Plan)
	if err != nil {
		return fresh, err
	}
	preview := b.Preview(ctx)
	total := txt.Count(len(x.Plan.Points)*len(x.Plan.Scenarios)*x.Plan.Attempts, "episode")
	where := b.Runs[0].Dir
	if len(b.Runs) > 1 {
		where = txt.Count(len(b.Runs), "run")
	}
	if len(preview.Problems) == 0 {
		x.add("run", OK, fmt.Sprintf("%d of %s finished in %s", preview.Finished, total, where))
	}
	return preview, nil
}

func (x *exam) checkRun(preview batch.Preview, err error) {
	const mostNamed = 5
	if err != nil {
		x.add("run", Fault, withoutRole(err))
	}
	for _, problem := range preview.Problems[:min(len(preview.Problems), mostNamed)] {
		x.add("run", Fault, problem.Error())
	}
	if more := len(preview.Problems) - mostNamed; more > 0 {
		x.add("run", Fault, txt.Count(more, "more transcript")+" cannot be used; mend those above, and run this again")
	}
}
