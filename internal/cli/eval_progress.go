package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"userbench/internal/batch"
	"userbench/internal/setup"
	"userbench/internal/txt"
	"userbench/transcripts"
	"userbench/tui"
)

const (
	progressInterval  = 5 * time.Second
	mostScoresInALine = 4
)

// note prints progress, which stays off stdout.
func (e *eval) note(text string) { fmt.Fprintln(e.stderr, txt.Line(text)) }

// describe prints the effective settings.
func (e *eval) describe(c *setup.Config, plan batch.Plan, b *batch.Batch) {
	row := func(name, value string) { fmt.Fprintf(e.stderr, "%-10s %s\n", name, txt.Line(value)) }
	// each gives a setting once, or all its values if the sweep changes it.
	each := func(separator string, value func(*batch.Run) string) string {
		var values []string
		for _, run := range b.Runs {
			if text := value(run); !slices.Contains(values, text) {
				values = append(values, text)
			}
		}
		return strings.Join(values, separator)
	}
	row("Agent", each("; ", func(r *batch.Run) string { return actorWithSetup(r.Agent) }))
	row("Traveller", each("; ", func(r *batch.Run) string { return actorWithSetup(r.User) }))
	row("Scenarios", e.selectionText(c, plan, b.Runs[0].Suite))
	var rules []string
	for field := range reflect.TypeOf(c.Rules).Fields() {
		rules = append(rules, field.Tag.Get("toml")+"="+each(",", func(r *batch.Run) string {
			return fmt.Sprint(reflect.ValueOf(r.Rules).FieldByIndex(field.Index))
		}))
	}
	heading := "Rules"
	for pair := range slices.Chunk(rules, 2) {
		row(heading, strings.Join(pair, " "))
		heading = ""
	}
	work := fmt.Sprintf("%s each, seed %s, concurrency %d", txt.Count(plan.Attempts, "attempt"),
		each(",", func(r *batch.Run) string { return fmt.Sprint(r.Seed) }), plan.Concurrency)
	if plan.TokenBudget > 0 {
		work += fmt.Sprintf(", token budget %d", plan.TokenBudget)
	}
	row("Episodes", fmt.Sprintf("%d: %s", b.Progress().Total, work))
	for _, run := range b.Runs {
		row("Folder", strings.TrimSpace(run.Dir+" "+run.Label))
	}
	const mostSiblings = 3
	siblings := b.Siblings()
	for _, sibling := range siblings[:min(len(siblings), mostSiblings)] {
		row("Other run", sibling.Dir+": "+cmp.Or(strings.Join(sibling.Differences, "; "), "the same settings, under another name"))
	}
}

func actorWithSetup(actor transcripts.Actor) string {
	return fmt.Sprintf("%s (%s)", actor.Name, strings.TrimSpace("version "+actor.Version+" "+actor.Setup))
}

func (e *eval) selectionText(c *setup.Config, plan batch.Plan, suite string) string {
	parts := []string{fmt.Sprintf("%d from %s", len(plan.Scenarios), strings.TrimSpace(suite+" "+c.Scenarios.Data))}
	if *e.scenario != "" {
		return parts[0] + ", " + plan.Scenarios[0].ID
	}
	if plan.Study != "" {
		parts = append(parts, "study "+plan.Study)
	} else {
		parts = append(parts, cmp.Or(strings.Join(c.Scenarios.Envs, " "), "every env"))
	}
	if plan.Scenarios[0].Split != "" {
		parts = append(parts, "split "+c.Scenarios.Split)
	}
	if c.Eval.Limit > 0 {
		parts = append(parts, fmt.Sprint("limit ", c.Eval.Limit))
	}
	if e.shard.count > 0 {
		parts = append(parts, "shard "+e.shard.String())
	}
	return strings.Join(parts, ", ")
}

// follow plays the batch under the dashboard or with progress lines, and returns why it stopped early.
func (e *eval) follow(ctx context.Context, s *setup.Setup, b *batch.Batch) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	screen := e.hasScreen() && !e.plain
	if screen {
		defer e.warnings.hold()()
	}
	var stopped error
	over := make(chan struct{})
	go func() {
		defer close(over)
		stopped = b.Play(ctx)
	}()
	if screen {
		err := tui.Dashboard(ctx, s, b, over)
		cancel()
		<-over
		return cmp.Or(err, stopped)
	}
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			e.note(progressLine(b))
		case <-over:
			e.note(progressLine(b))
			return stopped
		}
	}
}

func progressLine(b *batch.Batch) string {
	p := b.Progress()
	done := fmt.Sprintf("%d/%d finished", p.Finished, p.Total)
	if p.Earlier > 0 {
		done += fmt.Sprintf(" (%d earlier)", p.Earlier)
	}
	parts := []string{done, txt.Count(p.Errors, "error"), p.Tokens()}
	if len(p.Active) > 0 {
		for _, score := range p.Scores {
			if score.Mean != nil && len(p.Scores) <= mostScoresInALine {
				parts = append(parts, strings.TrimSpace(score.Point+" score "+score.String()))
			}
		}
		parts = append(parts, underWay(p.Active), p.TimeLeft())
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// underWay counts turns too, since a slow model can go many minutes without finishing an episode.
func underWay(episodes []batch.ActiveEpisode) string {
	turns := 0
	for _, e := range episodes {
		turns += e.Turns
	}
	return fmt.Sprintf("%d under way with %s played", len(episodes), txt.Count(turns, "turn"))
}

// warnings prints each warning once, however many episodes or sweep points raise it.
type warnings struct {
	print func(string)

	mu      sync.Mutex
	seen    []string
	printed int
	held    bool
}

func (w *warnings) add(text string) {
	const most = 100
	w.change(func() {
		if len(w.seen) < most && !slices.Contains(w.seen, text) {
			w.seen = append(w.seen, text)
		}
	})
}

// hold keeps warnings back while a screen is up.
func (w *warnings) hold() (release func()) {
	w.change(func() { w.held = true })
	return func() { w.change(func() { w.held = false }) }
}

func (w *warnings) change(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
	for ; !w.held && w.printed < len(w.seen); w.printed++ {
		w.print(w.seen[w.printed])
	}
}
