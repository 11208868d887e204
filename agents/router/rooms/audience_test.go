package rooms_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"parley/agents/router/rooms"
	"parley/channels"
)

// people is a set of at most 16. The first five are the full members of one space, the next five those of
// another, and the rest belong to neither.
type people uint16

var spaces = map[string]people{"A": 0b11111, "B": 0b11111 << 5, "": 1<<16 - 1}

// place is a room together with those who can really read it.
type place struct {
	channels.Room
	readers people
}

func somePlace(random *rand.Rand, chat string) place {
	p := place{Room: channels.Room{Place: channels.Place{Chat: chat}, Space: []string{"A", "B", ""}[random.IntN(3)]}}
	p.Visibility, p.Shared, p.readers = channels.Visibility(random.IntN(3)), random.IntN(4) == 0, spaces[p.Space]
	if p.Visibility != channels.Public {
		p.readers &= people(random.Uint32())
	}
	if p.Shared {
		p.readers |= people(random.Uint32())
	}
	return p
}

func (p place) inThread(random *rand.Rand) place {
	n := random.IntN(4)
	if n > 0 {
		p.Place.Thread = fmt.Sprint(n)
	}
	if p.PrivateThread = n > 1; p.PrivateThread {
		p.readers &= people(0x9e37 * n) // the same for the same thread
	}
	return p
}

func TestWordsNeverReachAWiderAudience(t *testing.T) {
	random, allowed := rand.New(rand.NewPCG(18, 0)), 0
	for range 200_000 {
		asker, room := people(1)<<random.IntN(16), somePlace(random, "source")
		source, answer := room.inThread(random), room.inThread(random)
		reading := rooms.Reading{Guest: random.IntN(4) == 0, AskerReads: source.readers&asker != 0}
		switch random.IntN(4) {
		case 0:
			answer = somePlace(random, "other").inThread(random)
		case 1:
			answer, reading.Alone = place{channels.Room{Place: channels.Place{Chat: "dm", Direct: true}}, asker}, true
		case 2: // a session that all DMs share
			answer = place{channels.Room{Place: channels.Place{Chat: "dm", Direct: true}}, spaces[""]}
		}
		if reading.Source, reading.Answer = source.Room, answer.Room; answer.readers&asker == 0 || !reading.Allowed() {
			continue
		}
		allowed++
		if answer.readers&^source.readers != 0 {
			t.Fatalf("%+v shows %016b what only %016b could read", reading, answer.readers, source.readers)
		} else if other := answer.Place.Chat != "source"; other && (reading.Guest || source.Visibility == channels.Personal) {
			t.Fatalf("%+v reads beyond its own room", reading)
		}
	}
	if allowed < 10_000 {
		t.Errorf("only %d readings were allowed", allowed)
	}
}
