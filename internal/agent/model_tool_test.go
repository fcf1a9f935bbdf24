package agent

import (
	"encoding/json"
	"testing"

	"userbench/internal/domain"
	"userbench/internal/llm"
	"userbench/internal/testkit"
)

func TestToolsUseTheDomainsWords(t *testing.T) {
	text := func(terms *domain.Terms) (all string) {
		for _, tool := range []llm.Tool{ToolFor(terms), *specTool(terms)} {
			if !json.Valid(tool.Parameters) {
				t.Errorf("the schema is not JSON: %s", tool.Parameters)
			}
			all += tool.Description + string(tool.Parameters)
		}
		return all
	}
	testkit.WantText(t, text(domain.DefaultTerms()), "say something to the traveller,", "The traveller does not see it.",
		"the part of the trip with its place and dates.", `["flight","hotel","apartment","rental_car","restaurant"]`)

	garden := text(&domain.Terms{Name: "garden", User: `"head" gardener`, Task: "bed", Parts: []domain.PartTerms{{Name: "shrub"}}})
	testkit.WantText(t, garden, "gardener", "part of the bed", `["shrub"]`)
	testkit.WantNoText(t, garden, "traveller", "trip", "flight")
}
