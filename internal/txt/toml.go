package txt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"
)

// MergeTOML lays TOML text over the struct that target points to, and checks the tags range, oneof and
// path. name is the file, for errors, and dir is what its relative paths start from.
func MergeTOML(target any, name, dir string, text []byte) error {
	if err := SettingsLimits.CheckTOML(text); err != nil {
		return Explain(name, err)
	}
	var table map[string]any
	if _, err := toml.Decode(string(text), &table); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %s; write key = value, with text in quotes ('single' ones around a Windows path)",
				name, syntax.Position.Line, cmp.Or(syntax.LastKey, "this line")+" is not valid TOML: "+syntax.Message)
		}
		return fmt.Errorf("%s: %w", name, err)
	}
	root := reflect.ValueOf(target).Elem()
	if err := (merger{root: root.Type(), dir: dir}).assign(root, "", "", table); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// MergeTable is MergeTOML for a table that is decoded already. key is where it stood, for errors.
func MergeTable(target any, key string, table map[string]any) error {
	root := reflect.ValueOf(target).Elem()
	return merger{root: root.Type()}.assign(root, key, "", table)
}

// SetKey changes the value at a path of keys in the struct that target points to. The value is as typed on a command line.
func SetKey(target any, path []string, value string) error {
	var nested any = typed(value)
	for _, key := range slices.Backward(path) {
		nested = map[string]any{key: nested}
	}
	root := reflect.ValueOf(target).Elem()
	return merger{root: root.Type()}.assign(root, "", "", nested)
}

// HasKey reports whether a struct has a field with this TOML key.
func HasKey(table any, key string) bool {
	_, found := fieldNamed(reflect.TypeOf(table), key)
	return found
}

// TOMLKeys lists a struct's dotted keys, at every depth.
func TOMLKeys(table any) []string { return keysOf(reflect.TypeOf(table), "") }

// merger copies decoded TOML into a struct. The TOML library can do that too, but it replaces
// a map's entries whole, and its errors suggest no fix.
type merger struct {
	root reflect.Type
	dir  string
}

// TableAdapter is a struct that sees its table before it is filled in, to set defaults or to accept other spellings.
type TableAdapter interface{ AdaptTable(table map[string]any) }

// typed is text from the command line, which takes the type of the key it is given for.
type typed string

var kindNames = map[reflect.Kind]string{
	reflect.Bool:    "true or false",
	reflect.Int:     "a whole number, such as 20",
	reflect.Int64:   "a whole number, such as 20",
	reflect.Float64: "a number, such as 0.5",
	reflect.String:  `text, in "quotes"`,
	reflect.Slice:   `a list, such as ["a", "b"]`,
	reflect.Struct:  "a table, with keys of its own",
	reflect.Map:     "a table, with keys of its own",
}

func (m merger) assign(target reflect.Value, key string, tag reflect.StructTag, value any) error {
	if target.Kind() == reflect.Pointer {
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		target = target.Elem()
	}
	if text, ok := value.(typed); ok {
		value = text.as(target.Kind())
	}
	kind := target.Kind()
	if kind == reflect.Interface {
		target.Set(reflect.ValueOf(value))
		return nil
	}
	switch v := value.(type) {
	case map[string]any:
		if len(v) == 0 && tag.Get("clearable") != "" {
			target.SetZero()
		}
		if kind == reflect.Struct || kind == reflect.Map {
			return m.assignTable(target, key, v)
		}
	case []any, []map[string]any:
		if kind == reflect.Slice {
			return m.assignList(target, key, tag, reflect.ValueOf(v))
		}
	case string:
		if kind == reflect.String {
			return m.assignText(target, key, tag, v)
		}
	case bool:
		if kind == reflect.Bool {
			target.SetBool(v)
			return nil
		}
	case int64:
		if target.CanInt() {
			target.SetInt(v)
			return checkRange(key, tag, float64(v))
		}
		if target.CanFloat() {
			return m.assign(target, key, tag, float64(v))
		}
	case float64:
		if target.CanInt() && v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return m.assign(target, key, tag, int64(v))
		}
		if target.CanFloat() && !math.IsNaN(v) && !math.IsInf(v, 0) {
			target.SetFloat(v)
			return checkRange(key, tag, v)
		}
	}
	wanted := kindNames[kind]
	if kind == reflect.Slice && target.Type().Elem().Kind() == reflect.Struct {
		wanted = "a list of tables, each headed [[" + key + "]]"
	}
	return fmt.Errorf("%s is %s; it must be %s", key, DescribeValue(value), wanted)
}

func (m merger) assignList(target reflect.Value, key string, tag reflect.StructTag, items reflect.Value) error {
	target.Set(reflect.MakeSlice(target.Type(), items.Len(), items.Len()))
	for i := range items.Len() {
		if err := m.assign(target.Index(i), fmt.Sprintf("%s[%d]", key, i+1), tag, items.Index(i).Interface()); err != nil {
			return err
		}
	}
	return nil
}

