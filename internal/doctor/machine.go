package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/muesli/termenv"
	"golang.org/x/term"

	"userbench/internal/txt"
)

func (x *exam) checkFolders() {
	x.checkFolder("output", x.Setup.Config.Out, Fault, "choose another folder with --out")
	if x.Exports != "" {
		x.checkFolder("output", x.Exports, Fault, "start from another folder, or leave out --save-name")
	}
	const fix = "a person needs it in order to play, so make it a folder that you can write to"
	if x.Setup.StateDir == "" {
		x.add("state", Warning, "there is no config folder, so the scenarios that you have seen are not remembered; set HOME")
		return
	}
	severity := Fault
	if agentIsModel(x.Setup.Config) {
		severity = Warning
	}
	x.checkFolder("state", x.Setup.StateDir, severity, fix)
	if _, err := os.Lstat(x.Setup.OwnDir); err == nil {
		x.checkFolder("episodes", x.Setup.OwnDir, severity, fix)
	}
}

func (x *exam) checkFolder(name, dir string, severity Status, fix string) {
	if err := tryWriting(dir); err != nil {
		x.add(name, severity, fmt.Sprintf("%s cannot be written (%v); %s", dir, err, fix))
		return
	}
	x.add(name, OK, dir+" can be written")
}

// tryWriting writes and removes a file in dir, or in the folder that it would be made in.
func tryWriting(dir string) error {
	for {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	file, err := os.CreateTemp(dir, ".userbench-doctor-*")
	if err == nil {
		_, err = file.WriteString("\n")
		err = cmp.Or(err, file.Close(), os.Remove(file.Name()))
	}
	// The trial file's name would only confuse.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

var colours = map[termenv.Profile]string{
	termenv.TrueColor: "full colour", termenv.ANSI256: "256 colours", termenv.ANSI: "16 colours", termenv.Ascii: "no colour",
}

func (x *exam) checkTerminal() {
	if x.Terminal == nil {
		x.add("terminal", OK, "there is none to draw on, so commands print plain lines")
		return
	}
	width, height, _ := term.GetSize(int(x.Terminal.Fd())) // a terminal that gives no size is too small
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	if runtime.GOOS == "windows" {
		// Its console takes Unicode whatever the locale.
		locale = "UTF-8"
	}
	x.record(terminalCheck(width, height, colours[termenv.NewOutput(x.Terminal).EnvColorProfile()], locale))
}

func terminalCheck(width, height int, colour, locale string) Check {
	const wantedWidth, wantedHeight = 80, 24
	var fixes []string
	if width < wantedWidth || height < wantedHeight {
		fixes = append(fixes, fmt.Sprintf("enlarge it to %dx%d, which the screens are made for", wantedWidth, wantedHeight))
	}
	encoding := "UTF-8"
	if !strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8") {
		encoding = "a locale without UTF-8"
		fixes = append(fixes, "set LANG=C.UTF-8 if borders look garbled")
	}
	check := Check{Name: "terminal", Status: OK, Detail: fmt.Sprintf("%dx%d, %s, %s", width, height, colour, encoding)}
	if len(fixes) > 0 {
		check.Status, check.Detail = Warning, check.Detail+"; "+txt.List(fixes)
	}
	return check
}
