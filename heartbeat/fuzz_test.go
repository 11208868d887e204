package heartbeat

import (
	"strings"
	"testing"
	"time"
)

func FuzzAScheduleGoesForwardOrIsRefused(f *testing.F) {
	for _, line := range []string{"*/5 9-17 * * mon-sun/2", "CRON_TZ=Australia/Lord_Howe 15 2 29 2 *", "@weekly", "@every 1d12h"} {
		f.Add(line, "22:00", "06:00", uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, line, start, end string, from uint32) {
		schedule, err := NewSchedule(Settings{Cron: line, ActiveHours: ActiveHours{Start: start, End: end}}, time.UTC)
		if err != nil {
			return
		}
		last := time.Unix(int64(from), 0)
		for _, slot := range schedule.Coming(last, 3) {
			if !slot.After(last) || !schedule.hours.contains(slot) {
				t.Fatalf("after %v comes %v", last, slot)
			}
			last = slot
		}
	})
}

func FuzzAnAlertIsNeverSwallowed(f *testing.F) {
	f.Add("**HEARTBEAT_OK** - ", "\n```\nHEARTBEAT_OK\n```")
	f.Add("<b>heartbeat ok</b>", "all is well")
	f.Fuzz(func(t *testing.T, before, after string) {
		const alert = "disk 93 full"
		if text, deliver := Report(before + " " + alert + " " + after); !deliver || !strings.Contains(text, alert) {
			t.Fatalf("it sends %q (%v)", text, deliver)
		}
	})
}

func FuzzAChecklistWithATaskIsNotEmpty(f *testing.F) {
	f.Add("# Checks\n- [ ]\n<!-- a hint -->", "```\n1.")
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.LastIndex(before, "<!--") >= 0 && strings.Contains(after, "-->") {
			t.Skip() // the task may be in a comment
		}
		const task = "- [ ] look at the disk"
		if message, ok := Prompt("", before+"\n\n"+task+"\n\n"+after); !ok || !strings.Contains(message, task) {
			t.Fatalf("it asks %q", message)
		}
	})
}

func FuzzATimeOrADurationReadsBackTheSame(f *testing.F) {
	f.Add("2030-01-31 09:00+01:00")
	f.Add("1.5D 12h")
	zone := time.FixedZone("", 5*60*60)
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := ParseTime(text, zone); err == nil {
			if again, err := ParseTime(at.Format(time.RFC3339Nano), time.UTC); !again.Equal(at) {
				t.Fatalf("%v reads back as %v: %v", at, again, err)
			}
		}
		got, err := ParseDuration(text)
		if want, plainErr := time.ParseDuration(text); plainErr == nil && (err != nil || got != want) {
			t.Fatalf("it is %v, and not %v: %v", got, want, err)
		} else if again, _ := ParseDuration(got.String()); again != got {
			t.Fatalf("%v reads back as %v", got, again)
		}
	})
}
