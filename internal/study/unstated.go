package study

import (
	"encoding/json"
	"path/filepath"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// firstText is the default text of userbench 0.1, whose studies were all about travel.
var firstText = Text{
	Consent: "You are invited to take part in a study of how people find out what someone else wants. " +
		"You will play a travel agent in a few typed conversations with a simulated traveller.\n\n" +
		"We record what you type, what you choose and how long you take, under a random pseudonym. " +
		"These records may be published, so do not type anything that could identify you.\n\n" +
		"Taking part is voluntary, and you may stop at any time. To have your records erased, " +
		"give your invitation code to the person who invited you.",
	Instructions: "Please work alone, without a chatbot or other help. Every turn is saved, " +
		"so you can leave and come back with the same code.",
}

// unstatedIn gives the value of each key that a study's text leaves out. Where a default has changed between
// versions, that is the one that the study was frozen with, or else the one that it was made with.
func unstatedIn(dir string, text []byte) Settings {
	s := defaults()
	// Only a folder that was made as version 2 has this file.
	if !exists(filepath.Join(dir, createdFile)) {
		s.Aids = transcripts.FullAids
		if !statesDomain(text) {
			s.Text = firstText
		}
	}
	if frozen := frozenDesign(dir); frozen != nil {
		// A design leaves out a rule that is off, as does one that is older than the rule.
		s.Rules.MaxSubjects = frozenOr(frozen, "rules.max_subjects", 0)
		s.Rules.Conversation = frozenOr(frozen, "rules.conversation", false)
		s.Aids = frozenOr(frozen, "aids", transcripts.FullAids)
		s.User.MaxTokens = frozenOr(frozen, "user.max_tokens", s.User.MaxTokens)
		s.Text.Consent = frozenOr(frozen, "text.consent", s.Text.Consent)
		s.Text.Instructions = frozenOr(frozen, "text.instructions", s.Text.Instructions)
	}
	return s
}

func statesDomain(text []byte) bool {
	var stated Settings
	_ = txt.MergeTOML(&stated, settingsFile, "", text) // readSettings reports a fault
	return stated.Scenarios.Domain != ""
}

func frozenOr[T any](frozen map[string]json.RawMessage, key string, usual T) (value T) {
	if json.Unmarshal(frozen[key], &value) != nil {
		return usual
	}
	return value
}

// frozenDesign is nil if there is none to read. Opening the study reports a damaged file.
func frozenDesign(dir string) map[string]json.RawMessage {
	var frozen struct {
		stamp
		Design map[string]json.RawMessage `json:"design"`
	}
	if readJSON(filepath.Join(dir, frozenFile), &frozen) != nil {
		return nil
	}
	return frozen.Design
}
