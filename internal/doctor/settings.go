package doctor

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"userbench/internal/llm"
	"userbench/internal/setup"
	"userbench/internal/txt"
)

// Setting is a config key or a variable, with where its value came from.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	From  string `json:"from"`
}

const fromDefault = "default"

// alwaysShown are the settings that decide most about a score and its cost.
var alwaysShown = []string{
	"agent.name", "user.name", "scenarios.split", "rules.max_steps", "rules.one_choice_per_aspect", "seed", "out",
}

func (x *exam) checkConfig() {
	origins, _ := setup.TraceConfig(x.Sources) // its error is ConfigErr
	x.report.Files, x.report.Settings = x.secrets.hideAll(origins.Files), []Setting{}
	switch {
	case x.ConfigErr != nil:
		x.add("config", Fault, x.ConfigErr.Error())
	case len(origins.Files) == 0:
		x.add("config", OK, "no file is read, and none is needed")
	default:
		x.add("config", OK, "read "+strings.Join(origins.Files, ", then "))
	}
	if x.Setup == nil {
		return
	}
	c := x.Setup.Config
	if x.Study != "" {
		origins.Credit("--study "+x.Study, c)
	}
	values := c.Values()
	for name, provider := range c.Providers {
		if address := strings.TrimSpace(os.Getenv(provider.BaseURLEnv)); address != "" {
			key := "providers." + name + ".base_url"
			values[key], origins.From[key] = address, "$"+provider.BaseURLEnv
		}
	}
	for key, swept := range x.Swept {
		values[setup.FullKey(key)], origins.From[setup.FullKey(key)] = strings.Join(swept, ","), "--sweep"
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if x.AllSettings || origins.From[key] != "" || slices.Contains(alwaysShown, key) {
			x.show(key, shown(key, values[key]), cmp.Or(origins.From[key], fromDefault))
		}
	}
	for _, variable := range secretVariables(c) {
		if strings.TrimSpace(os.Getenv(variable)) != "" {
			x.show(variable, hidden, "environment")
		}
	}
}

func (x *exam) show(key, value, from string) {
	setting := Setting{Key: x.secrets.hide(key), Value: x.secrets.hide(value), From: x.secrets.hide(from)}
	x.report.Settings = append(x.report.Settings, setting)
}

func shown(key string, value any) string {
	if !strings.HasSuffix(key, "base_url") && len(secretsIn(key, value)) > 0 {
		return hidden
	}
	text, isText := value.(string)
	if !isText {
		text = strings.Trim(llm.Encode(value), `"`)
	}
	return cmp.Or(txt.Line(text), `""`)
}
