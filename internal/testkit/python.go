package testkit

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

// PythonLoad times json.load over the full-size data that USERBENCH_FULL_DATA names, or skips the benchmark.
func PythonLoad(b *testing.B) time.Duration {
	clone := os.Getenv("USERBENCH_FULL_DATA")
	if clone == "" {
		b.Skip("set USERBENCH_FULL_DATA to a clone of UserBench")
	}
	const load = "import glob, json, sys\ndata = [json.load(open(f)) for f in glob.glob(sys.argv[1] + '/travelgym/data/travelgym_data_*.json')]\nassert data"
	started := time.Now()
	Check(b, exec.Command("python3", "-c", load, clone).Run())
	return time.Since(started)
}
