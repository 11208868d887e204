package delivery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"parley/agents/router/state"
	"parley/channels"
	"parley/identity"
	"parley/internal/store"
)

// scripted is a channel without a network, so that these tests can run on a simulated clock.
type scripted struct {
	limits channels.Limits
	fail   func(attempt int, reply channels.Reply) error
	// downUntil is when typing works again.
	downUntil time.Duration
	began     time.Time

	mu       sync.Mutex
	attempts []attempt
}

type attempt struct {
	reply channels.Reply
	at    time.Duration
}

func (*scripted) Account() channels.Account                       { return channels.Account{Platform: "test"} }
func (s *scripted) Limits() channels.Limits                       { return s.limits }
func (*scripted) Listen(context.Context, channels.Receiver) error { return nil }

func (s *scripted) Typing(context.Context, channels.Address) error {
	if time.Since(s.began) < s.downUntil {
		return errNoAnswer
	}
	return nil
}

func (s *scripted) Send(_ context.Context, reply channels.Reply) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attempts = append(s.attempts, attempt{reply, time.Since(s.began)})
	if s.fail == nil {
		return "", nil
	}
	return "", s.fail(len(s.attempts), reply)
}

var errNoAnswer = errors.New("no answer")

func refusal(why channels.Refusal) *channels.SendError {
	return &channels.SendError{Refusal: why, MovedTo: "moved", Err: errors.New("refused")}
}

// deliver sends one message to each of the chats, and returns when the outbox is empty.
func deliver(t *testing.T, channel *scripted, chats ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.OpenMemory(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		channel.began = time.Now()
		courier := New(t.Context(), db, []Outlet{{Channel: channel, Paced: true}}, slog.New(slog.DiscardHandler))
		var messages, left []state.Outgoing
		for i, chat := range chats {
			to := channels.Address{Place: channels.Place{Account: channel.Account(), Chat: chat}}
			messages = append(messages, courier.Compose(Draft{To: to, Text: fmt.Sprint(i)})...)
		}
		stored := db.Update(t.Context(), func(tx state.Tx) error { return Post(tx, messages) })
		courier.Dispatch(messages)
		courier.Wait()
		listed := db.View(t.Context(), func(tx state.Tx) (err error) {
			left, err = tx.Outbox().List()
			return err
		})
		if err := errors.Join(stored, listed, db.Close()); err != nil || len(left) > 0 {
			t.Errorf("%d messages are left, error %v", len(left), err)
		}
	})
}

func TestABusyRoomIsPacedAndDelaysNoOther(t *testing.T) {
	channel := &scripted{limits: channels.Limits{RoomRate: channels.Rate{Every: 3 * time.Second, Burst: 1}}}
	deliver(t, channel, "busy", "busy", "busy", "quiet")
	var got []string
	for _, a := range channel.attempts {
		got = append(got, fmt.Sprint(a.reply.Chunk.Text, " at ", a.at))
	}
	slices.Sort(got)
	if want := []string{"0 at 0s", "1 at 3s", "2 at 6s", "3 at 0s"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAWaitThatThePlatformAsksForIsKept(t *testing.T) {
	channel := &scripted{fail: func(attempt int, _ channels.Reply) error {
		if attempt > 1 {
			return nil
		}
		return &channels.SendError{Refusal: channels.Unavailable, RetryAfter: 10 * time.Minute, Err: errors.New("slow down")}
	}}
	deliver(t, channel, "room", "room")
	if got := channel.attempts; len(got) != 3 || got[1].at < 10*time.Minute || got[1].reply.Key != got[0].reply.Key {
		t.Errorf("got %+v", got)
	}
}

func TestARefusalThatCanBeMendedIsMendedOnce(t *testing.T) {
	for why, mended := range map[channels.Refusal]func(channels.Reply) bool{
		channels.BadMarkup: func(r channels.Reply) bool { return r.AsPlain },
		channels.Moved:     func(r channels.Reply) bool { return r.To.Chat == "moved" },
	} {
		channel := &scripted{fail: func(int, channels.Reply) error { return refusal(why) }}
		deliver(t, channel, "room")
		if got := channel.attempts; len(got) != 2 || mended(got[0].reply) || !mended(got[1].reply) {
			t.Errorf("refusal %d: got %+v", why, got)
		}
	}
}

func TestTheOneBlindRepeatWaitsForTheOutageToEnd(t *testing.T) {
	channel := &scripted{downUntil: time.Hour, fail: func(int, channels.Reply) error { return errNoAnswer }}
	deliver(t, channel, "room")
	if got := channel.attempts; len(got) != 2 || got[1].at < time.Hour {
		t.Errorf("got %+v", got)
	}
}

func TestServerErrorsDoNotSpendTheBlindRepeatButAreBounded(t *testing.T) {
	channel := &scripted{fail: func(int, channels.Reply) error { return channels.ErrServerFailed }}
	if deliver(t, channel, "room"); len(channel.attempts) != maxUnknownSends {
		t.Errorf("got %d attempts", len(channel.attempts))
	}
}

func TestAnUnreachablePlatformIsTriedForADay(t *testing.T) {
	channel := &scripted{fail: func(int, channels.Reply) error { return refusal(channels.Unavailable) }}
	deliver(t, channel, "room")
	if last := channel.attempts[len(channel.attempts)-1].at; last.Round(time.Hour) != retryFor {
		t.Errorf("the last attempt came after %v", last)
	}
}

func TestAFileWaitsInTheOutboxAndNotInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.OpenMemory(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		channel := &scripted{}
		courier := New(t.Context(), db, nil, slog.New(slog.DiscardHandler))
		content := func() weak.Pointer[byte] {
			message := Blank(channels.Address{Place: channels.Place{Account: channel.Account(), Chat: "room"}}, identity.Identity{})
			message.File = &channels.File{Name: "report", Content: bytes.Repeat([]byte("x"), 1<<20)}
			if err := db.Update(t.Context(), func(tx state.Tx) error { return tx.Outbox().Add(message) }); err != nil {
				t.Fatal(err)
			}
			courier.Dispatch([]state.Outgoing{message})
			return weak.Make(&message.File.Content[0])
		}()
		courier.Wait()
		if runtime.GC(); content.Value() != nil {
			t.Error("the file is held while its account is missing")
		}
		courier.SetOutlets([]Outlet{{Channel: channel}})
		courier.Wait()
		if err := db.Close(); err != nil || len(channel.attempts) != 1 || len(channel.attempts[0].reply.File.Content) != 1<<20 {
			t.Errorf("%d sends, error %v", len(channel.attempts), err)
		}
	})
}
