package env

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"userbench/scenarios"
)

const (
	outageReply        = "The search service is unavailable just now. Try the search again."
	invalidSearchReply = "That search found nothing. Search for one part of the trip, with its place and dates."
	repeatSearchReply  = "You already have the %s results, and they have not changed."
	missReply          = "I have no preference about that, beyond anything I've already told you. Ask me about something else."
	vagueReply         = "That's too broad for me to answer. Could you ask about something specific?"
	overBudgetReply    = "I have answered all the questions I have time for. Please choose with what you know."
	bestReply          = "%s is the best %s for me: it has everything I want, at the lowest price."
	correctReply       = "%s suits me, but it is not the cheapest %s that does."
	wrongReply         = "%s is not the right %s for me."
	closedReply        = "The %s is already chosen, and it cannot be changed."
	repeatAnswerReply  = "You have already suggested %s."
	malformedReply     = "Nothing was chosen. An answer is exactly one option id, for a part of this trip."
	finishedReply      = "The episode is finished."
)

type fieldMeaning struct{ key, meaning string }

const (
	feesMeaning   = "extras and their total fee in dollars, on top of the cost; null means not offered"
	ratingMeaning = "guest score out of 10"
)

var fieldMeanings = map[scenarios.Aspect][]fieldMeaning{
	scenarios.Flight: {
		{"path", "the cities in order, from origin through any layovers to destination"},
		{"time", "hours in order: first flight, layover, next flight, and so on"},
		{"company", "the airline of each flight"},
		{"flight_number", "the number of each flight"},
		{"cost", "the economy fare in dollars for the whole journey"},
		{"amenities", "what the fare includes"},
		{"service", feesMeaning},
	},
	scenarios.Hotel: {
		{"name", "the hotel, with its brand"},
		{"room", "the room types on offer, and how many people each sleeps"},
		{"cost", "dollars for the whole stay, one figure for each room type in the same order"},
		{"rating", ratingMeaning},
		{"amenities", "what the price includes"},
		{"service", feesMeaning},
	},
	scenarios.Apartment: {
		{"name", "the listing, with its platform if it has one"},
		{"room", "bedrooms and bathrooms: 3B2B is three bedrooms and two bathrooms"},
		{"capacity", "how many people it sleeps"},
		{"cost", "dollars for the whole stay"},
		{"rating", ratingMeaning},
		{"amenities", "what the price includes"},
		{"service", feesMeaning},
	},
	scenarios.RentalCar: {
		{"brand", "the brand that the car is rented under"},
		{"model", "the car's model"},
		{"categories", "the kind of car"},
		{"seats", "the number of seats"},
		{"cost", "dollars for the whole rental"},
		{"insurance", "kinds of cover and their total fee in dollars, on top of the cost; null means not offered"},
		{"service", feesMeaning},
	},
	scenarios.Restaurant: {
		{"name", "the restaurant"},
		{"cuisine", "the kind of food"},
		{"expectation", "the price level"},
		{"cost", "dollars for a typical meal for one"},
		{"rating", ratingMeaning},
		{"reviews", "how many reviews gave each number of stars"},
		{"tags", "what the restaurant offers"},
	},
}

// listing explains the fields that these options use, then gives the options as JSON lines.
func listing(aspect scenarios.Aspect, options []scenarios.Option) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Found %d %s options. Their fields:\n- id: what to answer with\n", len(options), aspect.Noun())
	for _, field := range fieldMeanings[aspect] {
		key := []byte(`"` + field.key + `":`)
		if slices.ContainsFunc(options, func(o scenarios.Option) bool { return bytes.Contains(o.Fields, key) }) {
			fmt.Fprintf(&text, "- %s: %s\n", field.key, field.meaning)
		}
	}
	size := len(options)
	for _, option := range options {
		size += len(option.Fields)
	}
	text.Grow(size)
	for _, option := range options {
		text.WriteByte('\n')
		text.Write(option.Fields)
	}
	return text.String()
}
