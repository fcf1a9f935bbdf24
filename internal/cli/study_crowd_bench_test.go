//go:build linux

package cli

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkWebCrowd compares 300 participants at once with one, each through a kill halfway. Run it with -benchtime 1x.
func BenchmarkWebCrowd(b *testing.B) {
	for b.Loop() {
		one, many := measureWebCrowd(b, 1), measureWebCrowd(b, 300)
		for name := range one {
			b.ReportMetric(one[name], name+"@1")
			b.ReportMetric(many[name], name+"@300")
		}
		b.ReportMetric(many["step-median-ms"]/one["step-median-ms"], "median-ratio")
		b.ReportMetric(many["peak-MiB"]/one["peak-MiB"], "memory-ratio")
	}
}

// measureWebCrowd times each form until its page is read, with the wait for the restart where there was one.
func measureWebCrowd(b *testing.B, people int) map[string]float64 {
	const thinking = time.Second
	figures := map[string]float64{}
	c := newCrowd(b, people, thinking, people*crowdForms/2-people*2)
	c.beforeStop = func(pid int) {
		figures["peak-MiB"] = max(figures["peak-MiB"], peakMiB(b, pid))
		figures["cpu-s"] += cpuSeconds(b, pid)
	}
	c.run()
	waits := map[string][]time.Duration{}
	for _, w := range c.workers {
		waits["step"] = append(waits["step"], w.waits...)
		waits["form"] = append(waits["form"], w.formWaits...)
		figures["resent"] += float64(w.resent)
	}
	for kind, all := range waits {
		slices.Sort(all)
		figures[kind+"-median-ms"] = all[len(all)/2].Seconds() * 1000
		figures[kind+"-p95-ms"] = all[len(all)*95/100].Seconds() * 1000
	}
	return figures
}
