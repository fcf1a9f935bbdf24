package cli

import "userbench/internal/batch"

// table prints where the results are.
func (e *eval) table(b *batch.Batch) error {
	for _, run := range b.Runs {
		e.say("%s", run.Dir)
	}
	return e.unsaid
}
