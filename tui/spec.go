package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/env"
	"userbench/internal/modes"
	"userbench/internal/txt"
	"userbench/scenarios"
	"userbench/transcripts"
)

var specKeys = struct{ tick, handIn, confirm, side key.Binding }{
	tick:    bind("enter", "tick", "enter"),
	handIn:  bind("ctrl+d", "hand in", "ctrl+d"),
	confirm: bind("y", "yes", "y", "Y"),
	side:    bind("tab", "notes", "tab", "shift+tab"),
}

// specForm is where a person lists what the traveller wants. It has only their snapshot and the catalogue.
type specForm struct {
	play     *playScreen
	subjects []modes.Subject
	// ticked has the value of each subject that is ticked, by its index.
	ticked map[int]string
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

// over reports whether the turns are over, though a specification may still be due.
func (p *playScreen) over() bool { return p.snapshot.Done || p.snapshot.AwaitsSpec }

// conclude moves on from the last turn: to the form if one is due, and otherwise to whatever follows the episode.
func (p *playScreen) conclude() tea.Cmd {
	switch {
	case !p.snapshot.AwaitsSpec:
		return p.ended(p)
	case p.form != nil:
		return p.app.push(p.form)
	}
	p.busy = true
	var suggested []transcripts.Wish
	notes := p.snapshot.Notes
	prepare := func() (form *modes.WishForm, err error) {
		if form, err = p.episode.Form(); err == nil {
			suggested = form.Suggest(notes)
		}
		return form, err
	}
	return work(p.app, prepare, func(form *modes.WishForm, err error) tea.Cmd {
		switch p.busy = false; {
		case !p.app.showing(p) || p.form != nil:
			return nil
		case err != nil:
			p.notice = txt.Sentence(err.Error())
			return nil
		}
		p.form = newSpecForm(p, form.Subjects, suggested)
		return p.app.push(p.form)
	})
}

func newSpecForm(p *playScreen, subjects []modes.Subject, suggested []transcripts.Wish) *specForm {
	f := &specForm{play: p, subjects: subjects, ticked: map[int]string{}, unfolded: -1, filter: newField(60)}
	for _, wish := range suggested {
		if i := slices.IndexFunc(f.subjects, func(s modes.Subject) bool { return string(s.Aspect) == wish.Aspect && s.Name == wish.Subject }); i >= 0 {
			f.ticked[i] = wish.Value
		}
	}
	if len(f.ticked) > 0 {
		f.notice = fmt.Sprintf("Ticked %d from your notes. Check them, add the rest, and hand in with ctrl+d.", len(f.ticked))
	}
	return f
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
		f.notice = fmt.Sprintf("Hand in the list, with %d ticked? It is final. Press y to confirm, or any other key to go on.", len(f.ticked))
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
	value, isTicked := f.ticked[row.subject]
	switch {
	case !found:
		return
	case isTicked && (row.value == "" || row.value == value):
		delete(f.ticked, row.subject)
	case row.value == "" && f.unfolded == row.subject:
		f.unfolded = -1
		return
	case row.value == "" && len(f.subjects[row.subject].Values) > 0:
		f.unfolded = row.subject
		f.cursor = slices.Index(f.rows(), row) + 1
		return
	case !isTicked && len(f.ticked) == modes.MaxWishes:
		f.notice = txt.Sentence(modes.ErrTooManyWishes.Error())
		return
	default:
		f.ticked[row.subject] = row.value
	}
	f.clearFilter()
}

func (f *specForm) handIn() tea.Cmd {
	p := f.play
	var wishes []transcripts.Wish
	for i, subject := range f.subjects {
		if value, isTicked := f.ticked[i]; isTicked {
			wishes = append(wishes, transcripts.Wish{Aspect: string(subject.Aspect), Subject: subject.Name, Value: value})
		}
	}
	var by transcripts.Actor
	if p.move != nil {
		by = p.move(env.Action{}).By
	}
	f.saving = true
	return work(p.app, func() (struct{}, error) { return struct{}{}, p.episode.HandIn(wishes, by) }, func(_ struct{}, err error) tea.Cmd {
		switch f.saving = false; {
		case !p.app.showing(f):
			return nil
		case err != nil:
			f.notice = "Not handed in; ctrl+d tries again. " + txt.Sentence(err.Error())
			return nil
		}
		p.app.unwind(f)
		return p.refresh()
	})
}

// aspect is the one that the cursor is in.
func (f *specForm) aspect() scenarios.Aspect {
	if row, found := f.selected(); found {
		return f.subjects[row.subject].Aspect
	}
	return ""
}
