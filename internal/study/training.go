package study

import (
	"path/filepath"

	"userbench/internal/report"
)

// TrainingNotice ends the consent of a study that allows training. People have agreed to these words,
// so another wording needs another key.
const TrainingNotice = "What you type and choose in these conversations may also be used to train AI models, " +
	"and erasing your records cannot undo training that has already been done."

// consent is all that a person agrees to, in every front end.
func (s Settings) consent() string {
	if s.People.AllowTraining {
		return s.Text.Consent + "\n\n" + TrainingNotice
	}
	return s.Text.Consent
}

// allowsTraining reads the design, which is what people were shown, whatever has become of study.toml.
func (p *plan) allowsTraining() bool { return frozenOr(p.Design, "people.allow_training", false) }

// Refusal says why a participant's episode may not train a model.
type Refusal string

// Each reads after a count of episodes.
const (
	NotAgreed Refusal = "from a study whose consent does not allow training (people.allow_training, set before anyone consents)"
	Strayed   Refusal = "from a study, but outside its folder and its exports, where consent cannot be checked"
	Gone      Refusal = "by someone who has withdrawn from their study"
)

// ForTraining drops the participants' episodes that may not train a model, and counts them.
// A transcript cannot vouch for itself, since a copy would outlive a withdrawal.
func ForTraining(episodes []report.Episode) (allowed []report.Episode, refused map[Refusal]int, err error) {
	known, ledgers := homes{}, map[string]*ledger{}
	homeOf := make([]home, len(episodes))
	for i, e := range episodes {
		if studyOf(e) == "" {
			continue
		}
		if homeOf[i], err = known.of(filepath.Dir(resolved(e.Path))); err != nil {
			return nil, nil, err
		}
	}
	// A study's own books know of withdrawals that an export kept elsewhere does not.
	for folder, h := range known {
		if folder == h.folder && h.screen != nil && h.allowsTraining {
			if ledgers[folder], err = (&Study{Dir: folder}).read(); err != nil {
				return nil, nil, err
			}
		}
	}
	isGone := func(h home, pseudonym string) bool {
		for folder, l := range ledgers {
			if known[folder].id == h.id && l.person(pseudonym) == nil {
				return true
			}
		}
		_, held := h.holds[pseudonym]
		return h.screen == nil && !held
	}
	refused = map[Refusal]int{}
	for i, e := range episodes {
		switch h := homeOf[i]; {
		case studyOf(e) == "":
			allowed = append(allowed, e)
		case h.id != studyOf(e):
			refused[Strayed]++
		case !h.allowsTraining:
			refused[NotAgreed]++
		case isGone(h, e.Player.Name):
			refused[Gone]++
		default:
			allowed = append(allowed, e)
		}
	}
	return allowed, refused, nil
}
