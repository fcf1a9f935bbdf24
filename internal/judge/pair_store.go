package judge

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"userbench/internal/llm"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	formatName    = "userbench-comparison"
	formatVersion = 1
	sizeLimit     = 1 << 20
	folderName    = "comparisons"
	// suffix is not a transcript's, so transcripts.Find passes over it.
	suffix = ".pair.json"
)

// Record is one judge's opinion of one pair, for one persona. Each has a file, so writers never undo each other.
type Record struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// A and B are episode ids, with the lesser first.
	A        string               `json:"a"`
	B        string               `json:"b"`
	Scenario string               `json:"scenario"`
	Judge    transcripts.Actor    `json:"judge"`
	Persona  *transcripts.Persona `json:"persona,omitempty"`
	At       time.Time            `json:"at"`
	// Orders holds a model's verdict with A shown first, then with B first. The second may be yet to come.
	Orders []Verdict `json:"orders,omitempty"`
	// Prefers is a person's verdict.
	Prefers Choice `json:"prefers,omitempty"`
}

// Outcome is empty while a model has judged only one order.
func (r *Record) Outcome() Choice {
	if len(r.Orders) == 2 {
		return Agreed(r.Orders[0].Choice, r.Orders[1].Choice)
	}
	return r.Prefers
}

// key is the same for two records only if they answer the same question.
func (r *Record) key() string {
	return digest(r.A, r.B, r.Judge, r.Persona)
}

func digest(values ...any) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(llm.Encode(values))))
}

func folderOf(transcript string) string { return filepath.Join(filepath.Dir(transcript), folderName) }

func (r *Record) pathBeside(transcript string) string {
	return filepath.Join(folderOf(transcript), r.key()+suffix)
}

// checkReplaceable refuses a file in this record's place that is damaged, or has been edited into something else.
func (r *Record) checkReplaceable(transcript string) error {
	path := r.pathBeside(transcript)
	saved, text, err := load(path, sizeLimit, parseRecord)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case saved.key() != r.key():
		return fmt.Errorf("%s has been edited to name another pair, judge or persona; rename it, or delete it", path)
	}
	return txt.CheckNothingLost[Record](path, text)
}

func (r *Record) saveBeside(transcript string) error {
	if err := r.checkReplaceable(transcript); err != nil {
		return err
	}
	r.Format, r.Version, r.At = formatName, formatVersion, time.Now().UTC()
	return saveJSON(r.pathBeside(transcript), r)
}

// Fault is a file or folder of comparisons that could not be read. Its error names it.
type Fault struct {
	Path string
	Err  error
}

// LoadRecords reads the records beside these transcripts. Of two copies it keeps the fuller, then the later.
func LoadRecords(transcriptPaths []string) (records []*Record, faults []Fault) {
	var all []*Record
	folders, kept := map[string]bool{}, map[string]*Record{}
	for _, path := range transcriptPaths {
		folders[folderOf(path)] = true
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			faults = append(faults, Fault{Path: folder, Err: txt.Explain(folder, err)})
		}
		for _, entry := range entries {
			if !strings.HasSuffix(strings.ToLower(entry.Name()), suffix) || strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			if r, _, err := load(path, sizeLimit, parseRecord); err != nil {
				faults = append(faults, Fault{Path: path, Err: err})
			} else {
				all = append(all, r)
			}
		}
	}
	fillEndpoints(all)
	for _, r := range all {
		key := r.key()
		if old := kept[key]; old == nil || cmp.Or(len(r.Orders)-len(old.Orders), r.At.Compare(old.At)) > 0 {
			kept[key] = r
		}
	}
	for _, key := range slices.Sorted(maps.Keys(kept)) {
		records = append(records, kept[key])
	}
	return records, faults
}

// fillEndpoints gives a verdict that names no endpoint the first one that its judge was recorded at.
// The run that resumed it then stays one judge's, and no later server inherits it.
func fillEndpoints(records []*Record) {
	first := map[transcripts.Actor]*Record{}
	for _, r := range records {
		for _, judge := range earlierNames(r.Judge) {
			if r.Judge.Endpoint != "" && (first[judge] == nil || r.At.Before(first[judge].At)) {
				first[judge] = r
			}
		}
	}
	for _, r := range records {
		if heir := first[r.Judge]; heir != nil {
			r.Judge = heir.Judge
		}
	}
}

