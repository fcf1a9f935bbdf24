package serve

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	kit "userbench/internal/testkit"
)

func from(address string) netip.Prefix {
	return originOf(net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(address), 1)))
}

// The clock in these tests is synctest's, and the addresses are only keys.
func TestWrongCodesArePacedAndRightOnesWaitLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := DefaultSSHLimits()
		guesses := newThrottle(limits.PerAddress, limits.Overall)
		want := func(took time.Duration, count int, right bool, address func(int) string) {
			t.Helper()
			start := time.Now()
			for i := range count {
				_, err := guesses.try(t.Context(), from(address(i)), func() bool { return right })
				kit.Check(t, err)
			}
			if time.Since(start) != took {
				t.Errorf("took %v, want %v", time.Since(start), took)
			}
		}
		oneNetwork := func(i int) string { return fmt.Sprintf("2001:db8::%x", i) }
		want(0, 200, true, oneNetwork)
		want(20*time.Second, 25, false, oneNetwork)
		want(0, 1, true, func(int) string { return "192.0.2.1" })
		want(time.Second, 200, true, oneNetwork)

		time.Sleep(time.Minute)
		want(10*time.Second, 250, false, func(i int) string { return fmt.Sprintf("::ffff:192.0.2.%d", i) })
		want(50*time.Millisecond, 1, true, oneNetwork)
		if len(guesses.gates) > 25 {
			t.Errorf("%d addresses are remembered", len(guesses.gates))
		}
	})
}

func TestGuessingInParallelGainsNothingAndSparesOtherAddresses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := DefaultSSHLimits()
		guesses, checked := newThrottle(limits.PerAddress, limits.Overall), 0
		ctx, cancel := context.WithTimeout(t.Context(), 10500*time.Millisecond)
		defer cancel()
		for range 100 {
			go func() { _, _ = guesses.try(ctx, from("192.0.2.1"), func() bool { checked++; return false }) }()
		}
		synctest.Wait()
		start := time.Now()
		if right, _ := guesses.try(ctx, from("192.0.2.2"), func() bool { return true }); !right || time.Since(start) > 0 {
			t.Errorf("right %v after %v", right, time.Since(start))
		}
		<-ctx.Done()
		if synctest.Wait(); checked != 15 {
			t.Errorf("%d guesses were checked", checked)
		}
	})
}

func TestAFullLobbyDropsTheMostCrowdedAddress(t *testing.T) {
	l := lobby{limit: 3}
	var dropped []int
	for i, address := range []string{"192.0.2.1", "192.0.2.2", "192.0.2.2", "192.0.2.2", "192.0.2.3"} {
		l.enter(&connection{origin: from(address), hangUp: func() { dropped = append(dropped, i) }})
	}
	if fmt.Sprint(dropped) != "[1 2]" {
		t.Errorf("dropped %v", dropped)
	}
}
