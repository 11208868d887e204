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

	"parley/agents/router/rules"
	"parley/agents/router/setup"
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

// post is a courier on a real store, and a simulated clock.
type post struct {
	*testing.T
	*Courier
	db *store.Store
}

func simulate(t *testing.T, channel *scripted, test func(post)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.OpenMemory(t.Context())
		p := post{t, New(t.Context(), db.ForRouter(), nil, slog.New(slog.DiscardHandler)), db}
		p.must(err)
		if channel != nil {
			channel.began = time.Now()
			p.use(channel)
		}
		test(p)
		p.Wait()
		p.must(db.Close())
	})
}

func (p post) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p post) use(channel *scripted) {
	p.SetAccounts(setup.Accounts{{Channel: channel, Rules: rules.Account{Pacing: true}}})
}

func address(chat, thread string) channels.Address {
	return channels.Address{Place: channels.Place{Account: new(scripted).Account(), Chat: chat, Thread: thread}}
}

func message(to channels.Address, text string) state.Outgoing {
	message := Blank(to, identity.Identity{})
	message.Chunk.Text = text
	return message
}

func (p post) store(messages ...state.Outgoing) {
	p.must(p.db.Update(p.Context(), func(tx store.Tx) (err error) {
		for _, message := range messages {
			err = errors.Join(err, tx.Outbox().Add(message))
		}
		return err
	}))
}

func (p post) send(messages ...state.Outgoing) {
	p.store(messages...)
	p.Dispatch(messages)
}

func (p post) left() int {
	backlog, err := p.db.Backlog(p.Context())
	p.must(err)
	return backlog.Outbox
}

