package serve

import (
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// mostCredit is the most thinking time that a page may claim from before a restart. Longer than that, nobody was there.
const mostCredit = 30 * time.Minute

// episodeState is what the page of an open episode remembers beside its transcript. All of a person's tabs share it,
// under the person's lock. A restart loses only the sorting, the filters and an open question.
type episodeState struct {
	seat *play.Seat
	// id tells this state's forms from those drawn before a restart.
	id string
	// draws counts the pages drawn, so that a page that closes cannot stop the clock of a later one.
	draws    int
	paused   bool
	credited bool
	// thought is the time taken over the next turn, as of the latest page or the start of the pause.
	thought time.Duration
	pending *pendingStep
	asking  *play.Result
	notice  string
	// unsent is the text that the notice is about, to go back in its field.
	unsent       boardDraft
	part         scenarios.Aspect
	arrangements map[scenarios.Aspect]arrangement
}

// pendingStep is a step that waits for the user's reply.
type pendingStep struct {
	env.Action
	// after is how many turns came before it.
	after int
}

// boardDraft is text from one of the page's fields: "ask", "search" or "note".
type boardDraft struct{ field, text string }

// boardForm is any of the page's forms. Its button's value is a verb, and then a colon and an object if it has one.
type boardForm struct {
	url.Values
	verb, object, text string
	part               scenarios.Aspect
}

func readBoardForm(values url.Values) boardForm {
	verb, object, _ := strings.Cut(values.Get("do"), ":")
	return boardForm{
		Values: values, verb: verb, object: object,
		text: strings.TrimSpace(txt.Clean(values.Get("text"))),
		part: scenarios.Aspect(values.Get("part")),
	}
}

// number is -1 for a field that is missing or no count.
func (f boardForm) number(name string) int {
	n, err := strconv.Atoi(f.Get(name))
	if err != nil {
		return -1
	}
	return max(n, -1)
}

func (f boardForm) draft() boardDraft { return boardDraft{field: f.verb, text: f.text} }

// action is the step that the form asks for, if it asks for one.
func (f boardForm) action() (_ env.Action, isStep bool) {
	switch f.verb {
	case "ask":
		return env.Action{Choice: env.Ask, Content: f.text}, true
	case "search":
		return env.Action{Choice: env.Search, Content: f.text}, true
	case "pick":
		return env.Action{Choice: env.Answer, Content: f.object}, true
	case "finish":
		return env.Action{Choice: env.Finish}, true
	}
	return env.Action{}, false
}

// played reports whether the form's step is the one that its turn already has.
func (f boardForm) played(s *view.Snapshot) bool {
	action, isStep := f.action()
	turn := f.number("turn")
	return isStep && turn >= 0 && turn < len(s.Turns) && s.Turns[turn].Action == action
}

// boardOf gives the state of the open episode, and sets it up the first time.
func boardOf(v *visit) *episodeState {
	b := v.episode
	if b.seat == nil {
		s := v.seat.Snapshot()
		*b = episodeState{seat: v.seat, id: rand.Text(), part: s.Parts[0].Aspect, arrangements: map[scenarios.Aspect]arrangement{}}
		for _, turn := range s.Turns {
			b.follow(s, turn)
		}
	}
	return b
}

// follow turns to the part that a search has listed, or on from one that a pick has settled.
func (b *episodeState) follow(s *view.Snapshot, turn view.Turn) {
	open := s.Unanswered()
	switch {
	case turn.Listed > 0:
		b.part = turn.Aspect
	case turn.Choice == env.Answer && s.Part(b.part).Settled && len(open) > 0:
		b.part = open[0]
	}
}

// take acts on a form of this episode, and is safe to repeat with the same one.
func (b *episodeState) take(v *visit, f boardForm) {
	s := b.seat.Snapshot()
	b.credit(s, f)
	b.asking, b.notice, b.unsent = nil, "", boardDraft{}
	if f.verb == "search" {
		f.text = withPart(s, f.part, f.text)
	}
	if action, isStep := f.action(); isStep {
		b.step(v, s, f, action)
		return
	}
	b.turnTo(s, f.part)
	switch f.verb {
	case "part":
		b.turnTo(s, scenarios.Aspect(f.object))
	case "sort", "filter", "unfilter":
		b.arrange(s, f)
	case "cancel":
		b.unsent = boardDraft{field: f.object, text: f.text}
	case "pause":
		b.pause()
	case "resume":
		b.resume()
	case "note":
		b.note(v.r.Context(), s, f)
	case "star", "cross", "unmark":
		b.mark(s, f)
	}
}

// withPart names the part in a search that names none, since its field's label already did.
func withPart(s *view.Snapshot, part scenarios.Aspect, search string) string {
	named := func(aspect scenarios.Aspect) bool { return strings.Contains(strings.ToLower(search), aspect.Noun()) }
	if search == "" || s.Part(part) == nil || slices.ContainsFunc(s.Aspects(), named) {
		return search
	}
	return part.Noun() + ": " + search
}

func (b *episodeState) turnTo(s *view.Snapshot, part scenarios.Aspect) {
	if s.Part(part) != nil {
		b.part = part
	}
}

func (b *episodeState) refuse(f boardForm, why string) { b.notice, b.unsent = why, f.draft() }

func (b *episodeState) step(v *visit, s *view.Snapshot, f boardForm, action env.Action) {
	step := pendingStep{Action: action, after: f.number("turn")}
	if f.played(s) || v.working() && b.pending != nil && *b.pending == step {
		return
	}
	b.turnTo(s, f.part)
	switch {
	case v.working():
		b.refuse(f, s.Say("The {user} was still replying, so that was not sent. Send it again after the reply."))
		return
	case step.after != len(s.Turns):
		b.refuse(f, "The chat had moved on, so that was not sent and no turn was used. Read it, and send again if you still want to.")
		return
	}
	b.resume()
	switch prepared := b.seat.PrepareStep(action, f.Has("confirmed")); prepared.Outcome {
	case play.Doubted:
		b.asking = &prepared
	case play.Ready:
		b.pending = &step
		v.work(func(ctx context.Context) func() {
			result := b.seat.Apply(ctx, prepared.Command)
			return func() { b.receive(f, result) }
		})
	default:
		b.refuse(f, txt.Sentence(prepared.Err.Error())+" No turn was used.")
	}
}

func (b *episodeState) receive(f boardForm, result play.Result) {
	b.pending = nil
	if result.Outcome != play.Played {
		b.refuse(f, "No turn was used, so you can send that again. "+txt.Sentence(result.Err.Error()))
		return
	}
	b.follow(result.Snapshot, result.Snapshot.Turns[len(result.Snapshot.Turns)-1])
}

func (b *episodeState) note(ctx context.Context, s *view.Snapshot, f boardForm) {
	if err := play.CheckLength(f.text); err != nil {
		b.refuse(f, txt.Sentence(err.Error()))
		return
	}
	// A saved note may have lost the name of a part from its front.
	for _, since := range s.Notes[min(max(f.number("notes"), 0), len(s.Notes)):] {
		if _, rest := play.CutAspect(f.text, s.Aspects()); since.Text == f.text || since.Text == rest {
			return
		}
	}
	if f.text == "" {
		return
	}
	note := play.Command{Kind: play.Note, Action: env.Action{Content: f.text}, Aspect: b.part}
	if result := b.seat.Apply(ctx, note); result.Err != nil {
		b.refuse(f, "Your note was not saved. "+txt.Sentence(result.Err.Error()))
	}
}

func (b *episodeState) mark(s *view.Snapshot, f boardForm) {
	option, listed := s.Part(b.part).Option(f.object)
	toggled := f.verb
	if toggled == "unmark" {
		toggled = option.Mark
	}
	if !listed || option.Mark == f.verb || toggled == "" {
		return
	}
	if result := b.seat.ToggleMark(option.ID, toggled); result.Err != nil {
		b.notice = txt.Sentence(result.Err.Error())
	}
}

func (b *episodeState) pause() {
	if !b.paused {
		b.paused, b.thought = true, b.seat.Thinking()
	}
	b.seat.Pause()
}

func (b *episodeState) resume() {
	b.paused = false
	b.seat.Unpause()
}

// leave stops the clock when the latest page closes. The next page to be drawn starts it again.
func (b *episodeState) leave(f boardForm) {
	if f.Get("board") == b.id && f.number("draw") == b.draws {
		b.seat.Pause()
	}
}

// credit gives back the time spent on this turn before a restart, which only the page that was open knows.
func (b *episodeState) credit(s *view.Snapshot, f boardForm) {
	thought := f.number("thought")
	if b.credited || f.Get("board") == b.id || f.number("turn") != len(s.Turns) || thought > int(mostCredit.Milliseconds()) {
		return
	}
	b.credited = true
	b.seat.Credit(max(time.Duration(thought)*time.Millisecond-b.seat.Thinking(), 0))
}

// arrange sets the current part's sorting or filters. A filter that cannot be read changes nothing.
func (b *episodeState) arrange(s *view.Snapshot, f boardForm) {
	a := b.arrangements[b.part]
	switch f.verb {
	case "sort":
		a.sort = f.object
	case "filter":
		if _, err := s.Table(s.Part(b.part)).ParseFilter(f.text); err != nil {
			b.refuse(f, txt.Sentence(err.Error()))
			return
		}
		a.sort, a.typed = f.Get("sort"), f.text
		a.rules = slices.DeleteFunc(f.Values["rule"], func(rule string) bool { return rule == "" })
	case "unfilter":
		a.rules = slices.DeleteFunc(a.rules, func(rule string) bool { return f.object == "" || rule == f.object })
		if f.object == "" || f.object == a.typed {
			a.typed = ""
		}
	}
	b.arrangements[b.part] = a
	filtered := a.typed != "" || len(a.rules) > 0
	b.seat.TellCoach(a.sort != "" || filtered, filtered)
}
