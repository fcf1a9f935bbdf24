package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

// These fail one conversation, and would fail it again. Test for them with errors.Is.
var (
	ErrContextOverflow = errors.New("the conversation is too long for the model")
	ErrFiltered        = errors.New("a content filter stopped the prompt or the reply")
	ErrCutOff          = errors.New("the output cap cut off the reply")
)

var (
	errPassing  = errors.New("the call failed")
	errEmpty    = errors.New("the server sent no usable reply")
	errRejected = errors.New("the request was refused")

	errSetup        = errors.New("the model is not set up")
	errKey          = errors.New("access was denied")
	errBilling      = errors.New("the account cannot pay")
	errLongWait     = errors.New("the server takes no calls for now")
	errCapBinds     = errors.New("the output cap keeps cutting off replies")
	errUnknownModel = errors.New("the model or the address is unknown")
	errNoTools      = errors.New("the model cannot call tools here")
	errNotAnAPI     = errors.New("the address is not a chat completions API")
	errDead         = errors.New("the server cannot be reached")
)

// Fatal says whether later calls would fail as this one did, so that a run should stop.
func Fatal(err error) bool {
	fatal := []error{errSetup, errKey, errBilling, errLongWait, errCapBinds, errUnknownModel, errNoTools, errNotAnAPI, errDead}
	return slices.ContainsFunc(fatal, func(kind error) bool { return errors.Is(err, kind) })
}

// failure is one failed attempt. Only text is ever shown: detail may hold a key.
type failure struct {
	kind          error
	status        int
	detail, param string
	// generation is what the model wrote, where an error quotes it.
	generation string
	// wait is how long the server asked for.
	wait     time.Duration
	timedOut bool
	text     string
}

func (f *failure) Error() string { return cmp.Or(f.text, f.kind.Error()) }
func (f *failure) Unwrap() error { return f.kind }

var (
	overflowWords = anyCase(`context[_ ](length|size|window|limit)|maximum (context|prompt|model) length|(prompt|input) is too long|input token count.{0,40}exceeds|exceeds the (available )?context|reduce the length|request_too_large|inputs.{0,20}max_new_tokens`)
	filterCodes   = anyCase(`content_filter|content_policy|ResponsibleAIPolicy|invalid_prompt`)
	filterWords   = anyCase(`content management policy|was flagged|content exists risk|inappropriate content|sensitive content|blocked by.{0,30}(safety|filter|guardrail)`)
	billingCodes  = anyCase(`insufficient_quota|credit_balance|(spend|usage|hard)_limit|billing`)
	// spentWords are never said of a limit that lifts within minutes.
	spentWords = anyCase(`credit balance|insufficient.{0,20}(balance|credit|funds)|(out of|no|more|enough) credits|` +
		`(usage|spend(ing)?|billing|credit|monthly|daily|weekly) (hard )?(limit|cap|quota)|per.?(day|month)|` +
		`budget.{0,20}exceeded|exceeded.{0,20}budget|arrears|overdue`)
	quotaWords  = anyCase(`quota|key limit`)
	retryIn     = regexp.MustCompile(`(?i)(?:try again|retry) in ((?:[0-9.]+(?:ms|[hms]))+)\b`)
	keyCodes    = anyCase(`invalid_api_key|authentication_error`)
	keyWords    = anyCase(`api[_ ]key (not valid|expired)|API_KEY_INVALID|valid api key|(invalid|incorrect) api key`)
	modelWords  = anyCase(`model_not_(found|available)|invalid[_ ]model|unknown model|not a valid model|model (\S+ )?(does not|not) (exist|found)|supported API model names|unexpected endpoint`)
	noToolWords = anyCase(`not support (tools|tool use|function)|support tool use|--jinja|--enable-auto-tool-choice|--tool-call-parser|unsupported param: tools|v1/responses|reasoning_effort.{0,40}none`)
	retryDelay  = regexp.MustCompile(`retryDelay\\?"\s*:\s*\\?"([0-9.]+)s`)
	htmlMarkup  = anyCase(`<(style|script)\b.*?</(style|script)>|<[^>]*>`)
)

