package serve

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/internal/txt"
	"userbench/transcripts"
)

//go:embed openapi.json
var openAPI json.RawMessage

type route struct {
	method, path string
	status       int
	serve        func(*Pool, http.ResponseWriter, *http.Request) (any, error)
}

var routes = []route{
	{http.MethodPost, "/v1/episodes", http.StatusOK, postEpisode},
	{http.MethodPost, "/v1/episodes/{id}/step", http.StatusOK, postStep},
	{http.MethodGet, "/v1/episodes/{id}", http.StatusOK, getEpisode},
	{http.MethodDelete, "/v1/episodes/{id}", http.StatusNoContent, deleteEpisode},
	{http.MethodGet, "/v1/scenarios", http.StatusOK, getScenarios},
	{http.MethodGet, "/v1/health", http.StatusOK, getHealth},
	{http.MethodGet, "/openapi.json", http.StatusOK, getOpenAPI},
}

func postEpisode(p *Pool, w http.ResponseWriter, r *http.Request) (any, error) {
	request := p.newStartRequest()
	if err := readBody(w, r, &request); err != nil {
		return nil, err
	}
	h, err := p.startOnce(request, r.UserAgent(), r.Header.Get("Idempotency-Key"))
	if err != nil {
		return nil, err
	}
	return h.first, nil
}

type stepRequest struct {
	Choice  *string `json:"choice"`
	Content *string `json:"content"`
	Action  *string `json:"action"`
	Thought string  `json:"thought"`
	Key     string  `json:"idempotency_key"`
}

func (r stepRequest) move() (runner.Move, error) {
	move := runner.Move{Thought: r.Thought}
	switch {
	case r.Action != nil && r.Choice == nil && r.Content == nil:
		var err error
		if move.Action, err = env.ParseAction(*r.Action); err != nil {
			return move, badRequest("%v", err)
		}
		return move, nil
	case r.Action != nil || r.Choice == nil:
		return move, badRequest(`send either {"choice":"search","content":"…"} or {"action":"[search] …"}`)
	}
	return moveOf(r.Thought, *r.Choice, r.Content)
}

func moveOf(thought, choice string, content *string) (runner.Move, error) {
	move := runner.Move{Thought: thought, Action: env.Action{Choice: env.Choice(strings.ToLower(strings.TrimSpace(choice)))}}
	if content != nil {
		move.Content = strings.TrimSpace(*content)
	} else if move.Choice != env.Finish {
		return move, badRequest("content is missing; give the search, the message or the option's id")
	}
	return move, nil
}

func postStep(p *Pool, w http.ResponseWriter, r *http.Request) (any, error) {
	id := r.PathValue("id")
	if _, err := p.find(id); err != nil {
		return nil, err
	}
	var request stepRequest
	if err := readBody(w, r, &request); err != nil {
		return nil, err
	}
	move, err := request.move()
	if err != nil {
		return nil, err
	}
	key := r.Header.Get("Idempotency-Key")
	if key != "" && request.Key != "" && key != request.Key {
		return nil, badRequest("the Idempotency-Key header and idempotency_key differ; send only one")
	}
	return p.step(r.Context(), id, move, cmp.Or(key, request.Key))
}

func getEpisode(p *Pool, _ http.ResponseWriter, r *http.Request) (any, error) {
	h, err := p.find(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return h.state(), nil
}

func deleteEpisode(p *Pool, _ http.ResponseWriter, r *http.Request) (any, error) {
	return nil, p.end(r.Context(), r.PathValue("id"))
}

func getScenarios(p *Pool, _ http.ResponseWriter, r *http.Request) (any, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("the query cannot be read; write it like ?envs=travel22,travel33&split=train")
	}
	request := listRequest{Limit: defaultPage}
	for name, values := range query {
		last := values[len(values)-1]
		switch name {
		case "envs":
			request.Envs = strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' })
		case "split":
			request.Split = last
		case "offset":
			request.Offset, err = strconv.Atoi(last)
		case "limit":
			request.Limit, err = strconv.Atoi(last)
		default:
			return nil, badRequest("there is no parameter %.40q; use only envs, split, offset and limit", name)
		}
		if err != nil {
			return nil, badRequest("%s is %.40q; give it a whole number", name, last)
		}
	}
	return p.source.list(request)
}

type healthReply struct {
	Status    string           `json:"status"`
	Version   string           `json:"version"`
	View      transcripts.View `json:"view"`
	Recording bool             `json:"recording"`
	Open      int              `json:"open_episodes"`
	MaxOpen   int              `json:"max_open"`
}

func getHealth(p *Pool, _ http.ResponseWriter, _ *http.Request) (any, error) {
	return healthReply{"ok", runner.ProgramVersion(), p.view, p.folder != "", p.openCount(), p.setup.Config.Serve.MaxOpen}, nil
}

func getOpenAPI(*Pool, http.ResponseWriter, *http.Request) (any, error) { return openAPI, nil }

// maxBody holds the longest step with every character escaped, and a thought beside it.
const maxBody = 1 << 20

var errTooLarge = refuse(http.StatusRequestEntityTooLarge, "too_large", "the body is over %d bytes; shorten it", maxBody)

func readBody(w http.ResponseWriter, r *http.Request, into any) error {
	if r.ContentLength > maxBody {
		return errTooLarge
	}
	if r.ContentLength != 0 && !isJSON(r.Header) {
		return refuse(http.StatusUnsupportedMediaType, "not_json", "send the body as uncompressed JSON, with Content-Type: application/json")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	switch {
	case err == nil:
		text, err := txt.Decode(body)
		if err != nil {
			return badRequest("the body is not UTF-8; send it as UTF-8")
		}
		return decode(text, into)
	case errors.As(err, new(*http.MaxBytesError)):
		return errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "timeout", "the body took too long to arrive; send it again, all at once")
	}
	return badRequest("the body was cut short; send it again")
}

func isJSON(header http.Header) bool {
	if encoding := header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return false
	}
	given := header.Get("Content-Type")
	if given == "" || given == "application/json" {
		return true
	}
	// curl -d calls any body a form. A browser's form is stopped earlier, by its origin.
	kind, _, _ := mime.ParseMediaType(given)
	return kind == "application/json" || kind == "application/x-www-form-urlencoded" || strings.HasSuffix(kind, "+json")
}

// decode reads one JSON object over what into holds already. No text at all leaves it as it is.
func decode(text []byte, into any) error {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.InputOffset() < int64(len(text)) {
		return badRequest("text follows the JSON object, after byte %d; send one object", decoder.InputOffset())
	}
	if err == nil {
		return nil
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return badRequest("the body is a JSON %.40s; send an object", mistyped.Value)
		}
		return badRequest("%s got %.40s; give it %s", mistyped.Field, mistyped.Value, kindName(mistyped.Type))
	}
	if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return badRequest("there is no field %.80s here; use only %s", name, fieldNames(reflect.TypeOf(into).Elem()))
	}
	return badRequest("the body is not JSON (%.200s); send one JSON object", err.Error())
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number that fits in 64 bits"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list of strings"
	}
	return "an object"
}

func fieldNames(t reflect.Type) string {
	var names []string
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type.Kind() == reflect.Struct {
			name += " (" + fieldNames(field.Type) + ")"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
