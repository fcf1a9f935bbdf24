package scenarios

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
)

// Export writes scenarios as one file in the published format, which Open reads back to the same game.
func Export(w io.Writer, scenarios []*Scenario) error {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	// A map would sort the ids, and put travel22-10 before travel22-2.
	file.WriteString("{\n")
	for i, scenario := range scenarios {
		if i > 0 {
			file.WriteString(",\n")
		}
		for j, value := range []any{scenario.ID, scenario.published()} {
			if j > 0 {
				file.WriteString(": ")
			}
			if err := encoder.Encode(value); err != nil {
				return err
			}
			file.Truncate(file.Len() - len("\n"))
		}
	}
	file.WriteString("\n}\n")
	_, err := file.WriteTo(w)
	return err
}

func (s *Scenario) published() map[string]any {
	var counts []int
	object := map[string]any{
		"scenario":            s.Story,
		"initial_description": s.Description,
		"dimensions":          s.Aspects(),
		"difficulty":          Tier(s.Env),
	}
	for _, part := range s.Parts {
		object[string(part.Aspect)] = part.published()
		counts = append(counts, len(part.Preferences))
	}
	object["wanted_num"] = counts
	if s.Domain != nil {
		object["domain"] = s.Domain
	}
	if s.Paper != nil {
		object["paper_messages"] = s.Paper
	}
	for key, value := range s.Extra {
		object[key] = value
	}
	return object
}

var publishedTypes = map[Label]string{Correct: "suitable", Wrong: "not-suitable", Noise: "noise"}

func (p *Part) published() map[string]any {
	preferences := [][]string{}
	for _, preference := range p.Preferences {
		preferences = append(preferences, []string{string(p.Aspect), preference.Category, preference.Text, preference.Cue, preference.Rule})
	}
	block := map[string]any{"preferences": preferences, "arguments": p.Arguments, "best_id": p.Best().ID, "best_id_thought": p.BestReason}
	groups, all := map[Label][]json.RawMessage{}, []string{}
	for _, group := range optionGroups {
		ids, options := []string{}, []json.RawMessage{}
		for _, option := range p.Options {
			if option.Label == group || option.Label == Best && group == Correct {
				ids, options = append(ids, option.ID), append(options, option.published(group))
			}
		}
		block[string(group)+"_ids"], groups[group], all = ids, options, append(all, ids...)
	}
	slices.Sort(all)
	block["options"], block["all_ids"] = groups, all
	if p.Ceiling > 0 {
		block["ceiling"] = p.Ceiling
	}
	for key, value := range p.Extra {
		block[key] = value
	}
	return block
}

func (o Option) published(group Label) json.RawMessage {
	labels, _ := json.Marshal(map[string]string{"type": publishedTypes[group], "reason": o.Reason})
	return slices.Concat(bytes.TrimSuffix(o.Fields, []byte("}")), []byte(","), labels[1:])
}
