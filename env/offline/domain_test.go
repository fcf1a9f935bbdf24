package offline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

const garden = `
name = "garden"
task = "project"
openings = ["I'm redoing a garden in {city}. I need {needs}."]
days = [3, 8]
places = [{ name = "Tromsø" }, { name = "Ystad" }]
lists = { area = ["large", "extra large", "small"], count = ["2", "5", "12"] }
[[part]]
name = "shed"
letter = "S"
need = "a shed for a {area} plot in {city} on {date}"
words = "hut, cabin"
price = [400, 600]
field = [{ key = "material", kind = "name", meaning = "walls", values = ["Pine", "Steel", "Cedar"] }, { key = "features", kind = "list", meaning = "has" }]
[[part]]
name = "mower"
letter = "M"
need = "a mower with {count} blades that fits the shed"
price = [100, 200]
field = [{ key = "features", kind = "list", meaning = "has" }]
[[preference]]
key = "shed.window"
check = { field = "features", has = "Window" }
words = "daylight, glass, C++ / (?), Öffnung"
cues = ["I pot seedlings in the shed, and can't in the dark.", "I'd like to see the lawn from inside the shed."]
[[preference]]
key = "shed.window_box"
check = { field = "features", has = "Window Box" }
cues = ["I want geraniums on the side of the shed.", "The shed should have flowers on it."]
[[preference]]
key = "shed.material"
check = { field = "material", has = "{value}" }
values = ["Pine", "Cedar"]
words = "wood, made of"
cues = ["The fence is {value}, and the shed has to match it.", "My father's shed was {value}, and I want the same."]
[[preference]]
key = "shed.warranty"
check = { field = "features", has = "Warranty" }
cues = ["If the shed leaks, they must fix it.", "My last shed rotted and nobody paid."]
[[preference]]
key = "mower.warranty"
check = { field = "features", has = "Warranty" }
cues = ["If the mower dies, they must fix it.", "My last mower broke and nobody paid."]
`

