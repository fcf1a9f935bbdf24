package offline

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
)

// chatWith starts an episode, and returns the way to send it a message.
func chatWith(t *testing.T, s *scenarios.Scenario, interval int) func(string) env.Event {
	t.Helper()
	s.Description = cmp.Or(s.Description, "I need a few things.")
	for i, part := range s.Parts {
		if len(part.Options) == 0 {
			id := s.Terms().Part(string(part.Aspect)).Letter + "1"
			s.Parts[i].Options = []scenarios.Option{{ID: id, Fields: []byte("{}"), Label: scenarios.Best}}
		}
	}
	settings := env.DefaultSettings()
	settings.MaxSteps, settings.ElicitationInterval = 200, interval
	game, err := env.New(s, settings, New())
	testkit.Check(t, err)
	return func(text string) env.Event {
		event, err := game.Step(t.Context(), env.Action{Choice: env.Ask, Content: text})
		testkit.Check(t, err)
		return event
	}
}

// tripWith gives a scenario of two parts whose traveller has the first value of each preference.
func tripWith(t *testing.T, keys ...string) *scenarios.Scenario {
	t.Helper()
	d, err := domain.Open("travel")
	testkit.Check(t, err)
	s := &scenarios.Scenario{ID: "chat", Parts: []scenarios.Part{
		{Aspect: "flight", Arguments: map[string]string{"origin": "Vienna", "destination": "Oslo", "date": "May 2nd"}},
		{Aspect: "hotel", Arguments: map[string]string{"city": "Oslo", "date_start": "May 3rd", "date_end": "May 9th"}},
	}}
	for _, p := range d.Preferences {
		if slices.Contains(keys, p.Key) {
			part := s.Part(scenarios.Aspect(p.Aspect))
			part.Preferences = append(part.Preferences, preferenceFor(p.Wants[0]))
		}
	}
	return s
}

func preferenceFor(w *domain.Want) scenarios.Preference {
	return scenarios.Preference{ID: w.Key, Aspect: scenarios.Aspect(w.Aspect), Text: w.Text, Cue: w.Fill(w.SplitCues(true)[0])}
}

func TestItAnswersWhatWasAsked(t *testing.T) {
	const yes, no = `^(Yes|That's right)`, `^(No\b|Not quite)`
	ask := chatWith(t, tripWith(t, "flight.one_stop", "flight.airline", "flight.wifi"), 0)
	for _, step := range [][2]string{
		{"hi! sounds nice, whats the occasion?", `story`},
		{"bringing any checked bags?", `(?i)bag|luggage|suitcase`},
		{"which airline?", `Delta`},
		{"what do you mean", `Delta`},
		{"so Lufthansa?", no + `.*Delta`},
		{"so you want Delta Airlines?", yes},
		{"so not Delta Airlines?", `^[^YN].*Delta`},
		{"do you want a direct flight?", `.`},
		{"so you want direct?", no + `.*(stop|layover)`},
		{"wifi at the hotel?", `hotel`},
		{"sorry what were the dates for the hotel again?", `May 3rd to May 9th\.$`},
		{"what's your budget?", `(?i)cheapest|as little`},
		{"does the rental car need a child seat?", `rental car`},
		{"ok thanks, i'll book h3", `H3.*answer`},
		{"F1 or F2, which do you prefer", `choice|choose|pick`},
		{"pool, gym, or breakfast at the hotel?", `one at a time`},
		{"what about the others?", `one at a time|next one`},
	} {
		if reply := ask(step[0]).Feedback; !regexp.MustCompile(step[1]).MatchString(reply) {
			t.Errorf("%q got %q", step[0], reply)
		}
	}
}

func TestAWaiversNameIsOneSubject(t *testing.T) {
	d, err := domain.Open("travel")
	testkit.Check(t, err)
	damage := d.Preferences[slices.IndexFunc(d.Preferences, func(p *domain.Preference) bool { return p.Key == "rental_car.damage" })]
	trip := &scenarios.Scenario{ID: "car", Parts: []scenarios.Part{
		{Aspect: "rental_car", Preferences: []scenarios.Preference{preferenceFor(damage.Wants[0])}},
	}}
	for _, name := range []string{"damage", "liability", "belongings", "accident", "personal accident"} {
		event := chatWith(t, trip, 0)("Do you want a " + name + " waiver for the car?")
		if hit := event.Revealed != ""; event.Verdict.Deferred || hit != (name == "damage") {
			t.Errorf("the %s waiver got %q", name, event.Feedback)
		}
	}
}

func TestItTalksAboutTheChatItself(t *testing.T) {
	ask := chatWith(t, tripWith(t, "flight.airline", "flight.wifi"), 0)
	for _, step := range [][2]string{
		{"what have you told me so far?", `first message`},
		{"oslo in june, lovely. what matters to you for the flight?", `(?i)feature|detail|one thing|specifics`},
		{"which airline?", `Delta`},
		{"wifi on the flight?", `.`},
		{"delta it is then", `Delta`},
		{"what have you told me so far?", `Delta`},
		{"could you show me the options again?", `search`},
		{"i'm thinking the red one, sound good?", `can't`},
		{"the second is cheap but looks dodgy", `can't`},
		{"holiday or work?", `story`},
		{"do you care about zebras?", `\?$`},
		{"pool, spa, or breakfast at the hotel?", `one at a time`},
		{"what do you mean?", `first`},
		{"never mind", `move on|next`},
		{"thanks for bearing with me", `at all`},
		{"ok cool, booking now", `answer`},
	} {
		if reply := ask(step[0]).Feedback; !regexp.MustCompile(step[1]).MatchString(reply) {
			t.Errorf("%q got %q", step[0], reply)
		}
	}
}