// classify reads an error of any shape. A status of 200 means that it came inside a reply.
func classify(status int, header http.Header, body []byte) *failure {
	f := &failure{status: status, detail: string(body), wait: askedWait(header, body)}
	var codes string
	if gjson.ValidBytes(body) {
		e := gjson.ParseBytes(body)
		if e.IsArray() {
			e = e.Get("0")
		}
		if inner := e.Get("error"); inner.IsObject() {
			e = inner
		}
		f.detail = cmp.Or(e.Get("message").String(), e.Get("error").String(), e.Get("detail").String(), f.detail)
		if cause := e.Get("metadata.raw").String(); cause != "" {
			f.detail += ": " + cause
		}
		f.generation = e.Get("failed_generation").Str
		f.param = e.Get("param").String()
		codes = e.Get("type").String() + " " + e.Get("code").String()
		if code := int(e.Get("code").Int()); status == http.StatusOK && code >= 400 && code < 600 {
			f.status = code
		} else if status == http.StatusOK && strings.Contains(codes, "invalid_request") {
			f.status = http.StatusBadRequest
		}
	}
	status = f.status
	limited := status == http.StatusTooManyRequests
	switch text := codes + " " + f.detail; {
	case status >= 300 && status < 400:
		target, _, _ := strings.Cut(header.Get("Location"), "?")
		f.kind, f.detail = errNotAnAPI, "it redirects to "+target+", and a key never follows a redirect"
	case !limited && overflowWords.MatchString(text) || status == http.StatusRequestEntityTooLarge ||
		limited && strings.HasPrefix(f.detail, "Request too large"):
		f.kind = ErrContextOverflow
	case filterCodes.MatchString(codes) || status < 500 && filterWords.MatchString(text):
		f.kind = ErrFiltered
	// A rate limit can be worded just like a billing error, so on a 429 a quota proves nothing.
	case billingCodes.MatchString(codes) || status == http.StatusPaymentRequired && f.wait == 0 ||
		status < 500 && f.wait == 0 && (spentWords.MatchString(text) || status >= 400 && !limited && quotaWords.MatchString(text)):
		f.kind = errBilling
	case limited || status == http.StatusPaymentRequired || status == http.StatusRequestTimeout || status == http.StatusConflict:
		f.kind = errPassing
	case modelWords.MatchString(text) && status < 500:
		f.kind = errUnknownModel
	case status == http.StatusUnauthorized || status == http.StatusForbidden || keyCodes.MatchString(codes) ||
		status == http.StatusBadRequest && keyWords.MatchString(text):
		f.kind = errKey
	case noToolWords.MatchString(text):
		f.kind = errNoTools
	case status == http.StatusNotFound:
		f.kind = errUnknownModel
	case status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented:
		f.kind = errNotAnAPI
	case status >= 500 || status == http.StatusOK:
		f.kind = errPassing
	default:
		f.kind = errRejected
	}
	return f
}

func askedWait(header http.Header, body []byte) time.Duration {
	var inBody string
	if match := retryDelay.FindSubmatch(body); match != nil {
		inBody = string(match[1])
	}
	if match := retryIn.FindSubmatch(body); match != nil && inBody == "" {
		asked, _ := time.ParseDuration(string(match[1]))
		inBody = fmt.Sprint(asked.Seconds())
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil && header.Get("Retry-After-Ms") == "" {
		return max(time.Until(at), 0)
	}
	const year = 365 * 24 * 3600
	for _, source := range []struct {
		text string
		unit float64
	}{{header.Get("Retry-After-Ms"), 0.001}, {header.Get("Retry-After"), 1}, {inBody, 1}, {header.Get("X-Ratelimit-Reset"), 1}} {
		// Over a year is a timestamp, which some servers put in the last header.
		if n, err := strconv.ParseFloat(source.text, 64); err == nil && n > 0 && n*source.unit < year {
			return seconds(n * source.unit)
		}
	}
	return 0
}

// transportFailure is a call that ended with no HTTP error to read.
func transportFailure(ctx context.Context, err error, sent, reached bool) *failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	netErr, isNet := errors.AsType[net.Error](err)
	f := &failure{kind: errDead, detail: err.Error(), timedOut: ctx.Err() != nil || isNet && netErr.Timeout()}
	// One dropped connection proves nothing, but a server that has only ever been silent is dead.
	if sent && (reached || !f.timedOut) {
		f.kind, f.detail = errPassing, "the connection broke: "+f.detail
	}
	return f
}

