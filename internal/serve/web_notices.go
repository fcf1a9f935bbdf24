package serve

import (
	"errors"
	"net/http"

	"userbench/internal/study"
	"userbench/internal/txt"
)

// notice is a page that says why a request got no further.
type notice struct {
	status      int
	Title, Text string
	// Retry offers the way back to the study, and AskCode the form for a code.
	Retry, AskCode bool
}

func (n notice) Error() string { return n.Text }

const nothingLost = " Everything that you sent before this is saved."

var (
	notFound = notice{
		status: http.StatusNotFound, Title: "Page not found", Retry: true,
		Text: "This study has no page at this address.",
	}
	wrongHost = notice{
		status: http.StatusForbidden, Title: "The study is not at this address",
		Text: "If you run this study, set recruiting.url in study.toml to this address.",
	}
	forged = notice{
		status: http.StatusForbidden, Title: "That form was not accepted", Retry: true,
		Text: "It came from another site, or from a page that was opened with another code. Nothing was changed.",
	}
	tooLarge = notice{
		status: http.StatusRequestEntityTooLarge, Title: "That was too much text", Retry: true,
		Text: "Go back and shorten it." + nothingLost,
	}
	unreadable = notice{
		status: http.StatusBadRequest, Title: "That form did not arrive whole", Retry: true,
		Text: "Go back and send it again." + nothingLost,
	}
	tooFast = notice{
		status: http.StatusTooManyRequests, Title: "Too many requests", Retry: true,
		Text: "Wait a few seconds, and try again." + nothingLost,
	}
	tooManyGuesses = notice{
		status: http.StatusTooManyRequests, Title: "Too many wrong codes", AskCode: true,
		Text: "That code or link is not one of this study's. A right one will still work at once.",
	}
	closing = notice{
		status: http.StatusServiceUnavailable, Title: "The server is stopping", Retry: true,
		Text: "Try again in a few minutes." + nothingLost,
	}
	broken = notice{
		status: http.StatusInternalServerError, Title: "Something went wrong", Retry: true,
		Text: "The fault is on the study's side. If it happens again, tell the person who invited you." + nothingLost,
	}
	withdrawn = notice{
		status: http.StatusGone, Title: "This browser is no longer in the study", AskCode: true,
		Text: "Either you were withdrawn, and your records were erased, or your place has moved to another browser, " +
			"and you can carry on there.",
	}
)

var studyNotices = map[error]notice{
	study.ErrWithdrawn: withdrawn,
	// Only a code that was once right gets into a cookie.
	study.ErrBadCode: withdrawn,
	study.ErrSignedInElsewhere: {
		status: http.StatusConflict, Title: "Your code is in use elsewhere", Retry: true,
		Text: "The study is open with your code in a terminal or on another server. Close it there, and carry on here.",
	},
	study.ErrFull: {
		status: http.StatusForbidden, Title: "This study is full", AskCode: true,
		Text: "Every place is taken. Thank you for your interest. Please return the study on the site that sent you here.",
	},
	study.ErrPlaceTaken: {
		status: http.StatusConflict, Title: "You have already begun", AskCode: true,
		Text: "You began this study in another browser. Carry on there, or enter the return code from the foot of its pages.",
	},
}

// noticeOf shows nothing of an unknown error, which could name a path or quote a model that knows the preferences.
func noticeOf(err error, log func(error)) notice {
	if n, ok := errors.AsType[notice](err); ok {
		return n
	}
	for _, bad := range []error{study.ErrNoWorkerID, study.ErrBadLink} {
		if errors.Is(err, bad) {
			return notice{status: http.StatusForbidden, Title: "This link does not work", Text: txt.Sentence(bad.Error())}
		}
	}
	for known, n := range studyNotices {
		if errors.Is(err, known) {
			return n
		}
	}
	log(err)
	return broken
}

func (s *Web) fail(w http.ResponseWriter, r *http.Request, err error) {
	s.tell(w, r, noticeOf(err, func(err error) { s.Log.Print(txt.Line(err.Error())) }))
}

func (s *Web) tell(w http.ResponseWriter, r *http.Request, n notice) {
	if n.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "5")
	}
	s.write(w, n.status, "notice", "layout", s.frame(r, n))
}
