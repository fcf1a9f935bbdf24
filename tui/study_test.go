package tui

import (
	"bytes"
	"flag"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"userbench/internal/play"
	"userbench/internal/study"
	kit "userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

// newStudy has a practice and two episodes for each person.
func newStudy(t *testing.T, view transcripts.View) *study.Study {
	dir := filepath.Dir(kit.Write(t, t.TempDir(), "study.toml", "view = '"+string(view)+"'\nscenarios.count = 2\nscenarios.envs = ['travel22']\npeople.episodes = 2"))
	s, err := study.Open(dir, tripSetup(t).Config)
	kit.Check(t, err)
	return s
}

func invited(t *testing.T, s *study.Study) string {
	codes, err := s.Invite(1)
	kit.Check(t, err)
	return codes[0]
}

// subject is a person on a study's path.
type subject struct {
	*person
	session *study.Session
	dir     string
	logged  []error
}

func arriveAt(t *testing.T, s *study.Study, code string) *subject {
	session, err := s.SignIn(code)
	kit.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	who := &subject{session: session, dir: s.Dir}
	who.person = sitDown(t, nil, func(a *app) screen {
		log := func(err error) { who.logged = append(who.logged, err) }
		return arrive(a, "A \x1b[2Jstudy", &play.Participant{Session: session, Via: viaScreen, Log: log})
	})
	return who
}

// enrols goes as far as the practice board.
func (s *subject) enrols() *subject {
	s.press("y", "end", "enter", "enter")
	return s
}

func (s *subject) givesUp() *person { return s.says("/finish").press("enter") }

func (s *subject) board() *playScreen { return s.app.stack[0].(*playScreen) }

// transcript reads the board's episode from the study's folder, since no screen has it.
func (s *subject) transcript() (found *transcripts.Transcript) {
	kit.Check(s.t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".jsonl") || !strings.Contains(path, s.session.Pseudonym) {
			return err
		}
		t, err := transcripts.Read(path)
		if err == nil && t.ID == s.board().snapshot.EpisodeID {
			found = t
		}
		return err
	}))
	return found
}

// searches copies the traveller's own words for the first part of the trip.
func (s *subject) searches() *person {
	part := s.transcript().Scenario.Part(s.board().snapshot.Parts[0].Aspect)
	a := part.Arguments
	switch {
	case a["origin"] != "":
		return s.says("/search flight from " + a["origin"] + " to " + a["destination"] + " on " + a["date"])
	case a["date"] != "":
		return s.says("/search restaurant in " + a["city"] + " on " + a["date"])
	}
	return s.says("/search " + part.Aspect.Noun() + " in " + a["city"] + " from " + a["date_start"] + " to " + a["date_end"])
}

func TestAParticipantGoesFromConsentToTheAnswers(t *testing.T) {
	s := newStudy(t, transcripts.Blind)
	code := invited(t, s)
	p := arriveAt(t, s, code)
	p.sees("A study", "Consent", "voluntary").press("enter", "esc").sees("Consent").press("y").sees("You are a travel agent", "↓ more")
	p.press("enter").sees("for no answer").doesNotSee("↓ more").press("enter").sees("does not count").press("enter").sees("Practice", "Step 1 of 6")
	p.says("/search nothing").sees("search again")
	p.searches().sees("Step 2 of 6, ask").says("Do you want a piano?").sees("Step 3").says("/note no piano").sees("Step 4")
	p.press("tab").sees("Step 5").press("f").says("cost>0").sees("Step 6").press("enter").sees("Practice").press("y").sees("Now do the same")
	p.givesUp().sees("This episode is over").press("enter").sees("Episode 1 of 2", "This one counts").press("enter").doesNotSee("Step 1")
	p.searches().press("?").sees("Help", "Episode 1 of 2").press("esc").says("/quit")
	if !p.quit {
		t.Error("/quit led to another screen")
	}
	kit.WantText(t, p.session.Farewell(), "Your place is saved")
	kit.Check(t, p.session.Close())

	p = arriveAt(t, s, code)
	p.sees("Welcome back").press("enter").sees("Episode 1 of 2", "turn 1/20")
	p.givesUp().press("enter").sees("Episode 1 of 2", "Why did you").says("quite a hunch").sees("Episode 2 of 2").press("enter")
	p.givesUp().press("enter", "enter").sees("Completion code: DONE-").doesNotSee("never asked")
	p.press("enter").sees("Episode 1 of 2", "Score 0.00", "never asked").press("enter").sees("Episode 2 of 2").press("enter").sees("Completion code")
	kit.Check(t, p.session.Close())

	p = arriveAt(t, s, code)
	_, completion, _ := strings.Cut(p.session.Farewell(), "\n")
	p.sees("DONE-", completion)
	people, err := os.ReadFile(filepath.Join(s.Dir, "people.json"))
	kit.Check(t, err)
	kit.WantText(t, string(people), "quite a hunch")
}

