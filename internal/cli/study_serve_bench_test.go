//go:build linux

package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"userbench/internal/testkit"
)

// BenchmarkStudyServer compares 100 participants at once with one. Run it with -benchtime 1x.
func BenchmarkStudyServer(b *testing.B) {
	for b.Loop() {
		one, many := measureCrowd(b, 1), measureCrowd(b, 100)
		for name := range one {
			b.ReportMetric(one[name], name+"@1")
			b.ReportMetric(many[name], name+"@100")
		}
		b.ReportMetric(many["median-ms"]/one["median-ms"], "median-ratio")
	}
}

// measureCrowd has everyone type three questions at about five keys a second, and times each key's echo.
func measureCrowd(b *testing.B, people int) map[string]float64 {
	const question, questions, rest = "Is-a-gym-of-use?", 3, 5 * time.Second
	h := hostStudy(b, people)
	callers, waits := make([]*caller, people), make([][]time.Duration, people)
	together := func(do func(i int)) {
		var all sync.WaitGroup
		for i := range people {
			all.Go(func() { do(i) })
		}
		all.Wait()
	}
	together(func(i int) { callers[i] = h.call(h.codes[i]).enrols() })
	together(func(i int) {
		for turn := range questions {
			for n := range len(question) {
				// Uneven gaps keep the keys out of step with the frames, and with each other.
				time.Sleep(time.Duration(130+(i*37+n*53+turn*29)%100) * time.Millisecond)
				pressed := time.Now()
				callers[i].does(question[n:n+1], "m"+question[:n+1])
				waits[i] = append(waits[i], time.Since(pressed))
			}
			callers[i].does("\r", fmt.Sprintf("turn %d/20", turn+1))
		}
	})
	for _, c := range callers {
		testkit.Check(b, c.err)
	}
	before := cpuSeconds(b, h.server.Process.Pid)
	time.Sleep(rest)
	idle := (cpuSeconds(b, h.server.Process.Pid) - before) / rest.Seconds()
	defer h.stop(syscall.SIGTERM)
	all := slices.Sorted(slices.Values(slices.Concat(waits...)))
	return map[string]float64{
		"median-ms": all[len(all)/2].Seconds() * 1000,
		"p95-ms":    all[len(all)*95/100].Seconds() * 1000,
		"peak-MiB":  peakMiB(b, h.server.Process.Pid),
		"idle-%cpu": idle * 100,
	}
}

// cpuSeconds adds a process's user and system time, which /proc gives in hundredths of a second.
func cpuSeconds(b *testing.B, pid int) (total float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	testkit.Check(b, err)
	for _, field := range strings.Fields(string(stat))[13:15] {
		ticks, err := strconv.ParseFloat(field, 64)
		testkit.Check(b, err)
		total += ticks / 100
	}
	return total
}

// peakMiB reads /proc, because a child's rusage can carry its parent's peak.
func peakMiB(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	testkit.Check(b, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kiB float64
	_, err = fmt.Sscan(rest, &kiB)
	testkit.Check(b, err)
	return kiB / 1024
}
