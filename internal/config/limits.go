package config

import (
	"bytes"
	"fmt"
	"regexp"
)

// The TOML parser's time and memory grow with the square of the nesting, and with the number of keys
// times their full length. These limits bound both before it runs.
const (
	nestingMarkLimit = 2000
	keyCountLimit    = 5000
	keyLengthLimit   = 500
)

var errLongKey = fmt.Errorf("over the limit of %d bytes for a key, counting the tables that hold it", keyLengthLimit)

// token is a string, a comment, a mark of structure or a bare word. A string need not be closed, so one pass is enough.
var token = regexp.MustCompile(`^\s*?(?:"""(?s:\\.|.)*?(?:"{3,5}|$)|'''(?s:.*?)(?:'{3,5}|$)|"(?:\\.|[^"\n])*"?|'[^'\n]*'?` +
	`|#.*|[\[\]{}=,]|\n\s*|[^\s"'#\[\]{}=,]+)`)

func checkLimits(text []byte) error {
	if bytes.Count(text, []byte("."))+bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > nestingMarkLimit {
		return fmt.Errorf("over the limit of %d dots and opening brackets", nestingMarkLimit)
	}
	var (
		keys, words int   // words is the length of what was read since the last mark
		table, key  int   // the lengths of the last [header], and of the last key with its tables
		open        []int // for each open bracket, the length of the key that it belongs to
		inValue     bool
	)
	for found := token.Find(text); found != nil; found = token.Find(text) {
		text = text[len(found):]
		found = bytes.TrimLeft(found, " \t\r\f")
		switch found[0] {
		case '#':
		case '=':
			if keys, key, inValue = keys+1, table+words, true; len(open) > 0 {
				key = open[len(open)-1] + words
			}
		case '[', '{':
			open = append(open, key)
		case ']', '}':
			if !inValue && words > 0 {
				table, key = words, words
			} else if inValue && len(open) > 0 {
				key = open[len(open)-1]
			}
			open = open[:max(0, len(open)-1)]
		case '\n':
			inValue = inValue && len(open) > 0
		case ',':
		default:
			words += len(found)
			continue
		}
		words = 0
		if key > keyLengthLimit {
			return errLongKey
		}
		if keys > keyCountLimit {
			return fmt.Errorf("over the limit of %d keys", keyCountLimit)
		}
	}
	return nil
}
