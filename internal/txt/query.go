package txt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const lengthLimit = 300

// Term is either words to find, or a comparison. It is all in lower case.
type Term struct {
	Negated bool
	// Words are alternatives, as in "king|queen".
	Words []string
	// Operator is empty unless the term compares the figure called Name.
	Name, Operator string
	limit          float64
}

var (
	looseOperator = regexp.MustCompile(`\s*(<=|>=|!=|==|<|>|=)\s*`)
	tokens        = regexp.MustCompile(`(?:"[^"]*"?|[^\s"])+`)
	comparison    = regexp.MustCompile(`^([^<>=!]*)(<=|>=|!=|==|<|>|=)(.*)$`)
)

// ParseQuery reads terms such as: wifi -pets cost<900 king|queen "air canada".
func ParseQuery(text string) ([]Term, error) {
	if len(text) > lengthLimit {
		return nil, fmt.Errorf("the filter is too long; keep it under %d characters", lengthLimit)
	}
	text = strings.NewReplacer("≤", "<=", "≥", ">=").Replace(strings.ToLower(text))
	var terms []Term
	for _, token := range tokens.FindAllString(looseOperator.ReplaceAllString(text, "$1"), -1) {
		term, err := parseTerm(token)
		if err != nil {
			return nil, err
		}
		if term.Operator != "" || len(term.Words) > 0 {
			terms = append(terms, term)
		}
	}
	return terms, nil
}

func parseTerm(token string) (Term, error) {
	term := Term{Negated: token[0] == '-' || token[0] == '!'}
	if term.Negated {
		token = token[1:]
	}
	if match := comparison.FindStringSubmatch(token); match != nil {
		limit, err := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(match[3], ",", ""), "$%h"), 64)
		switch {
		case err == nil:
			term.Name, term.Operator, term.limit = match[1], match[2], limit
			return term, nil
		case strings.ContainsAny(match[2], "<>") || match[3] == "":
			return Term{}, fmt.Errorf("put a number after %s%s", match[1], match[2])
		}
		// "brand=acme" can only mean the word.
		token, term.Negated = match[3], term.Negated != (match[2] == "!=")
	}
	for word := range strings.SplitSeq(strings.ReplaceAll(token, `"`, ""), "|") {
		if word != "" {
			term.Words = append(term.Words, word)
		}
	}
	return term, nil
}

// Compares reports whether a value meets the comparison, before any negation.
func (t Term) Compares(value float64) bool {
	// A mean such as (1 + 0.8) / 2 need not be exactly the figure that is shown.
	const slack = 1e-9
	below, above := value < t.limit-slack, value > t.limit+slack
	equal := value >= t.limit-slack && value <= t.limit+slack
	switch t.Operator {
	case "<":
		return below
	case "<=":
		return below || equal
	case ">":
		return above
	case ">=":
		return above || equal
	case "!=":
		return below || above
	}
	return equal
}
