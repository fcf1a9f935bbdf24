package transcripts

import "userbench/scenarios"

// Grid is what an agent that simulates travellers believed about one aspect when it chose a move.
// It is the agent's own account: nothing checks it, and no score depends on it.
type Grid struct {
	Aspect scenarios.Aspect `json:"aspect"`
	// Travellers is how many simulated travellers were left.
	Travellers int `json:"travellers"`
	// Picks are the option ids that they would choose, likeliest first.
	Picks      []Share     `json:"picks,omitempty"`
	Dimensions []Dimension `json:"dimensions,omitempty"`
}

// Dimension is one subject that the traveller may care about.
type Dimension struct {
	Name string `json:"name"`
	// Heard is set if the traveller has spoken for the choice.
	Heard bool `json:"heard,omitempty"`
	// Choices leaves out those who do not care. A plain wish, such as a gym, is one choice with no name.
	Choices []Share `json:"choices"`
}

// Share is a weighted share of the simulated travellers.
type Share struct {
	Name    string `json:"name,omitempty"`
	Percent int    `json:"percent"`
}
