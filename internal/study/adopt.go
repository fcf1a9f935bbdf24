package study

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"userbench/internal/txt"
)

// firstReadme is the SHA-256 of the README.md in exports that list no files.
const firstReadme = "2025b4c44338bcb901a65ccda2d4441175707c0d4ac0208136e9faa8172fc067"

// adopt lists the files of an export whose marker has no list, as userbench 0.1 wrote them. It drafts the export again
// as of the marker's date, and takes whatever differs for an edit. A date that is too late only keeps more files.
func (x *export) adopt(ctx context.Context, s *Study, l *ledger) error {
	if x.Files != nil {
		return nil
	}
	info, err := os.Stat(x.path(markerFile))
	if err != nil {
		return txt.Explain(x.path(markerFile), err)
	}
	held, err := s.snapshot(l, info.ModTime().Add(clockSlack))
	if err == nil && !x.fits(held, l) {
		// Some archives drop or shift dates.
		held, err = s.snapshot(l, time.Time{})
	}
	if err != nil {
		return err
	}
	d, err := s.draft(ctx, l, held, true)
	if err != nil {
		return err
	}
	files := map[string]string{}
	for _, name := range d.names {
		drafted, err := d.read(name)
		if err != nil {
			return err
		}
		found, _ := txt.ReadRaw(x.path(name), storedLimit)
		if isEarlierForm(name, found, drafted) {
			drafted = found
		}
		// An export that was cut short lacks files that nobody deleted.
		if x.Complete || exists(x.path(name)) {
			files[name] = x.digest(drafted)
		}
	}
	// Those who have withdrawn since are known only from the export itself.
	folders, _ := os.ReadDir(x.path(transcriptsFolder))
	for _, folder := range folders {
		if name := folder.Name(); pseudonymShape.MatchString(name) && l.person(name) == nil && l.Withdrawn > 0 {
			held[name] = nil
		}
	}
	x.Files, x.Holds = files, held
	x.Identifying = true
	return nil
}

// clockSlack allows for the coarse clock that dates files.
const clockSlack = 20 * time.Millisecond

// fits is false of a snapshot that is empty, or that lacks a transcript which the export has.
func (x *export) fits(held snapshot, l *ledger) bool {
	for _, who := range l.People {
		files, _ := os.ReadDir(x.path(exportedName(who.Pseudonym)))
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".jsonl" && held[who.Pseudonym][file.Name()] == 0 {
				return false
			}
		}
	}
	return len(held) > 0
}

// isEarlierForm recognises an unedited file that this version would word differently.
func isEarlierForm(name string, found, drafted []byte) bool {
	switch name {
	case readmeFile:
		return fmt.Sprintf("%x", sha256.Sum256(found)) == firstReadme
	case methodsFile:
		return bytes.Equal(found, laterParagraphs.ReplaceAll(drafted, nil))
	case summaryFile:
		return gjson.ValidBytes(found) && agrees(gjson.ParseBytes(found), gjson.ParseBytes(drafted))
	}
	return false
}

// laterParagraphs are what the methods.md of 0.1 lacks.
var laterParagraphs = regexp.MustCompile(`(?m)^(` + floorsLead + `|` + aidsLead + `).*\n\n`)

// firstFields are the names in the summary.json of 0.1. One that lacks such a field was edited.
var firstFields = strings.Fields(`
	study frozen people invited declined consented finished withdrawn episodes in_progress abandoned by_script
	excluded_by_rule min_questions median_seconds per_scenario coverage with_exclusions player kind label
	conditions choice_best_reward choice_correct_reward elicitation_interval instructions max_steps
	noise_choice_number normalize_rewards one_choice_per_aspect preference_correct_reward reward_scale
	search_correct_reward search_failure_interval step_penalty suite user view wrong_choice_number
	wrong_choice_penalty errors unfinished mixed excluded duplicates repeats excluded_by_reason forfeits
	user_changed human_via_json scenarios score best_exist_rate correct_exist_rate all_best_rate weighted_score
	valid_search valid_action miss_rate vague_rate chat_rate elicited_active elicited_passive chance mean_turns
	mean_seconds score_ci score_with_failures score_with_failures_ci agent_usage user_usage without_exclusions
	damaged notes did_not_finish min_seconds min_searches practice calls input_tokens output_tokens cached_tokens
	reasoning_tokens unreported cost dropped`)

// agrees is true of JSON that is the same but for fields that were added after firstFields.
func agrees(earlier, now gjson.Result) bool {
	if !earlier.IsObject() || !now.IsObject() {
		return earlier.Raw == now.Raw
	}
	fields := earlier.Map()
	for name, value := range now.Map() {
		if field, had := fields[name]; had && !agrees(field, value) || !had && slices.Contains(firstFields, name) {
			return false
		}
		delete(fields, name)
	}
	return len(fields) == 0
}