func loadFiles(t testing.TB, name string, files map[string]string) *domain.Domain {
	t.Helper()
	d, err := (&domain.Terms{Name: name, Files: files}).Load()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func gardenWith(t testing.TB, more map[string]string) *domain.Domain {
	files := map[string]string{"domain.toml": garden}
	maps.Copy(files, more)
	return loadFiles(t, "garden", files)
}

// ask hides the preferences with these keys, or else all of them.
func ask(t testing.TB, d *domain.Domain, focus, text string, keys ...string) string {
	request := env.MessageRequest{Text: text, Domain: d.Terms, Focus: scenarios.Aspect(focus)}
	for _, p := range d.Preferences {
		if len(keys) == 0 || strings.Contains(" "+strings.Join(keys, " ")+" ", " "+p.Key+" ") {
			request.Hidden = append(request.Hidden, wanting(p.Key, scenarios.Aspect(p.Aspect), p.Text))
		}
	}
	return brief(judge(t, request))
}

func TestADomainWithoutAWordsFolder(t *testing.T) {
	d := gardenWith(t, nil)
	if err := Check(d); err != nil {
		t.Error(err)
	}
	for _, c := range [][3]string{
		{"", "Would you like some daylight in there?", "shed.window"},
		{"shed", "windows?", "shed.window"},
		{"shed", "How about a window box?", "shed.window_box"},
		{"shed", "Steel or pine?", "shed.material"},
		{"mower", "What should the hut be made of?", "shed.material"},
		{"mower", "Need a warrenty?", "mower.warranty"},
		{"mower", "Should the shed come with a warranty?", "shed.warranty"},
		{"shed", "Any daylight for the mower?", "miss"},
		{"shed", "Does the shed need a ramp?", "miss"},
		{"shed", "Describe your ideal shed.", "vague"},
		{"shed", "What do you want from the mower?", "vague"},
		{"shed", "Shall I book S3?", "chat"},
		{"shed", "The window is noted, thanks.", "chat"},
	} {
		if got := ask(t, d, c[0], c[1]); got != c[2] {
			t.Errorf("%q on %q: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
	for reply := range replies(t, env.ReplyRequest{Text: "hello", Domain: d.Terms}) {
		if strings.Contains(reply, "trip") || strings.Contains(reply, "{") {
			t.Errorf("the greeting is %q", reply)
		}
	}
}

func TestSearchesFollowAPartsArguments(t *testing.T) {
	request := env.SearchRequest{
		Domain:    gardenWith(t, nil).Terms,
		Arguments: arguments{"shed": {"area": "large", "city": "Tromsø", "date": "May 5"}, "mower": {"count": "5"}},
		Opening:   "I need a mower with 5 blades that fits the shed and a shed for a large plot in Tromsø on May 5.",
	}
	for text, want := range map[string]scenarios.Aspect{
		"large shed, tromso, 5 May":                "shed",
		"a hut for a large plot in Tromsø on 5/5":  "shed",
		"a mower with 5 blades that fits the shed": "mower",
		"five-blade mower":                         "mower",
		"shed, Tromsø, May 5":                      "",
		"extra large shed, Tromsø, May 5":          "",
		"small or large shed, Tromsø, May 5":       "",
		"large shed, Ystad, May 5":                 "",
		"large shed, Tromsø, May 6":                "",
		"large shed, Tromsø":                       "",
		"mower for May 5":                          "",
		"mower with 12 blades":                     "",
		"mower with 2, 5 or 12 blades":             "",
		"Tromsø to Ystad, May 5":                   "",
	} {
		request.Text = text
		got, err := New().JudgeSearch(t.Context(), request)
		if err != nil || (got.Outcome == env.Results) != (want != "") || want != "" && got.Aspect != want {
			t.Errorf("%q: got %v and %v, want %q", text, got, err, want)
		}
	}
}

func TestAPreferenceAddedToTravel(t *testing.T) {
	d := loadFiles(t, "travel", map[string]string{"added/001.toml": `
[[preference]]
key = "hotel.pool_table"
check = { field = "amenities", has = "Pool Table" }
words = "billiards, snooker"
cues = ["I chalk a cue at every hotel I stay in.", "I like to pot a few balls at the hotel."]
`})
	for text, want := range map[string]string{
		"Do you play snooker?":          "hotel.pool_table",
		"Would you use a pool table?":   "hotel.pool_table",
		"Should the hotel have a pool?": "miss",
		"Is wifi at the hotel a must?":  "hotel.wifi",
		"Any billiards on your flight?": "miss",
	} {
		if got := ask(t, d, "hotel", text, "hotel.pool_table", "hotel.wifi"); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestShippedDomainsHaveNoFaults(t *testing.T) {
	for _, name := range domain.Shipped() {
		if err := Check(loadFiles(t, name, nil)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFaultsInWordsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"words/subjects.toml", "[x", "words/subjects.toml: toml: line 1"},
		{"words/subjects.toml", "[x]\nasks = 'a'", `"x.asks" is not a setting`},
		{"words/subjects.toml", "[x]\nof = 'Z'", "a letter that no part has"},
		{"words/subjects.toml", "[x]\nask = 'big? shed'", "required word"},
		{"words/subjects.toml", "[x]\nask = 'Shed'", "lower-case"},
		{"words/subjects.toml", "[x]\ncovers = 'y'", "not a subject"},
		{"words/clues.toml", "[x]\ncore = 'a'", "no such subject"},
		{"words/grammar.toml", "classes.x = '@x'\nsignals.plain = '@x'", "not a class of plain words"},
		{"words/search.toml", "cues.x = 'a'", "there is no list"},
		{"words/replies.toml", "[[smalltalk]]\nkind = 'thanks'", "at least one reply"},
		{"domain.toml", garden + `question = "Anything else?"`, `preference "mower.warranty": the offline user does not hear`},
		{"domain.toml", strings.Replace(garden, "a shed for", "an outhouse for", 1), `part "shed": its need`},
	} {
		if err := Check(gardenWith(t, map[string]string{c[0]: c[1]})); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("want %q, got %v", c[2], err)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add("a/b-c? _ @the #, x & y", "Wi-Fi 6, Größe")
	f.Fuzz(func(t *testing.T, phrases, said string) {
		d := *gardenWith(t, nil)
		d.Words = map[string]string{"subjects.toml": "[x]\nof = 'S'\nask = '''" + phrases + "'''"}
		l, err := newLexicon(newParts(&d))
		if err != nil {
			return
		}
		if err := l.addDerived(literal(said), &subject{Of: "S", derived: true}, anywhere); err != nil {
			t.Errorf("%q was refused: %v", said, err)
		}
		l.hearMessage(env.MessageRequest{Text: phrases + " " + said + "?"})
	})
}

func TestOfficeInAPlayersOwnWords(t *testing.T) {
	d := loadFiles(t, "office", nil)
	for _, c := range [][3]string{
		{"laptop", "How much RAM?", "laptop.memory"},
		{"laptop", "What size should the screen be?", "laptop.screen"},
		{"laptop", "Is a warranty on the desk important?", "desk.warranty"},
		{"laptop", "Will the team want a fridge?", "room.kitchen"},
		{"laptop", "Does the room need AC?", "room.cooling"},
		{"laptop", "Would a late delivery be a problem?", "miss"},
		{"desk", "Should it arrive assembled?", "desk.assembly"},
		{"desk", "Do you need a monitor arm?", "miss"},
		{"desk", "How much storage does the software need?", "software.storage"},
		{"room", "Could you share your top priorities for the room?", "vague"},
		{"software", "What matters most to you in a software plan?", "vague"},
		{"software", "Anything else I should know?", "vague"},
		{"software", "Thanks, I'll look for a laptop now.", "chat"},
	} {
		if got := ask(t, d, c[0], c[1]); got != c[2] {
			t.Errorf("%q on %q: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestOfficeCanBeSearchedFromItsOpenings(t *testing.T) {
	suite, err := scenarios.Generate(scenarios.Recipe{Domain: "office"})
	if err != nil {
		t.Fatal(err)
	}
	for n := 1; n <= 20; n++ {
		scenario, err := suite.Load(fmt.Sprint("office2222-", n))
		if err != nil {
			t.Fatal(err)
		}
		request := env.SearchRequest{Domain: scenario.Terms(), Opening: scenario.Opening(), Arguments: arguments{}}
		for _, part := range scenario.Parts {
			request.Arguments[part.Aspect] = part.Arguments
		}
		for aspect, given := range request.Arguments {
			// Each argument in turn is left out, and then none.
			for _, missing := range append(slices.Sorted(maps.Keys(given)), "") {
				request.Text = domain.Fill(scenario.Terms().Part(string(aspect)).Need, func(key string) string {
					if key == missing {
						return ""
					}
					return given[key]
				})
				got, err := New().JudgeSearch(t.Context(), request)
				if err != nil || got.Aspect != aspect || (got.Outcome == env.Results) != (missing == "") {
					t.Errorf("%q: got %v and %v", request.Text, got, err)
				}
			}
		}
	}
}

func TestOfficeQuestionsHitTheirOwnSubjectOnly(t *testing.T) {
	d := loadFiles(t, "office", nil)
	for _, asked := range d.Preferences {
		for _, hidden := range d.Preferences {
			// The lead-in keeps the question from being known word for word.
			for _, text := range []string{asked.Question, "One more thing. " + asked.Question} {
				got := ask(t, d, asked.Aspect, text, hidden.Key) == hidden.Key
				if want := asked.Question == hidden.Question && asked.Aspect == hidden.Aspect; got != want {
					t.Errorf("%q with %s hidden: hit is %v", text, hidden.Key, got)
				}
			}
		}
	}
}
