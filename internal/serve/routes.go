package serve

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/internal/runner"
	"userbench/transcripts"
)

//go:embed openapi.json
var openAPI []byte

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

func getOpenAPI(*Pool, http.ResponseWriter, *http.Request) (any, error) {
	return json.RawMessage(openAPI), nil
}
