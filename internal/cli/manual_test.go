package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"userbench/internal/testkit"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	pageLink   = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\w -]`)
)

func manualPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	testkit.Check(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md",
		"../../scenarios/domains/README.md", "../../env/modeluser/README.md") {
		text, err := os.ReadFile(path)
		testkit.Check(t, err)
		pages[filepath.Clean(path)] = string(text)
	}
	return pages
}

// A command that needs a model, published data or a terminal stands in a console block, which is not run.
func TestTheManualsCommandsRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the manual's commands are written for sh")
	}
	for path, page := range manualPages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
				for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
					if !strings.HasPrefix(line, "userbench") && !strings.Contains(line, "| userbench") {
						continue
					}
					cmd := exec.Command("sh", "-c", line)
					cmd.Dir = dir
					cmd.Env = isolated(t, filepath.Join(dir, "home"))
					if output, err := cmd.CombinedOutput(); err != nil {
						t.Errorf("%s%v\n%s", line, err, output)
					}
				}
			}
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for path, page := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(page, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !hasHeading(pages[target], anchor) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
