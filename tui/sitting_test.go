package tui

import (
	"fmt"
	"testing"

	"userbench/transcripts"
)

func TestAScoreRunGoesFromHomeToTheScorecard(t *testing.T) {
	d := tripSetup(t)
	d.Config.Scenarios.Data = ""
	p := atHome(t, d).sees("▸ t Practice").press("m").sees("Episode 1 of 5")
	p.says("hello", "/quit").sees("▸ c Continue", "0 of 5 episodes done").press("c")
	for number := 1; number <= 5; number++ {
		p.sees(fmt.Sprintf("Episode %d of 5", number)).says("/finish").press("enter", "n")
	}
	p.sees("Your score: 0.00 out of 1 (95% interval 0.00 to 0.52)", "interval is wide", "chance", "ceiling", "idler", "buddy")
	p.press("esc").sees("Set my score", "5 new scenarios", "over 5 episodes")
}

func TestOnlyTheFirstPracticeHasACoach(t *testing.T) {
	p := atHome(t, tripSetup(t)).press("enter").sees("Practice", "Step 1 of 5, search")
	p.says("hello", "/quit").press("c").sees("Step 1 of 5, search")
	p.says("/finish").press("enter").sees("practise again").press("n").sees("turn 0/20", "does not count").doesNotSee("Step 1")
}

func TestTheCoachFollowsTheKeysThatItNames(t *testing.T) {
	p, _ := playing(t, transcripts.Tracked)
	board := p.app.top().(*playScreen)
	board.seat.Teach(true)
	board.tip = board.practiceTip
	p.sees("Step 1 of 5", "ctrl+f").fills().sees("Search ▸ /search flight from Boston").press("esc")
	p.says("/search flight").sees("Step 2 of 5, ask.")
	p.says("hello").sees("Step 2 of 5, ask again").says("P1").sees("Step 3 of 5, read the hint")
	p.press("tab").sees("Step 4 of 5", "o for only").press("right", "o").sees("Step 5 of 5", "still hidden")
	p.press("u", "enter", "y").sees("Now the hotel")
}
