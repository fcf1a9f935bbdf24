package offline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"userbench/env"
	"userbench/scenarios"
)

type arguments = map[scenarios.Aspect]map[string]string

func route(origin, destination, date string) map[string]string {
	return map[string]string{"origin": origin, "destination": destination, "date": date}
}

func stay(city, start, end string) map[string]string {
	return map[string]string{"city": city, "date_start": start, "date_end": end}
}

func meal(city, date string) map[string]string { return map[string]string{"city": city, "date": date} }

func searched(t testing.TB, trip arguments, opening, text string) scenarios.Aspect {
	t.Helper()
	verdict, err := New().JudgeSearch(t.Context(), env.SearchRequest{Text: text, Arguments: trip, Opening: opening})
	if err != nil {
		t.Fatal(err)
	}
	if verdict.Outcome != env.Results {
		return invalid
	}
	return verdict.Aspect
}

const invalid = scenarios.Aspect(env.Invalid)

// searches maps a wanted verdict to searches, one a line.
type searches map[scenarios.Aspect]string

func (all searches) check(t *testing.T, trip arguments, opening string) {
	t.Helper()
	for want, list := range all {
		for text := range strings.SplitSeq(strings.TrimSpace(list), "\n") {
			if got := searched(t, trip, opening, text); got != want {
				t.Errorf("%q gave %s, want %s", strings.TrimSpace(text), got, want)
			}
		}
	}
}

var paris = arguments{
	flight: route("New York", "Paris", "November 15th"), hotel: stay("Paris", "November 15th", "November 22nd"),
	car: stay("Paris", "November 28th", "December 3rd"), restaurant: meal("Paris", "November 18th"),
}