// earlierNames lists how a judge stands in verdicts that name no endpoint. Their default output cap was lower.
func earlierNames(judge transcripts.Actor) []transcripts.Actor {
	judge.Endpoint = ""
	capped := judge
	capped.Setup = strings.Replace(judge.Setup, "max_tokens=16384", "max_tokens=2048", 1)
	return []transcripts.Actor{judge, capped}
}

func parseRecord(path string, text []byte) (*Record, error) {
	if err := txt.DocumentLimits.CheckJSON(text); err != nil {
		return nil, txt.Explain(path, err)
	}
	var r Record
	err := json.Unmarshal(text, &r)
	if r.Format == formatName && r.Version > formatVersion {
		return nil, fmt.Errorf("%s has format version %d; upgrade userbench", path, r.Version)
	}
	if err == nil {
		r.Judge.Kind, r.Prefers = fold(r.Judge.Kind), fold(r.Prefers)
		for i := range r.Orders {
			r.Orders[i].Choice = fold(r.Orders[i].Choice)
		}
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a sound comparison (%w); correct it, or delete it and judge the pair again", path, err)
	}
	return &r, nil
}

func (r *Record) validate() error {
	odd := func(v Verdict) bool { return !slices.Contains([]Choice{A, B, Tie, Unreadable}, v.Choice) }
	switch person := r.Judge.Kind == transcripts.Human; {
	case r.Format != formatName || r.Version < 1:
		return fmt.Errorf(`it needs "format": %q and a "version"`, formatName)
	case r.A == "" || r.A >= r.B:
		return errors.New(`"a" and "b" must be two episode ids, the lesser first`)
	case r.Judge.Name == "" || !person && r.Judge.Kind != transcripts.Model:
		return errors.New(`"judge" needs a "name", and the "kind" human or model`)
	case person && (len(r.Orders) > 0 || !slices.Contains([]Choice{A, B, Neither}, r.Prefers)):
		return errors.New(`a person's has "prefers": a, b or neither, and no "orders"`)
	case !person && (r.Prefers != "" || len(r.Orders) == 0 || len(r.Orders) > 2 || slices.ContainsFunc(r.Orders, odd)):
		return errors.New(`a model's has one or two "orders", each with the "choice" a, b, tie or unreadable, and no "prefers"`)
	}
	return nil
}

func (r *Record) removeBeside(transcript string) error {
	if err := r.checkReplaceable(transcript); err != nil {
		return err
	}
	path := r.pathBeside(transcript)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return txt.Explain(path, err)
	}
	return nil
}

// Ballot is where one person says which of two episodes they prefer. In its methods, A is the left and B the right.
type Ballot struct {
	blank Record
	// home is the transcript that the record goes beside, and away the other.
	home, away string
	swapped    bool
}

// NewBallot refuses two episodes that cannot be weighed against each other.
func NewBallot(person string, left, right Side) (*Ballot, error) {
	if err := checkSides(left, right); err != nil {
		return nil, err
	}
	swapped := left.ID > right.ID
	if swapped {
		left, right = right, left
	}
	judge := transcripts.Actor{Kind: transcripts.Human, Name: person}
	blank := Record{A: left.ID, B: right.ID, Scenario: left.Scenario.ID, Judge: judge, Persona: left.Modes.Persona}
	return &Ballot{blank: blank, home: left.Path, away: right.Path, swapped: swapped}, nil
}

// Path is the file that Put writes.
func (b *Ballot) Path() string { return b.blank.pathBeside(b.home) }

func (b *Ballot) turned(choice Choice) Choice {
	if b.swapped {
		return choice.Swapped()
	}
	return choice
}

// Get is empty if the person has not said.
func (b *Ballot) Get() (Choice, error) {
	for _, transcript := range []string{b.home, b.away} {
		switch r, _, err := load(b.blank.pathBeside(transcript), sizeLimit, parseRecord); {
		case err == nil:
			return b.turned(r.Prefers), nil
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		}
	}
	return "", nil
}

// Put saves A, B or Neither in place of what the person said before. An empty choice only removes that.
func (b *Ballot) Put(choice Choice) error {
	if choice == "" {
		return errors.Join(b.blank.removeBeside(b.home), b.blank.removeBeside(b.away))
	}
	r := b.blank
	r.Prefers = b.turned(choice)
	return r.saveBeside(b.home)
}
