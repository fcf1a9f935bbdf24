package llm

import (
	"errors"
	"fmt"
	"hash/fnv"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"userbench/internal/txt"
)

// quirks is a set of changes to the request, each made because a server refused the usual form.
type quirks uint32

const (
	noTemperature quirks = 1 << iota
	otherCapField
	noCap
	// lowerCap is the model's own limit on output.
	lowerCap
	// noRoomForCap depends on the prompt's length, so it is not remembered.
	noRoomForCap
	noToolChoice
	noSchema
	noJSONMode
	noStreamOptions
	noStream
	noEffort
	noSystemRole
	needsReasoningKey
	noReasoningReplay
	needsSignature
	noSharedReasoning
)

var omittedFields = map[quirks]string{
	noTemperature: "temperature", noToolChoice: "tool_choice", noJSONMode: "response_format",
	noStreamOptions: "stream_options", noStream: "stream",
}

func (q quirks) has(other quirks) bool { return q&other != 0 }

func (q quirks) sendsCap(r Request) bool { return r.MaxTokens > 0 && !q.has(noCap) }

func (q quirks) capField(usual string) string {
	switch {
	case !q.has(otherCapField):
		return usual
	case usual == maxTokens:
		return maxCompletionTokens
	}
	return maxTokens
}

const capName = `(max(imum)?[_ ]?(completion|new|output)?[_ ]?tokens|(completion|output) tokens)`

// remedies pairs the words of a refusal with the changes to try, in order.
var remedies = []struct {
	words *regexp.Regexp
	steps []quirks
}{
	{anyCase(`temperature`), []quirks{noTemperature}},
	{anyCase(capName + `.{0,60}(too (large|big|high)|(less|greater|more|larger) than|at most|range|between|exceed|above|maximum|limit|>|<=|\[1,)|` +
		`(range|maximum|limit|at most|exceed).{0,40}` + capName), []quirks{lowerCap}},
	{anyCase(`max_(completion_)?tokens`), []quirks{otherCapField, noCap}},
	{anyCase(`tool[_ ]choice|forced tool`), []quirks{noToolChoice}},
	{anyCase(`response[_ ](format|schema|mime)|json[_ ](schema|object|mode)|structured output`), []quirks{noSchema, noJSONMode}},
	{anyCase(`stream_options|include_usage`), []quirks{noStreamOptions}},
	{anyCase(`\bstream(ing)?\b`), []quirks{noStream}},
	{anyCase(`tools.{0,40}reasoning[_. ]effort|reasoning[_. ]effort.{0,80}tools`), []quirks{noEffort}},
	{anyCase(`system (role|message)|role.{0,40}\bsystem\b|developer instruction`), []quirks{noSystemRole}},
	{anyCase(`missing.{0,20}reasoning_content|reasoning_content.{0,60}(passed back|missing|required)`), []quirks{needsReasoningKey}},
	{anyCase(`missing.{0,20}thought[_ ]signature`), []quirks{needsSignature}},
	{anyCase(`reasoning_(content|details)|["'.]reasoning\b["':]|thought[_ ]signature`), []quirks{noReasoningReplay}},
}

var (
	unsupported = anyCase(`unsupported|not support`)
	// reasoningFields mean nothing to a model that does not reason, so leaving them out changes nothing.
	reasoningFields = []string{"reasoning_effort", "reasoning", "thinking", "enable_thinking", "verbosity"}
	unknownField    = anyCase(`unsupported|not support|unrecognized|unknown|not (permitted|allowed)`)
	badValue        = anyCase(`(unsupported|invalid|unknown) value|supported values|one of`)
)

// refusesSharedReasoning says whether a model does not know a reasoning field that its provider's extra gives to every role.
func (e *endpoint) refusesSharedReasoning(f *failure) bool {
	named := func(field string) bool { return e.shares(field) && strings.Contains(f.param+" "+f.detail, field) }
	return (errors.Is(f, errRejected) || errors.Is(f, errNoTools)) && slices.ContainsFunc(reasoningFields, named) &&
		unknownField.MatchString(f.detail) && !badValue.MatchString(f.detail)
}

