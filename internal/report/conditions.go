package report

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"userbench/env"
	"userbench/transcripts"
)

// Conditions are the circumstances that are never pooled, by name. One that does not apply is left out.
type Conditions map[string]string

// role says what a difference in a condition does to a comparison. Any difference splits a group.
type role int

const (
	// fixed conditions must match.
	fixed role = iota
	// rules must match, except for the one that a sweep varies.
	rule
	// noted conditions may differ, and the comparison says so.
	noted
	// sampled conditions say which scenarios were played. Only equal contents are paired, so they favour nobody.
	sampled
	// own conditions are part of who the player is.
	own
)

type condition struct {
	name string
	role role
	of   func(*transcripts.Transcript) string
}

const (
	// revision is set by Build, where one scenario id has several contents.
	revision     = "revision"
	aids         = "aids"
	split        = "split"
	userEndpoint = "user_endpoint"
	studyID      = "study"
	// studyCondition names one of a study's conditions between people. An agent has none.
	studyCondition = "condition"
)

// conditions lists every condition, in the order shown. A field added to env.Settings joins it unaided.
var conditions = slices.Concat([]condition{
	{"suite", fixed, func(t *transcripts.Transcript) string { return t.Scenario.Suite }},
	{split, sampled, splitOf},
	{revision, sampled, func(*transcripts.Transcript) string { return "" }},
	{"user", fixed, func(t *transcripts.Transcript) string { return strings.Join(usersOf(t), " then ") }},
	{userEndpoint, noted, userEndpointOf},
	{"modes", fixed, modesOf},
	{studyID, noted, func(t *transcripts.Transcript) string { return t.Study }},
	{studyCondition, noted, func(t *transcripts.Transcript) string { return t.Condition }},
	{"view", noted, func(t *transcripts.Transcript) string { return string(t.View) }},
	{aids, noted, func(t *transcripts.Transcript) string { return string(t.AidsGiven()) }},
	{"instructions", noted, instructionsOf},
	{"version", own, ofAgent(func(a transcripts.Actor) string { return a.Version })},
	{"setup", own, ofAgent(func(a transcripts.Actor) string { return a.Setup })},
	{"endpoint", own, ofAgent(func(a transcripts.Actor) string { return a.Endpoint })},
}, ruleConditions())

func ruleConditions() []condition {
	var rules []condition
	for _, field := range reflect.VisibleFields(reflect.TypeFor[env.Settings]()) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		// A rule that is on by default is stated even when it is off, or it would pass for the default.
		optional := strings.Contains(options, "omit") && reflect.ValueOf(env.DefaultSettings()).FieldByIndex(field.Index).IsZero()
		rules = append(rules, condition{name, rule, func(t *transcripts.Transcript) string {
			value := reflect.ValueOf(t.Settings).FieldByIndex(field.Index)
			if optional && value.IsZero() {
				return ""
			}
			return fmt.Sprint(value)
		}})
	}
	return rules
}

func conditionsOf(t *transcripts.Transcript) Conditions {
	all := make(Conditions, len(conditions))
	for _, c := range conditions {
		if value := c.of(t); value != "" {
			all[c.name] = value
		}
	}
	return all
}

// usersOf lists the simulated users that were in place for at least one turn.
func usersOf(t *transcripts.Transcript) []string { return ofUsers(t, describe) }

func userEndpointOf(t *transcripts.Transcript) string {
	endpoints := ofUsers(t, func(user transcripts.Actor) string { return user.Endpoint })
	return strings.Join(slices.DeleteFunc(endpoints, func(endpoint string) bool { return endpoint == "" }), " then ")
}

func ofUsers(t *transcripts.Transcript, detail func(transcripts.Actor) string) []string {
	var users []string
	user, from := t.User, 0
	for _, resume := range t.Resumes {
		if resume.After > from {
			users = append(users, detail(user))
		}
		if from = resume.After; resume.User.Name != "" {
			user = resume.User
		}
	}
	if len(t.Turns) > from || len(users) == 0 {
		users = append(users, detail(user))
	}
	return slices.Compact(users)
}

func describe(actor transcripts.Actor) string {
	text := actor.Name
	if actor.Version != "" {
		text += "/" + actor.Version
	}
	if actor.Setup != "" {
		text += " (" + actor.Setup + ")"
	}
	return text
}

// ofAgent reads an agent's detail, with any change that it went through during the episode.
func ofAgent(detail func(transcripts.Actor) string) func(*transcripts.Transcript) string {
	return func(t *transcripts.Transcript) string {
		if t.Player.Kind == transcripts.Human {
			return ""
		}
		values := []string{detail(t.Player)}
		for _, turn := range t.Turns {
			if turn.By.Kind == t.Player.Kind && turn.By.Name == t.Player.Name && detail(turn.By) != "" {
				values = append(values, detail(turn.By))
			}
		}
		return strings.Join(slices.Compact(values), " then ")
	}
}

