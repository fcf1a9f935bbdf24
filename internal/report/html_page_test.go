package report

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	stdhtml "html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"userbench/env"
	"userbench/internal/runner"
	kit "userbench/internal/testkit"
	"userbench/transcripts"
)

var (
	perfect   = []string{"[search] flight", "[action] P1", "[action] vague", "[answer] F1", "[answer] H1"}
	halfRight = []string{"[search] flight", "[action] miss", "[answer] F3", "[answer] H1"}
)

func seat(t *testing.T, kind transcripts.Kind, name string) transcripts.Header {
	return transcripts.Header{Scenario: kit.Trip(t), Settings: env.DefaultSettings(), View: transcripts.Blind, Player: transcripts.Actor{Kind: kind, Name: name}}
}

// play records an episode in which the player's thought is always its name.
func play(t *testing.T, dir string, header transcripts.Header, steps ...string) string {
	t.Helper()
	path := filepath.Join(dir, runner.NewID()+".jsonl")
	episode, err := runner.Start(path, header, runner.User{User: kit.LiteralUser{}, Actor: transcripts.Actor{Kind: transcripts.Script, Name: "literal"}})
	kit.Check(t, err)
	episode.SkipSync()
	for _, step := range steps {
		action, err := env.ParseAction(step)
		kit.Check(t, err)
		if err := episode.Step(t.Context(), runner.Move{Action: action, Thought: header.Player.Name}); !errors.Is(err, kit.ErrUser) {
			kit.Check(t, err)
		}
	}
	kit.Check(t, episode.Close())
	return path
}

func build(t *testing.T, dir string, options Options) *Report {
	t.Helper()
	episodes, damaged, err := Load(t.Context(), dir)
	kit.Check(t, err)
	r, err := Build(episodes, damaged, options)
	kit.Check(t, err)
	return r
}

func render(t *testing.T, r *Report) string {
	t.Helper()
	var page strings.Builder
	kit.Check(t, WriteHTML(&page, r))
	kit.WantNoText(t, page.String(), "NaN", "+Inf", "-Inf", "ZgotmplZ", "%!")
	return page.String()
}

var tags = regexp.MustCompile(`<[^>]*>`)

func words(page string) string { return stdhtml.UnescapeString(tags.ReplaceAllString(page, "")) }

func TestPageLeadsWithTheGapAndTellsEachEpisode(t *testing.T) {
	dir := t.TempDir()
	ada := seat(t, transcripts.Human, "ada")
	ada.View = transcripts.Tracked
	play(t, dir, ada, perfect...)
	play(t, dir, seat(t, transcripts.Model, "bot"), halfRight...)
	play(t, dir, seat(t, transcripts.Model, "flaky"), "[search] flight", "[action] fail")
	kit.Write(t, dir, "torn.jsonl", "junk")
	page := render(t, build(t, dir, Options{}))

	var sections []string
	for _, match := range regexp.MustCompile(`<section id="(.*?)"`).FindAllStringSubmatch(page, -1) {
		sections = append(sections, match[1])
	}
	if want := strings.Fields("gap score losses wasted questions found tables conditions left-out episodes"); !slices.Equal(sections, want) {
		t.Errorf("sections are %v, want %v", sections, want)
	}
	kit.WantText(t, words(page), "-0.500 (no interval)", "0.500 against 1.000 for ada", "the agent had blind, and the humans had tracked",
		"1 errored.", "1 damaged.", "torn.jsonl", "Thought: bot", "5 flight options", "Picked on turn 3: F3", "Not picked: F1",
		"asked for on turn 2", "never came out", "Stopped by an error", "Turn 2: 1 hit", "Turn 3: 1 vague")
	kit.WantNoText(t, page, "GPT-4o")
	kit.WantText(t, render(t, build(t, dir, Options{Paper: true})), "GPT-4o", "measured under other conditions")
	for _, by := range ByKeys() {
		if n := strings.Count(render(t, build(t, dir, Options{By: by})), `class="episode"`); n != 3 {
			t.Errorf("by %s, the page has %d conversations, want 3", by, n)
		}
	}
}

