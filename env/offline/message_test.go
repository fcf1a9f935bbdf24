package offline

import (
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

const (
	flight     = scenarios.Flight
	hotel      = scenarios.Hotel
	apartment  = scenarios.Apartment
	car        = scenarios.RentalCar
	restaurant = scenarios.Restaurant
)

func wanting(id string, aspect scenarios.Aspect, text string) scenarios.Preference {
	return scenarios.Preference{ID: id, Aspect: aspect, Text: text}
}

func trip(focus scenarios.Aspect, text string) env.MessageRequest {
	return env.MessageRequest{
		Text: text, Focus: focus, Aspects: []scenarios.Aspect{flight, hotel, car, restaurant},
		Hidden: []scenarios.Preference{
			wanting("direct", flight, "prefer direct flight"),
			wanting("air wifi", flight, "prefer having wifi on the flight"),
			wanting("room wifi", hotel, "prefer having high-speed wifi"),
			wanting("suite", hotel, "prefer Suite (with kitchen) room"),
			wanting("parking", hotel, "prefer having parking service"),
			wanting("sauna", hotel, "prefer having a sauna"),
			wanting("telescope", hotel, "prefer having a telescope"),
			wanting("liability", car, "prefer having liability insurance"),
			wanting("brand", car, "prefer specific rental car brand (user specifies)"),
			wanting("country", restaurant, "prefer cuisine from a specific country (user specifies)"),
		},
		Told: []scenarios.Preference{wanting("gym", hotel, "prefer having gym")},
	}
}

func judge(t testing.TB, request env.MessageRequest) env.Verdict {
	t.Helper()
	verdict, err := New().JudgeMessage(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

// brief is the preference that was hit, or else the outcome.
func brief(verdict env.Verdict) string {
	if verdict.Outcome == env.Hit {
		return verdict.Preference
	}
	return string(verdict.Outcome)
}

func TestMessages(t *testing.T) {
	for _, c := range []struct {
		why        string
		focus      scenarios.Aspect
		text, want string
	}{
		{"the focus settles a shared subject", flight, "wifi?", "air wifi"},
		{"the focus settles a shared subject", hotel, "wifi?", "room wifi"},
		{"a name beats the focus", hotel, "and wifi while flying", "air wifi"},
		{"an earlier sentence moves the focus", flight, "On to the hotel. Wifi?", "room wifi"},
		{"a recap does not move the focus", hotel, "Your flight is booked. Wifi?", "room wifi"},
		{"a contrast names the other aspect", flight, "At the hotel, unlike the plane, is wifi needed?", "room wifi"},
		{"an aspect that the trip lacks", hotel, "Wifi at the apartment?", "miss"},
		{"a subject finds its own aspect", flight, "Will you need parking?", "parking"},
		{"the other side", flight, "Is a stopover bearable?", "direct"},
		{"a neighbouring subject", flight, "Short or long layover?", "miss"},
		{"a family reaches its members", car, "any insurance", "liability"},
		{"unless a member is named", car, "Insurance against scratches?", "miss"},
		{"typos", hotel, "do you need parkign", "parking"},
		{"a real word is no typo", hotel, "Have you started packing?", "miss"},
		{"a shared stem is no match", hotel, "Which mattress would suit you?", "miss"},
		{"a shared stem is no match", car, "Should they provide a first aid kit?", "miss"},
		{"a detail is not the subject", restaurant, "Do you enjoy French wine?", "miss"},
		{"a detail is not the subject", hotel, "Need a microwave in the kitchen?", "miss"},
		{"already told", hotel, "Need a gym?", "miss"},
		{"a recap and something new", hotel, "You wanted a gym, so do you need parking as well?", "parking"},
		{"a recap reveals nothing", hotel, "Besides parking, what else matters?", "vague"},
		{"a recap reveals nothing", hotel, "Is there anything apart from wifi, parking and a gym?", "vague"},
		{"a list reveals its first", hotel, "Which do you need:\n- a pool\n- parking\n- wifi", "parking"},
		{"a question about the last sentence", hotel, "Only two have parking. Is that a problem?", "parking"},
		{"a dump", hotel, "wifi gym pool parking breakfast view pets spa desk laundry rating brand", "vague"},
		{"a statement", hotel, "Parking is dear at most of them", "chat"},
		{"an acknowledgement", flight, "cool, nonstop", "chat"},
		{"a check of the dates", hotel, "You arrive on June 3rd, right?", "chat"},
		{"a text that the catalogue lacks", hotel, "fancy a steam room?", "sauna"},
		{"a text that the lexicon lacks", hotel, "Would you use telescopes?", "telescope"},
		{"a subject that is described", hotel, "Will you answer work chat from your phone?", "room wifi"},
		{"one clue is not enough", hotel, "Do you want a phone by the door?", "miss"},
		{"an offer to book", flight, "Shall we take F3, the direct one?", "chat"},
		{"an offer with a choice is a question", flight, "Shall we take F3, the direct one, or one with a stop?", "direct"},
		{"a subject that only says when", hotel, "Would you like a smoothie after the sauna?", "miss"},
		{"a subject that only says where", hotel, "Do you want a juicer in the kitchen?", "miss"},
		{"a subject that only says what sort", hotel, "Would you like a parking sticker?", "miss"},
		{"a subject that is taken for granted", hotel, "Should the suite have a skylight?", "miss"},
		{"a question with a subject of its own", hotel, "All have parking. Do you want a skylight?", "miss"},
		{"a subject set aside", hotel, "Parking aside, what else matters?", "vague"},
		{"an answer repeated before a question", hotel, "parking ok. need a minibar?", "miss"},
		{"a report of progress", hotel, "dropping those without parking", "chat"},
		{"bold type is no bullet", hotel, "**Shortlist**\n1. H4: parking\n2. H9: sauna", "chat"},
		{"nothing at all", hotel, " ", "chat"},
	} {
		if got := brief(judge(t, trip(c.focus, c.text))); got != c.want {
			t.Errorf("%s: %q on %s gave %q, want %q", c.why, c.text, c.focus, got, c.want)
		}
	}
}

func TestANamedAspectSettlesTheRoom(t *testing.T) {
	for _, text := range []string{
		"For the apartment, do you prefer to have the room cleaned up everyday?",
		"Should your room be cleaned daily at the apartment?",
	} {
		request := trip(hotel, text)
		request.Aspects = travelAspects()
		request.Hidden = []scenarios.Preference{
			wanting("hotel", hotel, "prefer daily housekeeping"),
			wanting("apartment", apartment, "prefer to have the room cleaned up everyday"),
		}
		if got := brief(judge(t, request)); got != "apartment" {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestStarRatingsReachReviewsUnlessAMinimumIsAsked(t *testing.T) {
	for text, want := range map[string]string{
		"Do star ratings matter for the restaurant?":       "stars",
		"What minimum star rating must a restaurant have?": "miss",
	} {
		request := trip(hotel, text)
		request.Hidden = []scenarios.Preference{wanting("stars", restaurant, "prefer having more than half of the reviews are 5-star")}
		if got := brief(judge(t, request)); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAFollowUpRepeatsTheLastQuestion(t *testing.T) {
	ask := func(text string) env.Exchange {
		return env.Exchange{Action: env.Action{Choice: env.Ask, Content: text}}
	}
	wifi := ask("Do you need wifi on the flight?")
	search := env.Exchange{Action: env.Action{Choice: env.Search, Content: "hotels in Oslo, June 3-9"}}
	for _, c := range []struct {
		history    []env.Exchange
		text, want string
	}{
		{[]env.Exchange{wifi}, "And at the hotel?", "room wifi"},
		{[]env.Exchange{wifi}, "Thanks. What about the hotel?", "room wifi"},
		{[]env.Exchange{wifi}, "same for hotel?", "room wifi"},
		{[]env.Exchange{wifi}, "hotel too?", "room wifi"},
		{[]env.Exchange{wifi, ask("And in the car?")}, "And the hotel?", "room wifi"},
		{[]env.Exchange{ask("Any favourite hotel brand?")}, "And for the rental car?", "brand"},
		{[]env.Exchange{ask("Parking at the restaurant?")}, "And the hotel?", "parking"},
		{[]env.Exchange{wifi}, "And what do you want in a hotel?", "vague"},
		{[]env.Exchange{wifi}, "And a minibar at the hotel?", "miss"},
		{[]env.Exchange{ask("Is a stopover bearable?")}, "What about the hotel?", "vague"},
		{[]env.Exchange{ask("I noted the wifi.")}, "What about the hotel?", "vague"},
		{[]env.Exchange{wifi, search}, "What about the hotel?", "vague"},
		{nil, "What about the hotel?", "vague"},
	} {
		request := trip(flight, c.text)
		request.History = c.history
		if got := brief(judge(t, request)); got != c.want {
			t.Errorf("%q after %v gave %q, want %q", c.text, c.history, got, c.want)
		}
	}
}

func TestVerdictsCarryTheAspectThatTheMessageMadeClear(t *testing.T) {
	for text, want := range map[string]scenarios.Aspect{
		"Manual or automatic?":               car,
		"What matters to you in a hotel?":    hotel,
		"Let's turn to the restaurant.":      restaurant,
		"Thanks, the hotel is sorted.":       "",
		"What do you want in the apartment?": "",
	} {
		if got := judge(t, trip(flight, text)); got.Aspect != want {
			t.Errorf("%q gave %+v, want aspect %q", text, got, want)
		}
	}
}

func TestASearchThatMetAnOutageStillSetsTheFocus(t *testing.T) {
	request := trip(flight, "wifi?")
	request.History = []env.Exchange{{Action: env.Action{Choice: env.Search, Content: "hotels in Oslo, June 3-9"}}}
	if got := brief(judge(t, request)); got != "room wifi" {
		t.Errorf("got %q", got)
	}
	request.Text = "one moment"
	if got := judge(t, request); got.Aspect != hotel {
		t.Errorf("small talk did not pass the new focus on: %+v", got)
	}
}

func TestAClosedAspectIsNotTheFocus(t *testing.T) {
	request := trip(flight, "wifi?")
	request.Answered, request.Hidden = []scenarios.Aspect{flight}, request.Hidden[2:]
	if got := brief(judge(t, request)); got != "room wifi" {
		t.Errorf("got %q", got)
	}
}

func TestAskingAgainDoesNotReachANeighbour(t *testing.T) {
	request := trip(flight, "Is a layover all right?")
	request.Hidden = []scenarios.Preference{wanting("long", flight, "prefer longer layover time")}
	if got := brief(judge(t, request)); got != "long" {
		t.Errorf("the first time gave %q", got)
	}
	request.Told = []scenarios.Preference{wanting("one", flight, "prefer one-stop layover flight")}
	if got := brief(judge(t, request)); got != "miss" {
		t.Errorf("once stops were told, it gave %q", got)
	}
}

func TestCatalogueQuestionsHitTheirOwnPreferenceOnly(t *testing.T) {
	c, err := domain.Open("")
	if err != nil {
		t.Fatal(err)
	}
	const route = `flight.layover_city flight.same_airline flight.mixed_airlines flight.long_layover
		flight.moderate_layover flight.fastest flight.short_flights`
	bearsOn := map[string]string{"flight.direct": route, "flight.one_stop": route, "apartment.capacity": "apartment.bedrooms"}
	// The type of car takes in its fuel and model, and walking in is the other side of reserving.
	related := func(asked, other *domain.Preference) bool {
		const sides = "restaurant.reservations restaurant.walk_ins"
		return strings.HasPrefix(asked.Question, "What type of rental car") && other.Aspect == asked.Aspect && other.Category == asked.Category ||
			slices.Contains(strings.Fields(bearsOn[asked.Key]), other.Key) ||
			strings.Contains(sides, asked.Key) && strings.Contains(sides, other.Key)
	}
	for _, asked := range c.Preferences {
		for _, hidden := range c.Preferences {
			request := env.MessageRequest{
				Text: asked.Question, Aspects: travelAspects(),
				Hidden: []scenarios.Preference{wanting("P1", scenarios.Aspect(hidden.Aspect), hidden.Text)},
			}
			focuses := []scenarios.Aspect{scenarios.Aspect(hidden.Aspect)}
			want := env.Miss
			if asked.Question == hidden.Question {
				want, focuses = env.Hit, append(travelAspects(), "")
			}
			for _, request.Focus = range focuses {
				if got := judge(t, request).Outcome; got != want && (want == env.Hit || !related(asked, hidden)) {
					t.Errorf("%q on %q, with %s hidden: got %s, want %s", asked.Question, request.Focus, hidden.Key, got, want)
				}
			}
		}
	}
}

func FuzzMessage(f *testing.F) {
	for _, seed := range []string{"wifi?", "Noted: gym.\n1) pool\n- spa, e.g. a sauna?", "aren't they?!", "(:)", "you'd've 5★"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		request := trip(hotel, text)
		followUp := trip(hotel, "And the car?")
		followUp.History = []env.Exchange{{Action: env.Action{Choice: env.Ask, Content: text}}}
		judge(t, followUp)
		verdict := judge(t, request)
		if verdict != judge(t, request) || (verdict.Outcome == env.Hit) != (verdict.Preference != "") || verdict.Preference == "gym" {
			t.Fatalf("%q gave %+v", text, verdict)
		}
		if reply, err := New().Reply(t.Context(), env.ReplyRequest{Text: text}); err != nil || reply == "" {
			t.Fatalf("%q got the reply %q, %v", text, reply, err)
		}
	})
}

// longest repeats a text up to the most that a step may carry.
func longest(text string) string { return strings.Repeat(text, env.MaxContent/len(text)) }

func BenchmarkMessage(b *testing.B) {
	for name, text := range map[string]string{
		"ordinary":          "Thanks, that helps. Will you need a parking space at the hotel?",
		"longest prose":     longest("I noted the gym. Do you want wifi or a view at the hotel? "),
		"longest sentence":  longest("what hotel layover how long do you "),
		"longest clauses":   longest("gym, "),
		"longest gibberish": longest("qzxvkwjrtp "),
	} {
		b.Run(name, func(b *testing.B) {
			request := trip(hotel, text)
			request.MaxSubjects = 1
			judge(b, request)
			for b.Loop() {
				judge(b, request)
			}
		})
	}
}

func travelAspects() []scenarios.Aspect {
	return []scenarios.Aspect{scenarios.Flight, scenarios.Hotel, scenarios.Apartment, scenarios.RentalCar, scenarios.Restaurant}
}
