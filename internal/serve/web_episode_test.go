package serve

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/study"
	kit "userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/transcripts"
)

func boardSite(t *testing.T, view, aids string) *webSite {
	return newWebSite(t, fmt.Sprintf("view = %q\naids = %q\n%s", view, aids, smallStudy), nil)
}

// press posts one of the board's forms, and does not wait for a slow reply.
func (p *webPage) press(do string, fields ...string) *webPage {
	p.site.t.Helper()
	return p.submit("episode", append(fields, "do", do)...)
}

// do is press, and then waits as the page would.
func (p *webPage) do(do string, fields ...string) *webPage {
	p.site.t.Helper()
	return p.press(do, fields...).replied()
}

func (p *webPage) replied() *webPage {
	for strings.Contains(p.body, "data-pending") {
		time.Sleep(5 * time.Millisecond)
		p = p.get("/episode")
	}
	return p
}

func (p *webPage) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (p *webPage) rows() []string { return p.all(`<tr id="row-([^"]+)"`) }

// firstEpisode is the transcript of the site's only person.
func (s *webSite) firstEpisode() *transcripts.Transcript {
	paths, _ := filepath.Glob(filepath.Join(s.dir, "episodes", "*", "episode-1.jsonl"))
	t, err := transcripts.Read(paths[0])
	kit.Check(s.t, err)
	return t
}

func (s *webSite) wantTurns(want int) {
	s.t.Helper()
	if turns := s.firstEpisode().Turns; len(turns) != want {
		s.t.Fatalf("got %d turns, want %d: %+v", len(turns), want, turns)
	}
}

func (p *webPage) searchPart(n int) *webPage {
	s := view.Of(p.site.firstEpisode(), view.Participant(transcripts.Blind))
	return p.do("search", "text", play.SearchWords(play.FilledSearch(s, s.Parts[n].Aspect)))
}

func TestBoardShowsOnlyWhatTheViewAllows(t *testing.T) {
	for shown, aids := range map[string]string{"blind": "table", "tracked": "none", "open": "full"} {
		t.Run(shown, func(t *testing.T) {
			site := boardSite(t, shown, aids)
			var seen strings.Builder
			note := func(p *webPage) *webPage {
				fmt.Fprintln(&seen, p.at, p.reply, html.UnescapeString(p.has(http.StatusOK).body))
				return p
			}
			p := note(site.playing())
			scenario := site.firstEpisode().Scenario
			for n := range scenario.Parts {
				p = note(p.searchPart(n))
				turns := site.firstEpisode().Turns
				if listed := turns[len(turns)-1].Listed; len(listed) == 0 || !slices.Equal(p.rows(), listed) {
					t.Fatalf("got rows %v, want them as listed: %v", p.rows(), listed)
				}
				for range 3 {
					p = note(p.do("ask", "text", "Do you want a piano?"))
				}
				id := p.rows()[0]
				p = note(note(p.do("pick:"+id)).do("pick:"+id, "confirmed", "yes"))
			}
			p.has(http.StatusOK, "This episode is over")
			played, text := site.firstEpisode(), seen.String()
			kit.WantNoText(t, text, scenario.ID, played.ID, "seed", "reward", "noise", `"correct`, `"wrong`, `"best`)
			var said string
			for _, turn := range played.Turns {
				said += turn.Feedback
				if verdict := play.TurnVerdict(view.Turn{Outcome: turn.Outcome}); turn.Choice != env.Ask {
					if strings.Contains(text, verdict) != (shown != "blind") {
						t.Errorf("the verdict %s is on the wrong side of the view", verdict)
					}
				}
			}
			if shown == "blind" {
				kit.WantNoText(t, text, "wishes found", `cue"`, "volunteered")
			}
			open := view.Of(played, view.Researcher)
			for i, part := range open.Parts {
				for _, preference := range part.Preferences {
					wish, _ := open.Wish(preference)
					if strings.Contains(text, wish+" (") != (shown == "open") {
						t.Errorf("the wish %q is on the wrong side of the view", wish)
					}
					if shown != "open" && !strings.Contains(said, preference.Cue) {
						kit.WantNoText(t, text, preference.Cue, preference.Text)
					}
				}
				for _, option := range open.Parts[i].Options {
					if option.Reason != "" {
						kit.WantNoText(t, text, option.Reason)
					}
				}
			}
		})
	}
}