func anyCase(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) }

// remedy is the next change to try after f, or 0 if there is none.
func (q quirks) remedy(f *failure, r Request) quirks {
	refused := errors.Is(f, errRejected) || errors.Is(f, errNoTools) || errors.Is(f, errUnknownModel) ||
		f.status == http.StatusInternalServerError && unsupported.MatchString(f.detail)
	if !refused || f.status == 0 {
		return 0
	}
	// The first parameter named is the one at fault: some servers go on to quote the whole request.
	text := f.detail
	if f.param != "" {
		text = f.param + ": " + text
	}
	var best quirks
	earliest := len(text)
	for _, remedy := range remedies {
		at := remedy.words.FindStringIndex(text)
		step := slices.IndexFunc(remedy.steps, func(s quirks) bool { return (s == lowerCap || !q.has(s)) && s.bearsOn(r) })
		if at != nil && at[0] < earliest && step >= 0 {
			best, earliest = remedy.steps[step], at[0]
		}
	}
	return best
}

// bearsOn says whether a single quirk changes this request.
func (q quirks) bearsOn(r Request) bool {
	switch q {
	case noTemperature:
		return r.Temperature != nil
	case otherCapField, noCap, lowerCap, noRoomForCap:
		return r.MaxTokens > 0
	case noToolChoice, noEffort:
		return r.Tool != nil
	case noSchema, noJSONMode:
		return r.Schema != nil
	case noSystemRole:
		return slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Role == RoleSystem })
	case needsReasoningKey, noReasoningReplay, needsSignature:
		return slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Role == RoleAssistant })
	}
	return true
}

