package report

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"userbench/transcripts"
)

// packed is a summary with the fields that Summarize sets and an encoder would not see.
type packed struct {
	Key     contentKey
	Episode Episode
	// Conditions and Turns are places in the lists that precede the summaries. The rules allow few kinds of turn.
	Conditions int
	Turns      []byte
	// Times are text, which keeps their zones.
	Started, LastPlayed   string
	User                  string
	Untouched             bool
	Guests                []string
	History, Spec, NoList bool
	Known                 int
	Wishes                []transcripts.Wish
	Ratings               *packedRatings
}

type packedRatings struct {
	Sums, Counts                    [4]float64
	Turns, ResolvedOn, LastProgress int
	Left                            bool
}

func pack(episodes map[contentKey]*Episode) ([]byte, error) {
	var conditions []Conditions
	var turns []Turn
	places := map[string]int{}
	for _, e := range episodes {
		for _, turn := range e.Turns {
			if !slices.Contains(turns, turn) {
				turns = append(turns, turn)
			}
		}
		if _, listed := places[e.Conditions.key()]; !listed {
			places[e.Conditions.key()] = len(conditions)
			conditions = append(conditions, e.Conditions)
		}
	}
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.UseArrayEncodedStructs(true)
	encoder.UseInternedStrings(true)
	err := encoder.EncodeMulti(conditions, turns, len(episodes))
	for key, e := range episodes {
		p := packOne(*e)
		p.Key, p.Conditions = key, places[e.Conditions.key()]
		for _, turn := range e.Turns {
			p.Turns = append(p.Turns, byte(slices.Index(turns, turn)))
		}
		err = cmp.Or(err, encoder.Encode(&p))
	}
	return out.Bytes(), err
}

func unpack(data []byte) (map[contentKey]*Episode, error) {
	decoder := msgpack.NewDecoder(bytes.NewReader(data))
	decoder.UseInternedStrings(true)
	var conditions []Conditions
	var turns []Turn
	var count int
	if err := decoder.DecodeMulti(&conditions, &turns, &count); err != nil {
		return nil, err
	}
	episodes := make(map[contentKey]*Episode, count)
	for range count {
		var p packed
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		e, err := p.episode()
		if err != nil {
			return nil, err
		}
		e.Conditions, e.Turns = conditions[p.Conditions], make([]Turn, len(p.Turns))
		for i, place := range p.Turns {
			e.Turns[i] = turns[place]
		}
		episodes[p.Key] = &e
	}
	return episodes, nil
}

func packOne(e Episode) packed {
	e.Path, e.Conditions, e.Turns = "", nil, nil
	f := e.findings
	p := packed{
		Episode: e, User: e.user, Untouched: e.untouched, Guests: e.guests,
		Started: e.Started.Format(time.RFC3339Nano), LastPlayed: e.lastPlayed.Format(time.RFC3339Nano),
		History: f.history, Spec: f.spec, NoList: f.noList, Known: f.known, Wishes: f.wishes,
	}
	if r := e.ratings; r != nil {
		p.Ratings = &packedRatings{Turns: r.turns, ResolvedOn: r.resolvedOn, LastProgress: r.lastProgress, Left: r.left}
		for i, rating := range r.ratings {
			p.Ratings.Sums[i], p.Ratings.Counts[i] = rating.sum, rating.n
		}
	}
	return p
}

func (p *packed) episode() (Episode, error) {
	e := p.Episode
	e.user, e.untouched, e.guests = p.User, p.Untouched, p.Guests
	e.findings = findings{history: p.History, spec: p.Spec, noList: p.NoList, known: p.Known, wishes: p.Wishes}
	if r := p.Ratings; r != nil {
		e.ratings = &episodeRatings{turns: r.Turns, resolvedOn: r.ResolvedOn, lastProgress: r.LastProgress, left: r.Left}
		for i := range r.Sums {
			e.ratings.ratings[i] = mean{sum: r.Sums[i], n: r.Counts[i]}
		}
	}
	return e, errors.Join(e.Started.UnmarshalText([]byte(p.Started)), e.lastPlayed.UnmarshalText([]byte(p.LastPlayed)))
}