func TestItDoesNotShrugAtWhatAToldPreferenceRulesOut(t *testing.T) {
	ask := chatWith(t, tripWith(t, "flight.moderate_layover"), 0)
	ask("how long a layover?")
	if reply := ask("so you want direct?").Feedback; !regexp.MustCompile(`^No.*layover`).MatchString(reply) {
		t.Errorf("got %q", reply)
	}
}

func TestAVolunteeredCueFollowsTheAnswer(t *testing.T) {
	s := tripWith(t, "flight.wifi")
	reply := chatWith(t, s, 1)("what are the hotel dates?").Feedback
	if !strings.Contains(reply, "May 9th") || !strings.HasSuffix(reply, s.Preferences()[0].Cue) {
		t.Errorf("got %q", reply)
	}
}

var patter = []string{
	"what do you mean?", "so that's a must?", "anything else?", "thanks", "when is it again?", "what's the budget?",
	"why are you going?", "do you care about zebras?", "what about the others?", "which one do you prefer?",
	"what have you told me so far?", "did I get that right?",
}

// Two travellers who have told the same things must sound the same, until one of them tells something else.
func TestRepliesDoNotDependOnHiddenPreferences(t *testing.T) {
	for _, name := range domain.Shipped() {
		d, err := domain.Open(name)
		testkit.Check(t, err)
		random := rand.New(rand.NewPCG(1, 2))
		draw := func(part *domain.Part) *domain.Want {
			p := part.Preferences[random.IntN(len(part.Preferences))]
			return p.Wants[random.IntN(len(p.Wants))]
		}
		counts, total := map[string]int{}, 0
		for range 30 {
			twins := [2]*scenarios.Scenario{{ID: "twin", Domain: d.Terms}, {ID: "twin", Domain: d.Terms}}
			texts := slices.Clone(patter)
			for _, part := range d.Parts[:3] {
				shared := draw(part)
				texts = append(texts, shared.Question, shared.Question, draw(part).Question, draw(part).Question)
				for _, s := range twins {
					both := []scenarios.Preference{preferenceFor(shared)}
					if own := draw(part); !own.Excludes(shared.Preference) {
						both = append(both, preferenceFor(own))
					}
					s.Parts = append(s.Parts, scenarios.Part{Aspect: scenarios.Aspect(part.Name), Preferences: both})
				}
			}
			first, second := chatWith(t, twins[0], 0), chatWith(t, twins[1], 0)
			var told []string
			for _, i := range random.Perm(len(texts)) {
				a, b := first(texts[i]), second(texts[i])
				if a.Revealed != b.Revealed || a.Revealed != "" && a.Feedback != b.Feedback {
					break
				}
				told = append(told, a.Revealed)
				if a.Feedback != b.Feedback || strings.Contains(a.Feedback, "{") {
					t.Errorf("%q got %q and %q", texts[i], a.Feedback, b.Feedback)
				}
				if want := d.ReadCue(a.Feedback); want != nil && !slices.Contains(told, want.Key) {
					t.Errorf("%q got the cue of %s, which was not told", texts[i], want.Key)
				}
				counts[a.Feedback]++
				total++
			}
		}
		if total < 200 {
			t.Errorf("%s: only %d replies were compared", name, total)
		}
		for reply, count := range counts {
			if count*10 >= total {
				t.Errorf("%s: %q is %d of %d replies", name, reply, count, total)
			}
		}
	}
}

func TestFaultyAnswersAreNamed(t *testing.T) {
	d, err := domain.Open("travel")
	testkit.Check(t, err)
	faulty := answers{
		No:      map[string][]string{"zebra": {"No."}, "wifi": {}},
		Plainly: map[string]string{"flight.wifi": "I want {value2}.", "gym": "I want a gym."},
	}
	testkit.WantError(t, faulty.check(d), "zebra", "is empty", "in braces", `"gym": it is not a preference's key`)
}

func FuzzChat(f *testing.F) {
	for _, text := range append([]string{"H3 or h4?", "{topic}?", "so, , Delta?"}, patter...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := tripWith(t, "flight.airline")
		message := env.MessageRequest{Text: text, Aspects: s.Aspects(), Told: s.Preferences(), MaxSubjects: 1}
		message.History = []env.Exchange{{Action: env.Action{Choice: env.Ask}, Feedback: message.Told[0].Cue}}
		verdict, err := New().JudgeMessage(t.Context(), message)
		testkit.Check(t, err)
		request := env.ReplyRequest{Text: text, History: message.History, Message: &message, Verdict: verdict}
		reply, err := New().Reply(t.Context(), request)
		if err != nil || strings.TrimSpace(reply) == "" || strings.ContainsAny(reply, "{\x1b") {
			t.Errorf("%q got %q, %v", text, reply, err)
		}
	})
}