func TestBoardSpendsNoTurnTwice(t *testing.T) {
	site := boardSite(t, "blind", "table")
	first := site.playing()
	var clicks sync.WaitGroup
	for range 4 {
		clicks.Go(func() { first.do("ask", "text", "Do you want a piano?").lacks("not sent") })
	}
	clicks.Wait()
	site.restart()
	first.do("ask", "text", "Do you want a piano?").lacks("not sent")
	second := first.do("ask", "text", "From a <b>second</b> tab").has(http.StatusOK, "moved on", ">From a <b>second</b> tab</textarea>")
	second.lacks("<b>")
	site.wantTurns(1)

	site.restart()
	third := second.do("ask", "text", "/finish", "thought", "90000").has(http.StatusOK, "Turn 2: you asked")
	if turn := site.firstEpisode().Turns[1]; turn.Choice != env.Ask || turn.ThinkMS < 90000 {
		t.Errorf("got %+v; want a question, with the time from before the restart", turn)
	}
	third.do("ask", "text", " \r\n").has(http.StatusOK, "No turn was used")
	third.do("ask", "text", strings.Repeat("a", env.MaxContent+1)).has(http.StatusOK, "shorten it")
	third.do("pick:H1", "confirmed", "yes").has(http.StatusOK, "cannot be picked")
	third.do("finish").has(http.StatusOK, "End this episode now?")
	site.wantTurns(2)

	third.do("finish", "confirmed", "yes").has(http.StatusOK, "This episode is over")
	site.restart()
	third.do("finish", "confirmed", "yes").has(http.StatusOK, "This episode is over", "Turn 3").lacks("not sent")
	third.do("ask", "text", "Too late").has(http.StatusOK, "not sent", "Too late")
	third.get("/").submit("reason").submit("start").has(http.StatusOK, "Episode 2")
	first.do("ask", "text", "Long ago").has(http.StatusOK, "earlier episode", "Long ago", `data-turn="0"`)
	site.wantTurns(3)
}

func TestASearchNeedNotRepeatItsFieldsLabel(t *testing.T) {
	site := boardSite(t, "blind", "table")
	p := site.playing()
	s := view.Of(site.firstEpisode(), view.Participant(transcripts.Blind))
	facts := play.Stops(s)[0].Facts()
	p.do("search", "text", facts)
	p.do("search", "text", facts)
	site.wantTurns(1)
	if turn := site.firstEpisode().Turns[0]; turn.Aspect != s.Parts[0].Aspect || len(turn.Listed) == 0 {
		t.Errorf("%q got %q", turn.Content, turn.Feedback)
	}
}

func TestBoardAids(t *testing.T) {
	none := boardSite(t, "blind", "none").playing().searchPart(0)
	none.has(http.StatusOK, `{"id"`).lacks("Sort by", "Filters", "Warning", "Same for all")
	if !slices.Equal(none.do("sort:up:cost").rows(), none.rows()) {
		t.Error("a listing without aids was sorted")
	}
	for _, aids := range []string{"table", "full"} {
		site, full := boardSite(t, "blind", aids), aids == "full"
		p := site.playing()
		if filled := p.all(`enterkeyhint="search">([^<]*)<`)[0] != ""; filled != full {
			t.Errorf("%s: is the search filled in? %v", aids, filled)
		}
		p = p.searchPart(0)
		choices := p.all(`<option value="((?:with )[^"]*)"`)
		narrowed := p.do("filter", "rule", choices[len(choices)-1]).has(http.StatusOK, "Filters (1)")
		if len(narrowed.rows()) >= len(p.rows()) || !slices.Equal(narrowed.do("unfilter").rows(), p.rows()) {
			t.Errorf("%s: got %v of %v", aids, narrowed.rows(), p.rows())
		}
		if strings.Contains(p.body, "in the total") != full {
			t.Errorf("%s: totals are on the wrong side of the aids", aids)
		}
		if sorted := p.do("sort:down:cost").has(http.StatusOK, `aria-sort="descending"`); slices.Equal(sorted.rows(), p.rows()) {
			t.Errorf("%s: the rows did not move", aids)
		}
		p.do("filter", "text", "zzz<3").has(http.StatusOK, "No figure is called", `value="zzz<3"`)
		if p = p.do("ask", "text", p.rows()[0]); full {
			p.has(http.StatusOK, "Pick button").lacks("/answer")
			site.wantTurns(1)
			p.do("ask", "text", "find a room for 2").has(http.StatusOK, "Send anyway").do("ask", "text", "find a room for 2", "confirmed", "yes")
		}
		site.wantTurns(2)
	}
}

