package rules

// Limits bound the work that the gateway takes on. A rate or a budget of 0 is no limit.
type Limits struct {
	// TurnsPerMinute is per person. Admins are exempt.
	TurnsPerMinute     int
	MaxConcurrentTurns int
	MaxSteps           int
	// SchedulesPerPerson bounds the jobs that one person makes in chats.
	SchedulesPerPerson int
	// StorageMibPerUser bounds what the holder of an issued token keeps in threads and uploads.
	StorageMibPerUser int
	DailyUsd          DollarBudget
	DailyTokens       Budget[int]
}

// Budget is what each person, room and agent may spend in a day, and all of them together.
type Budget[N int | float64] struct {
	Person, Room, Agent, Total N
}

// DollarBudget also bounds what runs while no member or admin is asking: each guest, all guests, and all jobs.
type DollarBudget struct {
	Budget[float64]
	Guest, Guests, Jobs float64
}

// NeedsPrices reports whether there is a budget that could not hold for a model of no known price.
func (l Limits) NeedsPrices() bool { return l.DailyUsd.Budget != Budget[float64]{} }

// BoundsGuests reports whether any budget applies to them.
func (l Limits) BoundsGuests() bool {
	return l.NeedsPrices() || l.DailyUsd.Guest+l.DailyUsd.Guests > 0 || l.DailyTokens != Budget[int]{}
}
