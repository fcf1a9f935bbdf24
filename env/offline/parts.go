package offline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
	"userbench/scenarios"
)

// parts is what both judges know of a domain's parts.
type parts struct {
	domain  *domain.Domain
	all     []scenarios.Aspect
	letters map[scenarios.Aspect]string
	needs   map[scenarios.Aspect]need
}

// partNames are the phrases that name some parts, or only suggest them. Of holds their id letters.
type partNames struct{ Of, Name, Suggest string }

func newParts(d *domain.Domain) *parts {
	p := &parts{domain: d, letters: map[scenarios.Aspect]string{}, needs: map[scenarios.Aspect]need{}}
	for _, part := range d.Terms.Parts {
		aspect := scenarios.Aspect(part.Name)
		p.all = append(p.all, aspect)
		p.letters[aspect], p.needs[aspect] = part.Letter, needOf(&part)
	}
	return p
}

// holds reports whether a string of id letters, such as "HA", includes an aspect.
func (p *parts) holds(letters string, aspect scenarios.Aspect) bool {
	letter := p.letters[aspect]
	return letter != "" && strings.Contains(letters, letter)
}

func (p *parts) among(aspects []scenarios.Aspect, letters string) []scenarios.Aspect {
	var kept []scenarios.Aspect
	for _, aspect := range aspects {
		if p.holds(letters, aspect) {
			kept = append(kept, aspect)
		}
	}
	return kept
}

func (p *parts) checkLetters(letters string) error {
	known := strings.Join(slices.Sorted(maps.Values(p.letters)), "")
	if strings.Trim(letters, known) != "" {
		return fmt.Errorf("%.40q holds a letter that no part has; use some of %q", letters, known)
	}
	return nil
}

func (p *parts) checkNames(written []partNames) (err error) {
	for _, names := range written {
		err = cmp.Or(err, p.checkLetters(names.Of))
	}
	return err
}

func isNamed(part *domain.Part, written []partNames) bool {
	return slices.ContainsFunc(written, func(n partNames) bool { return n.Of == part.Letter && n.Name != "" })
}

func (p *parts) lacksNames(written []partNames) bool {
	return slices.ContainsFunc(p.domain.Parts, func(part *domain.Part) bool { return !isNamed(part, written) })
}

// names gives what domain.toml adds to the names that were written by hand.
// A part's other words only suggest it, since "space" may also be that on a disk.
func (p *parts) names(written []partNames) []partNames {
	var all []partNames
	suggests := map[string]string{}
	for _, part := range p.domain.Parts {
		others := literals(part.Words)
		if name := literal(part.Name); !isNamed(part, written) {
			all = append(all, partNames{Of: part.Letter, Name: strings.Join(withSingular(name), ",")})
			others = append(others, name[strings.LastIndex(name, " ")+1:])
		}
		for _, other := range others {
			for _, phrase := range withSingular(other) {
				if !p.isName(phrase) && !strings.Contains(suggests[phrase], part.Letter) {
					suggests[phrase] += part.Letter
				}
			}
		}
	}
	for _, phrase := range slices.Sorted(maps.Keys(suggests)) {
		all = append(all, partNames{Of: suggests[phrase], Suggest: phrase})
	}
	return all
}

func (p *parts) isName(phrase string) bool {
	return slices.ContainsFunc(p.domain.Parts, func(part *domain.Part) bool {
		return slices.Contains(withSingular(literal(part.Name)), phrase)
	})
}

// ownWords lists the words for the parts and the whole job, which give a question no subject.
func (p *parts) ownWords() string {
	all := strings.Fields(literal(p.domain.Terms.Task) + " " + literal(p.domain.Terms.User))
	for _, part := range p.domain.Parts {
		all = append(all, strings.Fields(literal(part.Name))...)
		all = append(all, literals(part.Words)...)
	}
	return strings.Join(all, ",")
}

// classes joins the word classes, and fills in @letter and @aspect unless the domain has written them.
func (p *parts) classes(english, own map[string]string) map[string]string {
	var letters, names []string
	for _, part := range p.domain.Parts {
		letters = append(letters, strings.ToLower(part.Letter))
		names = append(names, strings.ReplaceAll(literal(part.Name), " ", "-"))
	}
	all := joined(english, own, " ")
	all["letter"] = cmp.Or(all["letter"], strings.Join(letters, " "))
	all["aspect"] = cmp.Or(all["aspect"], strings.Join(names, " "))
	return all
}

// literal turns any text into a phrase that matches just its words, or its first few.
func literal(text string) string {
	const longest = 8
	var kept []string
	for _, token := range words.Split(strings.NewReplacer("&", " and ", "%", " percent ").Replace(text)) {
		if words.IsPlain(token.Text) && len(kept) < longest {
			kept = append(kept, token.Text)
		}
	}
	return strings.Join(kept, " ")
}

// literals reads a list that is separated by commas.
func literals(list string) []string {
	var all []string
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		if phrase := literal(text); phrase != "" {
			all = append(all, phrase)
		}
	}
	return all
}

// withSingular adds "port" to "ports", since a phrase of one word requires the ending that it spells out.
func withSingular(phrase string) []string {
	for _, ending := range [][2]string{{"ies", "y"}, {"ves", "f"}, {"s", ""}, {"es", ""}} {
		stem, plural := strings.CutSuffix(phrase, ending[0])
		if plural && len(stem) > 2 && !strings.HasSuffix(phrase, "ss") && words.IsEnglish(stem+ending[1]) {
			return []string{phrase, stem + ending[1]}
		}
	}
	return []string{phrase}
}
