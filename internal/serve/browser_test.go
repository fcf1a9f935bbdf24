package serve

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"userbench/env"
	"userbench/internal/play"
	"userbench/internal/study"
	kit "userbench/internal/testkit"
	"userbench/internal/view"
	"userbench/transcripts"
)

// typedMarkup would add an element if a page took it for HTML.
const typedMarkup = `</textarea><img id="injected" src="missing.png"> & <b>bold</b>`

// oneEpisode leaves a study one scenario, so that every run plays the same one.
var oneEpisode = strings.NewReplacer("count = 2", "count = 1", "episodes = 2", "episodes = 1").Replace

func (b *tab) keptMarkupAsText() *tab {
	b.t.Helper()
	b.sees(typedMarkup)
	if evaluate[bool](b, `!!document.getElementById("injected")`) {
		b.t.Error("typed markup became an element")
	}
	return b
}

// show turns a phone to the Chat or the Options. A laptop has both in sight.
func (b *tab) show(pane string) *tab {
	b.t.Helper()
	if b.hand == byTouch {
		button := b.find("button", pane)
		button.press()
		b.eventually("the pane "+pane, func() bool { return inspect[bool](button, `this.ariaPressed === "true"`) })
	}
	return b
}

// atTurn waits until the page has the replies to this many turns.
func (b *tab) atTurn(n int) *tab {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector('[data-turn="%d"]:not([data-pending])')`, n))
	return b
}

func (b *tab) ask(question string) *tab {
	b.t.Helper()
	return b.show("Chat").write("Ask the", question).press("Ask")
}

// search makes the right search for a part of the only person's episode, such as "practice-1".
func (b *tab) search(episode string, part int) *tab {
	b.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(b.site.dir, "episodes", "*", episode+".jsonl"))
	if len(paths) != 1 {
		b.t.Fatalf("got the files %v for %s, want one", paths, episode)
	}
	played, err := transcripts.Read(paths[0])
	kit.Check(b.t, err)
	s := view.Of(played, view.Participant(transcripts.Blind))
	words := play.SearchWords(play.FilledSearch(s, s.Parts[part].Aspect))
	return b.show("Options").write("Search for", words).press("Search")
}

func (b *tab) note(text string) *tab {
	b.t.Helper()
	return b.write("Note", text).press("Save note").holds("Note", "").sees(text)
}

func (b *tab) filter(words string) *tab {
	b.t.Helper()
	b.find("DisclosureTriangle", "Filters").press()
	return b.write("Or type", words).press("Apply").sees("Filters (1)")
}

func (b *tab) closeFilters() {
	b.t.Helper()
	if b.hand == byKeyboard {
		b.run(chromedp.KeyEvent(kb.Escape))
	} else {
		b.find("DisclosureTriangle", "Filters").press()
	}
	b.until(`!document.querySelector("details[open]")`)
}

// confirmation is the button that goes ahead, in the dialog that the page is about to show.
func (b *tab) confirmation() control {
	b.t.Helper()
	const last = `[...document.querySelectorAll("[role=dialog] button")].at(-1)`
	b.until(last)
	return control{tab: b, label: "the dialog's last button", object: b.object(last)}
}

func (b *tab) optionIDs() []string {
	return evaluate[[]string](b, `[...document.querySelectorAll("tbody tr")].map((row) => row.id.replace("row-", ""))`)
}

func (b *tab) leadsBackTo(address string) {
	b.t.Helper()
	if got := inspect[string](b.find("link", "Return to"), "this.href"); got != address {
		b.t.Errorf("the way back is %s, want %s", got, address)
	}
}

// wantSaid checks the text of every turn in the first counted episode's transcript.
func (s *webSite) wantSaid(want ...string) {
	s.t.Helper()
	var got []string
	for _, turn := range s.firstEpisode().Turns {
		got = append(got, turn.Content)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the transcript has the turns %q, want %q", got, want)
	}
}

func TestBrowserWalksTheWholePath(t *testing.T) {
	t.Parallel()
	onLaptopAndPhone(t, func(t *testing.T, d device) {
		settings := strings.Replace(oneEpisode(askingStudy), "practice = 0", "practice = 1", 1)
		site := newWebSite(t, settings, nil)
		b := openChromium(t, site, d)
		walkToPractice(b)
		walkPractice(b)
		walkEpisode(b)
		walkToDebrief(b)
	})
}

func walkToPractice(b *tab) {
	b.visit(b.site.linkFor("worker1")).sees("Do you agree", "Trips <b>& wishes</b>", study.ConductNotice).audit("01-consent")
	if query := evaluate[string](b, "location.search"); query != "" {
		b.t.Errorf("the link's secret stayed in the address: %s", query)
	}
	b.press("I agree").sees("Are you 18").audit("02-questions")
	b.press("Continue").until(`document.querySelector("[aria-invalid=true]") && document.activeElement.role === "alert"`)
	b.audit("03-questions-error")
	b.choose("Yes").press("Continue").sees("I have read").audit("04-instructions")
	b.press("I have read").sees("Which option should").audit("05-comprehension")
	b.choose("The first").press("Continue").until(`document.forms[0].stage.value === "comprehension-2"`)
	b.audit("06-comprehension-missed")
	b.choose("The cheapest").press("Continue").sees("Start the practice").audit("07-before-practice")
}

func walkPractice(b *tab) {
	b.press("Start the practice").sees("Step 1 of 6").audit("08-practice")
	b.search("practice-1", 0).atTurn(1).sees("Step 2 of 6").audit("09-practice-options")
	b.ask("Do you want a piano?").atTurn(2).sees("Step 3 of 6")
	b.show("Options").note("No piano").sees("Step 4 of 6")
	b.selectSecond("Sort by").sees("Step 5 of 6")
	b.filter("-piano").sees("Step 6 of 6").closeFilters()
	b.press("Pick ").confirmation().press().atTurn(3)
	b.press("End episode").confirmation().audit("10-confirm-end").confirmation().press()
	b.sees("This episode is over").follow("Continue").sees("Start the episode").audit("11-before-episode")
}

func walkEpisode(b *tab) {
	b.press("Start the episode").atTurn(0).audit("12-episode")
	b.ask(typedMarkup).atTurn(1).keptMarkupAsText().holds("Ask the", "").audit("13-episode-chat")
	b.show("Options").audit("14-episode-search")
	b.search("episode-1", 0).atTurn(2).audit("15-episode-options")
	listed := b.optionIDs()
	if want := b.site.firstEpisode().Turns[1].Listed; len(want) == 0 || !slices.Equal(listed, want) {
		b.t.Fatalf("got the options %v, want them as listed: %v", listed, want)
	}
	b.selectSecond("Sort by").eventually("a new order", func() bool { return !slices.Equal(b.optionIDs(), listed) })
	sorted := b.optionIDs()
	b.filter("xylophone").sees("Showing 0 of").audit("16-episode-filters").closeFilters()
	b.press("Remove the filter").eventually("the sorted options", func() bool { return slices.Equal(b.optionIDs(), sorted) })
	b.note(typedMarkup).keptMarkupAsText().audit("17-episode-note")

	b.press("Pause").sees("The clock is stopped").audit("18-paused")
	kit.WantNoText(b.t, b.text(), typedMarkup, sorted[0])
	b.press("Carry on").sees(sorted[0])
	b.press("Pick " + sorted[0]).confirmation().audit("19-confirm-pick").confirmation().press().atTurn(3)
	b.search("episode-1", 1).atTurn(4)
	second := b.optionIDs()[0]
	b.press("Pick " + second).confirmation().press().atTurn(5).sees("This episode is over").audit("20-episode-over")

	played := b.site.firstEpisode()
	var steps []env.Choice
	for _, turn := range played.Turns {
		steps = append(steps, turn.Choice)
	}
	if want := []env.Choice{env.Ask, env.Search, env.Answer, env.Search, env.Answer}; !slices.Equal(steps, want) {
		b.t.Fatalf("the transcript has the steps %v, want %v", steps, want)
	}
	b.site.wantSaid(typedMarkup, played.Turns[1].Content, sorted[0], played.Turns[3].Content, second)
	if len(played.Notes) != 1 || played.Notes[0].Text != typedMarkup {
		b.t.Errorf("the transcript has the notes %+v, want the one that was typed", played.Notes)
	}
}

func walkToDebrief(b *tab) {
	b.follow("Continue").sees("To skip it").audit("21-reason")
	b.write("", "It was cheap.").reload().holds("", "It was cheap.")
	b.press("Continue").sees("How hard was the task?").audit("22-last-questions")
	b.write("2. Anything else", typedMarkup).press("Continue").sees("another look").holds("2. Anything else", typedMarkup)
	b.audit("23-last-questions-error")
	b.choose("3").press("Continue").sees("Your completion code").audit("24-finished")
	code := regexp.MustCompile(`DONE-\S+`).FindString(b.text())
	if code == "" {
		b.t.Errorf("no completion code in\n%s", b.text())
	}
	b.leadsBackTo("https://recruit.example/done?cc=A&b=1")
	b.follow("see your scores").sees("Episode 1 scored").audit("25-debrief")
	b.follow("Back to your completion code").sees(code)
	kit.WantText(b.t, b.site.exported("*.csv"), "It was cheap.", "injected")
}

func TestBrowserExplainsEveryOtherEnd(t *testing.T) {
	t.Parallel()
	onLaptopAndPhone(t, func(t *testing.T, d device) {
		site := newWebSite(t, askingStudy, nil)
		b := openChromium(t, site, d)
		arrive := func(worker string) *tab {
			b.forgetCookies()
			return b.visit(site.linkFor(worker))
		}
		arrive("worker1").press("I do not agree").sees("You are not taking part").audit("30-declined")
		b.leadsBackTo("https://recruit.example/declined")
		b.follow("read the consent form").sees("Do you agree").press("I agree").sees("Are you 18")
		b.choose("No").press("Continue").sees(study.ScreenedOutNotice).audit("31-screened-out")
		b.leadsBackTo("https://recruit.example/screened")

		arrive("worker2").press("I agree").sees("Are you 18")
		code := regexp.MustCompile(`\w{4}(-\w{4}){4}`).FindString(b.text())
		site.browser().get(site.linkFor("worker3")).submit("consent", "agree", "yes")
		arrive("worker4").sees("This study is full").audit("32-full")
		arrive("").sees("This link does not work").audit("33-bad-link")
		arrive("worker2").sees("You have already begun").audit("34-place-taken")
		b.follow("Enter a code").sees("Enter your code").audit("35-sign-in")
		b.write("Invitation code", "nonsense").press("Continue").sees("not one of this study's").audit("36-wrong-code")
		b.write("Invitation code", code).press("Continue").sees("Are you 18")
		b.visit("/no/such/page").sees("Page not found").audit("37-not-found")
		b.follow("Back to the study").sees("Are you 18")

		_, err := study.WithdrawWorker(t.Context(), site.dir, "worker2")
		kit.Check(t, err)
		b.reload().sees("you were withdrawn").audit("38-withdrawn")
	})
}
