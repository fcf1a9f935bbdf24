package tui

import (
	"maps"
	"slices"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// optionsTab is how the player has arranged one aspect's table.
type optionsTab struct {
	source []view.Option
	told   map[string]string
	aids   transcripts.Aids
	whole  *view.Table
	shown  *view.Table

	filterText string
	filter     view.Filter
	rules      []view.Rule
	// typedAfter is how many of the rules are older than the typed filter.
	typedAfter int
	sortKey    string
	descending bool
	// cursor is the selected row, and column the key of the selected column.
	cursor int
	column string

	// The rest is as last drawn. drawn has each line's row, and pages is laid out for pagesWidth.
	rows                scroller
	pageRows, leadWidth int
	drawn               []int
	pages               [][]gridColumn
	pageAt, pagesWidth  int
}

// byPrice sorts by Total when the filter gives one, and otherwise by the plain price.
const byPrice = "\x00price"

func (tab *optionsTab) load(s *view.Snapshot, part *view.Part) {
	same := func(a, b view.Option) bool { return a.ID == b.ID && a.Mark == b.Mark && a.Label == b.Label }
	if tab.whole != nil && tab.aids == s.Aids && maps.Equal(tab.told, part.Told) && slices.EqualFunc(tab.source, part.Options, same) {
		return
	}
	if tab.aids != s.Aids {
		*tab = optionsTab{aids: s.Aids}
	}
	tab.source, tab.told, tab.whole = part.Options, part.Told, s.Table(part)
	cursor := tab.cursor
	if tab.setFilter(tab.filterText) != nil {
		_ = tab.setFilter("")
	}
	tab.cursor = moved(cursor, 0, len(tab.shown.Rows))
}

// setFilter leaves the table as it is if the text is no filter.
func (tab *optionsTab) setFilter(text string) error {
	filter, err := tab.whole.ParseFilter(text)
	if err != nil {
		return err
	}
	if text != tab.filterText {
		tab.typedAfter = len(tab.rules)
	}
	tab.filterText, tab.filter = text, filter
	tab.rearrange()
	return nil
}

func (tab *optionsTab) filtered() bool { return tab.filterText != "" || len(tab.rules) > 0 }

// filterWords lists the filters, the oldest first.
func (tab *optionsTab) filterWords() (words []string) {
	for _, rule := range tab.rules {
		words = append(words, rule.String())
	}
	if tab.filterText != "" {
		words = slices.Insert(words, min(tab.typedAfter, len(words)), txt.Line(tab.filterText))
	}
	return words
}

func (tab *optionsTab) rule(verb view.Verb) (view.Rule, bool) {
	return tab.whole.NewRule(verb, tab.currentColumn(), tab.selected())
}

// toggleRule adds a rule once. Adding a fee a second time takes it out.
func (tab *optionsTab) toggleRule(verb view.Verb) {
	rule, possible := tab.rule(verb)
	if !possible {
		return
	}
	inForce := slices.ContainsFunc(tab.rules, func(r view.Rule) bool { return r.String() == rule.String() })
	switch {
	case inForce && verb == view.Add:
		tab.rules = slices.DeleteFunc(tab.rules, func(r view.Rule) bool { return r.String() == rule.String() })
	case !inForce:
		tab.rules = append(tab.rules, rule)
	}
	tab.rearrange()
}

func (tab *optionsTab) undo() {
	if tab.filterText != "" && tab.typedAfter >= len(tab.rules) {
		_ = tab.setFilter("")
		return
	}
	tab.rules = tab.rules[:max(len(tab.rules)-1, 0)]
	tab.rearrange()
}

func (tab *optionsTab) rearrange() {
	tab.shown, tab.cursor, tab.pages = tab.whole.Select(tab.filter.With(tab.rules)), 0, nil
	if key := tab.sortColumn(); key != "" {
		tab.shown.Sort(key, tab.descending)
	}
	if tab.currentColumn().Key == "" {
		tab.column = tab.shown.PriceKey()
	}
}

func (tab *optionsTab) sortColumn() string {
	if tab.sortKey == byPrice {
		return tab.shown.PriceKey()
	}
	return tab.sortKey
}

// cycleSort sorts by the selected column upwards, then downwards, then not at all.
func (tab *optionsTab) cycleSort() {
	key := tab.column
	if key == tab.shown.PriceKey() {
		key = byPrice
	}
	switch {
	case tab.sortColumn() != tab.column:
		tab.sortKey, tab.descending = key, false
	case tab.descending:
		tab.sortKey, tab.descending = "", false
	default:
		tab.descending = true
	}
	tab.rearrange()
}

// selected is nil when no row is showing.
func (tab *optionsTab) selected() *view.Row {
	if tab.cursor < len(tab.shown.Rows) {
		return tab.shown.Rows[tab.cursor]
	}
	return nil
}

// currentColumn is zero if the table has none.
func (tab *optionsTab) currentColumn() view.Column {
	if i := slices.IndexFunc(tab.shown.Columns, func(c view.Column) bool { return c.Key == tab.column && !c.Folded }); i >= 0 {
		return tab.shown.Columns[i]
	}
	return view.Column{}
}

func (tab *optionsTab) moveColumn(by int) {
	tab.layOut(tab.pagesWidth)
	columns := ownColumns(slices.Concat(tab.pages...))
	to := slices.IndexFunc(columns, func(c gridColumn) bool { return c.Key == tab.column }) + by
	if to >= 0 && to < len(columns) {
		tab.column = columns[to].Key
	}
}

func ownColumns(page []gridColumn) []gridColumn {
	return slices.DeleteFunc(slices.Clone(page), func(c gridColumn) bool { return c.pinned })
}

// layOut pages the columns if they or the width have changed, and turns to the selected one.
func (tab *optionsTab) layOut(width int) {
	if tab.pages == nil || width != tab.pagesWidth {
		g := grid{table: tab.shown, sortKey: tab.sortColumn(), arrow: "↑", width: width}
		if tab.descending {
			g.arrow = "↓"
		}
		tab.pages, tab.pagesWidth = g.pages(), width
	}
	tab.pageAt = max(slices.IndexFunc(tab.pages, func(page []gridColumn) bool { return shows(page, tab.column) }), 0)
}

func (tab *optionsTab) page() []gridColumn {
	tab.layOut(tab.pagesWidth)
	return tab.pages[tab.pageAt]
}
