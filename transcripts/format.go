// Package transcripts records episodes as JSON Lines, reads them back and checks them against the rules.
// docs/transcripts.md describes the format.
package transcripts

import (
	"encoding/json"
	"time"

	"userbench/env"
	"userbench/scenarios"
)

const (
	formatName    = "userbench-transcript"
	formatVersion = 1
)

// View says how much of the hidden state a player was shown.
type View string

// Blind shows what a model is sent, Tracked adds counts and cue marks, and Open adds the preferences.
const (
	Blind   View = "blind"
	Tracked View = "tracked"
	Open    View = "open"
)

// Kind is the sort of player or simulated user.
type Kind string

// Script is a program that is not a model: a scripted agent, or the offline traveller.
// Agent is an outside program that played through the server, and may have anything behind it.
const (
	Human  Kind = "human"
	Model  Kind = "model"
	Script Kind = "script"
	Agent  Kind = "agent"
)

// Actor is a player or a simulated user.
type Actor struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Version changes whenever the actor would behave differently under the same name.
	Version string `json:"version,omitempty"`
	// Setup lists the options that a model was run with, such as "temperature=0 max_tokens=2048".
	Setup string `json:"setup,omitempty"`
	// Endpoint is a digest of the address that a model was called at. The address itself is never recorded.
	Endpoint string `json:"endpoint,omitempty"`
}

// Record is one line of a transcript.
type Record interface {
	recordType() string
}

// Header is the first record. It holds all that is needed to play the episode again.
type Header struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Program string    `json:"program"`
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Player  Actor     `json:"player"`
	// Via is the way in that the player used, such as "screen", "plain" or "json".
	Via  string `json:"via,omitempty"`
	View View   `json:"view"`
	// Aids is as recorded; read it with AidsGiven.
	Aids     Aids         `json:"aids,omitempty"`
	User     Actor        `json:"user"`
	Seed     int64        `json:"seed"`
	Settings env.Settings `json:"settings"`
	// Attempt counts a batch run's tries at the scenario, from 1. It is 0 outside a run.
	Attempt int `json:"attempt,omitempty"`
	// Study is the id of the study that set the episode's conditions, if one did.
	Study string `json:"study,omitempty"`
	// Condition names the variant of that study that the person was given, if it has any. Participants must not see it.
	Condition string `json:"condition,omitempty"`
	// Excluded says why the episode must stay out of baselines, such as "branch". It is empty for one that counts.
	Excluded string  `json:"excluded,omitempty"`
	Parent   *Parent `json:"parent,omitempty"`
	Modes    Modes   `json:"modes,omitzero"`
	// Instructions and Opening are what a model is sent before its first turn.
	Instructions string              `json:"instructions"`
	Opening      string              `json:"opening"`
	Scenario     *scenarios.Scenario `json:"scenario"`
}

// Parent is the episode that a branch shares its first turns with.
type Parent struct {
	ID string `json:"id"`
	// Turn is the last one that they share.
	Turn int `json:"turn"`
}

// Turn is one step.
type Turn struct {
	env.Event
	By Actor     `json:"by"`
	At time.Time `json:"at"`
	// ThinkMS is how long the player took, and ReplyMS how long the rules and the simulated user took.
	ThinkMS int64 `json:"think_ms"`
	ReplyMS int64 `json:"reply_ms"`
	// Thought is the reason that an agent gave.
	Thought string `json:"thought,omitempty"`
	// Grid holds the aspect that the move is about, then any others on which the agent's beliefs have changed.
	Grid []Grid `json:"grid,omitempty"`
	// Reprompts counts the model's replies that held no usable call, and Salvaged marks a call that it wrote as text.
	Reprompts int  `json:"reprompts,omitempty"`
	Salvaged  bool `json:"salvaged,omitempty"`
	// Memory is the model's message as its provider needs it back in later turns, or under a scaffold what it read.
	Memory     json.RawMessage `json:"memory,omitempty"`
	AgentUsage *Usage          `json:"agent_usage,omitempty"`
	UserUsage  *Usage          `json:"user_usage,omitempty"`
	Experience *Experience     `json:"experience,omitempty"`
	// Check is a digest of the turn's words and verdict, which the rules cannot recompute. Append fills it in.
	Check string `json:"check"`
}

// Note is something the player wrote down. It uses no turn, and the traveller never sees it.
type Note struct {
	// After is the number of turns played before it.
	After  int              `json:"after"`
	Aspect scenarios.Aspect `json:"aspect,omitempty"`
	Text   string           `json:"text"`
}

// Mark is the player starring or crossing out an option.
type Mark struct {
	After  int    `json:"after"`
	Option string `json:"option"`
	// Mark is "star" or "cross", or empty to clear the option's mark.
	Mark string `json:"mark"`
}

// Resume is the episode being taken up again.
type Resume struct {
	After   int       `json:"after"`
	At      time.Time `json:"at"`
	Program string    `json:"program"`
	// User judges the turns from here on. After an upgrade, its version may differ from the header's.
	User Actor `json:"user"`
}

// Exclusion takes an episode out of baselines after it has begun.
type Exclusion struct {
	After  int    `json:"after"`
	Reason string `json:"reason"`
}

// Failure is a step that could not be taken through no fault of the player's. It used no turn.
type Failure struct {
	After      int       `json:"after"`
	At         time.Time `json:"at"`
	Message    string    `json:"message"`
	AgentUsage *Usage    `json:"agent_usage,omitempty"`
	UserUsage  *Usage    `json:"user_usage,omitempty"`
}

// End closes a finished episode.
type End struct {
	At    time.Time `json:"at"`
	Score float64   `json:"score"`
	// Forfeit says why an agent could not go on, if that is what ended the episode.
	Forfeit string `json:"forfeit,omitempty"`
	// Cause is the kind of forfeit, in a few fixed words that a report can count.
	Cause      string `json:"cause,omitempty"`
	AgentUsage *Usage `json:"agent_usage,omitempty"`
}

func (Header) recordType() string    { return "header" }
func (Turn) recordType() string      { return "turn" }
func (Note) recordType() string      { return "note" }
func (Mark) recordType() string      { return "mark" }
func (Resume) recordType() string    { return "resume" }
func (Failure) recordType() string   { return "error" }
func (Exclusion) recordType() string { return "exclude" }
func (End) recordType() string       { return "end" }
