package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"
)

// Client calls one model. It is safe for concurrent use.
type Client struct {
	*endpoint
	api       *openai.Client
	limits    Patience
	price     Price
	onWarning func(string)
	sleep     func(context.Context, time.Duration) error

	// learned holds the quirks that a successful call has confirmed.
	learned atomic.Uint32
	// reached says that the server has answered at least once, and worked that a call has succeeded.
	reached, worked atomic.Bool
	warned          sync.Map
	// capLimit is the model's limit on output, once a lowered cap has worked.
	capLimit atomic.Int64
	cuts     cutTally
	// noticed is when the user was last told of a silence.
	noticed     atomic.Pointer[time.Time]
	noticeAfter time.Duration
}

// Option adjusts Open.
type Option func(*options)

type options struct {
	keyEnv, role string
	extra        map[string]any
	onWarning    func(string)
}

// KeyEnv names the variable whose key goes to Open's baseURL. The default is USERBENCH_API_KEY.
func KeyEnv(variable string) Option { return func(o *options) { o.keyEnv = variable } }

// Role names the section of the config that the client serves, by default agent, and gives that section's extra.
func Role(name string, extra map[string]any) Option {
	return func(o *options) { o.role, o.extra = name, extra }
}

// OnWarning hears warnings from any goroutine. Only that of a silent server comes more than once.
func OnWarning(warn func(string)) Option { return func(o *options) { o.onWarning = warn } }

// Open prepares a client for PROVIDER:MODEL, or for a bare model on baseURL or else on OpenAI.
// It makes no call.
func Open(c Settings, name, baseURL string, opts ...Option) (*Client, error) {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	e, err := resolve(c.Providers, name, baseURL, cmp.Or(o.keyEnv, defaultKeyEnv))
	if err == nil {
		err = e.takeRole(cmp.Or(o.role, "agent"), o.extra)
	}
	var price Price
	if err == nil {
		price, err = PriceOf(c.Prices, e.provider, e.model)
	}
	if err != nil {
		return nil, &failure{kind: errSetup, text: err.Error()}
	}
	client := &Client{
		endpoint: e, limits: c.Patience, price: price, onWarning: o.onWarning, sleep: sleep, noticeAfter: silenceNotice,
	}
	api := openai.DefaultConfig(e.key)
	api.BaseURL = e.address()
	api.HTTPClient = newDoer(client)
	client.api = openai.NewClientWithConfig(api)
	return client, nil
}

// Model is the name that the server knows the model by.
func (c *Client) Model() string { return c.model }

// Complete streams one reply, retrying what may pass and leaving out what the server refuses.
// Each attempt that may have been billed is counted on ctx's meter.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	longest := seconds(c.limits.MaxWaitSeconds)
	waits := backoff.ExponentialBackOff{
		InitialInterval: seconds(c.limits.BackoffSeconds), RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: longest,
	}
	active := quirks(c.learned.Load())
	if limit := int(c.capLimit.Load()); limit > 0 && limit < request.MaxTokens {
		request.MaxTokens, active = limit, active|lowerCap
	}
	for retries := 0; ; {
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		reply, f := c.attempt(ctx, request, active)
		if f == nil {
			c.learn(request, active)
			c.cuts.finished.Add(1)
			return reply, nil
		}
		if errors.Is(f, ErrCutOff) {
			c.learn(request, active)
			return Reply{}, c.cutOff(request, active, f.detail)
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		if request.OnProgress != nil {
			request.OnProgress(Progress{})
		}
		if size, quirk := active.fitCap(f, request); size > 0 {
			request.MaxTokens, active = size, active|quirk
			continue
		}
		if next := active.remedy(f, request); next != 0 && next != lowerCap {
			active |= next
			continue
		}
		if !active.has(noSharedReasoning) && c.refusesSharedReasoning(f) {
			active |= noSharedReasoning
			continue
		}
		if errors.Is(f, errPassing) && f.wait > longest {
			f.kind = errLongWait
		}
		if retries >= c.retriesFor(f) {
			return Reply{}, c.explain(f, retries+1)
		}
		retries++
		if errors.Is(f, errPassing) || errors.Is(f, errEmpty) || c.worked.Load() {
			c.warn(fmt.Sprint("retry ", f.status), c.cause(f)+"; trying again")
		}
		if err := c.sleep(ctx, max(f.wait, min(waits.NextBackOff(), longest))); err != nil {
			return Reply{}, err
		}
	}
}

// learn keeps the changes that got a request answered, and tells the user of them.
func (c *Client) learn(request Request, active quirks) {
	c.worked.Store(true)
	c.learned.Or(uint32(active &^ (lowerCap | noRoomForCap)))
	if active.has(lowerCap) && !active.has(noRoomForCap) {
		c.capLimit.Store(int64(request.MaxTokens))
	}
	for _, change := range active.changes(request, c.capField) {
		c.warn(change.name, change.warning)
	}
}

func (c *Client) retriesFor(f *failure) int {
	// A server that has worked may be restarting. One that never has is probably not there.
	absent := errors.Is(f, errDead) || errors.Is(f, errNotAnAPI) && f.status == 0
	switch {
	case errors.Is(f, errPassing) || absent && c.worked.Load():
		return c.limits.Retries
	case errors.Is(f, errEmpty):
		// Each of these is paid for.
		return min(c.limits.Retries, 2)
	case absent && !f.timedOut:
		return min(c.limits.Retries, 1)
	}
	return 0
}

func (c *Client) warn(topic, text string) {
	if _, again := c.warned.LoadOrStore(topic, true); !again && c.onWarning != nil {
		c.onWarning(c.model + ": " + text)
	}
}

// sleep returns the context's error if it ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
