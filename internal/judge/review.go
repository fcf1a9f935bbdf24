package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const (
	reviewVersion   = 1
	reviewSizeLimit = 4 << 20
)

// Review is the marks on one episode.
type Review struct {
	Version int    `json:"version"`
	Episode string `json:"episode"`
	Marks   []Mark `json:"marks"`
}

// Mark is the verdict that a turn should have had. It may be the one that it did have.
type Mark struct {
	Turn int `json:"turn"`
	// Want is as in an audit row: hit, miss, vague or chat, or for a search an aspect or invalid.
	Want string `json:"want"`
	// Preference is the id of the one that a hit asks about.
	Preference string `json:"preference,omitempty"`
}

// MarkChoice is a mark that a turn can be given.
type MarkChoice struct {
	Mark
	// Means says it in words, and Recorded whether it is the judge's own verdict.
	Means    string
	Recorded bool
}

// ReviewPath is where a transcript's review is kept.
func ReviewPath(transcript string) string {
	return strings.TrimSuffix(transcript, filepath.Ext(transcript)) + ".review.json"
}

// LoadReview returns an empty review if the transcript has none.
func LoadReview(transcript string, t *transcripts.Transcript) (*Review, error) {
	r, _, err := readReview(ReviewPath(transcript), t.ID)
	return r, err
}

// readReview also returns the file's text, which is nil if there is no file.
func readReview(path, episode string) (*Review, []byte, error) {
	r, text, err := load(path, reviewSizeLimit, func(path string, text []byte) (*Review, error) {
		return parseReview(path, episode, text)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return &Review{Version: reviewVersion, Episode: episode}, nil, nil
	}
	return r, text, err
}

func parseReview(path, episode string, text []byte) (*Review, error) {
	if err := txt.DocumentLimits.CheckJSON(text); err != nil {
		return nil, txt.Explain(path, err)
	}
	var r Review
	switch err := json.Unmarshal(text, &r); {
	case r.Version > reviewVersion:
		return nil, fmt.Errorf("%s has format version %d; upgrade userbench", path, r.Version)
	case err != nil:
		return nil, fmt.Errorf("%s is not a review (%w); correct it, or move it away", path, err)
	case r.Episode != episode:
		return nil, fmt.Errorf("%s reviews episode %.100q, not the one beside it; move it next to its own transcript", path, r.Episode)
	}
	for i, mark := range r.Marks {
		r.Marks[i].Want = fold(mark.Want)
		r.Marks[i].Preference = strings.ToUpper(strings.TrimSpace(mark.Preference))
	}
	return &r, nil
}

// SaveMark saves a mark in place of any on its turn. An empty Want only removes that one.
// It reads the file again first, to keep what another reviewer has added since.
func SaveMark(transcript string, t *transcripts.Transcript, mark Mark) (*Review, error) {
	r, saved, err := readReview(ReviewPath(transcript), t.ID)
	if err == nil && saved != nil {
		err = txt.CheckNothingLost[Review](ReviewPath(transcript), saved)
	}
	if err != nil {
		return nil, err
	}
	r.Marks = slices.DeleteFunc(r.Marks, func(m Mark) bool { return m.Turn == mark.Turn })
	if mark.Want != "" {
		r.Marks = append(r.Marks, mark)
	}
	slices.SortFunc(r.Marks, func(a, b Mark) int { return a.Turn - b.Turn })
	return r, saveJSON(ReviewPath(transcript), r)
}

// On returns a turn's mark.
func (r *Review) On(turn int) (Mark, bool) {
	if i := slices.IndexFunc(r.Marks, func(m Mark) bool { return m.Turn == turn }); i >= 0 {
		return r.Marks[i], true
	}
	return Mark{}, false
}

// MarkChoices lists the verdicts that were open to the judge on a turn.
func MarkChoices(t *transcripts.Transcript, turn int) ([]MarkChoice, error) {
	judgements, err := t.Judgements()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(judgements, func(j transcripts.Judgement) bool { return j.Turn == turn })
	if i < 0 {
		return nil, fmt.Errorf("turn %d has no verdict to review; choose a question, or a search that was not an outage", turn)
	}
	return choices(judgements[i]), nil
}

func choices(j transcripts.Judgement) []MarkChoice {
	var all []MarkChoice
	add := func(want, preference, means string) {
		mark := Mark{Turn: j.Turn, Want: want, Preference: preference}
		all = append(all, MarkChoice{Mark: mark, Means: means, Recorded: mark == recorded(j)})
	}
	if j.Search != nil {
		for _, aspect := range aspectsOf(j.Search.Domain) {
			if _, inTrip := j.Search.Arguments[aspect]; inTrip {
				add(string(aspect), "", "a good search for the "+aspect.Noun())
			}
		}
		add(string(env.Invalid), "", "an argument is wrong or missing")
		return all
	}
	for _, preference := range j.Message.Hidden {
		add(string(env.Hit), preference.ID, preference.Aspect.Noun()+": "+preference.Text)
	}
	add(string(env.Miss), "", "concrete, but not a hidden preference")
	add(string(env.Vague), "", "asks for preferences in general")
	add(string(env.Chat), "", "anything else")
	return all
}

func recorded(j transcripts.Judgement) Mark {
	return Mark{Turn: j.Turn, Want: labelOf(j.Verdict), Preference: j.Verdict.Preference}
}

// Rows gives an audit row for each marked turn. With rest, the other turns follow as the judge had them.
func (r *Review) Rows(t *transcripts.Transcript, rest bool) ([]Row, error) {
	judgements, err := t.Judgements()
	if err != nil {
		return nil, err
	}
	var rows []Row
	used := 0
	for _, j := range judgements {
		mark, marked := r.On(j.Turn)
		switch {
		case marked && slices.ContainsFunc(choices(j), func(c MarkChoice) bool { return c.Mark == mark }):
			rows = append(rows, row(j, mark))
			used++
		case rest:
			rows = append(rows, row(j, recorded(j)))
		}
	}
	if used < len(r.Marks) {
		return nil, errors.New("a mark in its review fits no turn; mark that turn again, or take it out of the file")
	}
	return rows, nil
}

func row(j transcripts.Judgement, mark Mark) Row {
	if j.Search != nil {
		s := j.Search
		return Row{Kind: SearchKind, Text: s.Text, Domain: s.Domain, Arguments: s.Arguments, Opening: s.Opening, Want: mark.Want}
	}
	m := j.Message
	row := Row{Kind: AskKind, Text: m.Text, Domain: m.Domain, Aspects: m.Aspects, Focus: m.Focus, Want: mark.Want}
	for i, preference := range j.Message.Hidden {
		row.Preferences = append(row.Preferences, RowPreference{Aspect: preference.Aspect, Category: preference.Category, Text: preference.Text})
		if preference.ID == mark.Preference {
			row.Accept = []int{i}
		}
	}
	return row
}
