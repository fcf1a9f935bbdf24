//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"userbench/internal/testkit"
)

// cost is what one run of the binary took. Other work on the machine disturbs cpu less than wall.
type cost struct{ wall, cpu, megabytes float64 }

func measure(b *testing.B, dir, line string) cost { return measureProgram(b, binary, dir, line) }

func measureProgram(b *testing.B, program, dir, line string) cost {
	cmd := exec.Command(program, strings.Fields(line)...)
	cmd.Dir, cmd.Env = dir, isolated(b, dir)
	started := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cost{time.Since(started).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak / 1e6}
}

func BenchmarkEvalAgainstJSONLoad(b *testing.B) {
	python := testkit.PythonLoad(b)
	var seconds float64
	for b.Loop() {
		seconds += measure(b, b.TempDir(), "eval --agent asker").wall
	}
	b.ReportMetric(python.Seconds(), "s-json.load")
	b.ReportMetric(seconds/float64(b.N)/python.Seconds(), "x-json.load")
}

func BenchmarkEvalTenTimesTheEpisodes(b *testing.B) {
	for b.Loop() {
		small, large := b.TempDir(), b.TempDir()
		for _, line := range []struct{ name, small, large string }{
			{"eval", "eval --agent asker", "eval --agent asker --pass-k 10"},
			{"rerun", "eval --agent asker", "eval --agent asker --pass-k 10"},
			{"report", "report transcripts", "report transcripts"},
		} {
			once, tenfold := measure(b, small, line.small), measure(b, large, line.large)
			b.ReportMetric(tenfold.wall/once.wall, "x-"+line.name)
			b.ReportMetric(tenfold.cpu/once.cpu, "x-cpu-"+line.name)
			b.ReportMetric(tenfold.megabytes, "MB-"+line.name)
		}
		testkit.Check(b, os.RemoveAll(filepath.Join(large, "transcripts")))
	}
}

// USERBENCH_BASELINE names a userbench that was built from an earlier commit.
func BenchmarkReportAgainstBaseline(b *testing.B) {
	baseline := os.Getenv("USERBENCH_BASELINE")
	if baseline == "" {
		b.Skip("set USERBENCH_BASELINE to an earlier userbench")
	}
	small, large := b.TempDir(), b.TempDir()
	measure(b, small, "eval --agent asker --limit 100 --pass-k 10")
	measure(b, large, "eval --agent asker --split train --limit 1000 --pass-k 10")
	syscall.Sync()
	for b.Loop() {
		old := measureProgram(b, baseline, large, "report transcripts")
		for _, read := range []string{"first", "repeat"} {
			tenth, now := measure(b, small, "report transcripts"), measure(b, large, "report transcripts")
			b.ReportMetric(old.cpu/now.cpu, "x-faster-"+read)
			b.ReportMetric(now.megabytes/old.megabytes, "x-memory-"+read)
			b.ReportMetric(now.cpu/tenth.cpu, "x-tenfold-"+read)
		}
		b.ReportMetric(old.cpu, "s-baseline")
		for _, dir := range []string{small, large} {
			testkit.Check(b, errors.Join(os.RemoveAll(filepath.Join(dir, ".cache")), os.RemoveAll(filepath.Join(dir, "Library"))))
		}
	}
}

// It comes last because the mock keeps every request, and Linux starts a child's peak memory at its parent's.
func BenchmarkEvalWithLatency(b *testing.B) {
	const latency, concurrency = 200 * time.Millisecond, 64
	server := testkit.NewModelFunc(b, func(testkit.ModelRequest) testkit.ModelReply {
		time.Sleep(latency)
		return smallTalk
	})
	var seconds float64
	for b.Loop() {
		seconds += measure(b, b.TempDir(), "eval --agent mock --concurrency 64 --base-url "+server.URL).wall
	}
	b.ReportMetric(seconds/(float64(len(server.Requests()))*latency.Seconds()/concurrency), "x-the-calls-alone")
}
