//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"userbench/internal/testkit"
)

// The participants of testdata/release/study.
const robin, sam = "p-292f4g12", "p-ap68d0db"

func releaseWorkplace(t *testing.T) workplace {
	w := newWorkplace(t)
	testkit.Check(t, os.CopyFS(w.dir, os.DirFS(filepath.Join("testdata", "release"))))
	return w
}

func (w workplace) stored(name string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	testkit.Check(w, err)
	return string(content)
}

// wantFields compares fields of a command's JSON with those that the release gave.
func (w workplace) wantFields(released string, fields []string, args ...string) {
	w.Helper()
	output, err := w.command(binary, append(args, "--format", "json")...).Output()
	testkit.Check(w, err)
	for _, field := range fields {
		if got, want := gjson.GetBytes(output, field), gjson.Get(released, field); !want.Exists() || got.Raw != want.Raw {
			w.Errorf("%v: %s is %s; want %s", args, field, got.Raw, want.Raw)
		}
	}
}

func TestWhatTheReleaseStoredOpensWhole(t *testing.T) {
	w := releaseWorkplace(t)
	w.run(0, "", "verify", "runs", "study")
	fields := []string{"damaged", "totals.episodes", "totals.unfinished", "totals.forfeits", "win_rates.#.pairs"}
	for _, player := range []string{"asker", "demonstration-agent", "demonstration-mock", "demonstration-script"} {
		fields = append(fields, `groups.#(player=="`+player+`").[episodes,score,chance,elicited_active]`)
	}
	w.wantFields(w.stored("runs.report.json"), fields, "report", "runs")
	testkit.WantText(t, w.run(0, "", "review", "export", "runs"), `"want":"invalid"`)

	summary := w.stored("study/export/summary.json")
	fields = []string{"people", "coverage.#.scored", "damaged", "with_exclusions.score", "without_exclusions.score"}
	w.wantFields(summary, fields, "study", "status", "study")
	scores := `{"damaged":[],"groups":[` + gjson.Get(summary, "with_exclusions").Raw + `]}`
	fields = []string{"damaged", "groups.#.[episodes,unfinished,people,score,mean_seconds]"}
	w.wantFields(scores, fields, "report", "study/export")
	w.run(0, "", "study", "export", "study", "--out", "new")
	w.run(0, "", "verify", "new")
	w.wantFields(scores, fields, "report", "new")

	// Unedited files of the earlier export lose what identifies people.
	testkit.WantNoText(t, w.run(0, "", "study", "export", "study"), "people.csv", "episodes.csv", "jsonl", "export/README.md")
	testkit.WantNoText(t, w.stored("study/export/people.csv")+w.stored("study/export/episodes.csv"), "DONE-", "Robin")
	w.run(0, "", "study", "withdraw", "study", "--code", strings.Fields(w.stored("codes.txt"))[0])
	for _, folder := range []string{"study", "study/export"} {
		w.wantFields(`{"groups":[{"score":0.5,"people":1}]}`, []string{"groups.#.[score,people]"}, "report", folder)
	}
}

