package serve

import (
	"errors"
	"fmt"
	"net/http"

	"userbench/transcripts"
)

// refusal is an error that is worded for a client. No other error's text leaves the server, since it may hold a path.
type refusal struct {
	status  int
	Message string `json:"error"`
	Code    string `json:"code"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "bad_request", format, args...)
}

var errNoEpisode = refuse(http.StatusNotFound, "no_episode", "there is no episode with that id; if there was, it has been ended or has expired, so start another")

// forClient logs an error that is not a refusal, and puts one in its place.
func (p *Pool) forClient(err error) *refusal {
	if worded, ok := errors.AsType[*refusal](err); ok {
		return worded
	}
	p.warn(err.Error())
	if errors.Is(err, transcripts.ErrNotSaved) {
		return refuse(http.StatusInternalServerError, "not_saved", "the server cannot save the transcript, so no turn was used; fix what its log names, and send the request again")
	}
	return refuse(http.StatusInternalServerError, "internal", "the server failed; its log has the cause")
}
