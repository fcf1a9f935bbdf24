package testkit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

// ModelReply scripts one answer. It is streamed if the request asks for that.
type ModelReply struct {
	Text, Reasoning string
	// Arguments makes it a call to Tool, which is by default the request's first.
	Arguments, Tool string
	// Finish is by default stop or tool_calls.
	Finish string
	// Input and Output are the token counts. By default they are a quarter of the bytes.
	Input, Output int
	NoUsage       bool
	// Whole answers in one piece even if a stream was asked for.
	Whole bool

	// With a Status, Body is sent as it is, in place of all the above.
	Status int
	Body   string
	Header map[string]string
	// Hang keeps the response open, after the Body if there is one, until the client leaves.
	Hang bool
}

// ModelError is a failure in OpenAI's shape.
func ModelError(status int, message string) ModelReply {
	return ModelReply{Status: status, Body: encode(object{"error": object{"message": message}})}
}

// ModelRequest is one call that the server got.
type ModelRequest struct {
	// N counts from 0.
	N      int
	URL    string
	Header http.Header
	Body   string
}

// Get reads the body by a gjson path, such as "messages.0.content" or "messages.@reverse.0.role".
func (r ModelRequest) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// ModelServer stops when its test ends.
type ModelServer struct {
	// URL is the base URL, which ends in /v1.
	URL string

	mu          sync.Mutex
	requests    []ModelRequest
	connections atomic.Int64
}

// NewModel answers with the replies in order, and then repeats the last.
func NewModel(t testing.TB, replies ...ModelReply) *ModelServer {
	return NewModelFunc(t, func(r ModelRequest) ModelReply { return replies[min(r.N, len(replies)-1)] })
}

// NewModelFunc answers with a function, which may run on many goroutines at once.
func NewModelFunc(t testing.TB, answer func(ModelRequest) ModelReply) *ModelServer {
	s := &ModelServer{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		request := ModelRequest{N: len(s.requests), URL: r.URL.String(), Header: r.Header, Body: string(body)}
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		reply := answer(request)
		reply.write(w, request)
		if reply.Hang {
			<-r.Context().Done()
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Requests lists the calls so far.
func (s *ModelServer) Requests() []ModelRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Connections counts the connections opened so far.
func (s *ModelServer) Connections() int { return int(s.connections.Load()) }

type object = map[string]any

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (r ModelReply) write(w http.ResponseWriter, request ModelRequest) {
	for name, value := range r.Header {
		w.Header().Set(name, value)
	}
	if r.Status != 0 {
		w.WriteHeader(r.Status)
		fmt.Fprint(w, r.Body)
		w.(http.Flusher).Flush()
	}
	if r.Status != 0 || r.Hang {
		return
	}
	var usage object
	if !r.NoUsage {
		usage = object{"prompt_tokens": cmp.Or(r.Input, len(request.Body)/4), "completion_tokens": cmp.Or(r.Output, 1+len(r.Text+r.Reasoning+r.Arguments)/4)}
	}
	call := func(arguments string) []object {
		name := cmp.Or(r.Tool, request.Get("tools.0.function.name").Str)
		return []object{{"index": 0, "id": fmt.Sprint("call_", request.N), "type": "function", "function": object{"name": name, "arguments": arguments}}}
	}
	finish := "stop"
	if r.Arguments != "" {
		finish = "tool_calls"
	}
	finish = cmp.Or(r.Finish, finish)
	if r.Whole || !request.Get("stream").Bool() {
		message := object{"role": "assistant", "content": r.Text}
		if r.Reasoning != "" {
			message["reasoning_content"] = r.Reasoning
		}
		if r.Arguments != "" {
			message["tool_calls"] = call(r.Arguments)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(object{"choices": []object{{"message": message, "finish_reason": finish}}, "usage": usage}))
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk object) { fmt.Fprintf(w, "data: %s\n\n", encode(chunk)) }
	stream := func(text string, delta func(piece string) object) {
		for piece := range slices.Chunk([]rune(text), 8) {
			send(object{"choices": []object{{"delta": delta(string(piece))}}})
		}
	}
	stream(r.Reasoning, func(piece string) object { return object{"reasoning_content": piece} })
	stream(r.Text, func(piece string) object { return object{"content": piece} })
	if r.Arguments != "" {
		send(object{"choices": []object{{"delta": object{"tool_calls": call("")}}}})
	}
	stream(r.Arguments, func(piece string) object {
		return object{"tool_calls": []object{{"index": 0, "function": object{"arguments": piece}}}}
	})
	send(object{"choices": []object{{"delta": object{}, "finish_reason": finish}}})
	if usage != nil && request.Get("stream_options.include_usage").Bool() {
		send(object{"choices": []object{}, "usage": usage})
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
