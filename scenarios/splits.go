package scenarios

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"unique"

	"github.com/parquet-go/parquet-go"

	"userbench/internal/txt"
)

const (
	splitFileLimit = 128 << 20
	maxSplitValues = 5_000_000
)

var splitNames = []string{"test", "train"}

// splitFolder reads the Parquet files that say which scenarios are for testing and which for training.
type splitFolder struct {
	dir  string
	mu   sync.Mutex
	read map[string]*split
}

type split struct {
	ids      []string
	messages map[string]*PaperMessages
}

type splitRow struct {
	Prompt []struct {
		Content string `parquet:"content,optional"`
		Role    string `parquet:"role,optional"`
	} `parquet:"prompt,list,optional"`
	RewardModel struct {
		ID string `parquet:"id,optional"`
	} `parquet:"reward_model,optional"`
}

// split returns nil if the folder has no file for it.
func (f *splitFolder) split(env, name string) (*split, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := env + "/" + name
	if s, done := f.read[key]; done {
		return s, nil
	}
	var s *split
	for _, singleChoice := range []bool{true, false} {
		folder := env + "_multiturn"
		if singleChoice {
			folder += "_onechoice"
		}
		path := filepath.Join(f.dir, folder, name+".parquet")
		if _, err := os.Stat(path); err != nil {
			continue
		}
		rows, err := readSplitRows(path)
		if err != nil {
			return nil, fmt.Errorf("%s is not a readable split file (%w); fetch it again", path, err)
		}
		if s == nil {
			s = &split{messages: map[string]*PaperMessages{}}
		}
		s.add(rows, singleChoice)
	}
	f.read[key] = s
	return s, nil
}

func readSplitRows(path string) (rows []splitRow, err error) {
	// The library panics on some schemas and on some damage.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	raw, err := txt.ReadRaw(path, splitFileLimit)
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		return nil, err
	}
	if err := checkSplitSize(file); err != nil {
		return nil, err
	}
	reader := parquet.NewGenericReader[splitRow](file)
	defer func() { _ = reader.Close() }()
	// One stored text can stand in every row, so each row is checked and shares its texts before the next is read.
	for {
		var next [1]splitRow
		n, err := reader.Read(next[:])
		if n == 0 {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return rows, err
		}
		if err := next[0].checkAndShare(); err != nil {
			return nil, fmt.Errorf("row %d: %w", len(rows)+1, err)
		}
		rows = append(rows, next[0])
	}
}

// checkSplitSize goes by the file's footer, since compression hides how much a small file holds.
func checkSplitSize(file *parquet.File) error {
	var unpacked, values int64
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			unpacked += column.MetaData.TotalUncompressedSize
			values += column.MetaData.NumValues
		}
	}
	return cmp.Or(
		checkCount("rows", int(file.NumRows()), maxScenarios),
		checkCount("values", int(values), maxSplitValues),
		checkCount("MiB once unpacked", int(unpacked>>20), splitFileLimit>>20),
	)
}

func (r *splitRow) checkAndShare() error {
	if r.RewardModel.ID == "" {
		return errors.New("it has no reward_model.id")
	}
	err := checkTexts("its id", r.RewardModel.ID)
	r.RewardModel.ID = unique.Make(r.RewardModel.ID).Value()
	for i, message := range r.Prompt {
		err = cmp.Or(err, checkTexts("a message", message.Role, message.Content))
		r.Prompt[i].Role, r.Prompt[i].Content = unique.Make(message.Role).Value(), unique.Make(message.Content).Value()
	}
	return err
}

func (s *split) add(rows []splitRow, singleChoice bool) {
	for _, row := range rows {
		id := row.RewardModel.ID
		if s.messages[id] == nil {
			s.ids, s.messages[id] = append(s.ids, id), &PaperMessages{}
		}
		for _, message := range row.Prompt {
			text := message.Content
			switch {
			case message.Role == "user":
				s.messages[id].Opening = text
			case singleChoice:
				s.messages[id].SingleChoice = text
			default:
				s.messages[id].MultiChoice = text
			}
		}
	}
}

// find returns the split that lists a scenario, and its messages there. Both are zero if neither does.
func (f *splitFolder) find(env, id string) (string, *PaperMessages, error) {
	for _, name := range splitNames {
		s, err := f.split(env, name)
		if err != nil {
			return "", nil, err
		}
		if s != nil && s.messages[id] != nil {
			return name, new(*s.messages[id]), nil
		}
	}
	return "", nil, nil
}

// messages returns nil for a scenario that is in neither split.
func (f *splitFolder) messages(env, id string) (*PaperMessages, error) {
	_, messages, err := f.find(env, id)
	return messages, err
}

func (p *published) splitOf(s *Scenario) (string, error) {
	if p.splits == nil {
		return "", nil
	}
	name, _, err := p.splits.find(s.Env, s.ID)
	return name, err
}
