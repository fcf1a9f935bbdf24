package scenarios

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"userbench/internal/txt"
)

// utf16Limit bounds the files that have to be converted in memory before they can be indexed.
const utf16Limit = 512 << 20

// dataFile is one scenario file. Its index is built on first use and lives only as long as
// the process, so there is no cache to go stale.
type dataFile struct {
	path string
	// env is the one that the file's name gives, if any.
	env   string
	index func() (*fileIndex, error)
}

type fileIndex struct {
	ids       []string
	spans     map[string]span
	info      os.FileInfo
	converted []byte
}

func newDataFile(path, env string) *dataFile {
	f := &dataFile{path: path, env: env}
	f.index = sync.OnceValues(f.buildIndex)
	return f
}

func (f *dataFile) buildIndex() (*fileIndex, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, txt.Explain(f.path, err)
	}
	defer file.Close()
	index := &fileIndex{spans: map[string]span{}}
	if index.info, err = file.Stat(); err != nil {
		return nil, txt.Explain(f.path, err)
	}
	head := make([]byte, 64)
	n, _ := file.ReadAt(head, 0)
	if bytes.HasPrefix(head, []byte("version https://git-lfs")) {
		return nil, fmt.Errorf("%s is a Git LFS pointer, not the data; run `git lfs pull` in that clone", f.path)
	}
	if txt.IsUTF16(head[:n]) {
		if index.converted, err = txt.ReadFile(f.path, utf16Limit); err != nil {
			return nil, err
		}
	}
	text := index.text(file)
	spans, err := indexScenarios(text)
	if err != nil {
		return nil, f.locate(text, err)
	}
	for _, s := range spans {
		if _, twice := index.spans[s.id]; twice {
			return nil, f.locate(text, &offsetError{s.start, fmt.Errorf("the id %q is used twice; give each scenario its own", s.id)})
		}
		index.spans[s.id] = s
		index.ids = append(index.ids, s.id)
	}
	return index, nil
}

func (x *fileIndex) text(file *os.File) *io.SectionReader {
	if x.converted != nil {
		return io.NewSectionReader(bytes.NewReader(x.converted), 0, int64(len(x.converted)))
	}
	return io.NewSectionReader(file, 0, x.info.Size())
}

// load returns nil if the file has no such scenario.
func (f *dataFile) load(id string) (*Scenario, error) {
	index, err := f.index()
	if err != nil {
		return nil, err
	}
	s, found := index.spans[id]
	if !found {
		return nil, nil
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil, txt.Explain(f.path, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() != index.info.Size() || !info.ModTime().Equal(index.info.ModTime()) {
		return nil, fmt.Errorf("%s changed while it was in use; run the command again", f.path)
	}
	text := index.text(file)
	scenario, err := readScenario(text, s)
	if err != nil {
		return nil, f.locate(text, err)
	}
	return scenario, nil
}

func readScenario(text io.ReaderAt, s span) (*Scenario, error) {
	if s.end-s.start > scenarioLimit {
		return nil, &offsetError{s.start, fmt.Errorf("scenario %q is over the limit of %d MiB; shorten it", s.id, scenarioLimit>>20)}
	}
	body := make([]byte, s.end-s.start)
	if _, err := text.ReadAt(body, s.start); err != nil {
		return nil, err
	}
	decoded, err := txt.Decode(body)
	if err == nil {
		err = txt.DocumentLimits.CheckJSON(decoded)
	}
	if err != nil {
		return nil, &offsetError{s.start, err}
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(body, &struct{}{}), &syntax) {
		return nil, &offsetError{s.start + syntax.Offset - 1, fmt.Errorf("scenario %q is not valid JSON: %w; correct it there", s.id, syntax)}
	}
	scenario, err := decodeScenario(s.id, decoded)
	if err != nil {
		return nil, &offsetError{s.start, err}
	}
	return scenario, nil
}

// locate puts the file, and the line if it is known, before an error.
func (f *dataFile) locate(text io.ReaderAt, err error) error {
	var at *offsetError
	if !errors.As(err, &at) {
		return txt.Explain(f.path, err)
	}
	line, cause := 1, at.cause
	if within := (*txt.LineError)(nil); errors.As(cause, &within) {
		line, cause = within.Line, within.Err
	}
	for before := bufio.NewReader(io.NewSectionReader(text, 0, at.offset)); ; {
		if _, err := before.ReadSlice('\n'); err == nil {
			line++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return fmt.Errorf("%s:%d: %w", f.path, line, cause)
		}
	}
}
