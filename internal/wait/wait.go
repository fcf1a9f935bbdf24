// Package wait sleeps in a way that can be interrupted.
package wait

import (
	"context"
	"time"
)

// For returns the context's error if it ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
