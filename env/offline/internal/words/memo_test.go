package words

import (
	"strconv"
	"strings"
	"testing"
)

func TestMemoReadsOnceAndStaysSmall(t *testing.T) {
	var memo Memo[string]
	reads := 0
	get := func(key string) {
		t.Helper()
		if got := memo.Get(key, func() string { reads++; return key + "!" }); got != key+"!" {
			t.Fatalf("%q reads as %q", key, got)
		}
	}
	for i := range 3 * memoEntries {
		get(strconv.Itoa(i))
		get(strconv.Itoa(i))
	}
	long := strings.Repeat("x", memoKeyBytes+1)
	get(long)
	if _, kept := memo.readings[long]; kept || reads != 3*memoEntries+1 || len(memo.readings) > memoEntries {
		t.Errorf("%d reads, %d entries, long key kept: %v", reads, len(memo.readings), kept)
	}
}