// dropped names the changes for the transcript.
func (q quirks) dropped(r Request, capField string) []string {
	var names []string
	for _, change := range q.changes(r, capField) {
		names = append(names, change.name)
	}
	if q.has(lowerCap) && !q.has(noRoomForCap) {
		names = append(names, fmt.Sprint("output_cap=", r.MaxTokens))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// change is a quirk as the user and the transcript hear of it.
type change struct {
	quirk         quirks
	name, warning string
}

func (q quirks) changes(r Request, capField string) []change {
	if q == 0 {
		return nil
	}
	if q.has(noCap) {
		q &^= otherCapField
	}
	return slices.DeleteFunc([]change{
		{noTemperature, "temperature", "the server refuses the temperature, so its own default is used"},
		{otherCapField, capField, "the server refuses " + capField + ", so " + q.capField(capField) + " is sent"},
		{noCap, "output_cap", "the server refuses the output cap, so its own is used"},
		{lowerCap, "output_cap", fmt.Sprintf("the output cap is over the model's limit, so %d is sent", r.MaxTokens)},
		{noRoomForCap, "output_cap", "the output cap does not fit the context window, so it is lowered to fit"},
		{noSharedReasoning, "extra", "the model does not take the reasoning fields of its provider's extra, so they are left out"},
		{noToolChoice, "tool_choice", "the server refuses tool_choice, so the model is free to answer without the tool"},
		{noSchema, "json_schema", "the server refuses a JSON schema, so only the prompt describes the reply"},
		{noJSONMode, "response_format", "the server refuses JSON mode, so JSON is picked out of the text"},
		{noStreamOptions, "stream_options", "the server refuses stream_options, so token counts may be unknown"},
		{noStream, "stream", "the server refuses to stream, so replies arrive whole"},
		{noEffort, "reasoning_effort", "the server refuses tools with reasoning, so reasoning is turned off"},
		{noSystemRole, "system_role", "the server refuses a system message, so it is sent as the user's"},
		{noReasoningReplay, "reasoning_replay", "the server refuses the model's earlier reasoning, so it is left out"},
	}, func(c change) bool { return !q.has(c.quirk) || !c.quirk.bearsOn(r) })
}

// smallestCap is the least room in which a reply is worth asking for.
const smallestCap = 128

var (
	blamesCap  = anyCase(`max_?(completion_|new_|output_?)?tokens|(in|for) the (completion|output)|output tokens|requested:? (about |a total of )?\d`)
	windowSize = anyCase(`(?:context (?:length|window|size|limit)|must be <=)\D{0,20}(\d+)`)
	promptSize = anyCase(`(\d+)\W{1,3}(?:in (?:the|your) (?:messages|prompt)|inputs?\W{1,3}tokens|tokens from the input|of text input)`)
	figure     = regexp.MustCompile(`\b(\d+)\b( \(exclusive)?`)
)

// fitCap is the cap to try after a refusal, with the quirk that records it. It is 0 if no smaller cap would help.
func (q quirks) fitCap(f *failure, r Request) (int, quirks) {
	size, quirk := r.MaxTokens/2, lowerCap
	switch {
	case !q.sendsCap(r):
		return 0, 0
	case errors.Is(f, ErrContextOverflow) && blamesCap.MatchString(f.detail):
		quirk = noRoomForCap
		// Some servers give only a lower bound for the prompt, so their sums get one try.
		window, prompt := numberIn(f.detail, windowSize), numberIn(f.detail, promptSize)
		if window > 0 && prompt > 0 && window-prompt < r.MaxTokens && !q.has(noRoomForCap) {
			size = window - prompt
		}
	case q.remedy(f, r) == lowerCap:
		if limit := statedLimit(f.detail, r.MaxTokens); limit >= smallestCap {
			size = limit
		}
	default:
		return 0, 0
	}
	if size < smallestCap {
		return 0, 0
	}
	return size, quirk
}

func numberIn(text string, pattern *regexp.Regexp) (n int) {
	if match := pattern.FindStringSubmatch(text); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

// statedLimit is the largest number in a refusal that is under the cap that it refuses.
func statedLimit(text string, refused int) (limit int) {
	for _, match := range figure.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		if match[2] != "" {
			n--
		}
		// A number this far down is more likely a status or part of the model's name.
		if n < refused && n >= min(refused/2, 1000) {
			limit = max(limit, n)
		}
	}
	return limit
}

// cutTally tells a cap that keeps binding from one that a stray reply ran into.
type cutTally struct {
	finished, cut atomic.Int64
	// prompts holds a digest of each prompt whose reply was cut off, so that a retry counts once.
	prompts sync.Map
}

// addCut says whether the cap now keeps binding.
func (t *cutTally) addCut(messages []Message) (binding bool) {
	// An episode has about 20 turns, so at this rate most would meet the cap.
	const fewest, oneIn = 3, 20
	digest := fnv.New64a()
	for _, m := range messages {
		_, _ = digest.Write([]byte(m.Content))
	}
	if _, again := t.prompts.LoadOrStore(digest.Sum64(), true); !again {
		t.cut.Add(1)
	}
	cut := t.cut.Load()
	return cut >= fewest && cut*oneIn >= t.finished.Load()+cut
}

// cutOff is the error for a reply that ran out of room before it was usable.
func (c *Client) cutOff(request Request, active quirks, written string) error {
	if active.has(noRoomForCap) {
		return c.explain(&failure{kind: ErrContextOverflow, detail: fmt.Sprintf("it left %d tokens for the reply", request.MaxTokens)}, 1)
	}
	setting := c.role + ".max_tokens"
	fix := fmt.Sprintf("raise %s, which is %d, or the server's context size if that is what ran out", setting, request.MaxTokens)
	if active.has(lowerCap | noCap) {
		fix = fmt.Sprintf("the server allows less than %s, so lower the model's reasoning effort in %s.extra", setting, c.role)
	}
	// A larger cap is no fix for a model that loops. Only an agent, who has a tool, knows nothing hidden to quote.
	if request.Tool != nil && written != "" {
		fix += fmt.Sprintf(" (unless it was repeating itself: it wrote %q)", Clip(txt.Line(c.scrub(written)), 240))
	}
	kind := ErrCutOff
	if c.cuts.addCut(request.Messages) {
		kind = errCapBinds
	}
	return &failure{kind: kind, text: fmt.Sprintf("%s: %v; %s", c.model, kind, fix)}
}
