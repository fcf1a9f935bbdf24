package llm

import (
	"errors"
	"fmt"
	"hash/fnv"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
)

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
func (c *Client) cutOff(request Request, active quirks) error {
	if active.has(noRoomForCap) {
		return c.explain(&failure{kind: ErrContextOverflow, detail: fmt.Sprintf("it left %d tokens for the reply", request.MaxTokens)}, 1)
	}
	setting := c.role + ".max_tokens"
	fix := fmt.Sprintf("raise %s, which is %d, or the server's context size if that is what ran out", setting, request.MaxTokens)
	if active.has(lowerCap | noCap) {
		fix = fmt.Sprintf("the server allows less than %s, so lower the model's reasoning effort in %s.extra", setting, c.role)
	}
	kind := ErrCutOff
	if c.cuts.addCut(request.Messages) {
		kind = errCapBinds
	}
	return &failure{kind: kind, text: fmt.Sprintf("%s: %v; %s", c.model, kind, fix)}
}