func TestChanceFollowsEachGroupsRules(t *testing.T) {
	dir := t.TempDir()
	usual := seat(t, transcripts.Model, "bot")
	easy, multi := usual, usual
	easy.Settings.WrongChoiceNumber, multi.Settings.OneChoicePerAspect = 0, false
	for _, header := range []transcripts.Header{usual, easy, multi} {
		play(t, dir, header, perfect...)
	}
	r := build(t, dir, Options{})
	var lines []string
	for _, g := range r.Groups {
		lines = append(lines, fmt.Sprint(scoreOf(g).References))
	}
	// The trip has 1.8 to win among 5 flights and among 4 hotels, or among 3 of each with no wrong ones.
	if want := []string{"[{1 dotted}]", "[{0.6 dashed}]", "[{0.405 dashed}]"}; !slices.Equal(lines, want) {
		t.Errorf("chance is at %v, want %v", lines, want)
	}
	kit.WantText(t, render(t, r), "The dotted line, in order,", "Score by wrong_choice_number. 0: 1.000. 10: 1.000.", "Score by one_choice_per_aspect.")
}

func TestASweepIsOnePlotInOrderOfValue(t *testing.T) {
	dir := t.TempDir()
	header := seat(t, transcripts.Model, "bot")
	for _, limit := range []int{100, 4, 20} {
		header.Settings.MaxSteps = limit
		play(t, dir, header, perfect[:min(limit, len(perfect))]...)
	}
	for _, by := range []string{"", "max_steps"} {
		r := build(t, dir, Options{By: by})
		if plots := sweepPanels(r); len(plots) != 1 || plots[0].Name != "bot" {
			t.Errorf("by %q, the plots are %+v", by, plots)
		}
		kit.WantText(t, render(t, r), "Score by max_steps. 4: 0.500. 20: 1.000. 100: 1.000.")
	}
}

func TestLongEpisodesShareColumns(t *testing.T) {
	dir := t.TempDir()
	header := seat(t, transcripts.Model, "bot")
	header.Settings.MaxSteps = 85
	play(t, dir, header, slices.Repeat([]string{"[action] vague"}, 85)...)
	p := turnPanels(build(t, dir, Options{}), questionPanel)[0]
	same(t, "columns", len(p.Columns), 29)
	same(t, "first and last", []string{p.details[0], p.details[28]}, []string{"Turns 1 to 3: 3 vague", "Turn 85: 1 vague"})
	same(t, "their heights", []float64{p.Columns[0][0].Value, p.Columns[28][0].Value}, []float64{1, 1})
}

func TestOutsideTextStaysTextInHTML(t *testing.T) {
	const markup = `"'></title></style></svg><script>alert(1)</script><img src=x onerror=y>{{.}}`
	const hostile = markup + "\x1b[2J\u202e"
	dir := t.TempDir()
	header := seat(t, transcripts.Model, hostile)
	header.Player.Setup, header.Scenario.ID, header.Scenario.Suite, header.Scenario.Description = hostile, hostile, hostile, hostile
	flight := &header.Scenario.Parts[0]
	flight.Preferences[0].Text, flight.Preferences[0].Cue, flight.Options[0].Reason = hostile, hostile, hostile
	flight.Options[0].Fields = fmt.Appendf(nil, `{"id":"F1","name":%q,%[1]q:1}`, markup)
	steps := append([]string{"[action] " + hostile, "[action] " + strings.Repeat("é", mostLetters+7)}, perfect...)
	play(t, dir, header, steps...)
	header.Settings.MaxSteps++
	play(t, dir, header, steps...)
	header.Player.Kind = transcripts.Human
	play(t, dir, header, steps...)
	header.Excluded = hostile
	play(t, dir, header, steps...)

	for _, by := range []string{"", "player", "preference"} {
		r := build(t, dir, Options{By: by})
		r.Damaged = append(r.Damaged, Damaged{Path: hostile, Problem: hostile})
		page := render(t, r)
		kit.WantText(t, words(page), markup, "[7 more characters not shown]")
		kit.WantNoText(t, page, "<script", "<img", "\u202e")
		if strings.ContainsFunc(page, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\r' }) {
			t.Error("the page holds a control character")
		}
		for _, tag := range tags.FindAllString(page, -1) {
			if regexp.MustCompile(` (src|style|on\w+)="|href="[^#]`).MatchString(tag) {
				t.Errorf("the page holds %s", tag)
			}
		}
	}
}

