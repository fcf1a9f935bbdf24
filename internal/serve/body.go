package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"reflect"
	"strings"

	"userbench/internal/txt"
)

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
	if err == nil {
		if decoder.InputOffset() < int64(len(text)) {
			return badRequest("text follows the JSON object, after byte %d; send one object", decoder.InputOffset())
		}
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