func TestDecliningEndsThePath(t *testing.T) {
	s := newStudy(t, transcripts.Blind)
	p := arriveAt(t, s, invited(t, s))
	p.press("n")
	if stage, _ := p.session.Stage(); !p.quit || stage.Step != study.Consent || p.app.farewell != study.DeclinedNotice {
		t.Errorf("quit %v at %v, saying %q", p.quit, stage.Step, p.app.farewell)
	}
}

func TestAPauseHidesTheBoardAndStopsTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStudy(t, transcripts.Blind)
		p := arriveAt(t, s, invited(t, s)).enrols()
		time.Sleep(7 * time.Second)
		p.types("half a line")
		p.press("ctrl+p").sees("Paused", "Practice").doesNotSee("Traveller", "half a line")
		time.Sleep(time.Hour)
		p.press("i").sees("You are a travel agent")
		p.press("ctrl+p").sees("0:07", "half a line").press("ctrl+u", "?")
		p.press("ctrl+p").sees("Paused")
		time.Sleep(time.Hour)
		p.press("enter").sees("Help").press("esc")
		time.Sleep(2 * time.Second)
		if p.says("hello"); p.transcript().Turns[0].ThinkMS != 9000 {
			t.Errorf("turn = %+v", p.transcript().Turns[0])
		}
	})
}

func TestAFailureIsLoggedAndNamesNoPath(t *testing.T) {
	s := newStudy(t, transcripts.Blind)
	p := arriveAt(t, s, invited(t, s))
	p.resize(300, 40)
	p.press("y")
	blocker := kit.Write(t, s.Dir, "episodes", "not a folder")
	p.press("enter").sees("That did not work", "tell the person").doesNotSee(s.Dir)
	kit.Check(t, os.Remove(blocker))
	p.press("enter").sees("does not count").press("enter").sees("Step 1")
	kit.Check(t, p.session.Close())
	p.says("hello").sees("No turn was used", "tell the person").doesNotSee(s.Dir, ".jsonl")
	if len(p.logged) != 2 {
		t.Fatalf("logged %v", p.logged)
	}
	for _, err := range p.logged {
		kit.WantError(t, err, s.Dir)
	}
}