func TestEditsToTheReleasesExportStay(t *testing.T) {
	withdraw, export := []string{"study", "withdraw", "study", "--person", sam}, []string{"study", "export", "study"}
	for _, commands := range [][][]string{{withdraw, export}, {export, withdraw}} {
		t.Run(commands[0][1], func(t *testing.T) {
			w := releaseWorkplace(t)
			const folder = "study/export/"
			const transcript, deleted = folder + "transcripts/" + robin + "/episode-1.jsonl", folder + "transcripts/" + robin + "/episode-2.jsonl"
			want := map[string]string{
				folder + "README.md":    "Ours.\n",
				folder + "methods.md":   w.stored(folder+"methods.md") + "Approved.\n",
				folder + "summary.json": strings.Replace(w.stored(folder+"summary.json"), `"chance":0.144444444444,`, "", 1),
				folder + "people.csv":   "score;person\r\n0,5;" + sam + "\r\n1;" + robin + "\r\n",
				transcript:              strings.Replace(w.stored(transcript), "I am Robin", "I am X", 1),
			}
			for name, text := range want {
				testkit.Write(t, w.dir, name, text)
			}
			testkit.Check(t, os.Remove(filepath.Join(w.dir, deleted)))
			want[folder+"people.csv"] = "score;person\r\n1;" + robin + "\r\n"
			for _, args := range commands {
				w.run(0, "", args...)
			}
			for name, text := range want {
				if w.stored(name) != text {
					t.Errorf("%s was rewritten", name)
				}
			}
			if left, _ := filepath.Glob(filepath.Join(w.dir, folder, "transcripts", "*", "*")); len(left) != 1 {
				t.Errorf("the transcripts are %v", left)
			}
			testkit.WantNoText(t, w.stored(folder+"episodes.csv")+w.stored(folder+"export.json"), sam)
		})
	}
}

// A limit on file size stands in for a full disk.
func TestAStudyThatCannotWriteFails(t *testing.T) {
	w := releaseWorkplace(t)
	before := w.stored("study/people.json")
	for _, command := range []string{"init new", "invite study -n 1", "export study", "withdraw study --person " + sam} {
		w.finish(1, "", w.command("sh", "-c", `ulimit -f 0 && exec "$0" study `+command, binary))
	}
	if w.stored("study/people.json") != before {
		t.Error("the books changed")
	}
	// Codes that could not be printed are taken back, which leaves the release's books whole, as version 2.
	w.finish(1, "", w.command("sh", "-c", `exec "$0" study invite study -n 2 1<trip.json`, binary))
	const kept = "[salt,people,withdrawn,revoked]"
	after := w.stored("study/people.json")
	if gjson.Get(after, kept).Raw != gjson.Get(before, kept).Raw || gjson.Get(after, "version").Int() != 2 {
		t.Errorf("the books became %s", after)
	}
}

func TestPlayStopsOnTheReleasesOfflineStudy(t *testing.T) {
	w := releaseWorkplace(t)
	before := w.stored("study/frozen.json")
	for _, args := range [][]string{
		{"study", "play", "study", "--plain", "--code", strings.Fields(w.stored("codes.txt"))[1]},
		{"eval", "--study", "study", "--agent", "asker"},
	} {
		output, err := w.command(binary, args...).CombinedOutput()
		if err == nil {
			t.Errorf("%v went on", args)
		}
		testkit.WantText(t, string(output), "began with the traveller offline (version 1)", "use userbench 0.1.0, or make a new study")
	}
	if w.stored("study/frozen.json") != before {
		t.Error("the design changed")
	}
}

func TestAStudyOfVersion2OpensWhole(t *testing.T) {
	w := newWorkplace(t)
	testkit.Check(t, os.CopyFS(w.dir, os.DirFS(filepath.Join("testdata", "study2"))))
	before := w.stored("study/people.json")
	w.run(0, "", "verify", "study")
	status := `{"people":{"consented":3,"finished":2},"episodes":{"finished":2},"damaged":[]}`
	w.wantFields(status, []string{"people.consented", "people.finished", "episodes.finished", "damaged"}, "study", "status", "study")
	testkit.WantText(t, w.run(0, "", "report", "study"), "pasted_characters: 1")
	testkit.WantText(t, w.run(0, "", "study", "payments", "study", "--bonuses"), "worker-keen,2.00")

	// Making a code rewrites the ledger, which must keep all that it had.
	w.run(0, "", "study", "invite", "study", "--count", "1")
	for _, kept := range []string{"salt", "link", `people.#(consented)#`} {
		if got, want := gjson.Get(w.stored("study/people.json"), kept).Raw, gjson.Get(before, kept).Raw; got != want || len(want) < 10 {
			t.Errorf("%s is %s; want %s", kept, got, want)
		}
	}
}