func instructionsOf(t *transcripts.Transcript) string {
	bare := *t.Scenario
	bare.Paper = nil
	switch t.Instructions {
	case env.Instructions(&bare, t.Settings):
		return "userbench"
	case env.Instructions(t.Scenario, t.Settings):
		return "paper"
	}
	// The turn limit is a rule, so a sweep over it must not look like a change of wording.
	return "other-" + shortDigest(strings.ReplaceAll(t.Instructions, strconv.Itoa(t.Settings.MaxSteps)+" turns", ""))
}

func (c Conditions) key() string {
	key := make([]byte, 0, 512)
	for _, each := range conditions {
		key = binary.AppendUvarint(append(append(key, c[each.name]...), 0), uint64(len(c[each.name])))
	}
	return string(key)
}

// differences lists the conditions of these roles that are not the same in both.
func (c Conditions) differences(other Conditions, roles ...role) []string {
	var names []string
	for _, each := range conditions {
		if c[each.name] != other[each.name] && slices.Contains(roles, each.role) {
			names = append(names, each.name)
		}
	}
	return names
}

// with returns a copy that has one condition changed.
func (c Conditions) with(name, value string) Conditions {
	changed := maps.Clone(c)
	changed[name] = value
	return changed
}

// String lists the conditions as name=value, in a fixed order.
func (c Conditions) String() string {
	var parts []string
	for _, each := range conditions {
		if value, ok := c[each.name]; ok {
			parts = append(parts, each.name+"="+value)
		}
	}
	return strings.Join(parts, ", ")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// withoutDefaults words conditions briefly. The turn limit and the choice mode are always spelled out.
func withoutDefaults(c Conditions) string {
	defaults := &transcripts.Transcript{Header: transcripts.Header{Settings: env.DefaultSettings()}}
	brief := maps.Clone(c)
	for _, each := range conditions {
		if each.role == rule && each.name != "max_steps" && each.name != "one_choice_per_aspect" && c[each.name] == each.of(defaults) {
			delete(brief, each.name)
		}
	}
	if len(brief) < len(c) {
		return strings.TrimPrefix(brief.String()+"; other rules at their defaults", "; ")
	}
	return brief.String()
}

// modesOf is empty for the standard game. Drawn personas are one population, which --by can split.
func modesOf(t *transcripts.Transcript) string {
	var on []string
	if persona := t.Modes.Persona; persona != nil {
		var facets []string
		for _, name := range sortedKeys(persona.Facets) {
			facets = append(facets, name+":"+persona.Facets[name])
		}
		if persona.Drawn {
			facets = []string{"random"}
		}
		on = append(on, "persona("+strings.Join(facets, " ")+")")
	}
	if t.Modes.Experience {
		on = append(on, "experience")
	}
	if t.Modes.History != nil {
		on = append(on, "history")
	}
	if t.Modes.Spec {
		on = append(on, "spec")
	}
	return strings.Join(on, "+")
}

// shortDigest ends each text with a zero byte. Published labels depend on its value.
func shortDigest(texts ...string) string {
	digest := sha256.New()
	for _, text := range texts {
		digest.Write([]byte(text + "\x00"))
	}
	return hex.EncodeToString(digest.Sum(nil)[:4])
}

// unknownSplit is for a scenario that was in one of the paper's splits, in a transcript that does not say which.
const unknownSplit = "unknown"

// splitOf is empty for data that has no splits.
func splitOf(t *transcripts.Transcript) string {
	name := t.Scenario.KnownSplit()
	if name == "" && t.Scenario.Paper != nil {
		return unknownSplit
	}
	return name
}

// learnSplits fills in an unknown split from any other episode of the same scenario.
func learnSplits(episodes []*Episode) {
	for _, same := range collect(episodes, func(e *Episode) string { return e.Conditions["suite"] + " " + e.Content }) {
		known := slices.IndexFunc(same, func(e *Episode) bool { return e.Split != "" && e.Split != unknownSplit })
		for _, e := range same {
			if known >= 0 && e.Split == unknownSplit {
				e.Split = same[known].Split
				e.Conditions = e.Conditions.with(split, e.Split)
			}
		}
	}
}

// uniteStudies keeps a study's sample whole. Its design chose the scenarios, so drawing from both splits makes one group.
func uniteStudies(episodes []*Episode) {
	for _, same := range collect(episodes, func(e *Episode) string { return e.Conditions[studyID] }) {
		if slices.ContainsFunc(same, func(e *Episode) bool { return e.Split != same[0].Split }) {
			for _, e := range same {
				e.Conditions = e.Conditions.with(split, "all")
			}
		}
	}
}
