package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

var (
	bot  = channels.Account{Platform: channels.Slack, ID: "one"}
	room = channels.Place{Account: bot, Chat: "C1"}
	noon = time.UnixMilli(1_800_000_000_000)
)

// checker runs on the writer's goroutine, where a test may not stop.
type checker struct {
	Tx
	t *testing.T
}

func (c checker) do(errs ...error) {
	c.t.Helper()
	if err := errors.Join(errs...); err != nil {
		c.t.Error(err)
	}
}

// found is what a read has returned.
type found[T any] struct {
	value T
	err   error
}

func got[T any](value T, err error) found[T] { return found[T]{value, err} }

func (f found[T]) is(c checker, want T) {
	c.t.Helper()
	if diff := cmp.Diff(want, f.value); diff != "" || f.err != nil {
		c.t.Errorf("error %v; -want +got:\n%s", f.err, diff)
	}
}

func (f found[T]) fails(c checker, want error) {
	c.t.Helper()
	if !errors.Is(f.err, want) {
		c.t.Errorf("got %+v and %v, want %v", f.value, f.err, want)
	}
}

func pluck[T, F any](f found[[]T], field func(T) F) found[[]F] {
	var fields []F
	for _, record := range f.value {
		fields = append(fields, field(record))
	}
	return got(fields, f.err)
}

func inOneChange(t *testing.T, test func(checker)) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		must(t, open.must(t).Update(t.Context(), func(tx Tx) error {
			test(checker{tx, t})
			return nil
		}))
	})
}

func TestPeopleAndPlaces(t *testing.T) {
	inOneChange(t, func(c checker) {
		zoe, ada := state.Person{ID: "z", Name: "Zoe", Rank: scope.Admin}, state.Person{ID: "a", Blocked: true}
		c.do(c.People().Put(state.Person{ID: "z", Rank: scope.Member}), c.People().Put(ada), c.People().Put(zoe))
		got(c.People().List()).is(c, []state.Person{zoe, ada})
		c.do(c.People().Put(state.Person{ID: "a"}))
		got(c.People().Get("a")).is(c, state.Person{ID: "a"})

		newer := state.Pairing{Code: "B", Person: "p", Name: "P", Expires: noon}
		c.do(c.Pairings().Put(state.Pairing{Code: "A", Person: "p", Expires: noon.Add(time.Hour)}), c.Pairings().Put(newer))
		got(c.Pairings().List(noon.Add(-time.Second))).is(c, []state.Pairing{newer})
		got(c.Pairings().List(noon)).is(c, nil)
		c.do(c.Pairings().Remove("p"))

		c.do(c.Places().Put(room, state.PlaceSettings{Agent: "x"}), c.Places().Put(room, state.PlaceSettings{Admitted: true}))
		got(c.Places().Get(room)).is(c, state.PlaceSettings{Admitted: true})
		second, third := channels.Place{Account: bot, Chat: "C2"}, channels.Place{Account: bot, Chat: "C3"}
		c.do(c.Places().Rename(second, "C1"), c.Places().Rename(third, "C2"), c.Places().Rename(third, "C2"))
		got(c.Places().Home(third)).is(c, room)
		got(c.Places().Home(room)).is(c, room)
	})
}

func TestDecisionsAndWhatFollowsFromThem(t *testing.T) {
	inOneChange(t, func(c checker) {
		dm := channels.Place{Account: bot, Chat: "D1", Direct: true}
		decide := func(place channels.Place, sender string, rank scope.Rank, minute int, outcome state.Outcome) state.Receipt {
			d := state.Receipt{
				Place: place, MessageID: fmt.Sprint(minute), Time: noon.Add(time.Duration(minute) * time.Minute),
				Sender: session.Speaker{ID: sender, Rank: rank}, Agent: "main", Rule: "rule", Outcome: outcome, Ending: "silent",
			}
			id, err := c.Receipts().Add(d)
			c.do(err, c.Receipts().SetEnding(id, d.Ending))
			d.ID = id
			return d
		}
		decide(room, "demoted", scope.Admin, 1, state.GotTurn)
		admins := decide(room, "admin", scope.Admin, 2, state.GotTurn)
		last := decide(dm, "demoted", scope.Guest, 3, state.RanCommand)
		got(c.Receipts().Add(last)).is(c, 0)
		got(c.Receipts().Of(channels.Message{Place: dm, ID: last.MessageID})).is(c, last)
		gone := decide(dm, "gone", scope.Guest, 4, state.NoWork)
		c.do(c.Receipts().Remove(gone.ID))
		got(c.Receipts().Of(channels.Message{Place: dm, ID: gone.MessageID})).is(c, state.Receipt{})
		got(c.Receipts().Recent(state.ReceiptFilter{Limit: 2})).is(c, []state.Receipt{admins, last})
		got(c.Receipts().Recent(state.ReceiptFilter{Account: bot, Chat: "D1"})).is(c, []state.Receipt{last})
		activity, err := c.Receipts().Activity("demoted", noon, noon.Add(time.Hour))
		got([]int{activity.Turns, activity.Commands, activity.SlowDowns}, err).is(c, []int{1, 1, 0})
		got(c.Receipts().Admins(noon)).is(c, []string{"admin"})
		got(c.Receipts().LastStaffTurn("main")).is(c, admins)
	})
}