func TestAParticipantsFramesNeverOverflowOrLeak(t *testing.T) {
	keys := []string{"tab", "shift+tab", "enter", "enter", "enter", "esc", "down", "right", "end", "f", "d", "y", "b", "i", "p", "w", "r", "t", "?", "ctrl+t", "ctrl+p"}
	lines := []string{"/finish", "/answer F1", "/answer H2", "/answer R3", "/status", "/options", "/help", "/search x", "/note " + strings.Repeat("長い", 90), "\x1b]0;title\x07\x1b[2J"}
	studies := []*study.Study{newStudy(t, transcripts.Blind), newStudy(t, transcripts.Tracked)}
	// Each case signs someone up on disk, so there are fewer than usual.
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		kit.Check(t, checks.Value.Set("40"))
		defer func() { _ = checks.Value.Set(checks.DefValue) }()
	}
	rapid.Check(t, func(rt *rapid.T) {
		s := studies[rapid.IntRange(0, 1).Draw(rt, "study")]
		p := arriveAt(t, s, invited(t, s))
		defer func() { _ = p.session.Close() }()
		onward := func() { p.press("enter") }
		finish := func() { p.givesUp() }
		search := func() { p.searches() }
		path := []func(){func() { p.enrols() }, search, finish, onward, onward, search, finish, onward, onward, onward, finish, onward, onward, onward}
		for _, step := range path[:rapid.IntRange(0, len(path)).Draw(rt, "steps")] {
			step()
		}
		secrets := []string{s.Dir, ".jsonl", "travel22", "Replay"}
		var answers []string
		var read *playScreen
		p.onFrame = func() {
			if board, playing := p.app.stack[0].(*playScreen); playing {
				if board.snapshot.Labelled {
					rt.Fatalf("the board has labels")
				}
				var parts []scenarios.Part
				if board != read {
					read, parts = board, p.transcript().Scenario.Parts
				}
				for _, part := range parts {
					for _, preference := range part.Preferences {
						answers = append(answers, wish(preference.Text)+": ", "○ "+wish(preference.Text))
					}
				}
			}
			hidden := secrets
			if stage, _ := p.session.Stage(); stage.Step != study.Finished {
				hidden = slices.Concat(secrets, answers, []string{"Best: ", "noise", "DONE-", "Score 0", "Score 1"})
			}
			frame := p.screen()
			for _, secret := range hidden {
				if strings.Contains(frame, secret) {
					rt.Fatalf("%q is in:\n%s", secret, frame)
				}
			}
			if p.app.size.width >= smallest.width && p.app.size.height >= smallest.height && !strings.Contains(frame, p.app.progress) {
				rt.Fatalf("%q is out of view:\n%s", p.app.progress, frame)
			}
		}
		fumble(rt, p.person, keys, lines)
	})
}

// Bubble Tea parses keys on a goroutine that nothing can recover, so a panic there would end a whole server.
func TestAnyBytesFromARemoteTerminalAreSurvived(t *testing.T) {
	s := newStudy(t, transcripts.Blind)
	p := arriveAt(t, s, invited(t, s)).enrols()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\x1b", "\x1b[", "\x1b[M", "\x1b[<", "\x1bO", "\x1b[200~", "\x1b[201~", "1", ";", "M", "~", "\x00", "\x1a", "\xff", "\xe9\x95", "é", "\t"}
	noise := []byte("\r")
	for range 2000 {
		noise = append(noise, pieces[random.IntN(len(pieces))]...)
	}
	sizes := make(chan [2]int, 1)
	sizes <- [2]int{40, 12}
	in := io.MultiReader(bytes.NewReader(noise), strings.NewReader("\x1b[201~ "), strings.NewReader("\x03"))
	var out bytes.Buffer
	farewell, err := Study(t.Context(), "", p.session, in, &out, "xterm", sizes, func(err error) { t.Error(err) })
	kit.Check(t, err)
	kit.WantText(t, farewell, "Your place is saved")
	kit.WantNoText(t, out.String(), "\x1b]11;?", "\x1b[6n", "\x1b[c")
}

type panicking struct{ screen }

func (panicking) update(tea.KeyMsg) tea.Cmd { panic("boom") }

func TestAPanicOnTheLoopStopsOnlyThatProgram(t *testing.T) {
	stopped := false
	c := contained{atHome(t, tripSetup(t)).app, func() { stopped = true }}
	c.push(panicking{})
	if model, _ := c.Update(tea.KeyMsg{Type: tea.KeyEnter}); model == nil || !stopped {
		t.Errorf("model %v, stopped %v", model, stopped)
	}
	kit.WantError(t, c.failed, "boom")
}
