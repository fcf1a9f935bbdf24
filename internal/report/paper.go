package report

// Paper holds published figures. They are never compared with a report's own.
type Paper struct {
	Source  string     `json:"source"`
	Caution string     `json:"caution"`
	Models  []PaperRow `json:"models"`
}

// PaperRow is one model's figures in single choice, and its score in multi choice.
type PaperRow struct {
	Model            string  `json:"model"`
	Score            float64 `json:"score"`
	BestExist        float64 `json:"best_exist_rate"`
	CorrectExist     float64 `json:"correct_exist_rate"`
	ValidSearch      float64 `json:"valid_search"`
	ValidAction      float64 `json:"valid_action"`
	ElicitedActive   float64 `json:"elicited_active"`
	ElicitedPassive  float64 `json:"elicited_passive"`
	MultiChoiceScore float64 `json:"multi_choice_score"`
}

var paper = Paper{
	Source:  "Qian et al., UserBench, arXiv 2507.22034v1",
	Caution: "measured under other conditions: the authors' code and 471 test scenarios, gpt-4o as the traveller, one run",
	Models: []PaperRow{
		{"GPT-4o", .329, .204, .361, .8248, .2782, .2406, .0326, .710},
		{"Gemini-2.5-Pro", .317, .245, .328, .7740, .2926, .2385, .0585, .673},
		{"Claude-4-Sonnet", .307, .260, .318, .7428, .2426, .2631, .0794, .612},
		{"Deepseek-V3", .210, .148, .218, .6122, .2362, .1890, .1292, .391},
		{"Qwen3-14B", .209, .157, .197, .7056, .3371, .1595, .1412, .258},
		{"Llama-3.3-70B", .198, .120, .209, .6051, .1129, .1305, .1020, .372},
	},
}

// paperScenarios is the size of the test split, which the paper played once.
const paperScenarios = 471

// groups puts the figures in the shape that the main table reads. A nil Paper has none.
func (p *Paper) groups() (groups []*Group) {
	if p == nil {
		return nil
	}
	for _, m := range p.Models {
		groups = append(groups, &Group{Label: m.Model, Counts: Counts{Episodes: paperScenarios}, Metrics: Metrics{
			Score: &m.Score, BestExist: &m.BestExist, CorrectExist: &m.CorrectExist,
			ValidSearch: &m.ValidSearch, ValidAction: &m.ValidAction,
			ElicitedActive: &m.ElicitedActive, ElicitedPassive: &m.ElicitedPassive,
		}})
	}
	return groups
}
