package judge_test

import (
	"encoding/json"
	"strings"
	"testing"

	"userbench/env/offline"
	"userbench/internal/domain"
	"userbench/internal/judge"
	"userbench/scenarios"
)

func TestAnExportedRowIsAuditedInItsOwnDomain(t *testing.T) {
	office, err := domain.Open("office")
	if err != nil {
		t.Fatal(err)
	}
	p := office.Preferences[0]
	aspect := scenarios.Aspect(p.Aspect)
	line, err := json.Marshal(judge.Row{
		Kind: judge.AskKind, Text: p.Question, Domain: office.Terms, Aspects: []scenarios.Aspect{aspect},
		Preferences: []judge.RowPreference{{Aspect: aspect, Text: p.Text}}, Want: "hit", Accept: []int{0},
	})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := judge.ParseRows("rows", line)
	if err != nil {
		t.Fatal(err)
	}
	if result, err := judge.Audit(t.Context(), offline.New(), rows, 1); err != nil || result.Ask.Right != 1 {
		t.Errorf("got %+v and %v", result, err)
	}
	bare := strings.Replace(string(line), `,"domain":{"name":"office"}`, "", 1)
	if _, err := judge.ParseRows("rows", []byte(bare)); err == nil {
		t.Error("an office row that names no domain was read as travel")
	}
}
