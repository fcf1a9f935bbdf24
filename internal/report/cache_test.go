package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
	"unsafe"

	"userbench/internal/testkit"
)

// copies fills a folder with enough copies of these transcripts to be cached.
func copies(t *testing.T, pattern string) (folder string) {
	sources, _ := filepath.Glob(pattern)
	folder = t.TempDir()
	for i := range fewestCached + len(sources) {
		content, err := os.ReadFile(sources[i%len(sources)])
		testkit.Check(t, err)
		testkit.Check(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".jsonl")), content, 0o600))
	}
	return folder
}

func loadsAsUncached(t *testing.T, c Cache, folder string) (damaged []Damaged) {
	t.Helper()
	want, wantDamaged, err := Load(t.Context(), folder)
	testkit.Check(t, err)
	got, damaged, err := c.Load(t.Context(), folder)
	testkit.Check(t, err)
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(damaged, wantDamaged) {
		t.Fatalf("the cache changed the result:\n got %+v\nwant %+v", got, want)
	}
	return damaged
}

func onlyShelf(c Cache, folder string) *shelf {
	files, _ := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	return c.open(files)[folder]
}

func TestTheCacheChangesNoResult(t *testing.T) {
	c, folder := Cache(t.TempDir()), copies(t, "../../transcripts/fixtures/*.jsonl")
	loadsAsUncached(t, c, folder)
	s := onlyShelf(c, folder)
	if len(s.stored) < 9 {
		t.Fatalf("only %d summaries were kept", len(s.stored))
	}
	loadsAsUncached(t, c, folder)

	stored, err := os.ReadFile(s.path)
	testkit.Check(t, err)
	for _, broken := range [][]byte{nil, stored[:len(stored)/2], bytes.Replace(stored, []byte("asker"), []byte("idler"), 1)} {
		testkit.Check(t, os.WriteFile(s.path, broken, 0o600))
		loadsAsUncached(t, c, folder)
	}
	loadsAsUncached(t, Cache(filepath.Join(s.path, "not a folder")), folder)

	s.stored, s.build = nil, s.build+1
	if s.read(); s.stored != nil {
		t.Error("another build's summaries were used")
	}
}

func TestTheCacheNoticesAnEditThatKeepsSizeAndTime(t *testing.T) {
	c, folder := Cache(t.TempDir()), copies(t, "../../transcripts/fixtures/demo-asker.jsonl")
	loadsAsUncached(t, c, folder)
	path := filepath.Join(folder, "3.jsonl")
	before, err := os.Stat(path)
	testkit.Check(t, err)
	content, err := os.ReadFile(path)
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(path, bytes.Replace(content, []byte(`"passive":0`), []byte(`"passive":1`), 1), 0o600))
	testkit.Check(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	same(t, "damaged files", len(loadsAsUncached(t, c, folder)), 1)
}

func TestParticipantsAreNotCached(t *testing.T) {
	c, folder := Cache(t.TempDir()), copies(t, "../cli/testdata/study2/study/episodes/*/*.jsonl")
	loadsAsUncached(t, c, folder)
	same(t, "summaries", len(onlyShelf(c, folder).stored), 0)
}

// fill gives every field a value, whether it is exported or not.
func fill(v reflect.Value) {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1e9, 5).UTC()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case kind == reflect.Array:
		fill(v.Index(v.Len() - 1))
	case kind == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key)
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case kind == reflect.String:
		v.SetString("text")
	case kind == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestEveryFieldOfASummarySurvivesTheCache(t *testing.T) {
	var e Episode
	fill(reflect.ValueOf(&e).Elem())
	// These are set after loading.
	e.Path, e.verdicts, e.firstScore = "", nil, nil
	e.Aspects[0].Chance = new(0.0)
	data, err := pack(map[contentKey]*Episode{{1}: &e})
	testkit.Check(t, err)
	got, err := unpack(data)
	testkit.Check(t, err)
	if !reflect.DeepEqual(got[contentKey{1}], &e) {
		t.Errorf("got %+v\nwant %+v", got[contentKey{1}], &e)
	}
}