// cause is safe to show and to store.
func (c *Client) cause(f *failure) string {
	const longest = 400
	text := f.kind.Error() + " at " + c.address()
	if f.status >= http.StatusMultipleChoices {
		text += fmt.Sprintf(" (HTTP %d)", f.status)
	}
	detail := c.scrub(f.detail)
	if strings.HasPrefix(strings.TrimSpace(detail), "<") {
		detail = htmlMarkup.ReplaceAllString(detail, " ")
	}
	detail = strings.TrimSuffix(strings.Join(strings.Fields(txt.Line(detail)), " "), ".")
	if len(detail) > longest {
		detail = strings.ToValidUTF8(detail[:longest], "") + "…"
	}
	if detail != "" {
		text += ": " + detail
	}
	return c.scrub(text)
}

// explain turns the last failure into the error that the caller gets.
func (c *Client) explain(f *failure, attempts int) error {
	text := c.model + ": " + c.cause(f)
	for field := range c.extra {
		if errors.Is(f, errRejected) && strings.Contains(f.param+" "+f.detail, field) {
			text += fmt.Sprintf("; change or remove %s.%s", c.extraTable(field), field)
			if c.shares(field) {
				text += ", or move it to the extra of the role that it is meant for, such as agent.extra"
			}
			return &failure{kind: errSetup, text: text}
		}
	}
	return &failure{kind: f.kind, text: text + "; " + c.fix(f, attempts)}
}

var usualFixes = map[error]string{
	errBilling:         "add credit, raise the spending limit, or wait until it resets",
	errNoTools:         "use a model that takes tools on chat completions, or start the server with tool calling on (see docs/models.md)",
	errNotAnAPI:        "check the base URL, which usually ends in /v1",
	errDead:            "check that the server is running, the base URL and your network",
	ErrContextOverflow: "raise the server's context size, or use a model with a larger one",
	ErrFiltered:        "relax the provider's filter, or use another provider",
	errRejected:        "check the model's settings against docs/models.md",
	errEmpty:           "try again later, and if it lasts, check the server's tool and reasoning parsers",
}

func (c *Client) fix(f *failure, attempts int) string {
	switch {
	case usualFixes[f.kind] != "":
		return usualFixes[f.kind]
	case errors.Is(f, errKey) && c.ownURL:
		return "set " + c.keyEnv + " to this server's key; no provider's key, such as OPENAI_API_KEY, is sent to a base URL of your own"
	case errors.Is(f, errKey) && c.keyEnv == "":
		return "put the key in a variable, and name that in providers." + c.provider + ".key_env"
	case errors.Is(f, errKey):
		return "set " + c.keyEnv + " to a key that may use this model"
	case errors.Is(f, errUnknownModel):
		return "check the model's name, and the base URL, which usually ends in /v1" + c.hint
	case errors.Is(f, errLongWait):
		return fmt.Sprintf("the server asks for a wait of %v, so try later or raise llm.max_wait_seconds", f.wait.Round(time.Second))
	case f.status == http.StatusTooManyRequests:
		return fmt.Sprintf("gave up at attempt %d, so run fewer episodes at once or raise llm.retries", attempts)
	}
	return fmt.Sprintf("gave up at attempt %d, so try later or raise llm.retries", attempts)
}
