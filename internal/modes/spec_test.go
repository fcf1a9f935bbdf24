package modes

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"userbench/internal/domain"
	"userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func load(t testing.TB) *domain.Domain {
	c, err := domain.Open("")
	testkit.Check(t, err)
	return c
}

func wanting(wants ...*domain.Want) *scenarios.Scenario {
	s := &scenarios.Scenario{}
	for i, want := range wants {
		aspect := scenarios.Aspect(want.Aspect)
		if s.Part(aspect) == nil {
			s.Parts = append(s.Parts, scenarios.Part{Aspect: aspect})
		}
		part := s.Part(aspect)
		part.Preferences = append(part.Preferences, scenarios.Preference{ID: "P" + strconv.Itoa(i+1), Aspect: aspect, Text: want.Text, Cue: want.Fill(want.CueTemplates()[0])})
	}
	return s
}

func allWants(c *domain.Domain) (all []*domain.Want) {
	for _, p := range c.Preferences {
		all = append(all, p.Wants...)
	}
	return all
}

// stated lists the wants, out of the whole catalogue, for which a wish would count.
func stated(c *domain.Domain, wish transcripts.Wish) string {
	var names []string
	r := read(c, wish)
	for _, want := range allWants(c) {
		if want.Preference == r.preference && MatchWishes(c, wanting(want), []transcripts.Wish{wish})[0].Matches != "" {
			names = append(names, strings.TrimSpace(nameOf(want.Preference)+" "+want.Value))
		}
	}
	return strings.Join(names, ", ")
}

func TestEachListedWishStatesItsOwnWantAlone(t *testing.T) { inEachDomain(t, listedWishes) }

func listedWishes(t *testing.T, c *domain.Domain) {
	for _, want := range allWants(c) {
		wish := Wishes(want)[0]
		name := strings.TrimSpace(wish.Subject + " " + wish.Value)
		for _, subject := range []string{wish.Subject, want.Key, want.Text, strings.ToUpper(WishLabel(wish.Subject, ""))} {
			if got := stated(c, transcripts.Wish{Aspect: wish.Aspect, Subject: subject, Value: wish.Value}); got != name {
				t.Errorf("%s as %q states %q", want.Key, subject, got)
			}
		}
		parsed, doubt := NewWishForm(c, wanting(want)).Parse(scenarios.Aspect(want.Aspect), name)
		if parsed != wish || doubt != "" {
			t.Errorf("typing %q gives %+v %s", name, parsed, doubt)
		}
	}
}

func TestFreeWording(t *testing.T) {
	c := load(t)
	for line := range strings.Lines(`Flights|Wi-Fi|yes|wifi
flight|internet access||wifi
flight|wifi|not needed|
flight|wifi|false|
flight|wifi|no preference|
flight|no wifi||
flight|wifi|no dropouts|wifi
flight|non-stop||direct
flight|direct|no layovers|direct
flight|direct|no|
flight|direct|one stop|one_stop
flight|layovers|none|direct
flight|number of stops|1|one_stop
flight|layover||
flight|direct or one-stop||
flight|wifi, meal and lounge||
flight|layover duration|long|long_layover
flight|airline|Delta|airline Delta Airlines
flight|preferred carrier|air france|airline Air France
flight|airline|Delta or United|
flight|airline|not Delta|
flight|airline||
flight|airline|KLM, not Delta|airline KLM
flight|airline|other|
flight|layover_city|Paris, France|layover_city Paris
flight|short_flights|at most six hours|short_flights 6
flight|checked luggage|true|checked_bags
flight|cabin class|business|business
hotel|rating|8-9 out of 10|rating 8..9
hotel|rating|between 9 and 10|rating 9..10
hotel|rating|9.0 to 10.0|rating 9..10
hotel|rating|6 to 10|
hotel|rating|8|
hotel|view|sea view|view Ocean
hotel|ocean view||view Ocean
hotel|room type|King|king
hotel|room type||
hotel|capacity|4 people in one room|capacity 4
hotel|fitness centre||gym
hotel|amenities|swimming pool|pool
hotel|brand|Holiday Inn|brand Holiday Inn
apartment|bedrooms|at least 3|bedrooms
apartment|platform|booking.com|platform Booking.com
apartment|platform|Booking|platform Booking.com
Rental Car|model|RAV4|model Toyota RAV4
car|model|Toyota|
car|child seat|1|child_seat
car|fuel|petrol|gasoline
car|seats|7|seats 7
restaurant|cuisine|Italian|country Italian
restaurant|country|Seafood|surf_or_turf Seafood
restaurant|cuisine|vegetarian|vegetarian
restaurant|no_one_star|none|no_one_star
restaurant|no_one_star|false|
restaurant|price level|upscale|expensive
spaceship|wifi||`) {
		field := strings.Split(strings.TrimSpace(line), "|")
		if got := stated(c, transcripts.Wish{Aspect: field[0], Subject: field[1], Value: field[2]}); got != field[3] {
			t.Errorf("%q states %q", field, got)
		}
	}
}

