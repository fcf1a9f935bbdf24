package env

import (
	"context"

	"userbench/internal/domain"
	"userbench/scenarios"
)

// User is the simulated traveller. It judges and speaks; the rules decide what follows.
// It keeps no episode state, since each request carries all it needs, so episodes can share one.
type User interface {
	// JudgeSearch returns Results with the aspect that was searched correctly, or Invalid.
	JudgeSearch(ctx context.Context, request SearchRequest) (Verdict, error)
	// JudgeMessage returns Hit with one of the hidden preferences, Miss, Vague or Chat.
	JudgeMessage(ctx context.Context, request MessageRequest) (Verdict, error)
	// Reply words a cue, or answers small talk.
	Reply(ctx context.Context, request ReplyRequest) (string, error)
}

// Verdict is a User's decision on a search or a message.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Aspect is what the search or message was about, if that was clear.
	Aspect scenarios.Aspect `json:"aspect,omitempty"`
	// Preference is the id of the preference that a Hit asked about.
	Preference string `json:"preference,omitempty"`
	// Deferred is set if the message had more subjects than MaxSubjects, and the later ones were not judged.
	Deferred bool `json:"deferred,omitempty"`
	// Reading, if not nil, offers to word the whole reply, whatever the outcome. It comes back in the ReplyRequest,
	// so that the message need not be read twice. It must not depend on what is hidden, and is not recorded.
	Reading any `json:"-"`
}

// Exchange is an earlier step as the player saw it.
type Exchange struct {
	Action   Action
	Feedback string
}

// SearchRequest asks whether a search names one aspect with all of its arguments right.
type SearchRequest struct {
	Text string
	// Domain is nil for the default one.
	Domain    *domain.Terms
	Arguments map[scenarios.Aspect]map[string]string
	// Opening is all that the player was told, so an argument it lacks cannot be required.
	// When it is empty, every argument counts as told.
	Opening string
}

// MessageRequest asks what kind of message the player sent.
type MessageRequest struct {
	Text string
	// Domain is nil for the default one.
	Domain  *domain.Terms
	Aspects []scenarios.Aspect
	// Answered lists the aspects that single choice has closed.
	Answered []scenarios.Aspect
	// Focus is the aspect last searched or discussed, or empty.
	Focus scenarios.Aspect
	// Hidden holds the preferences that a Hit may name, and Told those already revealed.
	Hidden, Told []scenarios.Preference
	History      []Exchange
	// MaxSubjects is how many of the message's subjects count, from its start, or 0 for all.
	MaxSubjects int
	// Conversation is set if the rules would take up a Verdict's offer to word the reply.
	Conversation bool
}

// ReplyRequest asks for the traveller's words. Only Preference may shape them.
type ReplyRequest struct {
	Text string
	// Domain is nil for the default one.
	Domain  *domain.Terms
	Opening string
	History []Exchange
	// Preference is the one to hint at, or nil for small talk.
	Preference *scenarios.Preference
	// Volunteered is set when the player did not ask about Preference.
	Volunteered bool
	// Secrets are all the trip's preferences, so that a reply can be checked for quoting one.
	Secrets []scenarios.Preference
	// Draw is a random number from the episode's seed, for varying the wording.
	Draw uint64
	// Message and Verdict are set when the user is to word the whole reply, as it offered to: the answer to a miss or
	// a vague question, and any remark on deferred subjects. Message is the request that was judged, less Hidden.
	Message *MessageRequest
	Verdict Verdict
	// Arguments are each part's places and dates. They are set with Message.
	Arguments map[scenarios.Aspect]map[string]string
}
