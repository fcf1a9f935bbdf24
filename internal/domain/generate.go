package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"userbench/internal/seeded"
)

// Generator makes a domain's scenarios. It is safe for concurrent use.
//
// It draws the listing first and the traveller second. Nothing that a player sees before asking depends on the
// preferences, so a listing's highest expected score is exactly the best that anyone can do without asking.
// Every draw is an integer from a seeded stream, so the result is the same on every platform.
type Generator struct {
	domain *Domain
	routes []route
	// hours is the nonstop time between every two places, in a domain with legs.
	hours [][]int
}

// Draft is one generated scenario.
type Draft struct {
	Description string
	Parts       []DraftPart
}

// DraftPart is one part of a Draft.
type DraftPart struct {
	Name      string
	Arguments map[string]string
	Wants     []*Want
	// Cues has one for each want.
	Cues []string
	// Correct starts with the best option.
	Correct, Wrong, Noise []Listed
	BestReason            string
	// Ceiling is the highest expected score of any option, to a player who has not asked.
	Ceiling float64
}

// Listed is a search result, with the reason for its label.
type Listed struct {
	ID     string
	Fields json.RawMessage
	Reason string
}

// ErrTooFewSubjects marks a part whose listings cannot be made to hide the answer.
var ErrTooFewSubjects = errors.New("it has too few subjects to keep a guess under the ceiling")

// NewGenerator refuses the user's preferences for which no listing can be made.
func NewGenerator(d *Domain) (*Generator, error) {
	g := &Generator{domain: d}
	if err := g.findRoutes(); err != nil {
		return nil, err
	}
	var faults []error
	for _, p := range keep(d.Preferences, func(p *Preference) bool { return p.Custom }) {
		if want := find(p.Wants, func(want *Want) bool { return !g.canList(want) }); want != nil {
			faults = append(faults, p.Fault(fmt.Errorf("no listing can have options that meet %q and options that break it; "+
				"check for something that some of the field's values have and others lack", want.RuleText())))
		}
	}
	return g, errors.Join(faults...)
}

func (g *Generator) canList(want *Want) bool {
	const trials = 300
	r := seeded.New("trial", want.Key, want.Value)
	part := g.domain.Part(want.Aspect)
	own := find(part.facets, func(f *facet) bool { return slices.Contains(f.preferences, want.Preference) })
	for range trials {
		s := &setting{Generator: g, r: r, route: seeded.Pick(r, g.routes), part: part, days: g.domain.Days[0], count: 3}
		if !s.suits(want) {
			continue
		}
		l := s.newListing()
		for _, f := range keep(part.facets, func(f *facet) bool { return f.always && f != own }) {
			l.vary(f, nil)
		}
		l.vary(own, want)
		if slices.ContainsFunc(l.candidates, func(c candidate) bool { return c.Want == want }) {
			return true
		}
	}
	return false
}

// setting is what the options of one part have in common.
type setting struct {
	*Generator
	r     *rand.Rand
	route route
	part  *Part
	days  int
	// count is how many preferences the traveller will have for the part. It is no secret.
	count int
	// rivals could be drawn for an earlier part. To rule out only what clashes with those that were drawn
	// would let this listing tell on them.
	rivals []*Preference
}

func (s *setting) place() *Place { return &s.domain.Places[s.route.to] }

