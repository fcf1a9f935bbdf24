package setup

import (
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"userbench/internal/txt"
)

// Origins says where a config's values came from.
type Origins struct {
	// Files are those that were read, from the weakest to the strongest.
	Files []string
	// From names the file, preset or flag that last set each dotted key. A default has no entry.
	From map[string]string

	values map[string]any
}

// TraceConfig loads the sources one layer at a time. After an error, it has the layers before the one at fault.
func TraceConfig(all Sources) (Origins, error) {
	all.Warn = nil
	o := Origins{From: map[string]string{}}
	sofar := Sources{Defaults: all.Defaults, Paper: all.Paper}
	c, err := LoadConfig(sofar)
	if err != nil {
		return o, err
	}
	o.values = c.Values()
	// named are the keys that a layer sets, which it may do without changing them.
	add := func(origin string, named ...string) {
		if err == nil {
			c, err = LoadConfig(sofar)
		}
		if err == nil {
			o.Credit(origin, c, named...)
		}
	}
	addFile := func(path string) {
		text, _ := txt.ReadFile(path, sizeLimit) // loading reports a fault
		if add(path, keysIn(text)...); err == nil {
			o.Files = append(o.Files, path)
		}
	}
	if path, found := fileIn(all.UserDir); found {
		sofar.UserDir = all.UserDir
		addFile(path)
	}
	if path, found := fileIn(all.WorkDir); found && all.wants(path) {
		sofar.WorkDir = all.WorkDir
		addFile(path)
	}
	if sofar.File = all.File; all.File != "" {
		addFile(all.File)
	}
	if sofar.UsePaper = all.UsePaper; all.UsePaper {
		// The preset leaves the user's own data path.
		add("--preset paper", slices.DeleteFunc(keysIn(all.Paper), func(key string) bool { return key == "scenarios.data" })...)
	}
	for i, override := range all.Overrides {
		sofar.Overrides = all.Overrides[:i+1]
		add(override.Flag, FullKey(override.Key))
	}
	return o, err
}

// Credit takes c as the next layer, and gives origin the keys that it changes or names.
func (o *Origins) Credit(origin string, c *Config, named ...string) {
	values := c.Values()
	for key, value := range values {
		if !reflect.DeepEqual(value, o.values[key]) || slices.Contains(named, strings.ToLower(key)) {
			o.From[key] = origin
		}
	}
	o.values = values
}

// FullKey spells a key as Values does, given as it may be typed after --set.
func FullKey(typed string) string {
	key := strings.ToLower(strings.TrimSpace(typed))
	if txt.HasKey(Config{}.Rules, key) {
		return "rules." + key
	}
	return key
}

func keysIn(text []byte) (keys []string) {
	meta, _ := toml.Decode(string(text), new(map[string]any)) // loading reports a fault
	for _, key := range meta.Keys() {
		keys = append(keys, strings.ToLower(strings.Join(key, ".")))
	}
	return keys
}

// Values gives every setting under its dotted key. A URL or an extra among them may hold a secret.
func (c *Config) Values() map[string]any {
	values := map[string]any{}
	addValues(values, "", reflect.ValueOf(*c))
	delete(values, "app")
	return values
}

func addValues(into map[string]any, key string, value reflect.Value) {
	below := func(name string) string { return strings.TrimPrefix(key+"."+name, ".") }
	switch value.Kind() {
	case reflect.Invalid:
	case reflect.Pointer, reflect.Interface:
		addValues(into, key, value.Elem())
	case reflect.Map:
		for name, inner := range value.Seq2() {
			addValues(into, below(name.String()), inner)
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if name := field.Tag.Get("toml"); name != "" {
				addValues(into, below(name), inner)
			}
		}
	case reflect.Slice:
		// A list that is missing and one that is empty are the same setting.
		if into[key] = value.Interface(); value.Len() == 0 {
			into[key] = []any{}
		}
	default:
		into[key] = value.Interface()
	}
}
