package view

import (
	"fmt"
	"strings"
	"testing"

	"userbench/internal/domain"
	kit "userbench/internal/testkit"
	"userbench/scenarios"
)

func optionOf(part, id, fields string) Option {
	return Option{ID: id, Fields: []byte(fields), Terms: domain.DefaultTerms(), Part: part}
}

func tableOf(t testing.TB, aspect scenarios.Aspect) *Table {
	var options []Option
	for _, option := range kit.Trip(t).Part(aspect).Options {
		options = append(options, optionOf(string(aspect), option.ID, string(option.Fields)))
	}
	return NewTable(options)
}

// listed spells rows as their ids, each with its total if the table shows one.
func listed(table *Table) string {
	var ids []string
	for _, row := range table.Rows {
		if table.PriceKey() == totalKey {
			ids = append(ids, row.ID+"="+strings.TrimPrefix(row.Cells[totalKey].Text, "$"))
		} else {
			ids = append(ids, row.ID)
		}
	}
	return strings.Join(ids, " ")
}

func TestFilters(t *testing.T) {
	for aspect, cases := range map[scenarios.Aspect]map[string]string{
		scenarios.Flight: {
			"":                      "F1 F2 F3 F4 F5",
			"Wi-Fi -meal cost<900":  "F1 F3",
			"direct cost <= $540":   "F1 F4",
			"stops=1 layover>=3":    "F3",
			`"azores air"|delta`:    "F2 F4",
			"airline!=tap hours<=7": "F2 F4",
			"bag business":          "F2=1545",
			"bag total<600":         "F1=580 F4=530",
			"bag<40":                "F2=645",
			"-bag":                  "F3 F5",
			"gravity":               "F5",
		},
		scenarios.Hotel: {
			"wifi -pets cost<900": "H3",
			"king":                "H1 H2",
			"double parking":      "H1=1010 H3=650",
			"sleeps>=4 gym":       "H1=950",
			"breakfast rating>0":  "H3",
			"pensão":              "H1",
		},
	} {
		table := tableOf(t, aspect)
		for text, want := range cases {
			filter, err := table.ParseFilter(text)
			kit.Check(t, err)
			if got := listed(table.Select(filter)); got != want {
				t.Errorf("%s filter %q gives %q, want %q", aspect, text, got, want)
			}
		}
	}
}

func TestBadFiltersSayWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{"cots<9": "use a fee or airlines, cost", "cost<": "put a number", strings.Repeat("x", 400): "too long"} {
		_, err := tableOf(t, scenarios.Flight).ParseFilter(text)
		kit.WantError(t, err, want)
	}
}

func TestRowsWithoutAValueSortLastBothWays(t *testing.T) {
	table := tableOf(t, scenarios.Hotel)
	for descending, want := range map[bool]string{false: "H3 H1 H4 H2", true: "H4 H1 H3 H2"} {
		if table.Sort("rating", descending); listed(table) != want {
			t.Errorf("descending %v: %s, want %s", descending, listed(table), want)
		}
	}
}

func TestUnknownAndAbsurdFieldsStillShow(t *testing.T) {
	flights, hotels := tableOf(t, scenarios.Flight), tableOf(t, scenarios.Hotel)
	kit.WantText(t, fmt.Sprint(flights.Rows[3].Cells, flights.Rows[4].Cells), "31 in", "987M", "Zero Gravity", "Boston")
	kit.WantText(t, fmt.Sprint(flights.Rows[3].Details, flights.Rows[4].Details), "Legroom 31 in", "$987654321")
	kit.WantText(t, fmt.Sprint(hotels.Rows[3].Details), "Crater $-50 (sleeps 900), $3 for none of them", "Rating 20")
}

func TestAListingLeadsWithItsPlace(t *testing.T) {
	row := DescribeOption(optionOf("apartment", "A1", `{"name":"Sunny Flat, Oslo West (Vrbo)","room":"3B2B"}`))
	if row.Cells["name"].Text != "Oslo West: Sunny Flat" || row.Cells["platform"].Text != "Vrbo" || row.Cells["bathrooms"].Text != "2" {
		t.Errorf("cells = %v", row.Cells)
	}
}

func TestABareMajorityOfFiveStarsReadsAsMoreThanHalf(t *testing.T) {
	for fives, want := range map[int]string{499: "49%", 500: "50%", 501: "51%"} {
		row := DescribeOption(optionOf("restaurant", "R1", fmt.Sprintf(`{"reviews":{"5_star":%d,"1_star":%d}}`, fives, 1000-fives)))
		if got := row.Cells["5star"].Text; got != want {
			t.Errorf("%d of 1000 shows as %s, want %s", fives, got, want)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add(`wifi -pets cost<900 "a b|c`, `{"room":[{"type":1}],"cost":[null,2],"time":[1e308,1e308],"x\u001b[2J":"\u009b"}`)
	f.Fuzz(func(t *testing.T, text, fields string) {
		parts := domain.DefaultTerms().Names()
		part := parts[len(text)%len(parts)]
		table := NewTable([]Option{optionOf(part, "H1", fields), optionOf(part, "H2", `{"cost":1}`)})
		if shown := fmt.Sprint(table.Rows[0].Details, table.Rows[0].Title); strings.ContainsAny(shown, "\x1b\n\u009b") {
			t.Errorf("controls in %q", shown)
		}
		if filter, err := table.ParseFilter(text); err == nil && len(table.Select(filter).Rows) > 2 {
			t.Error("the filter added rows")
		}
	})
}

func TestAnyDomainsKindsMakeTheTable(t *testing.T) {
	terms := &domain.Terms{Name: "unshipped", Parts: []domain.PartTerms{{Name: "shed", Fields: []domain.FieldTerms{
		{Key: "wood", Kind: domain.Name, Label: "Material"}, {Key: "size", Kind: domain.Variants},
		{Key: "rent", Kind: domain.Price}, {Key: "fittings", Kind: domain.List}, {Key: "add_ons", Kind: domain.Fees},
	}}}}
	var options []Option
	for i, fee := range []string{"40", "null"} {
		fields := `{"wood":"Pine","size":[{"type":"Low","capacity":1},{"type":"Tall","capacity":3}],"rent":[100,150],
			"fittings":["Double Door","Double Glazing"],"add_ons":{"assembly":` + fee + `}}`
		options = append(options, Option{ID: fmt.Sprint("S", i+1), Fields: []byte(fields), Terms: terms, Part: "shed"})
	}
	table := NewTable(options)
	filter, err := table.ParseFilter("glazing capacity>2 assembly")
	kit.Check(t, err)
	if got := listed(table.Select(filter)); got != "S1=190" || table.Rows[0].Title != "Pine" {
		t.Errorf("rows %q, title %q", got, table.Rows[0].Title)
	}
	kit.WantText(t, fmt.Sprint(table.Columns), "[Material]", "[Double Door]", "[Double Glazing]")
}

func TestTheShippedWordingReads(t *testing.T) {
	d, _ := describe(nil)
	w, err := ParseWording(d.Words[WordingFile])
	kit.Check(t, err)
	if len(w.Questions) != len(d.Parts) {
		t.Errorf("%d sample questions for %d parts", len(w.Questions), len(d.Parts))
	}
}
