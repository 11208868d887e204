package heartbeat

import (
	"errors"
	"time"

	"github.com/robfig/cron/v3"
)

// calendar is the timetable of a cron spec. The library skips or repeats times when a zone changes
// its clocks, so it is shown only readings of the wall clock, dressed as UTC, and calendar turns
// its answers back into moments.
type calendar struct {
	spec *cron.SpecSchedule
	zone *time.Location
	// hourly says that the spec names every hour, and so means a rhythm, not times of day.
	hourly bool
}

func newCalendar(spec *cron.SpecSchedule, zone *time.Location) calendar {
	const everyHour = 1<<24 - 1
	spec.Location = time.UTC
	return calendar{spec: spec, zone: zone, hourly: spec.Hour&everyHour == everyHour}
}

// A smaller step back is taken for a correction, and a larger one for a clock that was simply wrong.
func (calendar) maxClockSetback() time.Duration { return 3 * time.Hour }

// next goes through the spans in which the zone's offset is constant, until one holds a slot.
func (c calendar) next(_, after time.Time) time.Time {
	from := after.Truncate(time.Second).Add(time.Second).In(c.zone)
	for {
		start, end := span(from)
		// last is the latest reading of the clock that has had its turn.
		last := reading(from).Add(-time.Second)
		if !c.hourly && !start.IsZero() {
			// Going on from where the old clock stopped takes in a gap, and leaves out a repetition.
			if stopped := reading(start.Add(-time.Second)); from.Equal(start) || stopped.After(last) {
				last = stopped
			}
		}
		due := c.spec.Next(last)
		if due.IsZero() {
			return time.Time{}
		}
		slot := from.Add(max(due.Sub(reading(from)), 0))
		if end.IsZero() || slot.Before(end) {
			return slot
		}
		from = end
	}
}

// reading returns what the clocks of t's zone show at t, as if it were UTC.
func reading(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// span returns bounds around t within which its zone's offset is constant. A zero bound is open.
func span(t time.Time) (start, end time.Time) {
	start, end = t.ZoneBounds()
	if !end.IsZero() && !end.After(t) { // ZoneBounds can end a leap year a day early
		end = t.Add(24 * time.Hour)
	}
	return start, end
}

// checkFires looks at a year of slots, because hours in another zone shift against them with the seasons.
func (c calendar) checkFires(now time.Time, hours window) error {
	slot := c.next(now, now)
	if slot.IsZero() {
		return errors.New("it never fires, because no month that it names has such a day")
	}
	for end := slot.AddDate(1, 0, 0); !slot.IsZero() && slot.Before(end); slot = c.next(slot, slot) {
		if hours.contains(slot) {
			return nil
		}
	}
	return errors.New("it never fires, because all its times are outside activeHours")
}
