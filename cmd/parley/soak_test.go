package main

import (
	"flag"
	"slices"
	"testing"
	"time"

	"parley/channels/channeltest"
)

var soakTurns = flag.Int("turns", 0, "run the soak, for this many turns")

const (
	// A wave is this many new people on each platform, who all say soakScript and never come back.
	soakPeople = 30
	// soakStretches is the number of parts whose levels are compared.
	soakStretches = 10
	// What may be added between the middle of the soak, when the caches are full, and its end.
	heapSlack, residentSlack  = 4 << 20, 16 << 20
	goroutineSlack, fileSlack = 10, 3 * soakPeople
)

var soakScript = []string{"one", "two", "three", "/new", "four", "five"}

// level is the least that a gateway at rest has held during a stretch, which leaves out the garbage.
type level struct{ heap, resident, goroutines, files float64 }

// workers leaves out the two goroutines of each idle HTTP connection, since the number of those varies.
func (l level) workers() float64 { return l.goroutines - 2*l.files }

func TestSoak(t *testing.T) {
	if *soakTurns == 0 {
		t.Skip("needs -turns; see `make soak`")
	}
	w := onAllPlatforms(t)
	w.configure(w.settings(func() bool { return true }) + "limits: {turnsPerMinute: 0, dailyUsd: {guests: 100000}}") // checked, but never reached
	w.launch()
	w.until("all platforms are connected", w.allConnected)

	var levels []level
	began, people, turns := time.Now(), 0, 0
	for stretch := 1; stretch <= soakStretches; stretch++ {
		var least level
		for first := true; first || turns < *soakTurns*stretch/soakStretches; first = false {
			w.wave(people)
			people += soakPeople
			metrics := w.metrics()
			turns = int(metrics.value(`parley_turns_total{reason="answered"}`))
			now := level{
				metrics.value("go_memstats_heap_alloc_bytes"), metrics.value("process_resident_memory_bytes"),
				metrics.value("go_goroutines"), metrics.value("process_open_fds"),
			}
			if first {
				least = now
			}
			least = level{min(least.heap, now.heap), min(least.resident, now.resident), min(least.goroutines, now.goroutines), min(least.files, now.files)}
		}
		levels = append(levels, least)
		t.Logf("%7d turns, %4.0f s: heap %5.1f MiB, resident %5.1f MiB, %3.0f goroutines, %3.0f files",
			turns, time.Since(began).Seconds(), least.heap/(1<<20), least.resident/(1<<20), least.goroutines, least.files)
	}
	middle, end := levels[soakStretches/2-1], levels[soakStretches-1]
	if end.heap > middle.heap+heapSlack || end.resident > middle.resident+residentSlack ||
		end.workers() > middle.workers()+goroutineSlack || end.files > middle.files+fileSlack {
		t.Errorf("the gateway has grown from %+v to %+v", middle, end)
	}
}

// wave has new people, numbered from an offset, go through the script, and returns when all is answered.
func (w *wideWorld) wave(offset int) {
	for _, text := range soakScript {
		for _, service := range w.services {
			for i := range soakPeople {
				service.Say(saying{From: channeltest.Person{Number: channeltest.TelegramBotID + 1 + offset + i, Name: "Guest"}, Text: text})
			}
		}
		for _, service := range w.services {
			w.patiently("all have an answer to "+text, func() bool {
				return len(slices.DeleteFunc(service.Posts(), isPlaceholder)) >= soakPeople
			})
			service.TakePosts()
		}
	}
	w.model.DropRequests()
	w.patiently("the gateway is at rest", func() bool { return w.atRest(w.metrics) })
}

// patiently is until for a run so long that the machine may well stall during it.
func (w *wideWorld) patiently(what string, holds func() bool) {
	w.t.Helper()
	if !comesWithin(5*time.Minute, 2*time.Millisecond, holds) {
		w.t.Fatalf("gave up waiting until %s", what)
	}
}
