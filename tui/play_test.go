package tui

import (
	"io"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

func TestANewcomerPlaysFromHomeToTheNextEpisode(t *testing.T) {
	p := atHome(t, tripSetup(t)).sees("Play", "0.33").doesNotSee("Continue")
	p.press("p").sees("How to play", "Boston to Lisbon", "turn 0/20")
	p.says("/search flights from Boston to Lisbon on May 3").sees("[Flight]", "via Madrid", "Found 5 flight options")
	p.says("Are layovers OK?").sees("Oslo", "Preferences 1 of 4")
	p.press("tab", "f").says("direct wifi").press("s").sees("2 of 5", "▸ F1")
	p.press("enter").sees("Answer F1 for the flight?", "Oslo").press("enter").sees("Answer F1").press("y").sees("F1 best", "[Hotel]")
	p.says("/search hotel in Lisbon May 3-9", "/answer h3")
	p.resize(120, 50)
	p.sees("Score 0.50", "Direct flight · asked on turn 2", "✗ Broke Gym · never asked", "I lift weights", "Best H1 · $860")
	p.press("d").sees("Picked: H3 Best: H1", "Baixa Rooms Pensão Alfama").press("esc")
	p.press("b").sees("H4 invalid").press("esc", "n").sees("turn 0/20").doesNotSee("How to play")
	p.says("/quit").doesNotSee("Continue").press("p").says("hello", "/quit").sees("▸ c Continue turn 1/20", "Your score: 0.50 over 1 episode in the tracked view.")
}

func TestContinueRestoresNotesMarksAndHistory(t *testing.T) {
	d := tripSetup(t)
	first := atHome(t, d).press("p").says("/search hotel Lisbon 3 to 9 May", "/note needs a gym").press("tab", "s", "x", "*")
	atHome(t, d).press("c").sees("another userbench is writing")
	first.walkAway()
	atHome(t, d).press("c").sees("[Hotel]", "✗H3", "★H2", "✎ needs a gym", "turn 1/20").press("up").sees("Search ▸ /search hotel Lisbon")
}

func TestMistakesCostNoTurn(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.says("/search flight", "/answer F2")
	for line, want := range map[string]string{
		"/answer F1": "The flight is settled", "/answer R1": "no restaurant", "/answer the first": "one option id", "H1": "type /answer H1",
		"/anwser H1": "no command", "/answer H1": "not searched", "/finish": "no answer for the hotel", "search hotel": "Without its slash",
		"Find a hotel for May 3": "reads like a search",
	} {
		p.says(line).sees(want, "turn 2/20", line).press("esc")
	}
	p.says("/finish").press("enter").sees("Score 0.40", "$70 too dear", "never answered")
}

func TestEachViewShowsOnlyItsShare(t *testing.T) {
	for view, want := range map[transcripts.View][2][]string{
		transcripts.Blind:   {{"Oslo", "✎ mine"}, {"◆", "○", "found a wish", "· trip", "of 4", "Gym"}},
		transcripts.Tracked: {{"◆2 Changing planes", "Flight ●○", "found a wish", "· trip"}, {"Direct flight", "Gym"}},
		transcripts.Open:    {{"● Direct flight (turn 2)", "○ Gym"}, nil},
	} {
		p, _ := playing(t, view)
		p.resize(170, 45)
		p.says("/search flight", "P1", "/note mine").press("tab")
		p.sees(want[0]...).doesNotSee(want[1]...).doesNotSee("Giveaway", "5 invalid", "best", "secret")
	}
}

func TestBurstsAndPastesAreText(t *testing.T) {
	p, episode := playing(t, transcripts.Tracked)
	p.says("first").types("up").types("home").types("enter").press("ctrl+v").pastes(" a\r\nb\x1b[2J\r\n").sees("turn 1/20", "uphomeenter a↵")
	p.pastes(strings.Repeat("x", 20001)).sees("at most 20000").press("enter")
	if got := episode.Transcript().Turns[1].Content; got != "uphomeenter a\nb" {
		t.Errorf("sent %q", got)
	}
	p.says("/search flight").press("tab").types("sjj").sees("▸ F1")
}

func TestLinesTypedDuringASlowReplyAreSentInOrder(t *testing.T) {
	p, episode := playing(t, transcripts.Tracked)
	p.holding = true
	p.says("P1", "P2", "/search hotel").types("next").sees("waiting", "turn 0/20")
	p.release()
	p.sees("turn 3/20", "Ask ▸ next")
	if turns := episode.Transcript().Turns; turns[0].Revealed != "P1" || turns[1].Revealed != "P2" {
		t.Errorf("turns = %+v", turns)
	}
}

func TestAFailedReplyKeepsTheTurnAndTheText(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.says("fail").sees("turn 0/20", "Ask ▸ fail", "enter tries again", "unreachable")
}

func TestTheChatScrollsBackToTheOpening(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.says("P1", "P2", "P3", "P4", "/search flight").doesNotSee("I fly from").press("pgup", "pgup", "pgup", "pgup").sees("I fly from")
	p.press("pgdown", "pgdown", "pgdown", "pgdown").types("/search ").sees("I fly from", "/search hotel in Lisbon")
}

func TestANarrowTablePagesThroughEveryColumn(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.resize(60, 24)
	p.says("/search flight").press("tab").sees("more →").doesNotSee("31 in")
	seen := ""
	for range 20 {
		seen += p.screen()
		p.press("right").sees("[Flight]")
	}
	kit.WantText(t, seen, "31 in", "987M")
	// What only an odd row lists takes no column, and is in its details.
	p.press("1", "S", "end", "d").sees("Zero Gravity")
}

func TestFocusAndSelectionShowWithoutColour(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.app.theme = newTheme(lipgloss.NewRenderer(io.Discard))
	p.says("/search flight").types("abc").press("left").sees("ab▏c", "┏ Chat").press("tab").sees("┏ Options", "▸ F")
	kit.WantNoText(t, p.app.View(), "\x1b")
}

func TestAPanicInWorkEndsTheProgramCleanly(t *testing.T) {
	p := atHome(t, tripSetup(t))
	p.run(background(nil, func() tea.Msg { panic("boom") }))
	if kit.WantError(t, p.app.failed, "boom"); !p.quit {
		t.Error("the program carried on")
	}
}

func TestHelpListsTheBindings(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	p.resize(120, 70)
	p.press("?").sees("You have 20", "/answer ID pick an option", "x cross out", "wifi -pets cost<900").press("esc").sees("turn 0/20")
}
