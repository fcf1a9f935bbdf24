package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"

	"userbench/internal/testkit"
)

// binary is userbench as it ships. A test binary would load its packages in another order.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "userbench-test")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "userbench")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "userbench").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// isolated is an environment with no settings of the person running the tests, and with CI unset.
func isolated(t testing.TB, home string) []string {
	// go test reuses a result until a file that the test opened changes, and these are in the binary alone.
	for _, source := range []string{"../../main.go", "../../config.toml", "../termguard/termguard.go"} {
		_, err := os.Stat(source)
		testkit.Check(t, err)
	}
	return []string{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, "config"), "AppData=" + filepath.Join(home, "config"),
	}
}

// TestScripts runs testdata/script. Each script starts with trip.json, and has these commands too:
//
//	exits STATUS ARG...   run userbench and check its exit status
//	transcript DIR        move the folder's only transcript to t.jsonl
//	edit FILE OLD NEW     replace the first OLD; NEW may have Go escapes
//	utf16 FILE            save the file as Windows PowerShell does
//	same_turns A B        compare two outputs of play --json, but for their transcripts' paths
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(e *testscript.Env) error {
			e.Vars = append(append(e.Vars, "SHARED="+sharedDir()), isolated(t, filepath.Join(e.WorkDir, "home"))...)
			return os.WriteFile(filepath.Join(e.WorkDir, "trip.json"), []byte(testkit.TripJSON), 0o644)
		},
		Condition: func(name string) (bool, error) {
			if name != "shared" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return sharedDir() != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "transcript": onlyTranscript, "edit": edit, "utf16": saveAsUTF16, "same_turns": sameTurns,
		},
	})
}

func sharedDir() string { return os.Getenv("USERBENCH_TESTDATA") }

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec("userbench", args[1:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s; want %s", got, args[0])
	}
}

func onlyTranscript(ts *testscript.TestScript, _ bool, args []string) {
	found, _ := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*.jsonl"))
	if len(found) != 1 {
		ts.Fatalf("%d transcripts; want 1", len(found))
	}
	ts.Check(os.Rename(found[0], ts.MkAbs("t.jsonl")))
}

func edit(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	replacement, err := strconv.Unquote(`"` + strings.ReplaceAll(args[2], `"`, `\"`) + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, args[1], replacement, 1)), 0o644))
}

func sameTurns(ts *testscript.TestScript, _ bool, args []string) {
	path := regexp.MustCompile(`"transcript":"[^"]*"`)
	first, second := path.ReplaceAllString(ts.ReadFile(args[0]), ""), path.ReplaceAllString(ts.ReadFile(args[1]), "")
	if first != second {
		ts.Fatalf("the turns differ:\n%s\n%s", first, second)
	}
}

func saveAsUTF16(ts *testscript.TestScript, _ bool, args []string) {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n"))) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), encoded, 0o644))
}
