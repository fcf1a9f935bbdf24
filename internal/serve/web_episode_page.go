package serve

import (
	"fmt"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/transcripts"
)

// boardPage is all that the episode's template gets. It holds words and never a snapshot, so a template cannot reach further.
type boardPage struct {
	Stamp boardStamp
	Label string
	// Person keeps apart what two people's pages store in one browser.
	Person       string
	Paused, Done bool
	// Counted is the number of a counted episode that is being played, or 0.
	Counted            int
	Tip                string
	Help               []string
	Speaker, User      string
	Opening            string
	Turns              []chatTurn
	Pending            *chatTurn
	TurnsLeft          int
	MaxTurns           int
	Budget, Hurry      string
	Parts              []boardPart
	Part               boardPart
	SearchForm, Search string
	// LastReply answers a search or a pick, for a screen too narrow to show the chat beside the options.
	LastReply string
	Table     *optionTable
	Hints     []string
	Notes     []string
	Question  *boardQuestion
	Notice    string
	// Unsent has refused text by its field, and Stray has it if that field is not on the page.
	Unsent map[string]string
	Stray  string
}

// boardStamp says what a form was drawn for.
type boardStamp struct {
	Token, Stage, Board, Part string
	Turn, Notes, Draw         int
	Thought                   int64
}

type chatTurn struct {
	Number                          int
	Did, Said, Reply, Verdict, Wish string
	// Spoken is set if the reply is the user's, and not the search's.
	Spoken, Hint bool
}

type boardPart struct {
	Key, Name, Noun, Facts, State, Found string
	Current, Picked                      bool
}

// boardQuestion asks to confirm a step.
type boardQuestion struct {
	Title, Words, Yes, Do, Cancel, Text, Odd string
	Details                                  []view.Detail
}

var chatVerbs = map[env.Choice]string{env.Ask: "asked", env.Search: "searched", env.Answer: "picked", env.Finish: "ended the episode"}

func newBoardPage(token string, stage study.Stage, s *view.Snapshot) *boardPage {
	return &boardPage{
		Stamp:  boardStamp{Token: token, Stage: stageKey(stage), Turn: len(s.Turns), Notes: len(s.Notes)},
		Person: token[:8], Label: stage.Label(), Done: s.Done,
	}
}

// endedPage has only the chat and the picks.
func endedPage(token string, stage study.Stage, s *view.Snapshot) *boardPage {
	p := newBoardPage(token, stage, s)
	p.addChat(s, nil)
	p.addParts(s, &s.Parts[0])
	return p
}

// draw shows the board, and so starts a clock that a closed page has stopped.
func (b *episodeState) draw(v *visit) *boardPage {
	s := b.seat.Snapshot()
	if s.Done {
		return endedPage(v.token, v.stage, s)
	}
	if !b.paused {
		b.seat.Unpause()
		b.thought = b.seat.Thinking()
	}
	b.draws++
	p := newBoardPage(v.token, v.stage, s)
	p.Stamp.Board, p.Stamp.Part, p.Stamp.Draw, p.Stamp.Thought = b.id, string(b.part), b.draws, b.thought.Milliseconds()
	p.Paused, p.Notice, p.Stray = b.paused, b.notice, b.unsent.text
	if p.Paused {
		return p
	}
	if v.stage.Step == study.Episode {
		p.Counted = v.stage.Number
	}
	if !v.working() {
		b.pending = nil // a step that panicked
	}
	part := s.Part(b.part)
	p.Tip = b.seat.PageTip(s)
	p.addChat(s, b.pending)
	p.addParts(s, part)
	if len(part.Options) > 0 {
		p.Table = newOptionTable(s, part, b.arrangements[b.part])
	}
	if b.asking != nil {
		p.Question = newBoardQuestion(s, b.asking)
	}
	if b.unsent.field != "search" || p.Table == nil {
		p.Unsent, p.Stray = map[string]string{b.unsent.field: b.unsent.text}, ""
	}
	return p
}