// checkRange applies a tag such as range:"1 64".
func checkRange(key string, tag reflect.StructTag, value float64) error {
	var low, high float64
	if n, _ := fmt.Sscan(tag.Get("range"), &low, &high); n == 2 && (value < low || value > high) {
		return fmt.Errorf("%s is %v; set it between %s and %s", key, value, plainNumber(low), plainNumber(high))
	}
	return nil
}

func plainNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (m merger) assignTable(target reflect.Value, key string, table map[string]any) error {
	if target.Kind() == reflect.Map && len(table) > 0 {
		// A copy keeps the change from reaching other copies of the config, such as the other points of a sweep.
		copied := reflect.MakeMap(target.Type())
		for name, entry := range target.Seq2() {
			copied.SetMapIndex(name, entry)
		}
		target.Set(copied)
	}
	if adapter, ok := reflect.TypeAssert[TableAdapter](target.Addr()); ok {
		adapter.AdaptTable(table)
	}
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		dotted := strings.TrimPrefix(key+"."+name, ".")
		if target.Kind() == reflect.Map {
			if err := m.assignEntry(target, dotted, name, table[name]); err != nil {
				return err
			}
			continue
		}
		field, known := fieldNamed(target.Type(), name)
		if !known {
			return fmt.Errorf("there is no key %s; %s", dotted, m.suggest(target.Type(), key, name))
		}
		if other, twice := spellings[field.Name]; twice {
			return fmt.Errorf("%s is also set as %s; remove one", dotted, other)
		}
		spellings[field.Name] = name
		if err := m.assign(target.FieldByIndex(field.Index), dotted, field.Tag, table[name]); err != nil {
			return err
		}
	}
	return nil
}

func (m merger) assignEntry(target reflect.Value, key, name string, value any) error {
	entry := reflect.New(target.Type().Elem()).Elem()
	if earlier := target.MapIndex(reflect.ValueOf(name)); earlier.IsValid() {
		entry.Set(earlier)
	}
	if err := m.assign(entry, key, "", value); err != nil {
		return err
	}
	target.SetMapIndex(reflect.ValueOf(name), entry)
	return nil
}

func (m merger) assignText(target reflect.Value, key string, tag reflect.StructTag, text string) error {
	if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
		if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(words, text) {
			return fmt.Errorf("%s is %.60q; use %s", key, text, strings.Join(words, " or "))
		}
	}
	// A path may have one word that stands for itself.
	if word := tag.Get("word"); word != "" && strings.EqualFold(strings.TrimSpace(text), word) {
		text = word
	} else if tag.Get("path") != "" && text != "" {
		// TOML reads "C:\temp\new" as holding a tab and a line break.
		if strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%s is %.60q, which holds a control character; put a Windows path in 'single' quotes", key, text)
		}
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(text)+"/", "~/") {
			text = filepath.Join(home, text[1:])
		} else if m.dir != "" && !filepath.IsAbs(text) {
			text = filepath.Join(m.dir, text)
		}
	}
	target.SetString(text)
	return nil
}

// keyedFields lists the fields that have a key, with those of an embedded struct as the table's own.
func keyedFields(table reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(table), func(f reflect.StructField) bool { return f.Tag.Get("toml") == "" })
}

func fieldNamed(table reflect.Type, name string) (reflect.StructField, bool) {
	for _, field := range keyedFields(table) {
		if strings.EqualFold(field.Tag.Get("toml"), strings.TrimSpace(name)) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// suggest looks for a near spelling in the same table, then anywhere.
func (m merger) suggest(table reflect.Type, prefix, name string) string {
	const nearEnough = 2
	for _, key := range slices.Concat(keysOf(table, prefix), keysOf(m.root, "")) {
		if levenshtein.ComputeDistance(strings.ToLower(name), key[strings.LastIndex(key, ".")+1:]) <= min(nearEnough, len(name)/3) {
			return "did you mean " + key + "?"
		}
	}
	var names []string
	for _, field := range keyedFields(table) {
		names = append(names, field.Tag.Get("toml"))
	}
	return "remove it, or use one of " + strings.Join(names, ", ")
}

// keysOf lists the dotted keys in and below a table.
func keysOf(table reflect.Type, prefix string) []string {
	var keys []string
	for _, field := range keyedFields(table) {
		key := strings.TrimPrefix(prefix+"."+field.Tag.Get("toml"), ".")
		keys = append(keys, key)
		if field.Type.Kind() == reflect.Struct {
			keys = append(keys, keysOf(field.Type, key)...)
		}
	}
	return keys
}

// as returns the text unchanged where it does not read as that kind.
func (t typed) as(kind reflect.Kind) any {
	text := strings.TrimSpace(string(t))
	switch kind {
	case reflect.String:
		return text
	case reflect.Slice:
		items := []any{}
		for item := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
			if item = strings.Trim(item, ` "'`); item != "" {
				items = append(items, typed(item))
			}
		}
		return items
	}
	if value, err := strconv.ParseInt(text, 10, 64); err == nil && kind != reflect.Bool {
		return value
	}
	if value, err := strconv.ParseBool(text); err == nil {
		return value
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return text
}

// DescribeValue words a decoded TOML value for an error.
func DescribeValue(value any) string {
	switch value.(type) {
	case string:
		return fmt.Sprintf("the text %.60q", value)
	case []any, []map[string]any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(value)
}
