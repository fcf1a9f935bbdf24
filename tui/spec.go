package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/modes"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/transcripts"
)

var specKeys = struct{ tick, handIn, confirm, side key.Binding }{
	tick:    bind("enter", "tick", "enter"),
	handIn:  bind("ctrl+d", "hand in", "ctrl+d"),
	confirm: bind("y", "yes", "y", "Y"),
	side:    bind("tab", "notes", "tab", "shift+tab"),
}

// specForm draws a seat's wish list as subjects to tick.
type specForm struct {
	play     *playScreen
	wishes   *play.WishList
	subjects []modes.Subject
	// unfolded is the subject whose values are on show, or -1.
	unfolded int
	filter   *field
	cursor   int
	notice   string

	list, side                 scroller
	onSide, confirming, saving bool
}

// specRow is a subject, or one of its values.
type specRow struct {
	subject int
	value   string
}

func (p *playScreen) showWishList(list *play.WishList) tea.Cmd {
	p.form = &specForm{play: p, wishes: list, subjects: list.Subjects, unfolded: -1, filter: newField(60)}
	if count := p.form.count(); count > 0 {
		p.form.notice = fmt.Sprintf("Ticked %d from your notes. Check them, add the rest, and hand in with ctrl+d.", count)
	}
	return p.app.push(p.form)
}

func (f *specForm) count() int { return len(f.wishes.Wishes()) }

// ticked reports whether a row is on the list. A subject's row is, whatever its value.
func (f *specForm) ticked(row specRow) bool {
	number, value := f.wishes.Find(f.subjects[row.subject])
	return number > 0 && (row.value == "" || row.value == value)
}

// rows lists what the filter leaves. A subject's values show when it is unfolded, or when the filter needs them.
func (f *specForm) rows() []specRow {
	wanted := strings.Fields(strings.ToLower(f.filter.text()))
	passes := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) })
	}
	var rows []specRow
	for i, subject := range f.subjects {
		text := subject.Aspect.Noun() + " " + modes.WishLabel(subject.Name, "") + " " + wish(subject.Meaning)
		whole := passes(text)
		if whole {
			rows = append(rows, specRow{subject: i})
		}
		if len(subject.Values) == 0 || whole && f.unfolded != i {
			continue
		}
		for _, value := range append(slices.Clone(subject.Values), modes.OtherValue) {
			if whole || value != modes.OtherValue && passes(text+" "+modes.WishLabel("", value)) {
				rows = append(rows, specRow{i, value})
			}
		}
	}
	return rows
}

func (f *specForm) update(msg tea.KeyMsg) tea.Cmd {
	confirming, typed := f.confirming, msg.Type == tea.KeyRunes
	f.notice, f.confirming = "", false
	switch by := motion(msg, f.list.height); {
	case f.saving:
	case confirming:
		if key.Matches(msg, specKeys.confirm) {
			return f.handIn()
		}
	case key.Matches(msg, specKeys.handIn):
		f.confirming = true
		f.notice = fmt.Sprintf("Hand in the list, with %d ticked? It is final. Press y to confirm, or any other key to go on.", f.count())
	case key.Matches(msg, specKeys.side):
		f.onSide = !f.onSide
	case key.Matches(msg, backKey) && f.onSide:
		f.onSide = false
	case key.Matches(msg, backKey) && f.filter.text() == "":
		return f.play.app.pop()
	case key.Matches(msg, backKey):
		f.clearFilter()
	case f.onSide && !typed:
		f.side.update(msg)
	case key.Matches(msg, specKeys.tick), msg.String() == " " && f.filter.text() == "":
		f.tick()
	case by != 0 && !typed:
		f.cursor = moved(f.cursor, by, len(f.rows()))
	default:
		before := f.filter.text()
		if f.filter.update(msg); f.filter.text() != before {
			f.cursor, f.unfolded, f.onSide = 0, -1, false
		}
	}
	return nil
}

func (f *specForm) selected() (specRow, bool) {
	if rows := f.rows(); f.cursor < len(rows) {
		return rows[f.cursor], true
	}
	return specRow{}, false
}

// clearFilter keeps the cursor on its subject.
func (f *specForm) clearFilter() {
	row, _ := f.selected()
	f.filter.set("")
	f.unfolded = -1
	f.cursor = row.subject
}

func (f *specForm) tick() {
	row, found := f.selected()
	if !found {
		return
	}
	subject := f.subjects[row.subject]
	number, _ := f.wishes.Find(subject)
	switch {
	case f.ticked(row):
		f.wishes.Drop(number)
	case row.value == "" && f.unfolded == row.subject:
		f.unfolded = -1
		return
	case row.value == "" && len(subject.Values) > 0:
		f.unfolded = row.subject
		f.cursor = slices.Index(f.rows(), row) + 1
		return
	default:
		f.wishes.Drop(number)
		chosen := transcripts.Wish{Aspect: string(subject.Aspect), Subject: subject.Name, Value: row.value}
		if _, err := f.wishes.Add(chosen); err != nil {
			f.notice = txt.Sentence(err.Error())
			return
		}
	}
	f.clearFilter()
}

func (f *specForm) handIn() tea.Cmd {
	f.saving = true
	f.wishes.SortBySubject()
	return background(f, func() tea.Msg { return resultMsg{Result: f.play.seat.HandIn(f.wishes)} })
}

func (f *specForm) receive(msg tea.Msg) tea.Cmd {
	f.saving = false
	result := msg.(resultMsg).Result
	if result.Err != nil {
		f.notice = "Not handed in; ctrl+d tries again. " + txt.Sentence(result.Err.Error())
		return nil
	}
	f.play.app.unwind(f)
	return f.play.showResult("", result)
}
