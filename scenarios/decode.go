package scenarios

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"userbench/internal/domain"

	"github.com/tidwall/gjson"
)

// Suites of scenarios that come from a file.
const (
	publishedSuite = "published"
	customSuite    = "custom"
)

// members is a JSON object whose keys are matched in any letter case. What is never taken is kept as extra.
type members map[string]gjson.Result

func membersOf(object gjson.Result) members {
	m := members{}
	if object.IsObject() {
		for key, value := range object.ForEach {
			m[strings.ToLower(strings.TrimSpace(key.Str))] = value
		}
	}
	return m
}

func (m members) take(key string) gjson.Result {
	value := m[key]
	delete(m, key)
	return value
}

func (m members) rest() map[string]json.RawMessage {
	if len(m) == 0 {
		return nil
	}
	extra := map[string]json.RawMessage{}
	for key, value := range m {
		extra[key] = compact(value.Raw)
	}
	return extra
}

func compact(validJSON string) json.RawMessage {
	var out bytes.Buffer
	_ = json.Compact(&out, []byte(validJSON))
	return out.Bytes()
}

// decodeScenario reads valid JSON in the published format.
func decodeScenario(id string, body []byte) (*Scenario, error) {
	top := membersOf(gjson.ParseBytes(body))
	s := &Scenario{
		ID:          id,
		Suite:       publishedSuite,
		Env:         envOfPublishedID(id),
		Description: top.take("initial_description").String(),
		Story:       top.take("scenario").String(),
	}
	if paper := top.take("paper_messages"); paper.IsObject() {
		if err := json.Unmarshal([]byte(paper.Raw), &s.Paper); err != nil {
			return nil, fmt.Errorf("scenario %q: paper_messages must hold only text: %w", id, err)
		}
	}
	if terms := top.take("domain"); terms.IsObject() {
		if err := json.Unmarshal([]byte(terms.Raw), &s.Domain); err != nil {
			return nil, fmt.Errorf("scenario %q: domain is damaged (%w); export it again", id, err)
		}
	}
	var counts []int
	numbered := 0
	for _, dimension := range top.take("dimensions").Array() {
		aspect := Aspect(strings.ToLower(strings.TrimSpace(dimension.String())))
		part := Part{Aspect: aspect}
		// Validate names an unknown or repeated aspect.
		if s.Terms().Part(string(aspect)) != nil && s.Part(aspect) == nil {
			if err := part.decode(top.take(string(aspect)), numbered); err != nil {
				return nil, fmt.Errorf("scenario %q: %s: %w", id, aspect, err)
			}
		}
		s.Parts, counts = append(s.Parts, part), append(counts, len(part.Preferences))
		numbered += len(part.Preferences)
	}
	if s.Env == "" {
		s.Suite, s.Env = customSuite, envName(s.Terms().Name, counts)
	}
	s.Extra = top.rest()
	return s, s.Validate()
}

func (p *Part) decode(object gjson.Result, numbered int) error {
	if !object.IsObject() {
		return errors.New("it is in dimensions but has no block; add one, with preferences, arguments, best_id and options")
	}
	block := membersOf(object)
	for i, row := range block.take("preferences").Array() {
		p.Preferences = append(p.Preferences, Preference{
			ID:       "P" + strconv.Itoa(numbered+i+1),
			Aspect:   p.Aspect,
			Category: row.Get("1").String(),
			Text:     row.Get("2").String(),
			Cue:      row.Get("3").String(),
			Rule:     row.Get("4").String(),
		})
	}
	p.Arguments = map[string]string{}
	for name, value := range membersOf(block.take("arguments")) {
		p.Arguments[name] = value.String()
	}
	if len(p.Arguments) == 0 {
		return errors.New("arguments is missing; give the place and dates that a search must state")
	}
	p.BestReason = block.take("best_id_thought").String()
	p.Ceiling = block.take("ceiling").Float()
	if err := p.decodeOptions(block); err != nil {
		return err
	}
	p.Extra = block.rest()
	return nil
}

var optionGroups = []Label{Correct, Wrong, Noise}

// decodeOptions labels by best_id and correct_ids first, since the reference scores by those.
func (p *Part) decodeOptions(block members) error {
	best, listed := upperID(block.take("best_id")), block.take("correct_ids")
	correct := map[string]bool{}
	for _, id := range listed.Array() {
		correct[upperID(id)] = true
	}
	for _, derived := range []string{"wrong_ids", "noise_ids", "all_ids"} {
		block.take(derived)
	}
	groups := membersOf(block.take("options"))
	for _, group := range optionGroups {
		for i, object := range groups[string(group)].Array() {
			option := decodeOption(object)
			switch {
			case option.ID == "":
				return fmt.Errorf("%s option %d has no id; make it an object with an id", group, i+1)
			case option.ID == best:
				option.Label = Best
			case correct[option.ID]:
				option.Label = Correct
			case group == Correct && listed.IsArray():
				option.Label = Wrong
			default:
				option.Label = group
			}
			p.Options = append(p.Options, option)
		}
	}
	return nil
}

// decodeOption moves type and reason, which give the answer away, out of the visible fields.
func decodeOption(object gjson.Result) Option {
	var option Option
	var visible []string
	for key, value := range object.ForEach {
		switch strings.ToLower(strings.TrimSpace(key.Str)) {
		case "type":
		case "reason":
			option.Reason = value.String()
		case "id":
			option.ID = upperID(value)
			id, _ := json.Marshal(option.ID)
			visible = append(visible, `"id":`+string(id))
		default:
			visible = append(visible, key.Raw+":"+value.Raw)
		}
	}
	option.Fields = compact("{" + strings.Join(visible, ",") + "}")
	return option
}

func upperID(value gjson.Result) string { return strings.ToUpper(strings.TrimSpace(value.String())) }

var publishedIDPart = regexp.MustCompile(`^[a-z_]+:([0-9])-[0-9]+$`)

// envOfPublishedID reads an id such as "flight:2-95|apartment:2-110". It returns "" for any other kind.
func envOfPublishedID(id string) string {
	var counts []int
	for part := range strings.SplitSeq(id, "|") {
		match := publishedIDPart.FindStringSubmatch(part)
		if match == nil {
			return ""
		}
		counts = append(counts, int(match[1][0]-'0'))
	}
	return envName(domain.Default, counts)
}
