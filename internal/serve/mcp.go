package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"userbench/env"
	"userbench/internal/agent"
	"userbench/internal/runner"
	"userbench/internal/setup"
)

const (
	mcpInstructions = "UserBench is a game in which you find out what someone wants. Call start_episode and follow the instructions that it returns, " +
		"taking each turn with interact_with_env until the episode is over."
	episodeProperty = `"episode":{"type":"string","description":"An id from start_episode. Leave it out for the latest episode."}`
	listSchema      = `{"type":"object","properties":{` +
		`"envs":{"type":"array","items":{"type":"string"},"description":"The part of a scenario id before its hyphen."},` +
		`"split":{"type":"string","enum":["test","train","all"]},` +
		`"offset":{"type":"integer","minimum":0},"limit":{"type":"integer","minimum":1,"maximum":10000}}}`
	// A page has to fit in a model's context.
	mcpPage = 50
	// maxMessage is well over maxBody, so that arguments a little too long get an error and the session goes on.
	maxMessage = 4 * maxBody
)

// result is a tool's answer: texts for a model, and data for a program.
type result struct {
	texts []string
	data  any
}

type mcpFront struct {
	pool   *Pool
	latest atomic.Pointer[string]
}

// MCP speaks to one client until it hangs up or ctx is cancelled.
func MCP(ctx context.Context, p *Pool, in io.Reader, out io.Writer) error {
	terms, err := p.source.terms()
	if err != nil {
		return err
	}
	m := &mcpFront{pool: p}
	server := mcp.NewServer(&mcp.Implementation{Name: "userbench", Version: runner.ProgramVersion()},
		&mcp.ServerOptions{Instructions: mcpInstructions, Capabilities: &mcp.ServerCapabilities{}})
	add := func(name, description, schema string, call func(context.Context, []byte) (result, error)) {
		server.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema)}, m.handler(call))
	}
	turn := agent.ToolFor(terms)
	add("list_scenarios", "List the ids of the scenarios that can be played.", listSchema, m.list)
	add("start_episode", "Start an episode, and get the instructions and the "+terms.User+"'s opening message. "+
		"Only the first try at a scenario counts, finished or not. Every argument is optional.", startSchema(), m.start)
	add(turn.Name, turn.Description, withEpisode(string(turn.Parameters)), m.interact)
	add("end_episode", "Stop an episode early. It is scored as it stands.", `{"type":"object","properties":{`+episodeProperty+`}}`, m.end)

	err = server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}, MaxLineLength: maxMessage})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil //nolint:nilerr // a signal or the end of input is how a session ends
	}
	return fmt.Errorf("the MCP session broke off: %w; --mcp is for an MCP client to run, and takes one JSON-RPC message a line, of up to %d bytes", err, maxMessage)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// withEpisode edits the schema as text, since a map would lose the order that makes a model think first.
func withEpisode(schema string) string {
	properties := gjson.Get(schema, "properties")
	end := properties.Index + len(properties.Raw) - 1
	return schema[:end] + "," + episodeProperty + schema[end:]
}

// startSchema is the HTTP route's, with its one reference written out.
func startSchema() string {
	schemas := gjson.GetBytes(openAPI, "components.schemas")
	start := schemas.Get("StartRequest")
	return strings.Replace(start.Raw, start.Get("properties.settings").Raw, schemas.Get("Settings").Raw, 1)
}

// handler gives errors as results, so that the model reads them and can try again.
func (m *mcpFront) handler(call func(context.Context, []byte) (result, error)) mcp.ToolHandler {
	guarded := func(ctx context.Context, arguments []byte) (_ result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = panicked(cause)
			}
		}()
		if len(arguments) > maxBody {
			return result{}, errTooLarge
		}
		return call(ctx, arguments)
	}
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := guarded(ctx, request.Params.Arguments)
		if err != nil {
			answer = result{texts: []string{m.pool.forClient(err).Message}}
		}
		sent := &mcp.CallToolResult{IsError: err != nil, StructuredContent: answer.data}
		for _, text := range answer.texts {
			sent.Content = append(sent.Content, &mcp.TextContent{Text: text})
		}
		return sent, nil
	}
}

