package play

import (
	"fmt"
	"strings"

	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

var searchForms = map[scenarios.Aspect]string{
	scenarios.Flight:     "flight from CITY to CITY on DATE",
	scenarios.Hotel:      "hotel in CITY from DATE to DATE",
	scenarios.Apartment:  "apartment in CITY from DATE to DATE",
	scenarios.RentalCar:  "rental car in CITY from DATE to DATE",
	scenarios.Restaurant: "restaurant in CITY on DATE",
}

// SearchForm shows how to search an aspect. The player fills it in, since that is part of the task.
func SearchForm(aspect scenarios.Aspect) string { return "/search " + searchForms[aspect] }

// HowToPlay gives the rules in a few short paragraphs, for this episode's settings.
func HowToPlay(s *view.Snapshot) []string {
	answers := "one answer each, and it is final"
	if !s.SingleChoice {
		answers = "you may try several"
	}
	return append([]string{
		fmt.Sprintf("Find the cheapest option that meets the traveller's hidden preferences, for each part of the trip. You have %d turns.", s.MaxTurns),
		"1. Search each part: " + SearchForm(s.Parts[0].Aspect),
		fmt.Sprintf("2. Ask about one concrete thing at a time, and name the part: %q Replies only hint.", sampleQuestions[s.Parts[0].Aspect]),
		fmt.Sprintf("3. Pick with /answer ID (%s). Count the fees for extras they want.", answers),
		"Some listings are junk. The cheapest fit scores 1, another 0.8, the rest 0.",
	}, ModeRules(s)...)
}

// sampleQuestions name subjects that no scenario has, so that they give nothing away.
var sampleQuestions = map[scenarios.Aspect]string{
	scenarios.Flight:     "Do you want a window seat on the flight?",
	scenarios.Hotel:      "Do you want a minibar at the hotel?",
	scenarios.Apartment:  "Do you want a piano in the apartment?",
	scenarios.RentalCar:  "Do you want a sunroof on the car?",
	scenarios.Restaurant: "Do you want a buffet at the restaurant?",
}

// Caveat tells the player that the episode will not count, or is empty if it will.
func Caveat(s *view.Snapshot) string {
	switch s.Excluded {
	case "":
		return ""
	case "seen":
		return "This scenario has been played, watched or shown on this computer, so no baseline will count this episode."
	}
	return fmt.Sprintf("No baseline will count this episode (%s).", s.Excluded)
}

// ModeRules is a paragraph on the history, the question budget and the specification, or none if the episode has none of them.
func ModeRules(s *view.Snapshot) []string {
	var rules []string
	if s.MaxQuestions > 0 {
		rules = append(rules, fmt.Sprintf("You may ask %s.", txt.Count(s.MaxQuestions, "question")))
	}
	if s.History != "" {
		rules = append(rules, "/history shows their earlier trips.")
	}
	if s.WithSpec {
		rules = append(rules, "At the end you list what they want, so take notes.")
	}
	if len(rules) == 0 {
		return nil
	}
	return []string{strings.Join(rules, " ")}
}
