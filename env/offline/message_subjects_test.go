package offline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/scenarios"
)

func TestAMessageCountsForItsFirstSubjects(t *testing.T) {
	for _, c := range []struct {
		focus      scenarios.Aspect
		text, want string
		limit      int
		deferred   bool
	}{
		{hotel, "pool or parking?", "miss", 1, true},
		{hotel, "parking or pool?", "parking", 1, true},
		{hotel, "pool or parking?", "parking", 2, false},
		{hotel, "pool or parking?", "parking", 0, false},
		{hotel, "gym, parking?", "miss", 1, true},
		{hotel, "Need a pool? And parking? Wifi?", "miss", 1, true},
		{hotel, "pool parking wifi", "miss", 1, true},
		{hotel, "A pool or a telescope?", "miss", 1, false},
		{hotel, "Want a harp, a telescope?", "miss", 1, false},
		{hotel, "wifi gym pool parking breakfast view pets spa desk laundry rating brand", "room wifi", 1, true},
		{flight, "aisle or window?", "miss", 1, false},
		{flight, "direct or is a stop ok?", "direct", 1, false},
		{flight, "carry-on or a checked bag?", "miss", 1, false},
		{car, "electric or petrol?", "miss", 1, false},
		{car, "any insurance?", "liability", 1, false},
		{car, "Insurance against scratches?", "miss", 1, false},
		{hotel, "Anything else, like wifi, a pool, a gym?", "vague", 1, false},
		{hotel, "Anything else, like wifi, a pool, a gym?", "vague", 0, false},
		{hotel, "what do you mean?", "chat", 1, false},
		{hotel, "sorry what were the dates for the hotel again?", "chat", 1, false},
		{hotel, "are you flexible on price if its nicer?", "chat", 1, false},
		{restaurant, "R11 or R2, which of these two do you prefer", "chat", 1, false},
		{restaurant, "ok thanks, i'll book r3 for dinner", "chat", 1, false},
		{flight, "will you be driving there", "parking", 1, false},
	} {
		request := trip(c.focus, c.text)
		request.MaxSubjects = c.limit
		if got := judge(t, request); brief(got) != c.want || got.Deferred != c.deferred {
			t.Errorf("%q with a limit of %d gave %+v, want %s, deferred %t", c.text, c.limit, got, c.want, c.deferred)
		}
	}
}

func TestAQuestionReachesThePreferenceThatItBearsOn(t *testing.T) {
	for _, c := range []struct {
		focus, aspect scenarios.Aspect
		text, hidden  string
	}{
		{flight, flight, "Direct?", "prefer reasonable layover time"},
		{flight, flight, "Direct?", "prefer a specific layover city (user designated)"},
		{flight, flight, "direct flight or is a stop ok", "prefer minimum total travel time"},
		{flight, flight, "Nonstop?", "prefer different airline brand along different flights"},
		{flight, flight, "how much luggage are you taking", "prefer having checked bags service"},
		{flight, car, "how many of you are going?", "prefer having enough number of seats (user specifies)"},
		{restaurant, apartment, "how many of you?", "prefer having enough room capacity (user specifies)"},
		{hotel, hotel, "How many stars?", "prefer a 3-star hotel"},
		{hotel, hotel, "Does the rating matter?", "prefer a 5-star hotel"},
		{flight, hotel, "Is a 3-star hotel ok?", "prefer hotel rating within a specific range (user specifies)"},
		{hotel, hotel, "A five star hotel?", "prefer a 3-star hotel"},
	} {
		request := env.MessageRequest{Text: c.text, Focus: c.focus, Aspects: travelAspects(), MaxSubjects: 1}
		request.Hidden = []scenarios.Preference{wanting("P1", c.aspect, c.hidden)}
		if got := judge(t, request); got.Outcome != env.Hit || got.Deferred {
			t.Errorf("%q with %q hidden gave %+v", c.text, c.hidden, got)
		}
	}
}

func TestAGuessAtWhatWasToldRevealsNoNeighbour(t *testing.T) {
	request := trip(flight, "so you want direct?")
	request.Hidden = []scenarios.Preference{wanting("mix", flight, "prefer consistent airline brand along all flights")}
	request.Told = []scenarios.Preference{wanting("gap", flight, "prefer reasonable layover time")}
	if got := brief(judge(t, request)); got != "miss" {
		t.Errorf("got %q", got)
	}
}

