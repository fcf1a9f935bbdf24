package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/view"
	"userbench/scenarios"
)

var optionKeys = struct{ left, right, across, tab, nextTab, sort, sortBack, reverse, filter, detail key.Binding }{
	left:     bind("←", "earlier columns, then the tab before", "left", "h"),
	right:    bind("→", "more columns, then the next tab", "right", "l"),
	across:   bind("←→", "columns", "left", "right"),
	tab:      bind("1-4", "go to a tab", "1", "2", "3", "4", "5"),
	nextTab:  bind("[ ]", "previous or next tab", "[", "]"),
	sort:     bind("s", "sort", "s"),
	sortBack: bind("S", "sort by the column before", "S"),
	reverse:  bind("r", "reverse the sort", "r"),
	filter:   bind("f", "filter", "f"),
	detail:   bind("d", "details", "d"),
}

func optionsHelp(s *view.Snapshot, own ...key.Binding) keyGroup {
	k := optionKeys
	return keyGroup{"Options", slices.Concat(own, []key.Binding{
		reworded(k.detail, "every field of the row"), k.right, k.left, k.tab, k.nextTab,
		reworded(k.sort, "sort by price, then by each next column"), k.sortBack, k.reverse,
		reworded(k.filter, "filter, such as "+s.SampleFilter()+` this|that "two words". `+
			"Name an extra or a variant, and Total adds it to the price. A dot in the table means not offered."),
	})}
}

// options is the pane of search results, with a tab for each aspect.
type options struct {
	current scenarios.Aspect
	tabs    map[scenarios.Aspect]*optionsTab
}

// optionsTab is how the player has arranged one aspect's table.
type optionsTab struct {
	source []view.Option
	whole  *view.Table
	shown  *view.Table

	filterText string
	filter     view.Filter
	sortKey    string
	descending bool
	cursor     int
	rows       scroller
	// page is the set of columns in view, out of pages as last drawn.
	page, pages int
}

// byPrice sorts by Total when the filter gives one, and otherwise by the plain price.
const byPrice = "\x00price"

func (o *options) show(s *view.Snapshot) {
	if o.tabs == nil {
		o.tabs = map[scenarios.Aspect]*optionsTab{}
	}
	if s.Part(o.current) == nil {
		o.current = s.Parts[0].Aspect
	}
	for _, part := range s.Parts {
		if o.tabs[part.Aspect] == nil {
			o.tabs[part.Aspect] = &optionsTab{}
		}
		o.tabs[part.Aspect].load(part.Options)
	}
}

func (o *options) tab() *optionsTab { return o.tabs[o.current] }

func (o *options) update(msg tea.KeyMsg, s *view.Snapshot) {
	tab, k := o.tab(), optionKeys
	at := slices.IndexFunc(s.Parts, func(p view.Part) bool { return p.Aspect == o.current })
	turnTo := func(i int) { o.current = s.Parts[(i+len(s.Parts))%len(s.Parts)].Aspect }
	switch {
	case key.Matches(msg, k.right) && tab.page+1 < tab.pages:
		tab.page++
	case key.Matches(msg, k.left) && tab.page > 0:
		tab.page--
	case key.Matches(msg, k.right), msg.String() == "]":
		tab.page = 0
		turnTo(at + 1)
	case key.Matches(msg, k.left), msg.String() == "[":
		turnTo(at - 1)
	case key.Matches(msg, k.tab):
		turnTo(min(int(msg.Runes[0]-'1'), len(s.Parts)-1))
	case key.Matches(msg, k.sort):
		tab.cycleSort(1)
	case key.Matches(msg, k.sortBack):
		tab.cycleSort(-1)
	case key.Matches(msg, k.reverse):
		if tab.sortKey == "" {
			tab.sortKey = byPrice
		}
		tab.descending = !tab.descending
		tab.rearrange()
	default:
		tab.cursor = moved(tab.cursor, motion(msg, tab.rows.height), len(tab.shown.Rows))
	}
}

func (tab *optionsTab) load(options []view.Option) {
	same := func(a, b view.Option) bool { return a.ID == b.ID && a.Mark == b.Mark && a.Label == b.Label }
	if tab.whole != nil && slices.EqualFunc(tab.source, options, same) {
		return
	}
	tab.source, tab.whole = options, view.NewTable(options)
	cursor := tab.cursor
	if tab.setFilter(tab.filterText) != nil {
		_ = tab.setFilter("")
	}
	tab.cursor = moved(cursor, 0, len(tab.shown.Rows))
}

// setFilter leaves the table as it is if the text is no filter.
func (tab *optionsTab) setFilter(text string) error {
	filter, err := tab.whole.ParseFilter(text)
	if err == nil {
		tab.filterText, tab.filter = text, filter
		tab.rearrange()
	}
	return err
}

func (tab *optionsTab) rearrange() {
	tab.shown, tab.cursor, tab.page = tab.whole.Select(tab.filter), 0, 0
	if key := tab.sortColumn(); key != "" {
		tab.shown.Sort(key, tab.descending)
	}
}

func (tab *optionsTab) sortColumn() string {
	if tab.sortKey == byPrice {
		return tab.shown.PriceKey()
	}
	return tab.sortKey
}

// cycleSort goes from the listed order to price, and on through the columns. Amenities are left to the filter.
func (tab *optionsTab) cycleSort(step int) {
	keys := []string{"", byPrice}
	for _, column := range tab.shown.Columns {
		if column.Kind != view.FlagColumn && column.Key != tab.shown.PriceKey() {
			keys = append(keys, column.Key)
		}
	}
	tab.sortKey, tab.descending = keys[(max(slices.Index(keys, tab.sortKey), 0)+step+len(keys))%len(keys)], false
	tab.rearrange()
	tab.page = sortedPage
}

// sortedPage asks the next frame for the page that has the sort column.
const sortedPage = -1

// selected is nil when no row is showing.
func (tab *optionsTab) selected() *view.Row {
	if tab.cursor < len(tab.shown.Rows) {
		return tab.shown.Rows[tab.cursor]
	}
	return nil
}
