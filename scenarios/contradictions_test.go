package scenarios

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"userbench/internal/domain"
)

// partToCheck builds a part from "text|cue" preferences and "label {fields}" options, numbered from 1.
func partToCheck(aspect Aspect, preferences []string, options ...string) *Scenario {
	part := Part{Aspect: aspect, Arguments: map[string]string{"origin": "Oslo", "destination": "Rome"}}
	for i, preference := range preferences {
		text, cue, _ := strings.Cut(preference, "|")
		part.Preferences = append(part.Preferences, Preference{ID: fmt.Sprint("P", i+1), Aspect: aspect, Text: text, Cue: cue})
	}
	for i, option := range options {
		label, fields, _ := strings.Cut(option, " ")
		part.Options = append(part.Options, Option{ID: fmt.Sprint(domain.DefaultTerms().Part(string(aspect)).Letter, i+1), Label: Label(label), Fields: json.RawMessage(fields)})
	}
	return &Scenario{Parts: []Part{part}}
}

func TestContradictions(t *testing.T) {
	const (
		gym, parking = "prefer having gym", "prefer having parking service"
		rating       = "prefer hotel rating within a specific range (user specifies)|"
		airline      = "prefer specific airline brand (user specifies)|"
		nonstop      = `"path":["Oslo","Rome"],"time":[3]`
	)
	hotel := func(label string, cost int, rest string) string {
		return fmt.Sprintf(`%s {"room":[{"type":"King","capacity":2}],"cost":[%d],%s}`, label, cost, rest)
	}
	for name, c := range map[string]struct {
		scenario  *Scenario
		want      string
		undecided int
	}{
		"a correct option breaks a rule": {
			partToCheck(Hotel, []string{gym}, hotel("best", 100, `"amenities":["gym"]`), hotel("correct", 120, `"amenities":["City View"]`)),
			"H2 is labelled correct, but it breaks P1 (prefer having gym). The rule: The amenities include Gym.", 0,
		},
		"an unknown amenity may be a synonym": {
			partToCheck(Hotel, []string{gym}, hotel("best", 100, `"amenities":["Fitness Centre"]`)), "", 1,
		},
		"an unknown amenity may be the extra for free": {
			partToCheck(Hotel, []string{parking}, hotel("best", 100, `"amenities":["Free Parking"],"service":{"cost_parking_total":null}`)), "", 1,
		},
		"a wrong option meets everything": {
			partToCheck(Hotel, []string{gym}, hotel("best", 100, `"amenities":["Gym"]`), hotel("wrong", 90, `"amenities":["Gym"]`), hotel("noise", 80, `"amenities":["Gym"]`)),
			"H2 is labelled wrong, but it meets every preference.", 0,
		},
		"an unknown preference may be what it breaks, or may add a fee": {
			partToCheck(Hotel, []string{gym, "prefer a butler"}, hotel("best", 100, `"amenities":["Gym"]`), hotel("correct", 50, `"amenities":["Gym"]`), hotel("wrong", 90, `"amenities":["Gym"]`)), "", 1,
		},
		"the fee changes the best": {
			partToCheck(Hotel, []string{parking}, hotel("best", 100, `"service":{"cost_parking_total":50}`), hotel("correct", 110, `"service":{"cost_parking_total":20,"cost_breakfast_total":99}`)),
			"H1 is labelled best at $150 with the implied fees, but H2 is correct too and costs $130.", 0,
		},
		"a tie is no contradiction": {
			partToCheck(Hotel, []string{gym}, hotel("best", 100, `"amenities":["Gym"]`), hotel("correct", 100, `"amenities":["Gym"]`)), "", 0,
		},
		"the wanted room sets the price": {
			partToCheck(Hotel, []string{"prefer King room"}, hotel("best", 100, `"rating":8`),
				`correct {"room":[{"type":"Queen"},{"type":"King"}],"cost":[60,130]}`), "", 0,
		},
		"restaurants without prices": {
			partToCheck(Restaurant, []string{"prefer having parking"}, `best {"expectation":"Expensive","tags":["Parking"]}`, `correct {"expectation":"Cheap","tags":["Parking"]}`), "", 0,
		},
		"a stated range": {
			partToCheck(Hotel, []string{rating + "Places between 7 and 9 suit me."}, hotel("best", 100, `"rating":8.5`), hotel("correct", 120, `"rating":6`)),
			"H2 is labelled correct, but it breaks P1 (prefer hotel rating within a specific range (user specifies)). The rule: The rating is from 7 to 9, both included.", 0,
		},
		"a range that is being refused": {
			partToCheck(Hotel, []string{rating + "I avoid the 6 to 7 ones."}, hotel("best", 100, `"rating":7`), hotel("correct", 120, `"rating":9`)), "", 1,
		},
		"a name that no correct option bears out": {
			partToCheck(Flight, []string{airline + "My uncle left KLM for Finnair, and so did I."}, `best {`+nonstop+`,"company":["Lufthansa"]}`), "", 1,
		},
		"an airline under a longer name": {
			partToCheck(Flight, []string{airline + "I love KLM."}, `best {`+nonstop+`,"company":["KLM"]}`, `correct {`+nonstop+`,"company":["KLM Royal Dutch"]}`), "", 1,
		},
		"a wrong flight that goes elsewhere": {
			partToCheck(Flight, []string{"prefer direct flight"}, `best {`+nonstop+`,"company":["KLM"]}`, `wrong {"path":["Oslo","Bari"],"time":[3],"company":["KLM"]}`), "", 0,
		},
		"a layover near the threshold": {
			partToCheck(Flight, []string{"prefer longer layover time"}, `best {"path":["Oslo","Bonn","Rome"],"time":[2,4,2],"company":["A","B"]}`), "", 1,
		},
		"an SUV may run on gasoline": {
			partToCheck(RentalCar, []string{"prefer gasoline car"}, `best {"categories":"SUV"}`), "", 1,
		},
		"conflicting preferences": {
			partToCheck(Flight, []string{"prefer direct flight", "prefer longer layover time"}, `best {`+nonstop+`,"company":["KLM"]}`),
			"P1 (prefer direct flight) and P2 (prefer longer layover time) cannot both be met.", 1,
		},
		"fields of the wrong type": {
			partToCheck(Hotel, []string{gym, parking, "prefer King room"}, `best {"room":7,"cost":"low","amenities":null,"service":[1]}`, `wrong []`), "", 3,
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := fmt.Sprint(c.scenario)
			found, undecided, err := Contradictions(c.scenario)
			var got, want []string
			for _, contradiction := range found {
				got = append(got, contradiction.Message)
			}
			if c.want != "" {
				want = []string{c.want}
			}
			if err != nil || !reflect.DeepEqual(got, want) || undecided != c.undecided {
				t.Errorf("got %q, %d undecided, error %v\nwant %q, %d undecided", got, undecided, err, want, c.undecided)
			}
			if fmt.Sprint(c.scenario) != before {
				t.Error("the scenario was changed")
			}
		})
	}
}

func TestContradictionsFindsEverySwappedLabel(t *testing.T) {
	for _, s := range builtinScenarios(t, Selection{Envs: []string{"travel233"}}) {
		for _, part := range s.Parts {
			for _, other := range []int{1, 3, 12} {
				a, b := &part.Options[0], &part.Options[other]
				a.Label, b.Label = b.Label, a.Label
				found, _, err := Contradictions(&Scenario{Parts: []Part{part}})
				if err != nil || !strings.Contains(fmt.Sprint(found), b.ID+" is labelled best") {
					t.Errorf("%s: making %s the best gave %v, error %v", s.ID, b.ID, found, err)
				}
				a.Label, b.Label = b.Label, a.Label
			}
		}
	}
}
