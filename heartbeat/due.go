package heartbeat

import "time"

// A job's place in its schedule is one moment, its mark: the newest slot that has been dealt with,
// or at first what [Schedule.Begin] returns. An interval counts from it, and so keeps its phase.

const (
	// grace is how late a slot may be and still count as punctual.
	grace = 30 * time.Second
	// maxCounted bounds the work after a long downtime. Beyond it, only the last day's slots are counted.
	maxCounted = 100_000
)

// Slots are Count slots in a row.
type Slots struct {
	First, Last time.Time
	Count       int
}

func (s *Slots) add(slot time.Time) {
	if s.Count == 0 {
		s.First = slot
	}
	s.Last = slot
	s.Count++
}

// Due is what has come due since a mark.
type Due struct {
	// Run is the slot to run now. It is zero if there is none, or the newest is too old.
	Run time.Time
	// Missed are all the others.
	Missed Slots
	// Mark replaces the old one once these are dealt with.
	Mark time.Time
}

// Begin returns the mark of a job that starts now.
func (s *Schedule) Begin(now time.Time) time.Time {
	switch slots := s.slots.(type) {
	case moment:
		return time.Time(slots).Add(-time.Second)
	case interval:
		// An interval such as 24h can fall outside the active hours every time.
		every := time.Duration(slots)
		if first := s.Next(now); first.IsZero() || first.Sub(now)-every > 7*24*time.Hour {
			middle := s.hours.middleAfter(now)
			return middle.Add(-(middle.Sub(now) + every - 1) / every * every)
		}
	}
	return now
}

// Next returns the first slot after a mark that lies within the active hours, or the zero time.
func (s *Schedule) Next(mark time.Time) time.Time { return s.after(mark, mark) }

func (s *Schedule) after(mark, from time.Time) time.Time {
	slot := s.slots.next(mark, from)
	for end := slot.AddDate(1, 0, 1); !slot.IsZero() && slot.Before(end); {
		if s.hours.contains(slot) {
			return slot.In(s.zone)
		}
		slot = s.slots.next(mark, slot.Truncate(time.Minute).Add(time.Minute-1))
	}
	return time.Time{}
}

// Coming returns up to count slots after a mark.
func (s *Schedule) Coming(mark time.Time, count int) (slots []time.Time) {
	for slot := s.Next(mark); !slot.IsZero() && len(slots) < count; slot = s.Next(slot) {
		slots = append(slots, slot)
	}
	return slots
}

// Due sorts the slots from a mark until now. Only the newest can run, and only if it is punctual, or
// else within the catch-up age while the hours are still active.
func (s *Schedule) Due(mark, now time.Time) Due {
	due := Due{Mark: mark}
	for slot := s.Next(mark); !slot.IsZero() && !slot.After(now); {
		if !due.Run.IsZero() {
			due.Missed.add(due.Run)
		}
		due.Run, due.Mark = slot, slot
		if yesterday := now.Add(-24 * time.Hour); due.Missed.Count >= maxCounted && slot.Before(yesterday) {
			slot = yesterday
		}
		slot = s.after(mark, slot)
	}
	if late := now.Sub(due.Run); !due.Run.IsZero() && late > grace && (late > s.catchUpAge || !s.hours.contains(now)) {
		due.Missed.add(due.Run)
		due.Run = time.Time{}
	}
	return due
}

// Correct returns a mark that is still of use after the clock was set back. A small step is waited
// out, so that no slot comes twice; after a leap, the job begins anew.
func (s *Schedule) Correct(mark, now time.Time) time.Time {
	if mark.Sub(now) > s.slots.maxClockSetback() {
		return s.Begin(now)
	}
	return mark
}
