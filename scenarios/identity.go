package scenarios

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
)

// Same reports whether two scenarios play alike. An id is not enough, since other data may use it too.
func (s *Scenario) Same(other *Scenario) bool {
	// DeepEqual is only the quicker way to the usual answer.
	return reflect.DeepEqual(s, other) || s.Digest() == other.Digest()
}

// Digest stands for all that bears on play. Options go in by value, so a file that jq rewrote has the same digest.
// Stored comparisons and revision labels depend on it, so its value for a scenario must never change.
func (s *Scenario) Digest() string {
	content := appendTexts(make([]byte, 0, 4096), s.ID, s.Description)
	for _, part := range s.Parts {
		content = appendTexts(content, string(part.Aspect))
		for _, name := range slices.Sorted(maps.Keys(part.Arguments)) {
			content = appendTexts(content, name, part.Arguments[name])
		}
		for _, preference := range part.Preferences {
			content = appendTexts(content, preference.ID, preference.Category, preference.Text, preference.Cue)
		}
		for _, option := range part.Options {
			content = appendTexts(content, option.ID, string(option.Label))
			content = binary.BigEndian.AppendUint64(content, hashValue(gjson.ParseBytes(option.Fields)))
		}
	}
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}

// SecretsDigest stands for what a player learns by meeting the scenario, which other options do not undo.
// Lists of seen scenarios store it, so its value for a scenario must never change.
func (s *Scenario) SecretsDigest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.Description, s.Preferences())))
}

func appendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(append(out, text...), 0)
	}
	return out
}

// hashValue hashes a JSON value, whatever its spacing, escapes and key order. It allocates nothing,
// since decoding and sorting every option's fields takes a quarter of a report's time.
func hashValue(value gjson.Result) uint64 {
	sum := mix(uint64(value.Type) + 1)
	switch value.Type {
	case gjson.Number:
		sum = mix(sum ^ math.Float64bits(value.Num))
	case gjson.String:
		for i := range len(value.Str) {
			sum = mix(sum ^ uint64(value.Str[i]))
		}
	case gjson.JSON:
		// An array's keys are its indices, so its order does count.
		value.ForEach(func(key, item gjson.Result) bool {
			sum += mix(hashValue(key) ^ mix(hashValue(item)))
			return true
		})
	}
	return sum
}

// mix is SplitMix64's finalizer. Unlike hash/maphash, it gives the same result in every process.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
