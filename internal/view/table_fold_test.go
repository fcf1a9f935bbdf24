package view

import (
	"fmt"
	"strings"
	"testing"

	kit "userbench/internal/testkit"
	"userbench/scenarios"
	"userbench/transcripts"
)

func tableWith(aids transcripts.Aids, part string, told map[string]string, listings ...string) *Table {
	p := &Part{Told: told}
	for i, fields := range listings {
		p.Options = append(p.Options, optionOf(part, fmt.Sprint("X", i+1), fields))
	}
	return (&Snapshot{Aids: aids}).Table(p)
}

func flats(aids transcripts.Aids) *Table {
	flat := func(city string, sleeps, cost int, amenities, crib string) string {
		return fmt.Sprintf(`{"name":"Loft, %s %d (Vrbo)","capacity":%d,"cost":%d,"amenities":[%s],"service":{"cost_baby_crib_total":%s}}`,
			city, cost, sleeps, cost, amenities, crib)
	}
	return tableWith(aids, "apartment", map[string]string{"city": "Rome"},
		flat("Rome", 4, 500, `"Kitchen","Garden"`, "90"), flat("Rome", 4, 550, `"Kitchen","Garden"`, "20"), flat("Rome", 4, 400, `"Kitchen"`, "null"),
		flat("Rome", -2, 300, ``, "null"), flat("Athens", 6, 310, ``, "null"), flat("Rome", 2, 900000, ``, "null"))
}

func TestOddRowsDoNotDefeatFolding(t *testing.T) {
	table := flats(transcripts.FullAids)
	if want := "Platform Vrbo · Sleeps 4 · Kitchen"; table.Shared != want {
		t.Errorf("shared %q, want %q", table.Shared, want)
	}
	for i, want := range []string{"", "", "", "lists sleeps -2", "is in Athens", "lists cost $900k"} {
		if got := table.Rows[i].Odd; got != want {
			t.Errorf("row %d is odd as %q, want %q", i, got, want)
		}
	}
	sorted := table.Select(Filter{})
	if sorted.Sort(costKey, false); listed(sorted) != "X3 X1 X2 X4 X5 X6" {
		t.Errorf("by price: %s", listed(sorted))
	}
	kit.WantNoText(t, fmt.Sprint(table.Differences(table.Rows[0]).Details), "Sleeps")
	kit.WantText(t, fmt.Sprint(table.Differences(table.Rows[3]).Details), "Sleeps -2")
}

func TestTheToldRouteOutvotesTheRest(t *testing.T) {
	away := `{"path":["Oslo","Rome"]}`
	table := tableWith(transcripts.FullAids, "flight", map[string]string{"origin": "New York City", "destination": "Rome"},
		away, away, away, `{"path":["New York","Rome"]}`, `{"path":["New York City","Rome"]}`)
	if table.Rows[0].Odd != "starts in Oslo" || table.Rows[3].Odd+table.Rows[4].Odd != "" {
		t.Errorf("odd: %q, %q, %q", table.Rows[0].Odd, table.Rows[3].Odd, table.Rows[4].Odd)
	}
}

func TestRulesFromAColumn(t *testing.T) {
	for _, c := range []struct {
		verb             Verb
		key, words, rows string
	}{
		{Keep, "has garden", "with Garden", "X1 X2"},
		{Drop, "has garden", "no Garden", "X3 X4 X5 X6"},
		{Keep, costKey, "Cost at least $500", "X1 X2 X6"},
		{Drop, costKey, "Cost at most $500", "X1 X3 X4 X5"},
		{Drop, "name", "Name: not Rome 500: Loft", "X2 X3 X4 X5 X6"},
		{Keep, "fee cost_baby_crib_total", "with Baby crib", "X1=590 X2=570"},
		{Add, "fee cost_baby_crib_total", "Baby crib in the total", "X1=590 X2=570 X3= X4= X5= X6="},
	} {
		table := flats(transcripts.FullAids)
		rule, _ := table.NewRule(c.verb, columnOf(t, table, c.key), table.Rows[0])
		if got := listed(table.Select(Filter{}.With([]Rule{rule}))); got != c.rows || rule.String() != c.words {
			t.Errorf("%q gives %q, want %q and %q", rule, got, c.words, c.rows)
		}
	}
}

func columnOf(t *testing.T, table *Table, key string) Column {
	for _, column := range table.Columns {
		if column.Key == key {
			return column
		}
	}
	t.Fatalf("no column %q", key)
	return Column{}
}

func TestAidsWithholdTotalsAndThenTheTable(t *testing.T) {
	table := flats(transcripts.TableAids)
	filter, err := table.ParseFilter("crib")
	kit.Check(t, err)
	if _, possible := table.NewRule(Add, columnOf(t, table, "fee cost_baby_crib_total"), nil); possible || listed(table.Select(filter)) != "X1 X2" {
		t.Errorf("a total is on offer: %s", listed(table.Select(filter)))
	}
	_, err = table.ParseFilter("crib total<580")
	kit.WantError(t, err, "without totals")

	raw := flats(transcripts.NoAids)
	_, err = raw.ParseFilter("crib")
	kit.WantError(t, err, "cannot be filtered")
	if len(raw.Columns) > 0 || raw.Shared != "" || raw.HasOdd() || !strings.HasPrefix(raw.Rows[0].Details[0].Value, `{"name"`) {
		t.Errorf("the listing has help: %+v", raw)
	}
}

// A mark on a real offer would steer a person away from the answer.
func TestOnlyNoiseIsMarkedOdd(t *testing.T) {
	for _, name := range []string{"travel", "office"} {
		suite, err := scenarios.Generate(scenarios.Recipe{Domain: name})
		kit.Check(t, err)
		wantOnlyNoiseOdd(t, suite)
	}
}

func TestOnlyNoiseIsMarkedOddInPublishedData(t *testing.T) {
	suite, err := scenarios.Open(kit.Shared(t, "userbench", "sample"))
	kit.Check(t, err)
	wantOnlyNoiseOdd(t, suite)
}

func wantOnlyNoiseOdd(t *testing.T, suite *scenarios.Suite) {
	entries, err := suite.List(scenarios.Selection{})
	kit.Check(t, err)
	noise, marked := 0, 0
	for i := 0; i < len(entries); i += 1 + len(entries)/40 {
		scenario, err := suite.Load(entries[i].ID)
		kit.Check(t, err)
		for _, part := range scenario.Parts {
			listing := &Part{Told: part.Arguments}
			for _, o := range part.Options {
				listing.Options = append(listing.Options, Option{ID: o.ID, Fields: o.Fields, Terms: scenario.Terms(), Part: string(part.Aspect)})
			}
			for j, row := range (&Snapshot{}).Table(listing).Rows {
				switch {
				case part.Options[j].Label == scenarios.Noise:
					noise++
					marked += min(len(row.Odd), 1)
				case row.Odd != "":
					t.Errorf("%s: %s is %s, and %s", scenario.ID, row.ID, part.Options[j].Label, row.Odd)
				}
			}
		}
	}
	if t.Logf("%d of %d noise rows marked", marked, noise); marked == 0 {
		t.Error("no row is marked")
	}
}
