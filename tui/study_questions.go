package tui

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"userbench/internal/play"
	"userbench/internal/study"
	"userbench/internal/txt"
)

var questionKeys = struct{ back, instructions key.Binding }{
	back:         bind("esc", "previous", "esc", "shift+tab"),
	instructions: bind("tab", "instructions", "tab"),
}

// nothingMarked is where each question starts, since a mark would favour its option, and a doubled enter would take it.
const nothingMarked = -1

// questionForm asks a questionnaire's questions one at a time, and then shows the answers to be handed in.
type questionForm struct {
	*studyScreens
	form *play.Questionnaire

	text   *field
	marked int
	// typed is the number being typed to mark an option.
	typed  string
	notice string
	scroll scroller
	// followsMark is off while the person pages through a long question.
	followsMark bool
}

func newQuestionForm(p *studyScreens, form *study.Form) *questionForm {
	f := &questionForm{studyScreens: p, form: play.NewQuestionnaire(form)}
	f.showQuestion()
	return f
}

// showQuestion puts back any answer that was given to the question that is due.
func (f *questionForm) showQuestion() {
	*f = questionForm{studyScreens: f.studyScreens, form: f.form, text: newField(study.AnswerLimit)}
	if !f.form.Done() {
		given := f.form.Answers[f.form.Field().ID]
		f.text.set(given)
		f.mark(slices.Index(f.form.Field().Options(), given))
	}
}

func (f *questionForm) mark(option int) { f.marked, f.followsMark = option, option != nothingMarked }

func (f *questionForm) takesText() bool {
	return !f.form.Done() && f.form.Field().Kind == study.FreeText
}

func (f *questionForm) answer() string {
	switch {
	case f.takesText():
		return f.text.text()
	case f.marked == nothingMarked:
		return ""
	}
	return f.form.Field().Options()[f.marked]
}

func (f *questionForm) actions() []action {
	actions := []action{{reworded(studyKeys.onward, "next"), f.next}}
	switch {
	case f.form.Done():
		handIn := func() (study.Stage, error) { return f.form.HandIn(f.who) }
		actions[0] = action{reworded(studyKeys.onward, "hand in"), awaiting(f.studyScreens, handIn)}
	case f.form.Field().Optional && f.answer() == "":
		actions[0].key = reworded(studyKeys.onward, "skip")
	}
	if f.form.At > 0 {
		actions = append(actions, action{questionKeys.back, f.previous})
	}
	if f.form.OffersInstructions() {
		actions = append(actions, action{questionKeys.instructions, awaiting(f.studyScreens, f.who.Instructions)})
	}
	return actions
}

func (f *questionForm) next() tea.Cmd {
	if err := f.form.Give(f.answer()); err != nil {
		f.notice = txt.Sentence(err.Error())
		if !f.takesText() {
			f.notice += " Mark one with ↑ and ↓."
		}
		return nil
	}
	f.showQuestion()
	return nil
}

// previous keeps what was typed or marked, for when the person comes forward again.
func (f *questionForm) previous() tea.Cmd {
	if !f.form.Done() {
		f.form.Answers[f.form.Field().ID] = f.answer()
	}
	f.form.Back()
	f.showQuestion()
	return nil
}

func (f *questionForm) update(msg tea.KeyMsg) tea.Cmd {
	f.notice = ""
	if cmd, found := dispatch(msg, f.actions()); found {
		return cmd
	}
	switch {
	case f.form.Done(), key.Matches(msg, moveKeys.pageUp, moveKeys.pageDown):
		f.followsMark = false
		f.scroll.update(msg)
	case !f.takesText():
		f.choose(msg)
	case msg.Type == tea.KeyUp, msg.Type == tea.KeyDown:
		f.scroll.update(msg)
	case !f.text.update(msg):
		f.notice = "That would be too long to keep."
	}
	return nil
}

func (f *questionForm) choose(msg tea.KeyMsg) {
	options, before := f.form.Field().Options(), f.typed
	f.typed = ""
	switch by := motion(msg, f.scroll.height); {
	case by != 0:
		f.mark(moved(f.marked, by, len(options)))
	case msg.Type == tea.KeyBackspace, msg.Type == tea.KeyDelete:
		f.mark(nothingMarked)
	case msg.Type == tea.KeyRunes:
		// A digit goes on from the ones before it if it can, as in 10, and else starts again.
		f.typed = string(msg.Runes)
		for _, typed := range []string{before + f.typed, f.typed} {
			if answer, err := f.form.Resolve(typed); err == nil {
				f.typed = typed
				f.mark(slices.Index(options, answer))
				break
			}
		}
	}
}

func (f *questionForm) view(s size) []string {
	t := f.app.theme
	footer := f.footer(s)
	s.height -= len(footer)
	width, height := min(s.inner().width, proseWidth), s.inner().height
	var lines []string
	status := ""
	if f.form.Done() {
		lines = f.reviewLines(width)
	} else {
		status, lines = f.form.Label(), f.questionLines(width, height)
	}
	visible, more := f.scroll.window(lines, height)
	frame := box{title: t.strong.Render(f.form.Title), status: status, footerStatus: more, lines: visible}
	return append(frame.draw(t, s), footer...)
}

func (f *questionForm) footer(s size) (lines []string) {
	t, keys := f.app.theme, append(bindingsOf(f.actions()), reworded(quitKey, "leave"))
	switch {
	case f.takesText():
		lines = f.text.view(t, t.accent.Render(" Answer ▸ "), "", size{s.width, s.height / 3}, true)
	case f.form.Done():
	case f.form.Field().Optional && f.marked != nothingMarked:
		keys = slices.Insert(keys, 1, bind("backspace", "clear", "backspace"))
	default:
		keys = slices.Insert(keys, 0, reworded(moveKeys.any, "mark"))
	}
	return append(lines, footerLines(t, f.notice, s.width, keys...)...)
}

// questionLines also scrolls to the marked option.
func (f *questionForm) questionLines(width, height int) (lines []string) {
	t := f.app.theme
	if f.form.At == 0 && f.form.Notice != "" {
		lines = append(hang("", f.form.Notice, t.cue, width), "")
	}
	lines = append(append(lines, hang("", f.form.Field().Text, t.accent, width)...), "")
	for i, option := range f.form.Options() {
		if i != f.marked {
			lines = append(lines, hang("( ) ", option, t.normal, width)...)
			continue
		}
		first := len(lines)
		lines = append(lines, hang(t.accent.Render("(•) "), option, t.strong, width)...)
		if f.followsMark {
			f.scroll.follow(len(lines)-1, len(lines), height)
			f.scroll.follow(first, len(lines), height)
		}
	}
	return lines
}

func (f *questionForm) reviewLines(width int) []string {
	t := f.app.theme
	lines := hang("", "Press enter to hand in these answers, or esc to go back and change them.", t.accent, width)
	for _, field := range f.form.Fields {
		answer := cmp.Or(f.form.Answers[field.ID], "(skipped)")
		lines = slices.Concat(lines, []string{""}, wrap(field.Text, width), hang("  ", answer, t.strong, width))
	}
	return lines
}
