package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unique"

	"github.com/parquet-go/parquet-go"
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
	rows, err = parquet.ReadFile[splitRow](path)
	for i, row := range rows {
		if row.RewardModel.ID == "" {
			return nil, fmt.Errorf("row %d has no reward_model.id", i+1)
		}
	}
	return rows, err
}

func (s *split) add(rows []splitRow, singleChoice bool) {
	for _, row := range rows {
		id := row.RewardModel.ID
		if s.messages[id] == nil {
			s.ids, s.messages[id] = append(s.ids, id), &PaperMessages{}
		}
		for _, message := range row.Prompt {
			// Every row repeats the same long instructions.
			text := unique.Make(message.Content).Value()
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