func TestAPreferenceMatchesOnceAndOnlyInItsAspect(t *testing.T) {
	c := load(t)
	wifi := c.Find("hotel", "prefer having high-speed wifi").Wants[0]
	marked := MatchWishes(c, wanting(wifi), []transcripts.Wish{
		{Aspect: "flight", Subject: "wifi", Matches: "P1"}, {Aspect: "Hotel", Subject: "wifi"}, {Aspect: "hotel", Subject: "internet"},
	})
	want := []transcripts.Wish{{Aspect: "flight", Subject: "wifi"}, {Aspect: "hotel", Subject: "wifi", Matches: "P1"}, {Aspect: "hotel", Subject: "internet"}}
	if !slices.Equal(marked, want) {
		t.Errorf("got %+v", marked)
	}
}

func TestCuesFromElsewhere(t *testing.T) {
	c := load(t)
	const rating, brand = "prefer hotel rating within a specific range (user specifies)", "prefer specific hotel brand (user specifies)"
	for _, each := range []struct {
		text, cue, subject, value string
		matches, lenient          bool
	}{
		{rating, "Scores of 7 to 9 suit me.", "rating", "7-9", true, false},
		{rating, "Scores of 7 to 9 suit me.", "rating", "8..9", false, false},
		{rating, "Scores of 7 to 9 suit me.", "rating", OtherValue, true, true},
		{brand, "I collect points with Hyatt.", "brand", "Hilton", false, false},
		{brand, "I collect points with Fairmont.", "brand", "Fairmont", true, true},
		{brand, "I collect points with Fairmont.", "brand", "", false, false},
		{"prefer having a sauna", "I like to sweat.", "sauna", "", true, true},
		{"prefer having a sauna", "I like to sweat.", "gym", "", false, false},
	} {
		s := &scenarios.Scenario{Parts: []scenarios.Part{{Aspect: "hotel", Preferences: []scenarios.Preference{{ID: "P1", Aspect: "hotel", Text: each.text, Cue: each.cue}}}}}
		got := MatchWishes(c, s, []transcripts.Wish{{Aspect: "hotel", Subject: each.subject, Value: each.value}, WishStating(c, "hotel", each.text, each.cue)})
		if (got[0].Matches != "") != each.matches || got[0].Lenient != each.lenient || (got[1].Matches != "") == each.matches {
			t.Errorf("%+v: got %+v", each, got)
		}
	}
}

