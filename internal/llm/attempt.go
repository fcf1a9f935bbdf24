package llm

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// trailerPatience is how long to wait for the usage and the end of a finished reply.
const trailerPatience = 10 * time.Second

// Some servers report how a reply ended as an error.
var (
	garbledCallWords = anyCase(`(failed to parse|error parsing|could not parse|invalid|malformed) (tool|function)[_ ]call|` +
		`failed to parse input at pos|failed to call a function|model produced output that does not match|` +
		`tool call validation failed|model did not call a tool|invalid json: (eof|expected|trailing|control|invalid|key must)`)
	capReachedWords = anyCase(`could not finish the message|(max_(completion_)?tokens|output limit).{0,40}\b(was|been|is) (reached|hit)|` +
		`max completion tokens reached|(truncated|cut off).{0,40}max_(completion_)?tokens`)
)

// finishIn is the finish reason that a failure amounts to, if any.
func finishIn(f *failure, request Request) string {
	switch {
	case f == nil || f.status == 0 || f.status == http.StatusTooManyRequests:
	case capReachedWords.MatchString(f.detail):
		return capReached
	case request.Tool != nil && garbledCallWords.MatchString(f.detail):
		// As an error it would go unscored, and flatter the model.
		return malformedCall
	}
	return ""
}

// attempt makes one HTTP request.
func (c *Client) attempt(ctx context.Context, request Request, active quirks) (Reply, *failure) {
	ctx, stop := context.WithTimeout(ctx, seconds(c.limits.CallSeconds))
	defer stop()
	x := &exchange{request: request, active: active, patience: seconds(c.limits.IdleSeconds)}
	x.request.Messages = sendable(request.Messages, active)
	x.idle = time.AfterFunc(x.patience, stop)
	defer x.idle.Stop()
	ctx = context.WithValue(ctx, exchangeKey{}, x)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }})

	var a assembly
	f := c.receive(ctx, x, &a)
	if f != nil && f.timedOut && x.sent.Load() {
		f.detail = fmt.Sprintf("the server was silent for %v; for a slow model, raise llm.idle_seconds", x.patience)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			f.detail = fmt.Sprintf("the reply took over %v; for a slow model, raise llm.call_seconds", seconds(c.limits.CallSeconds))
		}
	}
	finish := finishIn(f, request)
	if finish != "" {
		a = assembly{finish: finish, usage: a.usage}
		a.text.WriteString(f.generation)
		f = nil
	}
	usage := c.usageOf(a.usage)
	usage.Models, usage.Fingerprints = c.labels(a.model), c.labels(a.fingerprint)
	mayBeBilled := x.sent.Load() && x.status < http.StatusMultipleChoices || x.status == http.StatusGatewayTimeout
	if meter, metered := ctx.Value(meterKey{}).(*Meter); metered && (mayBeBilled || finish != "") {
		usage.Dropped = active.dropped(request, c.capField)
		meter.Add(&usage)
	}
	if f != nil {
		return Reply{}, f
	}
	if f := c.checkGrowth(request.Messages, usage.Input, a.fingerprint); f != nil {
		return Reply{}, f
	}
	// Only the completion's own count is compared, since some servers' cap leaves reasoning out.
	spentCap := active.sendsCap(request) && int(a.usage.Get("completion_tokens").Int()) >= request.MaxTokens
	reply, f := a.sort(request, spentCap)
	if reply.Cut && active.has(lowerCap|noRoomForCap) {
		// The model did not get the room that the protocol gives it.
		return Reply{}, &failure{kind: ErrCutOff}
	}
	reply.Message.Model, reply.Message.InputTokens = c.model, usage.Input
	return reply, f
}

