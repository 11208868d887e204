package rules

import (
	"cmp"
	"slices"

	"parley/channels"
)

// NamesThread reports whether id names the thread of a place: as "<chat>:<thread>", or by its own
// id where threads are chats.
func NamesThread(id string, place channels.Place, on channels.Limits) bool {
	return place.Thread != "" && (id == place.Chat+":"+place.Thread || id == place.Thread && on.ThreadsAreChats)
}

// RoomFor returns the settings for a room, which may be known by several ids. A thread's entry goes
// before its chat's, and that before its guild's; what one leaves out comes from the next.
func (a Account) RoomFor(on channels.Limits, space string, places ...channels.Place) (room Room, listed bool) {
	for _, names := range []func(id string, place channels.Place) bool{
		func(id string, _ channels.Place) bool { return id == space },
		func(id string, place channels.Place) bool { return id == place.Chat },
		func(id string, place channels.Place) bool { return NamesThread(id, place, on) },
	} {
		for _, entry := range a.Rooms {
			if entry.ID != "" && slices.ContainsFunc(places, func(place channels.Place) bool { return names(entry.ID, place) }) {
				room, listed = entry.over(room), true
			}
		}
	}
	return room, listed
}

func (r Room) over(wider Room) Room {
	r.RequireMention, r.HelpDesk = cmp.Or(r.RequireMention, wider.RequireMention), cmp.Or(r.HelpDesk, wider.HelpDesk)
	r.SystemPrompt, r.Welcome = cmp.Or(r.SystemPrompt, wider.SystemPrompt), cmp.Or(r.Welcome, wider.Welcome)
	return r
}
