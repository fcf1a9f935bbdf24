package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"userbench/internal/domain"
)

// builtinVersion must change with any change to what a built-in id generates.
const builtinVersion = "builtin-1"

// The sizes of the splits for a shape that the paper lacks.
const otherTestSize, otherTrainSize = 50, 250

// Builtin returns the generated suite. Any paths are catalogue files, or folders of them,
// whose preferences join the built-in ones; the result is then a different suite, with its own name.
func Builtin(catalogPaths ...string) (*Suite, error) {
	if len(catalogPaths) == 0 {
		return &Suite{source: &builtinSource{name: builtinVersion, generator: plainGenerator}}, nil
	}
	c, err := domain.Load(catalogPaths...)
	if err != nil {
		return nil, err
	}
	generator, err := domain.NewGenerator(c)
	if err != nil {
		return nil, err
	}
	ready := func() (*domain.Generator, error) { return generator, nil }
	return &Suite{source: &builtinSource{name: builtinVersion + "+" + c.Hash, generator: ready}}, nil
}

var plainGenerator = sync.OnceValues(func() (*domain.Generator, error) {
	c, err := domain.Load()
	if err != nil {
		return nil, err
	}
	return domain.NewGenerator(c)
})

type builtinSource struct {
	name      string
	generator func() (*domain.Generator, error)
}

func (*builtinSource) envs() ([]string, error) {
	names := make([]string, len(paperEnvs))
	for i, env := range paperEnvs {
		names[i] = env.name
	}
	return names, nil
}

func (*builtinSource) list(env, split string) ([]Entry, error) {
	if _, err := builtinShape(env); err != nil {
		return nil, err
	}
	sizes := builtinSizes(env)
	var entries []Entry
	for number := 1; number <= sizes.test+sizes.train; number++ {
		entry := Entry{ID: env + "-" + strconv.Itoa(number), Env: env, Split: sizes.splitAt(number)}
		if split == "all" || split == entry.Split {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func builtinSizes(env string) paperEnv {
	if i := slices.IndexFunc(paperEnvs, func(known paperEnv) bool { return known.name == env }); i >= 0 {
		return paperEnvs[i]
	}
	return paperEnv{test: otherTestSize, train: otherTrainSize}
}

func (e paperEnv) splitAt(number int) string {
	switch {
	case number <= e.test:
		return "test"
	case number <= e.test+e.train:
		return "train"
	}
	return ""
}

func (*builtinSource) splitOf(s *Scenario) (string, error) { return s.KnownSplit(), nil }

// KnownSplit is Split, or for a built-in scenario that was stored without one, the split that its id tells.
func (s *Scenario) KnownSplit() string {
	suite, _, _ := strings.Cut(s.Suite, "+")
	if s.Split != "" || suite != builtinVersion {
		return s.Split
	}
	number, err := strconv.Atoi(strings.TrimPrefix(s.ID, s.Env+"-"))
	if err != nil {
		return ""
	}
	return builtinSizes(s.Env).splitAt(number)
}

var (
	builtinEnvPattern = regexp.MustCompile(`^travel[2-4]{2,4}$`)
	builtinIDPattern  = regexp.MustCompile(`^(travel[0-9]+)-0*([1-9][0-9]*)$`)
)

// builtinShape reads an env's preference counts.
func builtinShape(env string) ([]int, error) {
	if !builtinEnvPattern.MatchString(env) {
		return nil, fmt.Errorf("the built-in suite has no env %s; an env has 2 to 4 digits, each from 2 to 4, from travel22 to travel4444", env)
	}
	var counts []int
	for _, digit := range strings.TrimPrefix(env, "travel") {
		counts = append(counts, int(digit-'0'))
	}
	if sorted := envName(counts); sorted != env {
		return nil, fmt.Errorf("the built-in suite has no env %s; its digits go in rising order, so use %s", env, sorted)
	}
	return counts, nil
}

func (b *builtinSource) load(id string) (*Scenario, error) {
	match := builtinIDPattern.FindStringSubmatch(strings.ToLower(id))
	if match == nil {
		return nil, fmt.Errorf("there is no built-in scenario %q; ids are an env and a number from 1, like travel33-17, and a published id needs --data", id)
	}
	env := match[1]
	counts, err := builtinShape(env)
	if err != nil {
		return nil, err
	}
	generator, err := b.generator()
	if err != nil {
		return nil, err
	}
	id = env + "-" + match[2]
	trip, err := generator.Trip(b.name+" "+id, counts)
	if err != nil {
		return nil, fmt.Errorf("scenario %s: %w", id, err)
	}
	s := &Scenario{ID: id, Suite: b.name, Env: env, Description: trip.Description}
	story := []string{trip.Description}
	for _, part := range trip.Parts {
		s.Parts = append(s.Parts, builtinPart(part, len(story)))
		story = append(story, part.Cues...)
	}
	s.Story = strings.Join(story, " ")
	return s, nil
}

func builtinPart(made domain.Part, firstPreference int) Part {
	part := Part{Aspect: Aspect(made.Aspect), Arguments: made.Arguments, BestReason: made.BestReason}
	for i, want := range made.Wants {
		part.Preferences = append(part.Preferences, Preference{
			ID: "P" + strconv.Itoa(firstPreference+i), Aspect: part.Aspect,
			Category: want.Category, Text: want.Text, Cue: made.Cues[i], Rule: want.RuleText(),
		})
	}
	add := func(label Label, options []domain.Listed) {
		for _, option := range options {
			part.Options = append(part.Options, Option{ID: option.ID, Fields: option.Fields, Label: label, Reason: option.Reason})
		}
	}
	add(Best, made.Correct[:1])
	add(Correct, made.Correct[1:])
	add(Wrong, made.Wrong)
	add(Noise, made.Noise)
	return part
}