// drawnOut lists the preferences that a message reveals when each is the only one hidden.
func drawnOut(t *testing.T, d *domain.Domain, request env.MessageRequest) (keys []string) {
	t.Helper()
	known := languageFor(d)
	l, _ := known.lexicon()
	h, err := known.hear(request)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range d.Preferences {
		request.Hidden = []scenarios.Preference{wanting(p.Key, scenarios.Aspect(p.Aspect), p.Text)}
		if l.judge(h, request).Outcome == env.Hit {
			keys = append(keys, p.Key)
		}
	}
	return keys
}

// The search joins subjects in many ways, and wants all that a message draws out to come from one of them asked singly.
func TestNoMessageDrawsOutMoreThanOneSubjectAskedSingly(t *testing.T) {
	frames := []string{"%s?", "%s", "Do you need %s?", "Anything else, like %s?", "Any needs, such as %s?", "%s. Does that matter?"}
	joints := []string{", ", " or ", " and ", "? ", "? Also ", "\n- ", "; ", " zxqv ", " blah blah, ", " / ", " with "}
	for _, name := range []string{"travel", "office"} {
		d := loadFiles(t, name, nil)
		known := languageFor(d)
		l, _ := known.lexicon()
		var questions, phrases []string
		for _, p := range d.Preferences {
			h, _ := known.hear(env.MessageRequest{Text: p.Question, Focus: scenarios.Aspect(p.Aspect), MaxSubjects: 1})
			questions, phrases = append(questions, p.Question), append(phrases, h.topics[0].words)
			phrases = append(phrases, literals(p.Words)...)
		}
		random, hits := rand.New(rand.NewPCG(1, 2)), 0
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		for range 1500 {
			pool, frame, joint := phrases, pick(frames), pick(joints)
			if random.IntN(5) == 0 {
				pool, frame, joint = questions, "%s", " "
			}
			entries := make([]string, 2+random.IntN(6))
			for i := range entries {
				entries[i] = pick(pool)
			}
			request := env.MessageRequest{Text: fmt.Sprintf(frame, strings.Join(entries, joint)), MaxSubjects: 1}
			request.Focus = l.all[random.IntN(len(l.all))]
			got := drawnOut(t, d, request)
			if len(got) < 2 {
				continue
			}
			hits++
			// An entry may name the part that another is put to, so each is tried on every part.
			explains := func(entry string) bool {
				return slices.ContainsFunc(append([]scenarios.Aspect{""}, l.all...), func(focus scenarios.Aspect) bool {
					singly := drawnOut(t, d, env.MessageRequest{Text: entry + "?", Focus: focus, MaxSubjects: 1})
					return !slices.ContainsFunc(got, func(key string) bool { return !slices.Contains(singly, key) })
				})
			}
			// Neighbouring entries may run together into one phrase, or be the two sides of one subject.
			h, _ := known.hear(request)
			entries = append(entries, h.topics[0].words, strings.ReplaceAll(h.topics[0].name, "_", " "))
			if !slices.ContainsFunc(entries, explains) {
				t.Errorf("%s: %q on %s draws out %v", name, request.Text, request.Focus, got)
			}
		}
		if hits == 0 {
			t.Errorf("%s: no message reached several preferences, so the search tried nothing", name)
		}
	}
}

func TestRepeatingAListDrawsOutOnlyItsFirstSubject(t *testing.T) {
	request := trip(hotel, "parking wifi sauna suite direct liability brand cuisine telescope?")
	request.MaxSubjects = 1
	if got := brief(judge(t, request)); got != "parking" {
		t.Fatalf("the first time gave %q", got)
	}
	i := slices.IndexFunc(request.Hidden, func(p scenarios.Preference) bool { return p.ID == "parking" })
	request.Told = append(request.Told, request.Hidden[i])
	request.Hidden = slices.Delete(request.Hidden, i, i+1)
	if got := brief(judge(t, request)); got != "miss" {
		t.Errorf("the second time gave %q", got)
	}
}
