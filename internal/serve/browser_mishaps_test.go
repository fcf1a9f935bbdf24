package serve

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"userbench/internal/study"
	kit "userbench/internal/testkit"
)

// startEpisode brings a new person into their first episode, in a study with no questions before it.
func (b *tab) startEpisode() *tab {
	b.t.Helper()
	codes, err := b.site.study().Invite(1)
	kit.Check(b.t, err)
	b.visit("/?code=" + codes[0]).press("I agree").sees("I have read").press("I have read").sees("Start the episode")
	return b.press("Start the episode").atTurn(0)
}

// exported exports the study, free text and all, and gives the files that match the pattern.
func (s *webSite) exported(pattern string) string {
	options := study.ExportOptions{Out: filepath.Join(s.t.TempDir(), "out"), Identifying: true}
	done, err := s.study().Export(s.t.Context(), options)
	kit.Check(s.t, err)
	paths, _ := filepath.Glob(filepath.Join(done.Folder, pattern))
	var all strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(path)
		kit.Check(s.t, err)
		all.Write(content)
	}
	return all.String()
}

func TestBrowserSpendsNoTurnTwiceAndLosesNone(t *testing.T) {
	t.Parallel()
	site := newWebSite(t, oneEpisode(smallStudy), nil)
	b := openChromium(t, site, mouseLaptop).startEpisode()
	var said []string
	// played checks that the page and the transcript have gained this turn, and no other.
	played := func(in *tab, text string) {
		t.Helper()
		said = append(said, text)
		in.atTurn(len(said))
		site.wantSaid(said...)
	}

	b.write("Ask the", "A double click?").find("button", "Ask").doubleClick()
	played(b, "A double click?")

	b.write("Ask the", "A reload?").reload().atTurn(1).holds("Ask the", "A reload?").press("Ask")
	played(b, "A reload?")
	b.reload().atTurn(2).holds("Ask the", "")

	b.back().visit("/").atTurn(2).follow("Instructions").sees("Back to the study").back().atTurn(2).ask("Going back?")
	played(b, "Going back?")

	b.write("Ask the", "The first tab?")
	second := b.newTab().visit("/").atTurn(3).ask("A second tab?")
	played(second, "A second tab?")
	b.toFront()
	b.atTurn(4).sees("A second tab?").holds("Ask the", "The first tab?").press("Ask")
	played(b, "The first tab?")

	b.setOffline(true)
	b.ask("Offline?").sees("offline").press("Ask")
	site.wantSaid(said...)
	b.setOffline(false)
	played(b, "Offline?")
	b.until(`!document.body.innerText.includes("offline")`)

	b.reload().atTurn(6).write("Ask the", "A restart?")
	site.restart()
	b.press("Ask")
	played(b, "A restart?")

	b.search("episode-1", 0).atTurn(8)
	said = append(said, site.firstEpisode().Turns[7].Content)
	option := b.optionIDs()[0]
	b.find("button", "Pick "+option).doubleClick().confirmation()
	site.wantSaid(said...)
	b.confirmation().doubleClick()
	played(b, option)

	b.visit("/instructions")
	site.restart()
	b.follow("Back to the study").sees("Welcome back").press("Carry on").atTurn(9).sees(said[:7]...)
	site.wantSaid(said...)
}

func TestBrowserShowsThatASlowModelIsWorking(t *testing.T) {
	t.Parallel()
	onLaptopAndPhone(t, func(t *testing.T, d device) {
		const question, reply = "Do you want a piano?", "I have never thought about pianos."
		release := make(chan struct{})
		model := kit.NewModelFunc(t, func(kit.ModelRequest) kit.ModelReply {
			select {
			case <-release:
			case <-t.Context().Done():
			}
			// One object answers both the prompt that judges a message and the one that replies to it.
			return kit.ModelReply{Text: `{"reason": "Small talk.", "aspect": "none", "verdict": "chat", "reply": "` + reply + `"}`}
		})
		user := fmt.Sprintf("[user]\nname = 'tiny'\nbase_url = %q\n", model.URL)
		site := newWebSite(t, oneEpisode(smallStudy)+user, func(c *WebConfig) {
			// Only the built-in config gives a model time to reply.
			opened, err := study.Open(c.Study.Dir, builtinSetup(t).Config)
			kit.Check(t, err)
			c.Study = opened
		})
		b := openChromium(t, site, d).startEpisode()
		b.ask(question).sees("Waiting for a reply", question).audit("40-waiting")
		b.reload().sees("Waiting for a reply", question).write("Ask the", "And a harp?")
		site.wantSaid()

		// The reply comes while the page cannot hear it.
		b.setOffline(true)
		b.sees("offline").audit("41-offline")
		close(release)
		b.setOffline(false)
		b.atTurn(1).sees(reply).holds("Ask the", "And a harp?")
		kit.WantNoText(t, b.text(), "Waiting for a reply")

		site.restart()
		b.visit("/").sees("Welcome back").audit("42-welcome-back").press("Carry on").atTurn(1).sees(reply)
		site.wantSaid(question)
	})
}

func TestBrowserPasteAndTimeAwayReachTheExport(t *testing.T) {
	t.Parallel()
	const borrowed, own = "Ask about the piano", "My own words"
	site := newWebSite(t, oneEpisode(smallStudy), nil)
	b := openChromium(t, site, mouseLaptop).startEpisode()
	b.write("Ask the", own).edit("selectAll", "cut")
	b.holds("Ask the", "").edit("paste")
	b.holds("Ask the", own)

	elsewhere := b.newTab()
	elsewhere.run(chromedp.Navigate("data:text/html,<textarea aria-label=Chatbot></textarea>"))
	elsewhere.write("Chatbot", borrowed).edit("selectAll", "copy")
	// The page ignores less than a second away.
	b.until(`document.hidden && Date.now() - (window.hiddenSince ??= Date.now()) > 1000`)
	b.toFront()
	b.find("textbox", "Ask the").focus()
	b.edit("selectAll", "paste")
	b.holds("Ask the", borrowed).press("Ask").atTurn(1)

	var episode [][]string
	cell := func(column string) string { return episode[1][slices.Index(episode[0], column)] }
	b.eventually("a paste and time away in the export", func() bool {
		var err error
		episode, err = csv.NewReader(strings.NewReader(site.exported("episodes.csv"))).ReadAll()
		kit.Check(t, err)
		away, _ := strconv.ParseFloat(cell("away_seconds"), 64)
		return away > 0 && cell("pasted_may_identify") != ""
	})
	text, count := cell("pasted_may_identify"), cell("pasted_characters")
	if text != borrowed || count != strconv.Itoa(len(borrowed)) {
		t.Errorf("the export has %s pasted characters, %q; want only %q", count, text, borrowed)
	}
}