// receive reads the whole answer into a.
func (c *Client) receive(ctx context.Context, x *exchange, a *assembly) *failure {
	heard := c.watchSilence(ctx)
	stream, err := c.api.CreateChatCompletionStream(ctx, c.chatRequest(x.request, x.active))
	switch {
	case x.status >= http.StatusMultipleChoices:
		return classify(x.status, x.header, x.other)
	case errors.As(err, new(*json.MarshalerError)), errors.As(err, new(*json.UnsupportedValueError)):
		return &failure{kind: errRejected, detail: "the request is not valid JSON: " + err.Error()}
	case err != nil:
		return transportFailure(ctx, err, x.sent.Load(), c.reached.Load())
	}
	defer func() { _ = stream.Close() }()
	var began time.Time
	add := func(chunk []byte) *failure {
		heard()
		if began = cmp.Or(began, time.Now()); time.Since(began) > c.noticeAfter*longReplyNotices {
			c.warn("long reply", fmt.Sprintf("one reply has been coming for over %v; if the model repeats itself, lower %s.max_tokens",
				c.noticeAfter*longReplyNotices, c.role))
		}
		f := a.add(gjson.ParseBytes(chunk))
		if a.finish != "" {
			x.patience = min(x.patience, trailerPatience)
		}
		if f == nil && x.request.OnProgress != nil {
			x.request.OnProgress(a.progress())
		}
		return f
	}
	chunks := chunksFrom(stream.RecvRaw)
	var chunk json.RawMessage
	for err = chunks.Decode(&chunk); err == nil; err = chunks.Decode(&chunk) {
		if f := add(chunk); f != nil {
			return f
		}
	}
	if errors.As(err, new(*json.SyntaxError)) {
		unread, _ := io.ReadAll(chunks.Buffered())
		return &failure{kind: errPassing, detail: "the stream held a chunk that is not JSON: " + string(unread)}
	}
	if x.readErr == nil && gjson.ValidBytes(x.other) {
		// The server answered in one piece.
		if f := add(x.other); f != nil {
			return f
		}
	}
	switch {
	case a.finish != "" || a.whole || x.done && errors.Is(err, io.EOF) && a.selfEvidentlyComplete():
		return nil
	case errors.Is(x.readErr, bufio.ErrTooLong):
		const detail = "the reply is over the limit of 128 MiB, or 16 MiB in one piece; set an output cap"
		return &failure{kind: errRejected, detail: detail}
	case x.readErr != nil:
		return transportFailure(ctx, x.readErr, true, true)
	case chunk == nil && isOtherPage(x.other):
		return &failure{kind: errNotAnAPI, detail: string(x.other)}
	}
	return &failure{kind: errPassing, detail: "the reply ended before it was finished " + string(x.other)}
}

// isOtherPage says whether a body is neither a completion nor the start of one.
func isOtherPage(body []byte) bool {
	return len(body) > 0 && (body[0] != '{' || gjson.ValidBytes(body) && !gjson.GetBytes(body, "choices").Exists())
}

// checkGrowth catches a server that drops old messages to fit its window, as Ollama does.
// Other servers' counts can fall for harmless reasons, such as a cache or another route, so they get a warning.
func (c *Client) checkGrowth(history []Message, input int, fingerprint string) *failure {
	for _, m := range slices.Backward(history) {
		if m.Model != c.model || m.InputTokens == 0 {
			continue
		}
		if input == 0 || input > m.InputTokens {
			return nil
		}
		text := fmt.Sprintf("the conversation grew but the prompt went from %d to %d tokens", m.InputTokens, input)
		if c.provider == "ollama" || fingerprint == "fp_ollama" {
			return &failure{kind: ErrContextOverflow, detail: text + ", so Ollama is dropping messages to fit OLLAMA_CONTEXT_LENGTH"}
		}
		c.warn("context", text+", so the server may be dropping old messages; raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama)")
		return nil
	}
	return nil
}

const (
	// silenceNotice is how long a server may send no part of a reply before the user is told.
	silenceNotice = 5 * time.Second
	// longReplyNotices times that is how long a reply may stream before the user is told.
	longReplyNotices = 12
	// noticeGap keeps a slow model, or many calls at once, from filling the terminal.
	noticeGap = 30 * time.Second
)

// watchSilence tells the user of a long wait, until ctx ends. heard marks a sign of life.
func (c *Client) watchSilence(ctx context.Context) (heard func()) {
	var ticks atomic.Int64
	ticker := time.NewTicker(c.noticeAfter)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				c.noteSilence(time.Duration(ticks.Add(1)) * c.noticeAfter)
			}
		}
	}()
	return func() {
		ticks.Store(0)
		ticker.Reset(c.noticeAfter)
	}
}

func (c *Client) noteSilence(silent time.Duration) {
	last, now := c.noticed.Load(), time.Now()
	if c.onWarning == nil || last != nil && now.Sub(*last) < noticeGap || !c.noticed.CompareAndSwap(last, &now) {
		return
	}
	text := fmt.Sprintf("%s: still waiting after %v of silence from %s", c.model, silent, c.address())
	if !c.worked.Load() {
		text += "; it may be loading a model, reading the prompt or thinking, but if not, check the base URL"
	}
	c.onWarning(text)
}