func (m *mcpFront) list(_ context.Context, arguments []byte) (result, error) {
	request := listRequest{Limit: mcpPage}
	if err := decode(arguments, &request); err != nil {
		return result{}, err
	}
	reply, err := m.pool.source.list(request)
	if err != nil {
		return result{}, err
	}
	text, err := json.Marshal(reply)
	return result{[]string{string(text)}, reply}, err
}

func (m *mcpFront) start(_ context.Context, arguments []byte) (result, error) {
	request := m.pool.newStartRequest()
	if err := decode(arguments, &request); err != nil {
		return result{}, err
	}
	// A server has one MCP client, so its session is enough to tell that from others.
	h, err := m.pool.start(request, "", startKey{})
	if err != nil {
		return result{}, err
	}
	m.latest.Store(&h.id)
	if h.path != "" {
		m.pool.warn("to follow this episode, run: " + setup.WatchCommand(h.path))
	}
	opening := h.latest.Load()
	texts := append([]string{h.first.Info.Instructions}, prose(opening)...)
	return result{append(texts, "The episode's id is "+h.id+"."), h.first}, nil
}

func (m *mcpFront) episode(id string) (string, error) {
	latest := m.latest.Load()
	if latest == nil {
		return "", refuse(http.StatusNotFound, "no_episode", "no episode has been started; call start_episode first")
	}
	return cmp.Or(strings.TrimSpace(id), *latest), nil
}

func (m *mcpFront) interact(ctx context.Context, arguments []byte) (result, error) {
	var request struct {
		Thought string  `json:"thought"`
		Choice  string  `json:"choice"`
		Content *string `json:"content"`
		Episode string  `json:"episode"`
	}
	if err := decode(arguments, &request); err != nil {
		return result{}, err
	}
	id, err := m.episode(request.Episode)
	if err != nil {
		return result{}, err
	}
	move, err := moveOf(request.Thought, request.Choice, request.Content)
	if err != nil {
		return result{}, err
	}
	reply, err := m.pool.step(ctx, id, move, "")
	if err != nil {
		return result{}, err
	}
	return result{prose(reply), reply}, nil
}

func (m *mcpFront) end(ctx context.Context, arguments []byte) (result, error) {
	var request struct {
		Episode string `json:"episode"`
	}
	if err := decode(arguments, &request); err != nil {
		return result{}, err
	}
	id, err := m.episode(request.Episode)
	if err != nil {
		return result{}, err
	}
	h, err := m.pool.find(id)
	if err != nil {
		return result{}, err
	}
	reply := h.latest.Load()
	if reply.Observation.StepCount == 0 {
		return result{texts: []string{"The episode had no turns, so it is dropped without a score."}}, m.pool.end(ctx, id)
	}
	if !reply.Observation.EpisodeComplete {
		if reply, err = m.pool.step(ctx, id, runner.Move{Action: env.Action{Choice: env.Finish}}, ""); err != nil {
			return result{}, err
		}
	}
	return result{[]string{ending(reply)}, reply}, nil
}

// prose words a reply. In the blind view it is the feedback alone until the end, as for any other model.
func prose(reply *stepReply) []string {
	seen := reply.Observation
	texts := []string{seen.Feedback}
	if seen.counts != nil {
		texts = append(texts, fmt.Sprintf("Turn %d, reward %g. Preferences revealed: %d of %d.", seen.StepCount, seen.LastReward, seen.Active+seen.Passive, seen.Total))
	}
	if seen.StepCount == 0 {
		for _, shown := range seen.Preferences {
			texts = append(texts, fmt.Sprintf("Preference for the %s: %s", shown.Aspect.Noun(), shown.Text))
		}
	}
	if seen.EpisodeComplete {
		texts = append(texts, ending(reply))
	}
	return texts
}

func ending(reply *stepReply) string {
	return fmt.Sprintf("The episode is over. Its score is %.3f out of 1.", *reply.Info.Score)
}