func TestPolicyAllowsOnlyThePagesOwnStyle(t *testing.T) {
	page := render(t, build(t, t.TempDir(), Options{}))
	style := regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]
	digest := sha256.Sum256([]byte(style))
	kit.WantText(t, stdhtml.UnescapeString(page), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"';", "No episode counts")
	kit.WantNoText(t, style, "url(", "@import")
}

func TestAnEpisodeThatAPersonCanContinueKeepsItsSecrets(t *testing.T) {
	dir := t.TempDir()
	header := seat(t, transcripts.Human, "ada")
	play(t, dir, header, slices.Concat(perfect[:3], []string{"[answer] F3"})...)
	page := render(t, build(t, dir, Options{}))
	kit.WantText(t, page, "can still be continued", "5 flight options")
	kit.WantNoText(t, page, `class="tag best"`, `class="tag hit"`, `class="tag wasted"`, `class="lost"`)
	for _, preference := range header.Scenario.Preferences() {
		kit.WantNoText(t, words(page), preference.Text)
	}
}

func TestATranscriptThatChangesCostsOnlyItsConversation(t *testing.T) {
	dir := t.TempDir()
	gone := play(t, dir, seat(t, transcripts.Model, "a"), halfRight...)
	swapped := play(t, dir, seat(t, transcripts.Model, "b"), halfRight...)
	play(t, dir, seat(t, transcripts.Model, "c"), halfRight...)
	r := build(t, dir, Options{})
	kit.Check(t, os.Rename(gone, swapped))
	page := render(t, r)
	kit.WantText(t, page, "Cannot show an episode", "changed while the report was being made", "Thought: c", "</html>")
	kit.WantNoText(t, page, "Thought: a")
}

func TestSampleIsEvenAndBlindToResults(t *testing.T) {
	draw := func(turns int, score func(i int) float64) (pageSample, *Report) {
		var episodes []Episode
		for player, n := range map[string]int{"few": 10, "many": 600, "some": 300} {
			for i := range n {
				id := fmt.Sprint(player, i)
				episodes = append(episodes, Episode{
					Path: id, ID: id, Player: transcripts.Actor{Kind: transcripts.Model, Name: player}, Status: transcripts.Finished, Turns: make([]Turn, turns),
					Scenario: fmt.Sprint(i % 300), Content: fmt.Sprint(i % 300), Attempt: 1 + i/300, Aspects: []AspectResult{{Score: score(i)}},
				})
			}
		}
		r, err := Build(episodes, nil, Options{Resamples: 200})
		kit.Check(t, err)
		return drawSample(r, mostEpisodes), r
	}
	scenariosOf := func(s *playerSample) (ids []string) {
		for _, e := range s.Episodes {
			ids = append(ids, e.Scenario)
		}
		return slices.Compact(ids)
	}
	s, r := draw(1, func(int) float64 { return 0 })
	few, many, some := scenariosOf(s.Players[0]), scenariosOf(s.Players[1]), scenariosOf(s.Players[2])
	if len(few) != 10 || len(many) != 95 || !slices.Equal(many, some) {
		t.Errorf("drew %v, %v and %v", few, many, some)
	}
	if other, _ := draw(1, func(i int) float64 { return float64(i % 2) }); !slices.Equal(scenariosOf(other.Players[1]), many) {
		t.Error("the scores changed the sample")
	}
	if long, _ := draw(500, func(int) float64 { return 0 }); long.Shown != mostTurns/500 {
		t.Errorf("drew %d long episodes", long.Shown)
	}
	kit.WantText(t, render(t, r), "a sample of 200 of the 910 conversations", "95 of 600 episodes")
}
