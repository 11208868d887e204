// Package heartbeat decides when an agent wakes by itself, what it is asked, and whether its answer
// is worth anyone's attention.
package heartbeat

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// SettingError is a mistake in [Settings].
type SettingError struct {
	// Key is the setting as a config file spells it, such as "cron" or "activeHours.start".
	Key string
	Err error
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

// Schedule is the moments, called slots, at which a heartbeat is due. It is safe for concurrent use.
type Schedule struct {
	slots timetable
	hours window
	zone  *time.Location
	// catchUpAge is how late a slot may still run.
	catchUpAge time.Duration
}

// timetable is a series of slots.
type timetable interface {
	// next returns the first slot later than after, or the zero time if there is none. The series
	// passes through anchor if it has no phase of its own; anchor is never later than after.
	next(anchor, after time.Time) time.Time
	// maxClockSetback is how far the clock may be set back behind a slot, and still be waited for.
	maxClockSetback() time.Duration
}

// NewSchedule checks the settings and returns their schedule. It uses fallbackZone if they name no
// zone. Its error is a [*SettingError].
func NewSchedule(settings Settings, fallbackZone *time.Location) (*Schedule, error) {
	if fallbackZone == nil {
		fallbackZone = time.Local
	}
	zone, err := loadZone(settings.Timezone, fallbackZone)
	if err != nil {
		return nil, &SettingError{"timezone", err}
	}
	s := &Schedule{catchUpAge: settings.CatchUpAge}
	switch {
	case settings.Cron == "":
		if s.slots, err = newInterval(settings.Every); err != nil {
			return nil, &SettingError{"every", err}
		}
	case settings.Every != 0:
		return nil, &SettingError{"cron", errors.New("every is set as well; keep one of the two, or add every: 0s to switch off a default")}
	default:
		if s.slots, zone, err = parseCron(settings.Cron, zone); err != nil {
			return nil, &SettingError{"cron", err}
		}
	}
	s.zone = zone
	if s.hours, err = newWindow(settings.ActiveHours, zone); err != nil {
		return nil, err
	}
	if c, ok := s.slots.(calendar); ok {
		if err := c.checkFires(time.Now(), s.hours); err != nil {
			return nil, &SettingError{"cron", err}
		}
	}
	return s, nil
}

// Once returns the schedule whose only slot is at, in at's zone.
func Once(at time.Time, catchUpAge time.Duration) *Schedule {
	return &Schedule{slots: moment(at), hours: window{end: minutesPerDay, zone: time.UTC}, zone: at.Location(), catchUpAge: catchUpAge}
}

// Zone returns the zone in which the schedule's times are meant.
func (s *Schedule) Zone() *time.Location { return s.zone }

func loadZone(name string, fallback *time.Location) (*time.Location, error) {
	if name = strings.TrimSpace(name); name == "" {
		return fallback, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone; use a name such as Europe/Berlin or UTC", name)
	}
	return zone, nil
}

// interval is a timetable whose slots are a fixed time apart.
type interval time.Duration

func newInterval(every time.Duration) (interval, error) {
	if every < time.Second {
		return 0, fmt.Errorf("%v is under the shortest interval, 1s; write a duration such as 30m", every)
	}
	return interval(every), nil
}

func (i interval) next(anchor, after time.Time) time.Time {
	every := time.Duration(i)
	return after.Add(every - after.Sub(anchor)%every)
}

// Starting afresh puts a whole interval before the next slot, so it can never double one.
func (i interval) maxClockSetback() time.Duration { return time.Duration(i) }

// moment is a timetable of one slot.
type moment time.Time

func (m moment) next(_, after time.Time) time.Time {
	if at := time.Time(m); at.After(after) {
		return at
	}
	return time.Time{}
}

func (moment) maxClockSetback() time.Duration { return math.MaxInt64 }

var leadingDays = regexp.MustCompile(`^([\d.]+)d(.*)$`)

// ParseDuration is [time.ParseDuration] for people, who also write days, capitals and spaces, as in "1D 12h".
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if parts := leadingDays.FindStringSubmatch(text); parts != nil {
		if days, err := strconv.ParseFloat(parts[1], 64); err == nil {
			text = strconv.FormatFloat(days*24, 'f', -1, 64) + "h" + parts[2]
		}
	}
	return time.ParseDuration(text)
}

// ParseTime reads a date with a time, as in "2030-01-31 09:00". Without an offset it is in the zone.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil && !at.IsZero() {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not a time such as 2030-01-31T09:00:00+01:00", text)
}
