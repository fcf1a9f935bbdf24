package optiontable

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const filterLimit = 300

// Filter is a list of conditions that a row must all meet. The zero Filter passes every row.
type Filter struct {
	terms []term
	table *Table
}

// term is either words to find, or a comparison.
type term struct {
	negated bool
	// words are squashed alternatives, such as "king|queen".
	words []string
	// room is set when the words name room types, and so choose the room to price.
	room bool

	key, operator string
	limit         float64
}

var (
	looseOperator = regexp.MustCompile(`\s*(<=|>=|!=|==|<|>|=)\s*`)
	tokens        = regexp.MustCompile(`(?:"[^"]*"?|[^\s"])+`)
	comparison    = regexp.MustCompile(`^([^<>=!]*)(<=|>=|!=|==|<|>|=)(.*)$`)
)

// ParseFilter reads terms such as: wifi -pets cost<900 king|queen "air canada".
func (t *Table) ParseFilter(text string) (Filter, error) {
	if len(text) > filterLimit {
		return Filter{}, fmt.Errorf("the filter is too long; keep it under %d characters", filterLimit)
	}
	f := Filter{table: t}
	text = strings.NewReplacer("≤", "<=", "≥", ">=").Replace(text)
	for _, token := range tokens.FindAllString(looseOperator.ReplaceAllString(text, "$1"), -1) {
		parsed, err := t.parseTerm(token)
		if err != nil {
			return Filter{}, err
		}
		if parsed.key != "" || len(parsed.words) > 0 {
			f.terms = append(f.terms, parsed)
		}
	}
	return f, nil
}

func (t *Table) parseTerm(token string) (term, error) {
	parsed := term{negated: token[0] == '-' || token[0] == '!'}
	if parsed.negated {
		token = token[1:]
	}
	if match := comparison.FindStringSubmatch(token); match != nil {
		limit, err := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(match[3], ",", ""), "$%h"), 64)
		switch {
		case err == nil:
			parsed.operator, parsed.limit = match[2], limit
			parsed.key, err = t.numberKey(squash(match[1]))
			return parsed, err
		case !strings.HasSuffix(match[2], "=") || strings.ContainsAny(match[2], "<>") || match[3] == "":
			return term{}, fmt.Errorf("put a number after %s, as in cost<900", match[2])
		}
		// "airline=delta" can only mean the word.
		token, parsed.negated = match[3], parsed.negated != (match[2] == "!=")
	}
	for word := range strings.SplitSeq(token, "|") {
		if word = squash(word); word != "" {
			parsed.words = append(parsed.words, word)
		}
	}
	parsed.room = slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Kind == Room && parsed.finds([]string{c.Titles[0]}) })
	return parsed, nil
}

// numberKey finds the figure that a name stands for: exactly if it can, else by how a column's name starts.
func (t *Table) numberKey(name string) (string, error) {
	keys := map[string]string{}
	for _, row := range t.Rows {
		for key := range row.numbers {
			if !strings.Contains(key, " ") {
				keys[key] = key
			}
		}
	}
	for alias, key := range map[string]string{totalKey: costKey, "price": costKey, "sleeps": sleepsKey, "time": "hours"} {
		if keys[key] != "" {
			keys[alias] = key
		}
	}
	if keys[totalKey] != "" {
		keys[totalKey] = totalKey
	}
	if key, known := keys[name]; known {
		return key, nil
	}
	names := slices.Sorted(maps.Keys(keys))
	if name != "" {
		for _, column := range t.Columns {
			if column.Kind != Text && column.Kind != Flag && (term{words: []string{name}}).finds(spellings(column.Name, column.Titles)) {
				return column.Key, nil
			}
		}
		if i := slices.IndexFunc(names, func(known string) bool { return strings.HasPrefix(known, name) }); i >= 0 {
			return keys[names[i]], nil
		}
	}
	return "", fmt.Errorf("no figure is called %q; use a fee or %s", name, strings.Join(names, ", "))
}

// spellings are the names that a filter may use for a column.
func spellings(name string, titles []string) []string { return append([]string{name}, titles...) }

// Matches reports whether a row of the filter's table passes it.
func (f Filter) Matches(row *Row) bool {
	if f.table == nil {
		return true
	}
	one := Table{Columns: f.table.Columns, Rows: []*Row{row}}
	return len(one.Select(f).Rows) == 1
}

func (f Filter) passes(row *Row) bool {
	for _, t := range f.terms {
		holds := t.finds(row.words)
		if t.key != "" {
			value, present := row.numbers[t.key]
			holds = present && t.compares(value)
		}
		if holds == t.negated {
			return false
		}
	}
	return true
}

// allows reports whether a room is of the type and size that the filter asks for.
func (f Filter) allows(r room) bool {
	return !slices.ContainsFunc(f.terms, func(t term) bool {
		return !t.negated && (t.room && !t.finds([]string{r.name}) || t.key == sleepsKey && !t.compares(r.holds))
	})
}

func (f Filter) mentions(column Column) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool { return t.names(column) })
}

// requires reports whether every passing row must offer the column's fee.
func (f Filter) requires(column Column) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool {
		if t.negated || len(t.words) > 1 || !t.names(column) {
			return false
		}
		// A word that fits several columns must not add a fee that was not meant.
		return t.key != "" || !slices.ContainsFunc(f.table.Columns, func(other Column) bool { return other.Key != column.Key && t.names(other) })
	})
}

func (t term) names(column Column) bool {
	return t.key == column.Key || column.Kind != Text && column.Kind != Number && t.finds(spellings(column.Name, column.Titles))
}

// finds matches from the start of any word, so "king" finds "King room" but not "Parking".
// One or two letters must be a whole word, or "ac" would find "Accessible".
func (t term) finds(phrases []string) bool {
	for _, phrase := range phrases {
		words := wordsOf(phrase)
		for i := range words {
			rest := strings.Join(words[i:], "")
			if slices.ContainsFunc(t.words, func(w string) bool { return w == words[i] || w == rest || len(w) > 2 && strings.HasPrefix(rest, w) }) {
				return true
			}
		}
	}
	return false
}

func (t term) compares(value float64) bool {
	switch t.operator {
	case "<":
		return value < t.limit
	case "<=":
		return value <= t.limit
	case ">":
		return value > t.limit
	case ">=":
		return value >= t.limit
	case "!=":
		return value != t.limit
	}
	return value == t.limit
}
