package runner

import (
	"runtime/debug"
	"sync"
)

// The Python package reads its version from this line.
const release = "0.2.0"

// ProgramVersion is the release, with the commit if the build recorded one.
var ProgramVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" && len(setting.Value) >= 7 {
				return release + "+" + setting.Value[:7]
			}
		}
	}
	return release
})
