package report

import (
	"crypto/sha256"
	"encoding/hex"
)

// shortDigest ends each text with a zero byte. Published labels depend on its value.
func shortDigest(texts ...string) string {
	digest := sha256.New()
	for _, text := range texts {
		digest.Write([]byte(text + "\x00"))
	}
	return hex.EncodeToString(digest.Sum(nil)[:4])
}
