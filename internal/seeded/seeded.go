// Package seeded derives repeatable random streams from labels.
package seeded

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// New returns the stream that belongs to these labels, the same on every platform.
// Giving each purpose its own stream means that one draw never shifts another.
func New(labels ...any) *rand.Rand {
	key := make([]byte, 0, 64)
	for _, label := range labels {
		key = append(fmt.Append(key, label), 0)
	}
	sum := sha256.Sum256(key)
	source := rand.NewPCG(binary.LittleEndian.Uint64(sum[:8]), binary.LittleEndian.Uint64(sum[8:16]))
	return rand.New(source)
}

// Shuffle reorders items in place.
func Shuffle[T any](r *rand.Rand, items []T) {
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

// Pick returns one of items, which must not be empty.
func Pick[T any](r *rand.Rand, items []T) T {
	return items[r.IntN(len(items))]
}