func TestHistory(t *testing.T) {
	inOneChange(t, func(c checker) {
		ids := map[string]state.LineID{}
		for _, text := range []string{"heard", "old", "erased", "own", "expired", "deleted", "new", "question"} {
			line := state.Line{Place: room, Time: noon, Expires: time.Now().Add(time.Hour), Remark: state.Remark{Sender: session.Speaker{ID: text}, MessageID: text, Text: text}}
			switch text {
			case "expired":
				line.Expires = time.Now()
			case "own":
				line.Conversation = "c"
			}
			id, err := c.History().Add(line)
			ids[text] = id
			c.do(err)
		}
		deleted, err := c.History().Of(room, "deleted")
		c.do(err, c.History().Remove(deleted.ID), c.History().Forget("erased", time.Now()), c.History().Replace(ids["new"], state.Remark{Text: "newer"}))
		lines, others, err := c.History().Latest(state.Span{Place: room, After: ids["heard"], Before: ids["question"], Since: noon, Except: "c"}, 1)
		pluck(got(lines, err), func(line state.Line) string { return line.Text }).is(c, []string{"newer"})
		got(others, nil).is(c, 1)
	})
}

func TestAnIDWhoseFolderIsInUseIsNotGivenAgain(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		db := open.must(t)
		add := func(s state.Session) error {
			return db.Update(t.Context(), func(tx Tx) error { return tx.Sessions().Add(s) })
		}
		must(t, add(state.Session{ID: "rerun", Folder: "erased"}))
		must(t, db.Update(t.Context(), func(tx Tx) error { return tx.Jobs().Put(state.Job{ID: "j", Maker: &state.Maker{Folder: "of a job"}}) }))
		for _, id := range []session.ID{"rerun", "erased", "of a job"} {
			if add(state.Session{ID: id}) == nil {
				t.Errorf("%s was given again", id)
			}
		}
	})
}

func TestSessionsAndThreads(t *testing.T) {
	inOneChange(t, func(c checker) {
		idOf := func(s state.Session) session.ID { return s.ID }
		c.do(c.Sessions().Add(state.Session{ID: "s", Owner: "o", Place: room, Created: noon}), c.Sessions().Add(state.Session{ID: "child", Folder: "s", Parent: "s"}))
		events := []session.Event{
			{Seq: 1, Time: noon, Data: session.UserMessage{Kind: session.Inject, Text: "a note"}},
			{Seq: 2, Time: noon, Data: session.UserMessage{Kind: session.Followup, Text: "\x00" + `"kind":"inject"`}},
			{Seq: 3, Time: noon, Data: session.Compaction{KeepFrom: 2}},
			{Seq: 4, Time: noon, Data: session.TurnEnd{Reason: session.Stopped}},
		}
		c.do(c.Sessions().Append("s", events[:3]), c.Sessions().Append("s", events[3:]))
		got(c.Sessions().Events("s")).is(c, events)
		got(c.Sessions().Tail("s")).is(c, events[1:])
		got(c.Sessions().EventsAfter("s", 3)).is(c, events[3:])
		got(c.Threads().Glance("s")).is(c, Glance{Opening: "\x00" + `"kind":"inject"`, LastEnd: session.Stopped})
		pluck(got(c.Sessions().List(state.SessionFilter{Owner: "o"})), idOf).is(c, []session.ID{"s"})
		pluck(got(c.Sessions().List(state.SessionFilter{Folder: "s", Parent: "s"})), idOf).is(c, []session.ID{"child"})
		pluck(got(c.Sessions().Expired(time.Now().Add(-time.Hour), 5)), idOf).is(c, []session.ID{"child"})

		nameOf := func(thread Thread) string { return thread.ID + "=" + string(thread.Session.ID) }
		pluck(got(c.Threads().List(ThreadFilter{User: "u", Channels: true})), nameOf).is(c, []string{"s=s"})
		c.do(c.Threads().Put(Thread{User: "u", ID: "t", Session: state.Session{ID: "child"}}), c.Threads().Put(Thread{User: "u", ID: "t", Session: state.Session{ID: "s"}}))
		pluck(got(c.Threads().List(ThreadFilter{User: "u", ID: "t"})), nameOf).is(c, []string{"t=s"})
		got(c.Threads().List(ThreadFilter{User: "u", Offset: 1})).is(c, nil)
		c.do(c.Threads().Reassign(state.Session{ID: "child", Agent: "other"}))

		conversation := state.Conversation{Agent: "main", Place: room, Session: "s", Begun: true}
		c.do(c.Conversations().Put(state.Conversation{Agent: "main", Place: room}), c.Conversations().Put(conversation))
		got(c.Conversations().Get("main", room)).is(c, conversation)
		c.do(c.Sessions().Remove("s"))
		conversation.Session = ""
		got(c.Conversations().Get("main", room)).is(c, conversation)
		got(c.Sessions().Get("s")).fails(c, state.ErrNotFound)
		got(c.Sessions().Events("s")).is(c, nil)
	})
}

