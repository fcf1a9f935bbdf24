package domain

import (
	"fmt"
	"regexp"
	"strings"
)

// cuePrefix is how many of a cue's first bytes index it.
const cuePrefix = 16

type filledCue struct {
	text string
	want *Want
}

func (d *Domain) eachCue(visit func(filledCue)) {
	for _, p := range d.Preferences {
		for _, want := range p.Wants {
			for _, template := range want.CueTemplates() {
				visit(filledCue{want.Fill(template), want})
			}
		}
	}
}

func (d *Domain) indexCues() map[string][]filledCue {
	index := map[string][]filledCue{}
	d.eachCue(func(cue filledCue) { index[cue.text[:cuePrefix]] = append(index[cue.text[:cuePrefix]], cue) })
	return index
}

// ReadCue finds the want whose cue a reply contains word for word, or returns nil.
// If there are several, the longest cue wins.
func (d *Domain) ReadCue(reply string) *Want {
	index := d.cueIndex()
	var best filledCue
	for start := 0; start+max(cuePrefix, len(best.text)) <= len(reply); start++ {
		for _, cue := range index[reply[start:start+cuePrefix]] {
			if len(cue.text) > len(best.text) && strings.HasPrefix(reply[start:], cue.text) {
				best = cue
			}
		}
	}
	return best.want
}

func (d *Domain) checkCuesDiffer() error {
	var err error
	owners := map[string]*Want{}
	d.eachCue(func(cue filledCue) {
		if owner := owners[cue.text]; owner != nil && owner != cue.want && err == nil {
			err = cue.want.Fault(fmt.Errorf("the cue %q also stands for %s; reword it", cue.text, strings.TrimSpace(owner.Key+" "+owner.Value)))
		}
		owners[cue.text] = cue.want
	})
	return err
}

var (
	statedRange = regexp.MustCompile(`^\D*?(?:between (\d+) and (\d+)|(\d+) ?(?:to|-|–) ?(\d+))\D*$`)
	hedge       = regexp.MustCompile(`(?i)n['’]t\b|\b(no|not|never|but|than|except|unlike|instead|avoid\w*|tired|dislike\w*|hate\w*|bad|over|or|stars?)\b`)
)

// Interpret works out the value that a cue carries, whoever wrote it. It returns nil unless the
// cue is the domain's own, or states one range or one known name with no word that could turn its sense.
func (d *Domain) Interpret(p *Preference, cue string) *Want {
	if want := d.ReadCue(cue); want != nil && want.Preference == p {
		return want
	}
	switch {
	case len(p.Values) == 0:
		return p.Wants[0]
	case hedge.MatchString(cue):
		return nil
	case p.Check.IsNumber():
		scale := p.Check.field.valid
		ends := statedRange.FindStringSubmatch(cue)
		if ends == nil || len(scale) != 1 || p.Check.Meets != "{value}" {
			return nil
		}
		// A range in the lower half of the scale may be on another, such as stars.
		want, err := p.want(ends[1] + ends[3] + ".." + ends[2] + ends[4])
		if err != nil || want.meets[0].high <= scale[0].high/2 || want.meets[0].high > scale[0].high {
			return nil
		}
		return want
	}
	named := p.Check.names.mentioned(cue)
	for _, want := range p.Wants {
		// The exact spelling tells the firm Budget from a tight budget.
		if want.Target == named && strings.Index(cue, named) > 0 {
			return want
		}
	}
	return nil
}