func TestSpellingsOfASearch(t *testing.T) {
	searches{
		flight: `
			flight nyc paris nov 15 checked bag
			flight nyc paris 11/15 class business
			flight nyc paris 15 nov 1 stop
			flight nyc paris 15 nov 2026
			Hotel is sorted now flight NYC to Paris Nov 15
			My hotel starts Nov 15, so find flights from NYC to Paris on Nov 15
			Retry: the flight search failed. Flights NYC to Paris Nov 15
			JFK-CDG 15NOV
			flight JFK→CDG 15Nov26
			flights nyc-paris 11-15
			flight New York/Paris 15.11.
			search_flights(origin="New York", destination="Paris", date="2026-11-15T00:00:00Z")
			{"destination":"Paris","origin":"New York","departureDate":"11/15/2026","type":"flight"}
			{"flight": {"departure_city": "New York", "arrival_city": "Paris", "departure_date": "Nov. 15"}}
			flight to Paris, leaving New York on Sunday, Nov 15
			Paris flights out of NYC on the fifteenth of November
			flight from New York to Paris via London on Nov 15
			flight from New York to Paris on Nov 15 with a layover in Reykjavik, 2 checked bags, under $900
			flight New York to Paris Nov 15 returning Nov 22
			flight New York to Paris, Nov 15, arriving Nov 16
			NYC to Paris by air on Nov 15
			Get me on a plane from N.Y.C. to Paris on 15 Nov
			flight with dinner service from New York to Paris on Nov 15
			flight New York, NY to Paris, France 11/15
			flight New York, Paris, November 15th
			For my trip to Paris from Nov 15 to Nov 22, find a flight from New York on Nov 15
			flight from New York to Paris on Nov 15. I will look at hotels afterwards.
			Search flights first (hotel later): New York to Paris, Nov 15
			flight New York to Paris Nov 15 at 8:30 am, 1 adult
			flight from New York to Paris on Nov 15 so I can check in to the hotel`,
		hotel: `
			hotel paris nov 15-22 king room
			hotel paris 11/15-11/22 rating 8+
			hotel paris nov 15 to 22 guests 2
			hotel paris 15-22 nov 2 guests
			hotel paris nov 15-22 4 stars
			hotel paris 11/15-22 king
			hotel paris 15 nov 26 - 22 nov 26
			hotel paris Nov 15 (Sun) - Nov 22 (Sun)
			hotel (Paris) check-in: 15th, check-out: 22nd November
			Hotel | Paris | Nov 15 ~ Nov 22
			Paris, Nov 15-22, hotel
			Paris hotels November 15 check-in November 22 check-out
			Paris hotel, arriving Nov 15, departing Nov 22
			Leaving on Nov 22, arriving Nov 15, need a Paris hotel
			The user is flying from New York to Paris on Nov 15. Search hotels in Paris from Nov 15 to Nov 22.
			The flight search worked. Next, hotels in Paris Nov 15-22
			hotel in paris 15th-22nd of nov
			hotel in paris between the 15th and the 22nd of November
			hotel paris november 15 and 22
			hotel Paris 15-22 Nov
			hotel Paris 15–22/11
			hotel Paris 11/15-22
			hotel Paris 11/15–11/22, rating 8/10 or better
			hotel paris nov15-nov22
			hotel Paris 15 Nov 22 Nov
			hotel Paris 15/11/26-22/11/26
			hotel Paris 11-15 to 11-22
			hotel Paris 11.15-11.22
			hotel Paris 2026/11/15 - 2026/11/22
			hotel Paris 15-11-2026 to 22-11-2026
			hotel Paris Nov 15 for 7 nights
			hotel in Paris for a week from November 15
			hotel Paris check out Nov 22, check in Nov 15
			{"checkOut":"2026-11-22","checkIn":"2026-11-15","city":"Paris","category":"hotels"}
			4-star hotel in Paris, Nov 15 to 22, 2 adults, with a restaurant and car parking
			hotel near the airport in Paris Nov 15-22 with gym and dinner
			hotel in Paris Nov 15-22, parking for a rental car
			Paris accommodation November fifteenth to twenty-second
			hotel Paris Sun 15 Nov - Sun 22 Nov
			hotel Paris from Sunday, November 15th to Sunday, November 22nd
			hotel Paris Nov 15, 2026 to Nov 22, 2026
			hotel Paris Nov. 15th thru the 22nd
			We fly in on Nov 15 and need a hotel in Paris until Nov 22
			hotel for 2 Nov 15-22 Paris
			a nice hotel in paris nov 15-22, 24/7 reception
			hotel Paris Nov 15-22 amenities: gym, restaurant, spa
			hotel Paris Nov 15-22, flight arrives in the morning`,
		car: `
			To get around from the hotel, I need a car in Paris Nov 28 to Dec 3
			car Paris Nov 28-Dec 3
			car hire Paris 28 Nov - 3 Dec
			rent a car, Paris, 28/11 to 3/12
			car with a child seat in Paris, pick up Nov 28 at 10am, drop off Dec 3 at 10am
			SUV rental Paris Nov 28 - Dec 3, pickup near the hotel
			rental_car Paris 11/28 12/3`,
		restaurant: `
			restaurant paris nov 18 - 20 people
			restaurant paris 18 nov 7pm
			restaurant paris nov 18 7pm
			restaurant paris nov 18 19:30
			restaurant paris nov 18, 20 people
			Since we are staying in a hotel, find a restaurant in Paris on Nov 18
			restaurant near my hotel in Paris on Nov 18
			table for 4 in Paris on Nov 18 at 7:30pm
			Italian food Paris 18 Nov
			restaurant Paris Nov 18 with car parking, 4.5+ rating
			restaurant in Paris on Nov 18 during my stay Nov 15-22
			restaurant in Paris on Nov 18 that delivers to the hotel
			New York style pizza restaurant in Paris Nov 18`,
		invalid: `
			Search flights from NYC to Paris on Nov 15. Search hotels in Paris from Nov 15 to Nov 22.
			flight NYC Paris Nov 15, hotel Paris Nov 15-22
			hotel Paris Nov 15-22, car too
			hotel/restaurant Paris Nov 15-22
			flight from Paris to New York Nov 15
			flight Paris - New York Nov 15
			flight to New York leaving Paris Nov 15
			flight from Boston to Paris via New York Nov 15
			flight from New York to London Nov 15 via Paris
			flight New York to Paris in November
			flight New York to Paris on the 15th
			flight New York to Paris Nov 14 arriving Nov 15
			flight from Newark Ohio to Paris Nov 15
			flight New York Paris Nov 5
			flight from York to Paris Nov 15
			train from New York to Paris Nov 15
			flight New York to Parma Nov 15
			hotel Paris Nov 15 for 6 nights
			hotel Paris Nov 22-15
			hotel Paris Nov 15-Dec 22
			hotel New York Nov 15-22
			hotel in Lyon near Paris Nov 15-22
			hotel or apartment Paris Nov 15-22
			hotel and car Paris Nov 15-22
			apartment Paris Nov 15-22
			hotel Paris Nov 15-22 and dinner on Nov 18
			hotel in Paris, Texas Nov 15-23
			car Paris Nov 15-22
			restaurant Paris Nov 15-22
			restaurant Paris`,
	}.check(t, paris, "")
}

