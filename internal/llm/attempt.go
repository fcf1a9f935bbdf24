package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"userbench/internal/meter"
)

const (
	// firstAnswerNotice is how long a server that has never answered may be silent before the user is told.
	firstAnswerNotice = 5 * time.Second
	// trailerPatience is how long to wait for the usage and the end of a finished reply.
	trailerPatience = 10 * time.Second
)

// garbledCallWords match a server that could not parse what its model wrote.
var garbledCallWords = anyCase(`(failed to parse|error parsing) tool call|failed to parse input at pos|failed to call a function|model produced output that does not match`)

// attempt makes one HTTP request.
func (c *Client) attempt(ctx context.Context, request Request, active quirks) (Reply, *failure) {
	body, err := c.encode(request, active)
	if err != nil {
		return Reply{}, &failure{kind: errRejected, detail: "the request is not valid JSON: " + err.Error()}
	}
	ctx, stop := context.WithTimeout(ctx, seconds(c.limits.CallSeconds))
	defer stop()
	x := &exchange{request: body, patience: seconds(c.limits.IdleSeconds)}
	x.idle = time.AfterFunc(x.patience, stop)
	defer x.idle.Stop()
	x.onAnswer = func() { c.reached.Store(true) }
	if !c.reached.Load() {
		defer time.AfterFunc(firstAnswerNotice, func() {
			if !c.reached.Load() {
				c.warn("silent", "still waiting for a first answer from "+c.address()+"; if it is not loading a model, check the base URL")
			}
		}).Stop()
	}
	ctx = httptrace.WithClientTrace(context.WithValue(ctx, exchangeKey{}, x), &httptrace.ClientTrace{
		WroteHeaders: func() { x.sent.Store(true) },
	})

	var a assembly
	f := c.receive(ctx, x, &a, request.OnProgress)
	if f != nil && f.timedOut && x.sent.Load() {
		f.detail = fmt.Sprintf("the server was silent for %v; for a slow model, raise llm.idle_seconds", x.patience)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			f.detail = fmt.Sprintf("the reply took over %v; for a slow model, raise llm.call_seconds", seconds(c.limits.CallSeconds))
		}
	}
	// This is the model's own failure. As an error it would go unscored, and flatter the model.
	garbled := f != nil && f.status != 0 && request.Tool != nil && garbledCallWords.MatchString(f.detail)
	if garbled {
		f, a.finish = nil, malformedCall
	}
	usage := c.usageOf(a.usage)
	if garbled || x.sent.Load() && x.status < http.StatusMultipleChoices || x.status == http.StatusGatewayTimeout {
		for _, change := range active.changes(request, c.capField) {
			usage.Dropped = append(usage.Dropped, change.name)
		}
		slices.Sort(usage.Dropped)
		meter.Add(ctx, usage)
	}
	if f != nil {
		return Reply{}, f
	}
	reply := a.reply(request, active.sendsCap(request) && usage.Output >= request.MaxTokens)
	reply.Message.Model, reply.Message.InputTokens = c.model, usage.Input
	c.checkGrowth(request.Messages, usage.Input)
	return reply, nil
}

// receive reads the whole answer into a.
func (c *Client) receive(ctx context.Context, x *exchange, a *assembly, onProgress func(Progress)) *failure {
	// The doer supplies the body. Given the real request, the library would refuse some by the model's name alone.
	stream, err := c.api.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
	switch {
	case x.status >= http.StatusMultipleChoices:
		return classify(x.status, x.header, x.other)
	case err != nil:
		return transportFailure(ctx, err, x.sent.Load(), c.reached.Load())
	}
	defer func() { _ = stream.Close() }()
	add := func(chunk []byte) *failure {
		f := a.add(gjson.ParseBytes(chunk))
		if a.finish != "" {
			x.patience = min(x.patience, trailerPatience)
		}
		if f == nil && onProgress != nil {
			onProgress(a.progress())
		}
		return f
	}
	for {
		var chunk []byte
		if chunk, err = stream.RecvRaw(); err != nil {
			break
		}
		if !gjson.ValidBytes(chunk) {
			return &failure{kind: errPassing, detail: "the stream held a chunk that is not JSON: " + string(chunk)}
		}
		if f := add(chunk); f != nil {
			return f
		}
	}
	ended := errors.Is(err, io.EOF)
	if ended && gjson.ValidBytes(x.other) {
		// The server answered in one piece.
		if f := add(x.other); f != nil {
			return f
		}
	}
	switch {
	case a.finish != "" || a.whole || x.done && a.selfEvidentlyComplete():
		return nil
	case errors.Is(err, errTooLarge):
		return &failure{kind: errRejected, detail: err.Error()}
	case !ended:
		return transportFailure(ctx, err, true, true)
	case x.events == 0 && len(x.other) > 0 && (x.other[0] != '{' || gjson.ValidBytes(x.other) && !gjson.GetBytes(x.other, "choices").Exists()):
		return &failure{kind: errNotAnAPI, detail: string(x.other)}
	}
	return &failure{kind: errPassing, detail: "the reply ended before it was finished " + string(x.other)}
}

// checkGrowth catches a server that drops old messages to fit its window, as Ollama does.
func (c *Client) checkGrowth(history []Message, input int) {
	for _, m := range slices.Backward(history) {
		if m.Model == c.model && m.InputTokens > 0 {
			if input > 0 && input <= m.InputTokens {
				c.warn("context", fmt.Sprintf("the conversation grew but the prompt went from %d to %d tokens, so the server may be dropping old messages; raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama)", m.InputTokens, input))
			}
			return
		}
	}
}
