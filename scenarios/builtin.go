package scenarios

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/domain"
)

// builtinVersion must change with any change to what a built-in id generates.
const builtinVersion = "builtin-2"

// The sizes of the splits for a shape that the paper lacks.
const otherTestSize, otherTrainSize = 50, 250

// Recipe says what to generate scenarios from. The zero value is the public suite of the default domain.
type Recipe struct {
	// Domain is a shipped domain's name, or a folder.
	Domain string
	// Catalog has files, or folders of them, whose preferences join the domain's.
	Catalog []string
	// Secret makes the suite one whose answers nobody else can compute.
	Secret string
}

// Builtin returns the public generated suite. Any paths are a Recipe's Catalog.
func Builtin(catalogPaths ...string) (*Suite, error) { return Generate(Recipe{Catalog: catalogPaths}) }

// Generate returns a recipe's suite. Recipes that give different scenarios give suites of different names.
func Generate(recipe Recipe) (*Suite, error) {
	d, err := domain.Open(recipe.Domain, recipe.Catalog...)
	if err != nil {
		return nil, err
	}
	b := &builtinSource{name: builtinVersion, domain: d}
	if b.generator, err = domain.NewGenerator(d); err != nil {
		return nil, err
	}
	if d.Name != domain.Default {
		b.name += "/" + d.Name
	}
	if d.Hash != "" {
		b.name += "+" + d.Hash
	}
	b.seed = b.name
	if recipe.Secret != "" {
		// The name is published, so a slow hash makes a weak secret dearer to guess from it.
		const rounds = 100_000
		key, err := pbkdf2.Key(sha256.New, recipe.Secret, []byte(b.name), rounds, sha256.Size)
		if err != nil {
			return nil, err
		}
		b.seed = string(key)
		b.name += fmt.Sprintf("/private-%.6x", sha256.Sum256(key))
	}
	return &Suite{source: b}, nil
}

type builtinSource struct {
	name string
	// seed starts every random stream. It is the name, unless the suite is private.
	seed      string
	domain    *domain.Domain
	generator *domain.Generator
}

// envs are the paper's shapes, less those with more parts than the domain has.
func (b *builtinSource) envs() ([]string, error) {
	var names []string
	for _, env := range paperEnvs {
		if len(env.shape) <= len(b.domain.Parts) {
			names = append(names, b.domain.Name+env.shape)
		}
	}
	return names, nil
}

func (b *builtinSource) list(env, split string) ([]Entry, error) {
	if _, err := b.counts(env); err != nil {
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
	if known, found := paperEnvOf(env); found {
		return known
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

// KnownSplit is Split, or for a generated scenario that was stored without one, the split that its id tells.
func (s *Scenario) KnownSplit() string {
	if s.Split != "" || !strings.HasPrefix(s.Suite, "builtin-") {
		return s.Split
	}
	number, err := strconv.Atoi(strings.TrimPrefix(s.ID, s.Env+"-"))
	if err != nil {
		return ""
	}
	return builtinSizes(s.Env).splitAt(number)
}

var (
	builtinShape     = regexp.MustCompile(`^[2-4]{2,4}$`)
	builtinIDPattern = regexp.MustCompile(`^([a-z_]+[0-9]+)-0*([1-9][0-9]*)$`)
)

// counts reads an env's numbers of preferences.
func (b *builtinSource) counts(env string) ([]int, error) {
	name, most := b.domain.Name, min(4, len(b.domain.Parts))
	shape, own := strings.CutPrefix(env, name)
	if !own || !builtinShape.MatchString(shape) || len(shape) > most {
		return nil, fmt.Errorf("the built-in suite has no env %s; in this --domain an env has 2 to %d digits, each from 2 to 4, from %s22 to %[3]s%s",
			env, most, name, strings.Repeat("4", most))
	}
	var counts []int
	for _, digit := range shape {
		counts = append(counts, int(digit-'0'))
	}
	if !slices.IsSorted(counts) {
		return nil, fmt.Errorf("the built-in suite has no env %s; its digits go in rising order, so use %s", env, envName(name, counts))
	}
	return counts, nil
}

func (b *builtinSource) load(id string) (*Scenario, error) {
	match := builtinIDPattern.FindStringSubmatch(strings.ToLower(id))
	if match == nil {
		return nil, fmt.Errorf("there is no built-in scenario %q; ids are an env and a number from 1, like %s33-17, and a published id needs --data",
			id, b.domain.Name)
	}
	s := &Scenario{ID: match[1] + "-" + match[2], Suite: b.name, Env: match[1]}
	counts, err := b.counts(s.Env)
	if err != nil {
		return nil, err
	}
	draft, err := b.generator.Draft(b.seed+" "+s.ID, counts, s.KnownSplit() == "test")
	if err != nil {
		return nil, fmt.Errorf("scenario %s: %w", s.ID, err)
	}
	story := []string{draft.Description}
	var names []string
	for _, part := range draft.Parts {
		s.Parts = append(s.Parts, builtinPart(part, len(story)))
		story = append(story, part.Cues...)
		names = append(names, part.Name)
	}
	s.Description = draft.Description
	s.Story = strings.Join(story, " ")
	s.Domain = b.domain.Terms.For(names)
	return s, nil
}

func builtinPart(made domain.DraftPart, firstPreference int) Part {
	part := Part{Aspect: Aspect(made.Name), Arguments: made.Arguments, BestReason: made.BestReason, Ceiling: made.Ceiling}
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