// Draft makes the scenario that belongs to a seed, with a part for each count of preferences.
// test chooses the cues of the test split.
func (g *Generator) Draft(seed string, counts []int, test bool) (*Draft, error) {
	r := seeded.New(seed)
	picked := r.Perm(len(g.domain.Parts))[:len(counts)]
	slices.Sort(picked)
	parts := each(picked, func(i int) *Part { return g.domain.Parts[i] })
	counts = slices.Clone(counts)
	seeded.Shuffle(r, counts)
	way := seeded.Pick(r, g.routes)
	stays := g.planStays(r, parts)
	facts := g.factsOf(r, way)

	draft := &Draft{}
	var rivals []*Preference
	var needs []string
	for i, part := range parts {
		s := &setting{
			Generator: g, r: seeded.New(seed, part.Name), route: way, part: part,
			days: stays[i].days, count: counts[i], rivals: rivals,
		}
		l, crowd, err := s.balancedListing()
		if err != nil {
			return nil, err
		}
		for _, c := range l.candidates {
			rivals = append(rivals, c.Preference)
		}
		made := l.label(crowd, seeded.New(seed, part.Name, "traveller"), test)
		made.Arguments = stays[i].arguments(part, facts)
		draft.Parts = append(draft.Parts, made)
		needs = append(needs, Fill(part.Need, func(name string) string { return made.Arguments[name] }))
	}
	last := len(needs) - 1
	draft.Description = Fill(seeded.Pick(r, g.domain.Openings), func(name string) string {
		if name == "needs" {
			return strings.Join(needs[:last], ", ") + ", and " + needs[last]
		}
		return facts(name)
	})
	return draft, nil
}

// Try reports whether a part can be listed for a traveller with this many preferences, in each of some trials.
func (g *Generator) Try(part *Part, count, trials int) error {
	r := seeded.New("trial", part.Name, count)
	for range trials {
		s := &setting{Generator: g, r: r, route: seeded.Pick(r, g.routes), part: part, days: g.domain.Days[0], count: count}
		if _, _, err := s.balancedListing(); err != nil {
			return err
		}
	}
	return nil
}

// factsOf gives the scenario's places, and one word from each list that is asked for.
func (g *Generator) factsOf(r *rand.Rand, way route) func(name string) string {
	to := g.domain.Places[way.to].Name
	drawn := map[string]string{"city": to, "destination": to, "origin": g.domain.Places[way.from].Name}
	return func(name string) string {
		if drawn[name] == "" {
			drawn[name] = seeded.Pick(r, g.domain.Lists[name])
		}
		return drawn[name]
	}
}

func between(r *rand.Rand, low, high int) int { return low + r.IntN(high-low+1) }

// stay is when a part is needed. Its first day is counted from January 1st of a common year.
type stay struct{ first, days int }

func (g *Generator) planStays(r *rand.Rand, parts []*Part) []stay {
	fewest, most := g.domain.Days[0], g.domain.Days[1]
	whole := stay{first: r.IntN(350), days: between(r, fewest, most)}
	stays := make([]stay, len(parts))
	taken := map[string]int{}
	for i, part := range parts {
		if part.Shares != "" && len(keep(parts, func(other *Part) bool { return other.Shares == part.Shares })) > 1 {
			stays[i] = stay{first: whole.first + taken[part.Shares], days: between(r, max(2, fewest-1), max(2, (fewest+most)/2))}
			taken[part.Shares] += stays[i].days
			whole.days = taken[part.Shares]
		}
	}
	for i, part := range parts {
		switch {
		case stays[i].days > 0:
		case !strings.Contains(part.Need, "{date}"):
			stays[i] = whole
		case part.First:
			stays[i] = stay{first: whole.first, days: 1}
		default:
			stays[i] = stay{first: whole.first + between(r, 1, whole.days-1), days: 1}
		}
	}
	return stays
}

func (s stay) arguments(part *Part, facts func(string) string) map[string]string {
	arguments := map[string]string{}
	for _, name := range placeholdersIn(part.Need) {
		switch name {
		case "date", "date_start":
			arguments[name] = date(s.first)
		case "date_end":
			arguments[name] = date(s.first + s.days)
		default:
			arguments[name] = facts(name)
		}
	}
	return arguments
}

func date(dayOfYear int) string {
	_, month, day := time.Date(2001, time.January, 1+dayOfYear, 0, 0, 0, 0, time.UTC).Date()
	suffix := "th"
	if day%10 >= 1 && day%10 <= 3 && day/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[day%10-1]
	}
	return fmt.Sprintf("%s %d%s", month, day, suffix)
}