func TestTheInbox(t *testing.T) {
	inOneChange(t, func(c checker) {
		textOf := func(item state.Item) string { return item.Input.Text }
		add := func(id session.ID, kind session.Kind, speaker, text string) {
			c.do(c.Inbox().Add(state.Item{Session: id, ReplyTo: channels.Address{Place: room}, Input: session.Input{Kind: kind, Text: text, Speaker: session.Speaker{ID: speaker}}}))
		}
		c.do(c.Sessions().Add(state.Session{ID: "s"}), c.Sessions().Add(state.Session{ID: "child", Parent: "s"}))
		add("s", session.Inject, "a", "note")
		add("s", session.Followup, "api:revoked", "first")
		add("child", session.Followup, "a", "task")
		pluck(got(c.Inbox().Busy(true)), textOf).is(c, []string{"first", "task"})
		pluck(got(c.Inbox().Busy(false)), textOf).is(c, []string{"first", "task"}) // which has an address, as one in the background does
		c.do(c.Sessions().Add(state.Session{ID: "waited", Parent: "s"}), c.Inbox().Add(state.Item{Session: "waited", Input: session.Input{Kind: session.Followup}}))
		pluck(got(c.Inbox().Busy(false)), textOf).is(c, []string{"first", "task"})
		c.do(c.Sessions().Remove("waited"))
		pluck(got(c.Inbox().From("a", "")), textOf).is(c, []string{"note", "task"})
		pluck(got(c.Inbox().From("a", "s")), textOf).is(c, []string{"note"})
		pluck(got(c.Threads().Revoked()), textOf).is(c, []string{"first"})
		got(c.APIUsers().Rank("revoked")).fails(c, state.ErrNotFound)

		items, err := c.Inbox().InChat(bot, "C1")
		if c.do(err); len(items) != 3 {
			c.t.Errorf("the chat has the items %+v", items)
			return
		}
		items[0].Input.Text = "changed"
		c.do(c.Inbox().Replace(items[0]), c.Inbox().Move("s", items[1].Input.ID, session.Waiting, session.Claimed))
		pluck(got(c.Inbox().Waiting("s")), textOf).is(c, []string{"changed"})
		c.do(c.Inbox().Release("s"), c.Inbox().Remove(items[2].Input.ID))
		add("s", session.Followup, "a", "later")
		pluck(got(c.Inbox().Of("s")), textOf).is(c, []string{"changed", "later"})
		pluck(got(c.Inbox().Of("s")), func(item state.Item) bool { return item.Input.ID > items[2].Input.ID }).is(c, []bool{false, true})
	})
}

