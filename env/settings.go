package env

import (
	"fmt"
	"math"
)

// maxStepsLimit keeps a transcript within what its reader accepts.
const maxStepsLimit = 1000

// Settings are the game's rules. They carry the names that the reference code gives them.
type Settings struct {
	MaxSteps                int     `json:"max_steps" toml:"max_steps"`
	OneChoicePerAspect      bool    `json:"one_choice_per_aspect" toml:"one_choice_per_aspect"`
	SearchFailureInterval   int     `json:"search_failure_interval" toml:"search_failure_interval"`
	ElicitationInterval     int     `json:"elicitation_interval" toml:"elicitation_interval"`
	WrongChoiceNumber       int     `json:"wrong_choice_number" toml:"wrong_choice_number"`
	NoiseChoiceNumber       int     `json:"noise_choice_number" toml:"noise_choice_number"`
	SearchCorrectReward     float64 `json:"search_correct_reward" toml:"search_correct_reward"`
	PreferenceCorrectReward float64 `json:"preference_correct_reward" toml:"preference_correct_reward"`
	ChoiceBestReward        float64 `json:"choice_best_reward" toml:"choice_best_reward"`
	ChoiceCorrectReward     float64 `json:"choice_correct_reward" toml:"choice_correct_reward"`
	WrongChoicePenalty      float64 `json:"wrong_choice_penalty" toml:"wrong_choice_penalty"`
	RewardScale             float64 `json:"reward_scale" toml:"reward_scale"`
	StepPenalty             float64 `json:"step_penalty" toml:"step_penalty"`
	NormalizeRewards        bool    `json:"normalize_rewards" toml:"normalize_rewards"`
	// MaxQuestions is how many messages the traveller will hear, or 0 for no limit. The reference has no such rule.
	MaxQuestions int `json:"max_questions,omitempty" toml:"max_questions"`
	// MaxSubjects is how many of a message's subjects are judged, from its start, or 0 for all, as in the paper.
	MaxSubjects int `json:"max_subjects,omitempty" toml:"max_subjects"`
	// Conversation lets a user who can do so answer a miss or a vague question in its own words.
	Conversation bool `json:"conversation,omitempty" toml:"conversation"`
}

// DefaultSettings is the paper's main setting, but for MaxSubjects and Conversation.
func DefaultSettings() Settings {
	return Settings{
		MaxSteps:                20,
		OneChoicePerAspect:      true,
		SearchFailureInterval:   5,
		ElicitationInterval:     3,
		WrongChoiceNumber:       10,
		NoiseChoiceNumber:       5,
		SearchCorrectReward:     0.2,
		PreferenceCorrectReward: 0.2,
		ChoiceBestReward:        1,
		ChoiceCorrectReward:     0.8,
		RewardScale:             1,
		MaxSubjects:             1,
		Conversation:            true,
	}
}

// Validate names the first setting that is out of range.
func (s Settings) Validate() error {
	const countLimit, rewardLimit = 1000, 1e6
	for _, c := range []struct {
		name             string
		value, low, high float64
	}{
		{"max_steps", float64(s.MaxSteps), 1, maxStepsLimit},
		{"max_questions", float64(s.MaxQuestions), 0, maxStepsLimit},
		{"max_subjects", float64(s.MaxSubjects), 0, countLimit},
		{"search_failure_interval", float64(s.SearchFailureInterval), 0, countLimit},
		{"elicitation_interval", float64(s.ElicitationInterval), 0, countLimit},
		{"wrong_choice_number", float64(s.WrongChoiceNumber), 0, countLimit},
		{"noise_choice_number", float64(s.NoiseChoiceNumber), 0, countLimit},
		{"search_correct_reward", s.SearchCorrectReward, -rewardLimit, rewardLimit},
		{"preference_correct_reward", s.PreferenceCorrectReward, -rewardLimit, rewardLimit},
		{"choice_best_reward", s.ChoiceBestReward, -rewardLimit, rewardLimit},
		{"choice_correct_reward", s.ChoiceCorrectReward, -rewardLimit, rewardLimit},
		{"wrong_choice_penalty", s.WrongChoicePenalty, 0, rewardLimit},
		{"reward_scale", s.RewardScale, 0, rewardLimit},
		{"step_penalty", s.StepPenalty, 0, rewardLimit},
	} {
		if math.IsNaN(c.value) || c.value < c.low || c.value > c.high {
			return fmt.Errorf("%s is %v; set it between %.0f and %.0f", c.name, c.value, c.low, c.high)
		}
	}
	return nil
}

func (s Settings) reward(outcome Outcome) float64 {
	var base float64
	switch outcome {
	case Finished:
		return 0
	case Results:
		base = s.SearchCorrectReward
	case Hit:
		base = s.PreferenceCorrectReward
	case Best:
		base = s.ChoiceBestReward
	case Correct:
		base = s.ChoiceCorrectReward
	case Wrong:
		base = -s.WrongChoicePenalty
	}
	// Rounding gives 0.15 for 0.2 - 0.05 on every processor, fused multiply or not.
	reward := math.Round((base*s.RewardScale-s.StepPenalty)*1e12) / 1e12
	if s.NormalizeRewards {
		reward = min(max(reward, 0), 1)
	}
	if reward == 0 {
		return 0 // never -0
	}
	return reward
}
