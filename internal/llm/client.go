package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"

	"userbench/internal/config"
	"userbench/internal/wait"
)

// Client calls one model. It is safe for concurrent use.
type Client struct {
	*endpoint
	api       *openai.Client
	limits    config.LLM
	price     config.Price
	onWarning func(string)
	sleep     func(context.Context, time.Duration) error

	// learned holds the quirks that a successful call has confirmed.
	learned atomic.Uint32
	// reached says that the server has answered at least once, and worked that a call has succeeded.
	reached, worked atomic.Bool
	warned          sync.Map
}

// Option adjusts Open.
type Option func(*options)

type options struct {
	keyEnv    string
	onWarning func(string)
}

// KeyEnv names the variable whose key goes to Open's baseURL. The default is USERBENCH_API_KEY.
func KeyEnv(variable string) Option { return func(o *options) { o.keyEnv = variable } }

// OnWarning hears each warning once, from any goroutine.
func OnWarning(warn func(string)) Option { return func(o *options) { o.onWarning = warn } }

// Open prepares a client for PROVIDER:MODEL, or for a bare model on baseURL or else on OpenAI.
// It makes no call.
func Open(c *config.Config, name, baseURL string, opts ...Option) (*Client, error) {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	e, err := resolve(c.Providers, name, baseURL, cmp.Or(o.keyEnv, defaultKeyEnv))
	if err != nil {
		return nil, &failure{kind: errSetup, text: err.Error()}
	}
	price, err := priceOf(c.Prices, e)
	if err != nil {
		return nil, &failure{kind: errSetup, text: err.Error()}
	}
	api := openai.DefaultConfig(e.key)
	api.BaseURL, api.HTTPClient, api.EmptyMessagesLimit = e.address(), newDoer(e, seconds(c.LLM.ConnectSeconds)), math.MaxUint
	return &Client{endpoint: e, api: openai.NewClientWithConfig(api), limits: c.LLM, price: price, onWarning: o.onWarning, sleep: wait.For}, nil
}

// Model is the name that the server knows the model by.
func (c *Client) Model() string { return c.model }

// Complete streams one reply, retrying what may pass and leaving out what the server refuses.
// Each attempt that may have been billed is counted on ctx's meter.
func (c *Client) Complete(ctx context.Context, request Request) (Reply, error) {
	longest := seconds(c.limits.MaxWaitSeconds)
	waits := backoff.ExponentialBackOff{InitialInterval: seconds(c.limits.BackoffSeconds), RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: longest}
	active := quirks(c.learned.Load())
	for retries := 0; ; {
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		reply, f := c.attempt(ctx, request, active)
		if f == nil {
			c.worked.Store(true)
			c.learned.Or(uint32(active &^ noRoomForCap))
			for _, change := range active.changes(request, c.capField) {
				c.warn(change.name, change.warning)
			}
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		if request.OnProgress != nil {
			request.OnProgress(Progress{})
		}
		if next := active.remedy(f, request); next != 0 {
			active |= next
			continue
		}
		if retries >= c.retriesFor(f) || f.wait > longest {
			return Reply{}, c.explain(f, retries+1)
		}
		retries++
		if errors.Is(f, errPassing) || c.worked.Load() {
			c.warn(fmt.Sprint("retry ", f.status), c.cause(f)+"; trying again")
		}
		if err := c.sleep(ctx, max(f.wait, min(waits.NextBackOff(), longest))); err != nil {
			return Reply{}, err
		}
	}
}

func (c *Client) retriesFor(f *failure) int {
	// A server that has worked may be restarting. One that never has is probably not there.
	absent := errors.Is(f, errDead) || errors.Is(f, errNotAnAPI) && f.status == 0
	switch {
	case errors.Is(f, errPassing) || absent && c.worked.Load():
		return c.limits.Retries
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

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