// deliver sends one message to each of the chats, and returns when the outbox is empty.
func deliver(t *testing.T, channel *scripted, chats ...string) {
	t.Helper()
	simulate(t, channel, func(p post) {
		for i, chat := range chats {
			p.send(message(address(chat, ""), fmt.Sprint(i)))
		}
		if p.Wait(); p.left() > 0 {
			t.Errorf("%d messages are left", p.left())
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

func TestServerErrorsAreOutlastedForADay(t *testing.T) {
	channel := &scripted{fail: func(int, channels.Reply) error { return channels.ErrServerFailed }}
	deliver(t, channel, "room")
	if last := channel.attempts[len(channel.attempts)-1].at; last.Round(time.Hour) != retryFor {
		t.Errorf("the last attempt came after %v", last)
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
	simulate(t, nil, func(p post) {
		content := func() weak.Pointer[byte] {
			file := message(address("room", ""), "")
			file.File = &channels.File{Name: "report", Content: bytes.Repeat([]byte("x"), 1<<20)}
			p.send(file)
			return weak.Make(&file.File.Content[0])
		}()
		p.Wait()
		if runtime.GC(); content.Value() != nil {
			t.Error("the file is held while its account is missing")
		}
		channel := &scripted{}
		p.use(channel)
		if p.Wait(); len(channel.attempts) != 1 || len(channel.attempts[0].reply.File.Content) != 1<<20 {
			t.Errorf("%d sends", len(channel.attempts))
		}
	})
}

func TestASendThatIsRetryingMovesToTheNewAccountAtOnce(t *testing.T) {
	for _, failure := range []error{refusal(channels.Unavailable), channels.ErrServerFailed, refusal(channels.Unauthorized)} {
		simulate(t, &scripted{fail: func(int, channels.Reply) error { return failure }}, func(p post) {
			p.send(message(address("room", ""), "hello"))
			time.Sleep(time.Hour)
			mended := &scripted{began: time.Now()}
			p.use(mended)
			if p.Wait(); len(mended.attempts) != 1 || mended.attempts[0].at > 0 {
				t.Errorf("after %v: got %+v", failure, mended.attempts)
			}
		})
	}
}

func TestWhatIsRefusedGivenUpOrPrunedShowsAsUndelivered(t *testing.T) {
	for _, failure := range []error{refusal(channels.Rejected), channels.ErrServerFailed, errNoAnswer, refusal(channels.Unauthorized)} {
		simulate(t, &scripted{fail: func(int, channels.Reply) error { return failure }}, func(p post) {
			answer, question := message(address("room", ""), "hello"), channels.Message{ID: "1"}
			p.must(p.db.Update(p.Context(), func(tx store.Tx) (err error) {
				answer.Answers, err = tx.Receipts().Add(state.Receipt{MessageID: question.ID})
				return err
			}))
			p.send(answer)
			p.Wait()
			p.must(p.prune(p.Context(), time.Now()))
			receipt, err := store.Read(p.Context(), p.db, func(tx store.Tx) (state.Receipt, error) { return tx.Receipts().Of(question) })
			if _, failed := p.Sends(answer.To.Account); err != nil || receipt.Ending != state.Undelivered || failed != 1 || p.left() > 0 {
				t.Errorf("after %v: the ending is %q, %d count as failed, error %v", failure, receipt.Ending, failed, err)
			}
		})
	}
}

func TestACrowdGetsTheFullRateWithStaffFirstAndNoPreviews(t *testing.T) {
	channel := &scripted{limits: channels.Limits{RoomRate: channels.Rate{Every: time.Second, Burst: 1}}}
	simulate(t, channel, func(p post) {
		for i := range 100 {
			p.send(message(address("room", fmt.Sprint(i)), "answer"))
		}
		time.Sleep(10*time.Second + time.Millisecond)
		if p.request(p.Context(), progressRequest{Kind: reserve, Reply: channels.Reply{To: address("room", "")}}).Done {
			t.Error("a preview got a turn while answers wait")
		}
		urgent := message(address("room", ""), "command")
		urgent.Urgent = true
		p.send(urgent)
	})
	command := slices.IndexFunc(channel.attempts, func(a attempt) bool { return a.reply.Chunk.Text == "command" })
	if last := channel.attempts[100].at; channel.attempts[command].at > 12*time.Second || last > 101*time.Second {
		t.Errorf("the command was answered after %v, and the last of all after %v", channel.attempts[command].at, last)
	}
}

func TestAThreadThatIsAChatHasItsOwnRate(t *testing.T) {
	channel := &scripted{limits: channels.Limits{ThreadsAreChats: true, RoomRate: channels.Rate{Every: time.Second, Burst: 1}}}
	simulate(t, channel, func(p post) {
		p.send(message(address("room", "1"), "a"), message(address("room", "2"), "b"), message(address("room", ""), "c"))
	})
	if last := channel.attempts[2].at; last > 0 {
		t.Errorf("the last came after %v", last)
	}
}

func TestALongQueueWaitsInTheOutboxAndIsSentOnceAndInOrder(t *testing.T) {
	const count = maxHeld + 300
	channel := &scripted{limits: channels.Limits{RoomRate: channels.Rate{Every: time.Second, Burst: 1}}}
	simulate(t, channel, func(p post) {
		var messages []state.Outgoing
		for i := range count {
			messages = append(messages, message(address("room", ""), fmt.Sprint(i)))
		}
		p.send(messages...)
		synctest.Wait()
		wait, err := store.Read(p.Context(), p.db, func(tx store.Tx) (time.Duration, error) {
			return p.Backlog(tx, state.Item{ReplyTo: address("room", "")})
		})
		q := p.queueOf(channel.Account())
		q.mu.Lock()
		defer q.mu.Unlock()
		if len(q.held) > maxHeld || err != nil || wait != (count-1)*time.Second {
			t.Errorf("%d are in memory, and the next would wait %v, error %v", len(q.held), wait, err)
		}
	})
	for i, a := range channel.attempts {
		if a.reply.Chunk.Text != fmt.Sprint(i) || len(channel.attempts) != count {
			t.Fatalf("send %d of %d is message %s", i, len(channel.attempts), a.reply.Chunk.Text)
		}
	}
}
