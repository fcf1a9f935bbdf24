package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"userbench/env"
	"userbench/internal/testkit"
)

var (
	description = gjson.ParseBytes(openAPI)
	resolved    sync.Map
	// routeOf matches a request to its path in the description.
	routeOf = sync.OnceValue(func() *http.ServeMux {
		mux := http.NewServeMux()
		for _, route := range routes {
			mux.Handle(route.method+" "+route.path, http.NotFoundHandler())
		}
		return mux
	})
)

func conforms(schema gjson.Result, text []byte) error {
	ready, ok := resolved.Load(schema.Raw)
	if !ok {
		whole := fmt.Sprintf(`{"allOf":[%s],"$defs":%s}`, schema.Raw, description.Get("components.schemas").Raw)
		var parsed jsonschema.Schema
		err := json.Unmarshal([]byte(strings.ReplaceAll(whole, "#/components/schemas/", "#/$defs/")), &parsed)
		if err != nil {
			return err
		}
		if ready, err = parsed.Resolve(nil); err != nil {
			return err
		}
		resolved.Store(schema.Raw, ready)
	}
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	return ready.(*jsonschema.Resolved).Validate(value)
}

func checkDescribed(t testing.TB, request *http.Request, sent string, response *http.Response, text []byte) {
	t.Helper()
	_, pattern := routeOf().Handler(request)
	method, path, _ := strings.Cut(pattern, " ")
	operation := description.Get("paths").Map()[path].Get(strings.ToLower(method))
	described := operation.Get(fmt.Sprint("responses.", response.StatusCode))
	if !described.Exists() || gjson.GetBytes(text, "code").String() == "no_route" {
		described = description.Get("components.responses.other")
	} else if ref := described.Get("$ref"); ref.Exists() {
		described = description.Get(strings.ReplaceAll(ref.String()[2:], "/", "."))
	}
	schema := described.Get("content.application/json.schema")
	if !schema.Exists() {
		if len(text) > 0 {
			t.Errorf("%s: an undescribed body: %s", pattern, text)
		}
		return
	}
	if err := conforms(schema, text); err != nil || response.Header.Get("Content-Type") != "application/json" {
		t.Errorf("%s: %d %s is not as described: %v", pattern, response.StatusCode, text, err)
	}
	if response.StatusCode >= 400 {
		testkit.WantText(t, described.Get("description").String(), gjson.GetBytes(text, "code").String())
	} else if takes := operation.Get("requestBody.content.application/json.schema"); takes.Exists() && strings.HasPrefix(sent, "{") {
		if err := conforms(takes, []byte(sent)); err != nil {
			t.Errorf("%s took %s, which is not as described: %v", pattern, sent, err)
		}
	}
}

func TestDescriptionListsExactlyTheRoutes(t *testing.T) {
	var served, described []string
	for _, route := range routes {
		served = append(served, strings.ToLower(route.method)+" "+route.path)
	}
	for path, operations := range description.Get("paths").Map() {
		for method := range operations.Map() {
			described = append(described, method+" "+path)
		}
	}
	slices.Sort(served)
	if slices.Sort(described); !slices.Equal(served, described) {
		t.Errorf("served %q; described %q", served, described)
	}
	tripRig(t).call("GET", "/openapi.json", "").is(200).has("openapi", `"3.1.0"`)
}

func TestDescriptionListsExactlyTheFields(t *testing.T) {
	for name, value := range map[string]any{
		"StartRequest": startRequest{}, "Settings": env.Settings{}, "StepRequest": stepRequest{}, "Observation": observation{},
		"Preference": preference{}, "Info": info{}, "Start": startReply{}, "Step": stepReply{}, "State": stateReply{},
		"Scenarios": listReply{}, "Health": healthReply{}, "Error": refusal{},
	} {
		var fields, described []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag != "" {
				fields = append(fields, tag)
			}
		}
		for field := range description.Get("components.schemas." + name + ".properties").Map() {
			described = append(described, field)
		}
		slices.Sort(fields)
		if slices.Sort(described); !slices.Equal(fields, described) {
			t.Errorf("%s has %q; described %q", name, fields, described)
		}
	}
}