func TestNotesSuggestWishes(t *testing.T) {
	c := load(t)
	form := NewWishForm(c, &scenarios.Scenario{Parts: []scenarios.Part{{Aspect: "flight"}, {Aspect: "hotel"}}})
	var got []string
	for _, wish := range form.Suggest([]transcripts.Note{
		{Aspect: "flight", Text: "nonstop, wifi; no lounge"}, {Aspect: "flight", Text: "gym pool"}, {Text: "wifi"},
		{Aspect: "hotel", Text: "Hilton"}, {Aspect: "hotel", Text: "Hyatt, rating between 8 and 9, ask again later"}, {Aspect: "hotel", Text: "parking not needed"},
	}) {
		got = append(got, wish.Aspect+" "+WishLabel(wish.Subject, wish.Value))
	}
	if want := []string{"flight direct", "flight wifi", "hotel gym", "hotel pool", "hotel brand: Hyatt", "hotel rating: 8 to 9"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheHistorysRemarksStateNothing(t *testing.T) {
	inEachDomain(t, func(t *testing.T, c *domain.Domain) {
		w, err := parseHistoryWording(c)
		testkit.Check(t, err)
		for _, remark := range w.Remarks {
			for _, aspect := range c.Terms.Names() {
				p := askedAbout(c, c.Of(aspect), strings.NewReplacer(".", "", "?", "").Replace(remark))
				if p != nil || c.ReadCue(remark) != nil {
					t.Errorf("%q reads as %+v", remark, p)
				}
			}
		}
	})
}

func inEachDomain(t *testing.T, test func(*testing.T, *domain.Domain)) {
	for _, name := range domain.Shipped() {
		c, err := domain.Open(name)
		testkit.Check(t, err)
		testkit.Check(t, CheckWords(c))
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

func TestTheRuleGivesTheValueOfARewordedCue(t *testing.T) {
	c := load(t)
	for _, want := range allWants(c) {
		s := wanting(want)
		hidden := &s.Parts[0].Preferences[0]
		hidden.Cue, hidden.Rule = "No domain words it like this any more.", want.RuleText()
		for _, wish := range MatchWishes(c, s, Wishes(want.Wants...)) {
			if (wish.Matches != "") != (wish.Value == want.Value) || wish.Lenient {
				t.Errorf("%s %s: got %+v", want.Key, want.Value, wish)
			}
		}
		if got := WishFor(c, *hidden); got != Wishes(want)[0] {
			t.Errorf("%s %s is stated as %+v", want.Key, want.Value, got)
		}
	}
}

func TestFaultyWordsAreNamed(t *testing.T) {
	for _, each := range []struct{ file, text, want string }{
		{wishesFile, "\nunits = [", "line 2"},
		{wishesFile, "unit = []", `"unit" is not a setting`},
		{historyFile, "remarks = []", "a list is empty"},
	} {
		c := &domain.Domain{Words: map[string]string{each.file: each.text}}
		testkit.WantError(t, CheckWords(c), "words/"+each.file, each.want)
		if !wordingOf(c).isDenial("not") {
			t.Errorf("%q loses the defaults", each.text)
		}
	}
}

func TestWordingNamesOnlyWhatTheCatalogueHas(t *testing.T) {
	wants := allWants(load(t))
	for key := range wordingOf(load(t)).Subjects {
		if !slices.ContainsFunc(wants, func(want *domain.Want) bool { return want.Key == key }) {
			t.Errorf("no preference %s", key)
		}
	}
	for value := range wordingOf(load(t)).Values {
		if !slices.ContainsFunc(wants, func(want *domain.Want) bool { return want.Value == value }) {
			t.Errorf("no value %s", value)
		}
	}
}

func FuzzWishes(f *testing.F) {
	f.Add(`[{"aspect":"hotel","subject":"rating","value":8}]`)
	f.Add(`{"wishes":"[{\"aspect\":\"flight\",\"subject\":\"no layovers\",\"value\":null}]"}`)
	f.Add(`[{"aspect":"flight","subject":"n/","value":"a İ"}]`)
	c := load(f)
	s := wanting(c.Of("flight")[0].Wants[0], c.Of("hotel")[0].Wants[0])
	f.Fuzz(func(t *testing.T, text string) {
		form := NewWishForm(c, s)
		form.Parse("hotel", text)
		form.Suggest([]transcripts.Note{{Text: text}})
		wishes, _ := DecodeWishes(text)
		matched := slices.DeleteFunc(MatchWishes(c, s, wishes), func(wish transcripts.Wish) bool { return wish.Matches == "" })
		if len(wishes) > MaxWishes || len(matched) > 2 {
			t.Errorf("%d wishes, %d matched", len(wishes), len(matched))
		}
	})
}