func TestTheOutboxAndApprovals(t *testing.T) {
	inOneChange(t, func(c checker) {
		keyOf := func(message state.Outgoing) string { return message.Key }
		kept := state.Outgoing{Keep: true, Reply: channels.Reply{Key: "k", To: channels.Address{Place: room}, File: &channels.File{Name: "f", Content: []byte{0, 255}}}}
		c.do(c.Outbox().Add(kept), c.Outbox().Add(state.Outgoing{Reply: channels.Reply{Key: "other"}}))
		pluck(got(c.Outbox().Oldest()), keyOf).is(c, []string{"k", "other"})
		got(c.Outbox().FileContent("k")).is(c, []byte{0, 255})
		kept.File = &channels.File{Name: "f"}
		got(c.Outbox().Of(bot, nil, 10)).is(c, []state.Outgoing{kept})
		got(c.Outbox().Of(bot, []string{"other", "k"}, 10)).is(c, nil)
		c.do(c.Outbox().Done(kept, "6"), c.Outbox().Done(kept, "7"))
		got(c.Outbox().KeptID("k")).is(c, "7")
		c.do(c.Outbox().Done(state.Outgoing{Reply: channels.Reply{Key: "other"}, Replaces: "k"}, ""))
		got(c.Outbox().KeptID("k")).is(c, "")
		got(c.Outbox().Oldest()).is(c, nil)

		placeholder := state.Outgoing{Lane: "l"}
		c.do(c.Sessions().Add(state.Session{ID: "s"}), c.Previews().Put("s", placeholder))
		got(c.Previews().Get("s")).is(c, placeholder)
		c.do(c.Previews().Remove("s"))

		for i, id := range []string{"late", "gone", "soon"} {
			c.do(c.Approvals().Add(state.Approval{Session: "s", ApprovalAsked: session.ApprovalAsked{ID: id, Expires: noon.Add(-time.Duration(i) * time.Hour)}}))
		}
		c.do(c.Approvals().Remove(state.Approval{Session: "s", ApprovalAsked: session.ApprovalAsked{ID: "gone"}}))
		pluck(got(c.Approvals().List()), func(a state.Approval) string { return a.ID }).is(c, []string{"soon", "late"})

		var long strings.Builder // and too random for an index to compress
		for range 1000 {
			long.WriteString(rand.Text())
		}
		first := state.StandingApproval{ID: "1", Agent: "main", Tool: "bash", Arguments: long.String(), Since: noon}
		again := first
		again.ID = "2"
		c.do(c.Standing().Add(first), c.Standing().Add(again))
		got(c.Standing().List()).is(c, []state.StandingApproval{again})
		got(c.Standing().Has(state.StandingApproval{Agent: "main", Tool: "bash", Arguments: long.String()})).is(c, true)
		c.do(c.Standing().Remove("2"))
		got(c.Standing().Has(state.StandingApproval{Agent: "main", Tool: "bash", Arguments: long.String()})).is(c, false)
	})
}

func TestSpending(t *testing.T) {
	inOneChange(t, func(c checker) {
		ada, bob := state.Payer{Day: "2027-01-02", Agent: "main", Room: "r", Person: "ada"}, state.Payer{Day: "2027-01-02", Agent: "main", Person: "bob"}
		times := func(n int) state.Amount { return state.Amount{Tokens: n << 32, USD: float64(n) / 4, Unpriced: n << 31} }
		got(c.Spending().Spent(ada)).is(c, state.Totals{})
		c.do(c.Spending().Charge(ada, times(1), 0), c.Spending().Charge(ada, times(1), 0), c.Spending().Charge(bob, times(1), 0))
		got(c.Spending().Spent(ada)).is(c, state.Totals{Person: times(2), Room: times(2), Agent: times(3), Total: times(3)})
		var hold state.HoldID
		for range 3 {
			var err error
			hold, err = c.Spending().Hold(bob, times(2), nil)
			c.do(err)
		}
		c.do(c.Spending().Charge(bob, state.Amount{}, hold), c.Spending().Charge(bob, times(9), hold)) // the second comes too late
		got(c.Spending().Held(ada)).is(c, state.Totals{Agent: times(4), Total: times(4)})
		c.do(c.Spending().Forfeit())
		got(c.Spending().Held(bob)).is(c, state.Totals{})
		got(c.Spending().Spent(ada)).is(c, state.Totals{Person: times(2), Room: times(2), Agent: times(7), Total: times(7)})
		got(c.Spending().Since("2027-01-01")).is(c, []state.Spend{{Payer: bob, Amount: times(5), Calls: 3}, {Payer: ada, Amount: times(2), Calls: 2}})
		got(c.Notices().First("d", "s")).is(c, true)
		got(c.Notices().First("d", "s")).is(c, false)
	})
}