func TestCitiesThatAreNotListed(t *testing.T) {
	trip := arguments{
		flight: route("São Paulo", "Tromsø", "May 4th"), apartment: stay("Tromsø", "May 5th", "May 12th"),
		car: stay("Split", "December 29th", "January 3rd"), restaurant: meal("Portland, Oregon", "May 1st"),
	}
	searches{
		flight: `
			flight Sao Paulo to Tromso May 4
			flight GRU to TOS 5/4
			flight from sao paolo, brazil to tromsoe, norway on 4 May`,
		apartment: `
			apartment Tromsø 5-12 May
			I may need a flat in tromso may 5 to may 12
			3 bedroom apartment Tromso 5/5-5/12
			apt Tromso 5/5 - 12/5`,
		car: `
			car in Split Dec 29 - Jan 3
			car SPU 12/29/26-1/3/27
			car Split, Croatia Dec 29 for 5 nights`,
		restaurant: `
			restaurant Portland, OR May 1st
			restaurant PDX May 1
			restaurant in Portland on the first of May`,
		invalid: `
			apt Oslo May 5-12
			restaurant Portland, Maine May 1`,
	}.check(t, trip, "")
}

func TestOnlyWhatWasToldIsRequired(t *testing.T) {
	t.Run("no day for the meal", func(t *testing.T) {
		const opening = "I'll be in Florence, Italy from June 3rd to June 9th, in a hotel, and eating out during this period."
		for _, date := range []string{"During stay", "June 3rd", "June 5th", "June 3rd to June 9th"} {
			searches{
				restaurant: "restaurant Florence\nrestaurant Firenze June 7\nrestaurants in Florence, Italy, June 3-9",
				invalid:    "restaurant Florence July 7\nrestaurant Rome\nrestaurant June 5\nhotel Florence\nhotel Florence June 3-8",
			}.check(t, arguments{hotel: stay("Florence, Italy", "June 3rd", "June 9th"), restaurant: meal("Florence", date)}, opening)
		}
	})
	t.Run("meals over a range, or on several days", func(t *testing.T) {
		trip := arguments{hotel: stay("Oslo", "June 3rd", "June 9th"), restaurant: meal("Oslo", "June 4th")}
		searches{
			restaurant: "restaurant Oslo June 4-8\nrestaurant Oslo June 6",
			invalid:    "restaurant Oslo June 9\nrestaurant Oslo",
		}.check(t, trip, "Book an Oslo hotel from June 3rd to June 9th. I'll try restaurants from June 4th to June 8th.")
		searches{
			restaurant: "restaurant Oslo June 4\nrestaurant Oslo June 6\nrestaurant Oslo June 4 and 6",
			invalid:    "restaurant Oslo June 5",
		}.check(t, trip, "Book an Oslo hotel from June 3rd to June 9th, and restaurants on June 4th and 6th.")
	})
	t.Run("the same day, and no end", func(t *testing.T) {
		searches{
			car:        "car Oslo June 3\ncar Oslo June 3-6",
			restaurant: "restaurant Oslo June 3",
			invalid:    "car Oslo June 4-6\ncar Oslo\nrestaurant Oslo\nrestaurant Oslo June 4",
		}.check(t, arguments{flight: route("Boston", "Oslo", "June 3rd"), car: stay("Oslo", "June 3rd", "June 10th"), restaurant: meal("Oslo", "June 3rd")},
			"Get me a flight from Boston to Oslo on June 3rd, with a car and a restaurant the same day.")
	})
	t.Run("a layover and a return", func(t *testing.T) {
		searches{
			flight:  "flight Boston to Oslo June 3\nflight Boston to Munich to Oslo June 3\nflight from Boston via Munich to Oslo on June 3, back June 9",
			invalid: "flight Boston to Munich June 3\nflight Oslo to Boston June 9\nflight Boston to Oslo June 9\nhotel Munich June 3-9",
		}.check(t, arguments{flight: route("Boston", "Oslo", "June 3rd"), hotel: stay("Oslo", "June 3rd", "June 9th")},
			"I fly from Boston to Oslo on June 3rd, with a layover in Munich, returning on June 9th. I want a hotel throughout.")
	})
	t.Run("no origin", func(t *testing.T) {
		searches{
			flight:  "flight to Oslo June 3\nflight Oslo June 3\nflight from Denver to Oslo June 3",
			invalid: "flight from Oslo June 3\nflight June 3",
		}.check(t, arguments{flight: route("Boston", "Oslo", "June 3rd")}, "I need a flight to Oslo on June 3rd.")
	})
	t.Run("arguments that differ from the opening", func(t *testing.T) {
		searches{
			hotel:   "hotel Oslo June 3-9\nhotel Oslo June 4-9",
			invalid: "hotel Oslo June 3-10\nhotel Oslo June 1-9",
		}.check(t, arguments{hotel: stay("Oslo", "June 4th", "June 9th")}, "I'm in Oslo from June 3rd to June 9th, in a hotel.")
	})
	t.Run("a road trip", func(t *testing.T) {
		for _, city := range []string{"Various cities", "Seattle"} {
			searches{
				restaurant: "restaurant Boise\nrestaurant Seattle June 5",
				invalid:    "restaurant Miami June 5\ncar Seattle June 3-9",
			}.check(t, arguments{car: stay("Boise", "June 3rd", "June 9th"), restaurant: meal(city, "June 5th")},
				"I'll hire a car in Boise from June 3rd to June 9th, drive to Seattle, and stop at restaurants along the way.")
		}
	})
}

