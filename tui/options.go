package tui

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/view"
	"userbench/scenarios"
	"userbench/transcripts"
)

var optionKeys = struct {
	left, right, across, tab, nextTab, sort, sortPrice, reverse, keep, drop, add, undo, filter, detail key.Binding
}{
	left:      bind("←", "the column before", "left", "h"),
	right:     bind("→", "the next column", "right", "l"),
	across:    bind("←→", "column", "left", "right"),
	tab:       bind("1-4", "go to a tab", "1", "2", "3", "4", "5"),
	nextTab:   bind("[ ]", "previous or next tab", "[", "]"),
	sort:      bind("s", "sort", "s"),
	sortPrice: bind("S", "sort by price", "S"),
	reverse:   bind("r", "reverse the sort", "r"),
	keep:      bind("o", "only the rows that have the column, or this row's value; of a number, at least this row's", "o"),
	drop:      bind("w", "without those rows; of a number, at most this row's", "w"),
	add:       bind("$", "add the column's fee to the Total, or take it out", "$"),
	undo:      bind("u", "undo the last filter", "u"),
	filter:    bind("f", "filter", "f"),
	detail:    bind("d", "details", "d"),
}

func optionsHelp(s *view.Snapshot, own ...key.Binding) keyGroup {
	k := optionKeys
	keys := slices.Concat(own, []key.Binding{reworded(k.detail, "every field of the row"), k.tab, k.nextTab})
	if s.Aids == transcripts.NoAids {
		return keyGroup{"Options", keys}
	}
	keys = append(keys, k.right, k.left, k.keep, k.drop)
	typed := "type a filter, such as " + s.SampleFilter() + ` this|that "two words".`
	if s.Aids != transcripts.TableAids {
		keys, typed = append(keys, k.add), typed+" Name an extra or a variant, and Total adds it to the price."
	}
	sort := reworded(k.sort, "sort by the column; again to reverse, and again for the listed order")
	return keyGroup{"Options", append(keys, k.undo, sort, k.sortPrice, k.reverse, reworded(k.filter, typed))}
}

// hints are the pane's keys that would do something here, the most useful first.
func (o *options) hints(s *view.Snapshot) []key.Binding {
	tab, k := o.tab(), optionKeys
	if s.Aids == transcripts.NoAids {
		return []key.Binding{moveKeys.any, reworded(k.detail, "what the fields mean")}
	}
	keys := []key.Binding{k.across}
	for verb, binding := range ruleKeys() {
		if rule, possible := tab.rule(view.Verb(verb)); possible {
			keys = append(keys, reworded(binding, rule.Brief()))
		}
	}
	keys = append(keys, k.sort)
	if tab.column != tab.shown.PriceKey() {
		keys = append(keys, reworded(k.sortPrice, "cheapest first"))
	}
	if tab.filtered() {
		keys = append(keys, reworded(k.undo, "undo"))
	}
	return append(keys, k.filter, k.detail, reworded(k.nextTab, "part"))
}

// ruleKeys is indexed by verb.
func ruleKeys() []key.Binding {
	return []key.Binding{view.Keep: optionKeys.keep, view.Drop: optionKeys.drop, view.Add: optionKeys.add}
}

// options is the pane of search results, with a tab for each aspect.
type options struct {
	current scenarios.Aspect
	tabs    map[scenarios.Aspect]*optionsTab
}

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
		o.tabs[part.Aspect].load(s, &part)
	}
}

func (o *options) tab() *optionsTab { return o.tabs[o.current] }

func (o *options) update(msg tea.KeyMsg, s *view.Snapshot) {
	tab, k := o.tab(), optionKeys
	at := slices.IndexFunc(s.Parts, func(p view.Part) bool { return p.Aspect == o.current })
	turnTo := func(i int) { o.current = s.Parts[(i+len(s.Parts))%len(s.Parts)].Aspect }
	verb := slices.IndexFunc(ruleKeys(), func(binding key.Binding) bool { return key.Matches(msg, binding) })
	// In a table the arrows stop at its edge, so that one press too many does not land in another part.
	tabled := len(tab.whole.Rows) > 0 && s.Aids != transcripts.NoAids
	switch {
	case key.Matches(msg, k.right) && tabled:
		tab.moveColumn(1)
	case key.Matches(msg, k.left) && tabled:
		tab.moveColumn(-1)
	case key.Matches(msg, k.right), msg.String() == "]":
		turnTo(at + 1)
	case key.Matches(msg, k.left), msg.String() == "[":
		turnTo(at - 1)
	case key.Matches(msg, k.tab):
		turnTo(min(int(msg.Runes[0]-'1'), len(s.Parts)-1))
	case verb >= 0:
		tab.toggleRule(view.Verb(verb))
	case key.Matches(msg, k.undo):
		tab.undo()
	case key.Matches(msg, k.sort):
		tab.cycleSort()
	case key.Matches(msg, k.sortPrice):
		tab.sortKey, tab.descending = byPrice, false
		tab.rearrange()
	case key.Matches(msg, k.reverse):
		tab.sortKey, tab.descending = cmp.Or(tab.sortKey, byPrice), !tab.descending
		tab.rearrange()
	default:
		tab.cursor = moved(tab.cursor, motion(msg, tab.pageRows), len(tab.shown.Rows))
	}
}