func TestBoardNotesMarksAndPauseRepeatSafely(t *testing.T) {
	site := boardSite(t, "blind", "table")
	p := site.playing().searchPart(0)
	id := p.rows()[0]
	for range 2 {
		p.do("note", "text", "<i>cheap</i>").has(http.StatusOK, "<i>cheap</i>").lacks("<i>")
		p.do("star:"+id).has(http.StatusOK, "unmark:"+id)
		p.do("star:unlisted")
	}
	if played := site.firstEpisode(); len(played.Notes) != 1 || len(played.Marks) != 1 {
		t.Errorf("got notes %v and marks %v; want one of each", played.Notes, played.Marks)
	}
	paused := p.do("pause").has(http.StatusOK, `data-counted="0"`)
	again := paused.get("/").has(http.StatusOK, "Paused").lacks(`id="log"`, `id="table"`)
	if thought := `name="thought" value="(\d+)"`; again.all(thought)[0] != paused.all(thought)[0] {
		t.Error("the clock ran during a pause")
	}
	again.do("resume").has(http.StatusOK, `data-counted="1"`, "cheap")
}

func TestBoardWaitsForAModelAndKeepsTheTextIfItFails(t *testing.T) {
	release := make(chan struct{})
	model := kit.NewModelFunc(t, func(kit.ModelRequest) kit.ModelReply {
		<-release
		return kit.ModelError(http.StatusBadRequest, "secret cause")
	})
	site := newWebSite(t, smallStudy+fmt.Sprintf("[user]\nname = 'tiny'\nbase_url = %q\n", model.URL), func(c *WebConfig) {
		// Only the built-in config gives a model time to reply.
		opened, err := study.Open(c.Study.Dir, builtinSetup(t).Config)
		kit.Check(t, err)
		c.Study = opened
	})
	p := site.playing()
	func() {
		defer close(release)
		p.press("ask", "text", "A piano?").get("/").has(http.StatusOK, "Waiting for a reply", "A piano?", "refresh")
		p.press("ask", "text", "A piano?").lacks("not sent")
		p.press("ask", "text", "A harp?").has(http.StatusOK, "still replying", "A harp?</textarea>")
	}()
	p.get("/episode").replied().has(http.StatusOK, "No turn was used", "A piano?</textarea>").lacks("secret cause")
	site.wantTurns(0)
}

func TestBoardRecordsAnObservationOnce(t *testing.T) {
	site := boardSite(t, "blind", "table")
	p := site.playing()
	observe := func(observation string, status int) {
		form := url.Values{"token": p.all(`name="token" value="([^"]+)"`)[:1], "observation": {observation}}
		p.send(http.MethodPost, "/observe", form.Encode()).has(status)
	}
	observe(`{"id":"a","episode":1,"pasted":"from a chatbot"}`, http.StatusNoContent)
	p.do("finish", "confirmed", "yes")
	observe(`{"id":"a","episode":1,"pasted":"from a chatbot"}`, http.StatusNoContent)
	observe(`{"id":"b","episode":9,"away_seconds":3}`, http.StatusBadRequest)
	observe(`{`, http.StatusBadRequest)
	paths, _ := filepath.Glob(filepath.Join(site.dir, "episodes", "*", "conduct.log"))
	log, err := os.ReadFile(paths[0])
	if err != nil || strings.Count(string(log), "\n") != 1 {
		t.Errorf("got %s, %v; want one line", log, err)
	}
}

func TestBoardCoachesInItsOwnTerms(t *testing.T) {
	p := newWebSite(t, "aids = 'full'\n"+strings.Replace(smallStudy, "practice = 0", "practice = 1", 1), nil).playing()
	p.has(http.StatusOK, "Step 1 of 6", `data-counted="0"`).lacks("/search", "/answer")
	p = p.do("search", "text", p.all(`enterkeyhint="search">([^<]*)<`)[0]).has(http.StatusOK, "Step 2 of 6")
	p = p.do("ask", "text", "A piano?").has(http.StatusOK, "Save note”")
	p = p.do("note", "text", "none").has(http.StatusOK, "Step 4 of 6")
	p = p.do("sort:up:cost").has(http.StatusOK, "Step 5 of 6")
	p = p.do("filter", "text", "-piano").has(http.StatusOK, "Step 6 of 6")
	p.do("finish", "confirmed", "yes").has(http.StatusOK, "Practice", "This episode is over")
}

func TestDebriefPageComesOnlyAtTheEnd(t *testing.T) {
	site := boardSite(t, "blind", "table")
	p := site.playing().searchPart(0)
	p = p.do("pick:"+p.rows()[0], "confirmed", "yes").do("finish", "confirmed", "yes")
	p.get("/debrief").lacks("The best option")
	p = p.get("/").submit("reason").submit("start").do("finish", "confirmed", "yes").get("/").submit("reason")
	scenario := site.firstEpisode().Scenario
	p.get("/debrief").has(http.StatusOK, "Episode 2 scored 0.00", "The best option", scenario.Parts[0].Preferences[0].Cue).lacks(scenario.ID)
}