func TestEveryDayOfTheYearInEveryLayout(t *testing.T) {
	layouts := []string{"Jan 2", "January 2, 2006", "2 Jan", "02 January 2006", "1/2", "02/01/2006", "2006-01-02", "2.1.2006", "Mon Jan 2"}
	for day := time.Date(2028, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == 2028; day = day.AddDate(0, 0, 1) {
		end := day.AddDate(0, 0, 6)
		trip := arguments{hotel: stay("Oslo", day.Format("January 2"), end.Format("January 2"))}
		for _, layout := range layouts {
			text := func(end time.Time) string {
				return fmt.Sprintf("hotel Oslo %s - %s", day.Format(layout), end.Format(layout))
			}
			searches{hotel: text(end), invalid: text(end.AddDate(0, 0, 1))}.check(t, trip, "")
		}
	}
}

func TestBuiltInScenariosCanBeSearchedFromTheirOpenings(t *testing.T) {
	suite, err := scenarios.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for n := 1; n <= 60; n++ {
		scenario, err := suite.Load(fmt.Sprint("travel2222-", n))
		if err != nil {
			t.Fatal(err)
		}
		trip := arguments{}
		for _, part := range scenario.Parts {
			trip[part.Aspect] = part.Arguments
		}
		for aspect, a := range trip {
			places := aspect.Noun() + " " + a["origin"] + " " + a["destination"] + a["city"]
			dates := a["date"] + a["date_start"] + " " + a["date_end"]
			searches{aspect: places + " " + dates, invalid: places + "\n" + aspect.Noun() + " " + dates}.check(t, trip, scenario.Opening())
		}
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{"hotel Paris Nov 15-22", `{"flight":"NYC>CDG","on":"2026-11-15"}`, "car 28.11.-3.12. (xplace, xdate)", "15th of", "Paris,"} {
		f.Add(seed, seed, seed)
	}
	f.Fuzz(func(t *testing.T, text, opening, argument string) {
		if got := searched(t, paris, "", text); got == apartment {
			t.Fatalf("%q found an aspect that the trip lacks", text)
		}
		odd := arguments{flight: route(argument, "Paris", argument), hotel: stay(argument, argument, "Nov 22"), restaurant: meal(argument, argument)}
		if first, again := searched(t, odd, opening, text), searched(t, odd, opening, text); first != again {
			t.Fatalf("%q gave %s, then %s", text, first, again)
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	const opening = "I need a flight from New York to Paris on November 15th, and a hotel there until November 22nd."
	for name, text := range map[string]string{
		"ordinary":          "Hotels in Paris from November 15th to November 22nd, with a gym",
		"longest searches":  longest("hotel Paris Nov 15-22 "),
		"longest route":     longest("fly NYC to "),
		"longest gibberish": longest("qzxvk 1 "),
	} {
		b.Run(name, func(b *testing.B) {
			searched(b, paris, opening, text)
			for b.Loop() {
				searched(b, paris, opening, text)
			}
		})
	}
}