func (p *boardPage) addChat(s *view.Snapshot, pending *pendingStep) {
	p.Speaker, p.User, p.Opening, p.Help = s.Speaker(), s.Terms.User, txt.Clean(s.FirstMessage()), play.HowToPlayOnPage(s)
	p.TurnsLeft, p.MaxTurns = s.TurnsLeft(), s.MaxTurns
	if s.MaxQuestions > 0 {
		p.Budget = txt.Count(s.QuestionsLeft(), "question") + " left"
	}
	if open := len(s.Unanswered()); open > 0 && s.TurnsLeft() <= open+1 && !s.Done {
		p.Hurry = fmt.Sprintf("You have %s left and %s to make.", txt.Count(s.TurnsLeft(), "turn"), txt.Count(open, "pick"))
	}
	for _, turn := range s.Turns {
		drawn := newChatTurn(s, turn)
		p.Turns, p.LastReply = append(p.Turns, drawn), ""
		if turn.Choice != env.Ask && turn.Listed == 0 {
			p.LastReply = drawn.Reply
		}
	}
	if pending != nil && pending.after == len(s.Turns) {
		p.Pending = new(newChatTurn(s, view.Turn{Action: pending.Action, Number: pending.after + 1}))
	}
}

func newChatTurn(s *view.Snapshot, turn view.Turn) chatTurn {
	drawn := chatTurn{
		Number: turn.Number, Did: chatVerbs[turn.Choice], Said: txt.Clean(turn.Content), Reply: txt.Clean(turn.Feedback),
		Spoken: turn.Choice != env.Search, Hint: turn.Cue, Wish: s.RevealedWish(turn),
	}
	if turn.Listed > 0 {
		drawn.Reply = fmt.Sprintf("Found %s.", txt.Count(turn.Listed, turn.Aspect.Noun()+" option"))
	}
	if s.Counted {
		drawn.Verdict = play.TurnVerdict(turn)
	}
	return drawn
}

func (p *boardPage) addParts(s *view.Snapshot, current *view.Part) {
	for _, stop := range play.Stops(s) {
		part, noun := s.Part(stop.Aspect), txt.Line(stop.Aspect.Noun())
		drawn := boardPart{
			Key: string(stop.Aspect), Name: txt.Capital(noun), Noun: noun, Facts: stop.Facts(), State: stop.State,
			Current: part == current, Picked: len(part.Picks) > 0,
		}
		if s.Counted {
			drawn.Found = fmt.Sprintf("%d of %d wishes found", part.Found(), len(part.Preferences))
		}
		if p.Parts = append(p.Parts, drawn); drawn.Current {
			p.Part = drawn
		}
	}
	p.SearchForm = play.SearchWords(play.SearchForm(s, current.Aspect))
	if s.Aids == transcripts.FullAids {
		p.Search = play.SearchWords(play.FilledSearch(s, current.Aspect))
	}
	for _, preference := range current.Preferences {
		if hint := hintWords(s, preference); hint != "" {
			p.Hints = append(p.Hints, hint)
		}
	}
	for _, note := range s.Notes {
		if note.Aspect == current.Aspect || s.Part(note.Aspect) == nil {
			p.Notes = append(p.Notes, txt.Clean(note.Text))
		}
	}
}

// hintWords is as much of a preference as the view shows, which may be nothing.
func hintWords(s *view.Snapshot, p view.Preference) string {
	switch {
	case p.Text == "" && p.Turn == 0:
		return ""
	case p.Text == "":
		return fmt.Sprintf("Turn %d: %s", p.Turn, p.Reply)
	}
	words, _ := s.Wish(p)
	if p.Turn > 0 {
		words += fmt.Sprintf(" (turn %d)", p.Turn)
	} else {
		words += " (not found)"
	}
	if s.NeedsCue(p) {
		words += ": " + p.Cue
	}
	return words
}

func newBoardQuestion(s *view.Snapshot, doubted *play.Result) *boardQuestion {
	action := doubted.Command.Action
	q := &boardQuestion{Words: doubted.Err.Error(), Cancel: "cancel"}
	switch action.Choice {
	case env.Finish:
		q.Title, q.Yes, q.Do = "End this episode now?", "End episode", "finish"
	case env.Search:
		q.Title, q.Yes, q.Do, q.Cancel, q.Text = "Are you sure?", "Search anyway", "search", "cancel:search", action.Content
	case env.Ask:
		q.Title, q.Yes, q.Do, q.Cancel, q.Text = "Are you sure?", "Send anyway", "ask", "cancel:ask", action.Content
	case env.Answer:
		q.describePick(s, action.Content)
	}
	return q
}

func (q *boardQuestion) describePick(s *view.Snapshot, typed string) {
	id, name, _ := s.Terms.ParseID(typed)
	q.Yes, q.Do = "Yes, pick "+id, "pick:"+typed
	for _, part := range s.Parts {
		if string(part.Aspect) != name {
			continue
		}
		q.Title = fmt.Sprintf("Pick %s for the %s?", id, part.Aspect.Noun())
		for _, row := range s.Table(&part).Rows {
			if row.ID == id {
				q.Details, q.Odd = row.Details, row.Odd
			}
		}
	}
}