func TestJobs(t *testing.T) {
	inOneChange(t, func(c checker) {
		idOf := func(job state.Job) string { return job.ID }
		made := state.Job{ID: "z", Origin: state.FromChat, Maker: &state.Maker{Speaker: session.Speaker{ID: "ada"}}, Next: noon.Add(time.Hour)}
		c.do(c.Jobs().Put(state.Job{ID: "z"}), c.Jobs().Put(state.Job{ID: "a"}), c.Jobs().Put(made), c.Jobs().Put(state.Job{ID: "h", Origin: state.FromHook, Expires: noon}))
		pluck(got(c.Jobs().List()), idOf).is(c, []string{"z", "a"})
		pluck(got(c.Jobs().MadeBy("ada")), idOf).is(c, []string{"z"})
		pluck(got(c.Jobs().Waking(noon.Add(time.Hour), 5)), idOf).is(c, []string{"h", "z"})

		first, second := state.Run{Job: "z", Slot: noon}, state.Run{Job: "z", Slot: noon.Add(time.Microsecond), Session: "s"}
		c.do(c.Runs().Add(first), c.Runs().Add(second))
		second.Outcome = state.RunSent
		c.do(c.Runs().Update(second))
		got(c.Runs().Of("z")).is(c, []state.Run{second, first})
		c.do(c.Runs().Remove(first))
		got(c.Runs().In("s")).is(c, second)
		c.do(c.Jobs().Remove("z"))
		got(c.Jobs().Get("z")).fails(c, state.ErrNotFound)
		got(c.Runs().Of("z")).is(c, nil)

		for _, text := range []string{"b1", "b2", "a1", "b3", "c1"} {
			c.do(c.Alerts().Add(state.Alert{Audience: text[:1], Text: text}, 2))
		}
		c.do(c.Alerts().Remove("c"))
		pluck(got(c.Alerts().Of([4]string{"a", "b", "c", "a"})), func(a state.Alert) string { return a.Text }).is(c, []string{"b2", "a1", "b3"})
	})
}

func TestTokensAndCustomAgents(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		s, ctx, c := open.must(t), t.Context(), checker{t: t}
		ada := APIUser{Name: "ada", Rank: scope.Member}
		c.do(s.Tokens().Put(ctx, APIUser{Name: "ada"}, []byte{1}), s.Tokens().Put(ctx, ada, []byte{0}))
		got(s.Tokens().Holder(ctx, []byte{0})).is(c, ada)
		got(s.Tokens().Holder(ctx, []byte{1})).fails(c, state.ErrNotFound)
		got(s.Tokens().Users(ctx)).is(c, []APIUser{ada})
		c.do(s.Tokens().Remove(ctx, "ada"), s.Tokens().SignIn(ctx, []byte{2}, noon))
		got(s.Tokens().SignedIn(ctx, []byte{2}, noon.Add(-time.Second))).is(c, true)
		c.do(s.Tokens().SignOut(ctx, []byte{2}))
		got(s.Tokens().SignedIn(ctx, []byte{2}, noon.Add(-time.Second))).is(c, false)

		c.do(s.CustomAgents().Put(ctx, "ada", "n", "old"), s.CustomAgents().Put(ctx, "ada", "n", "new"))
		got(s.CustomAgents().Names(ctx, "ada")).is(c, []string{"n"})
		got(s.CustomAgents().Get(ctx, "ada", "n")).is(c, "new")
		c.do(s.CustomAgents().Remove(ctx, "ada", "n"), s.Ping(ctx))
		got(0, s.CustomAgents().Remove(ctx, "ada", "n")).fails(c, state.ErrNotFound)
		got(s.Backlog(ctx)).is(c, Backlog{})
	})
}

func TestABrokenNameHoldsNothingUp(t *testing.T) {
	inOneChange(t, func(c checker) {
		got(c.Receipts().Add(state.Receipt{Sender: session.Speaker{Name: "nul\x00 and \xff"}})).is(c, 1)
	})
}

func TestARefusedStatementFailsItsChangeAlone(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		s := open.must(t)
		var writers sync.WaitGroup
		for i := range 100 {
			writers.Go(func() {
				err := s.Update(t.Context(), func(tx Tx) error {
					return errors.Join(addPerson(fmt.Sprint(i))(tx), tx.Sessions().Add(state.Session{ID: session.ID(fmt.Sprint(i / 2))}))
				})
				if err != nil && !strings.Contains(err.Error(), "constraint") {
					t.Error(err)
				}
			})
		}
		if writers.Wait(); countPeople(t, s) != 50 {
			t.Errorf("%d changes were stored", countPeople(t, s))
		}
	})
}

func TestChangesOfSeveralProcessesSeeEachOther(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		var writers sync.WaitGroup
		for range 3 {
			s := open.must(t)
			for range 30 {
				writers.Go(func() {
					checker{t: t}.do(s.Update(t.Context(), func(tx Tx) error {
						settings, err := tx.Places().GetForUpdate(room)
						settings.BotTurns++
						return errors.Join(err, tx.Places().Put(room, settings))
					}))
				})
			}
		}
		writers.Wait()
		got(Read(t.Context(), open.must(t), func(tx Tx) (state.PlaceSettings, error) { return tx.Places().Get(room) })).
			is(checker{t: t}, state.PlaceSettings{BotTurns: 90})
	})
}
