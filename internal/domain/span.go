package domain

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// span is a range of Units that includes both ends.
type span struct{ low, high int }

func within(spans []span, units int) bool {
	for _, s := range spans {
		if s.low <= units && units <= s.high {
			return true
		}
	}
	return false
}

// parseSpans reads ranges such as "3", "2..3" and "..0.5, 8..".
func parseSpans(text string) ([]span, error) {
	if text == "" {
		return nil, nil
	}
	var spans []span
	for item := range strings.SplitSeq(text, ",") {
		lowText, highText, isRange := strings.Cut(item, "..")
		if !isRange {
			highText = lowText
		}
		low, lowOK := parseBound(lowText, math.MinInt32)
		high, highOK := parseBound(highText, math.MaxInt32)
		if !lowOK || !highOK || low > high || strings.Trim(item, ". ") == "" {
			return nil, fmt.Errorf(`%q is not a range; write it like "3", "2..3", "8.." or "..0.5, 8.."`, text)
		}
		spans = append(spans, span{low, high})
	}
	return spans, nil
}

var decimal = regexp.MustCompile(`^([0-9]{1,6})(?:\.([0-9]{1,2}))?$`)

func parseBound(text string, open int) (int, bool) {
	if text = strings.TrimSpace(text); text == "" {
		return open, true
	}
	parts := decimal.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	units, err := strconv.Atoi(parts[1] + (parts[2] + "00")[:2])
	return units, err == nil
}
