package channeltest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"parley/channels"
)

// trial is one test's double, adapter and receiver. It fails the test if a token shows in the log,
// or in an error that passes through it.
type trial struct {
	Service
	traits
	t        *testing.T
	connect  func(*testing.T, Service, channels.Options) channels.Channel
	account  channels.Account
	logger   *slog.Logger
	channel  channels.Channel
	receiver *Receiver
	replies  int
	// wantedRoles are the Options.Roles of the next restart.
	wantedRoles []string
}

func newTrial(t *testing.T, service Service, connect func(*testing.T, Service, channels.Options) channels.Channel) *trial {
	log := &trialLog{}
	c := &trial{
		Service: service, traits: platformTraits[service.Platform()], t: t, connect: connect,
		account: channels.Account{Platform: service.Platform(), ID: "work"},
		logger:  slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	t.Cleanup(func() {
		if c.noTokenIn(log.String()); t.Failed() {
			t.Logf("the adapter's log:\n%s", log)
		}
	})
	c.restart("")
	return c
}

// restart replaces the adapter and the receiver, as a new process would.
func (c *trial) restart(proxy string) {
	c.receiver = NewReceiver()
	c.channel = c.connect(c.t, c.Service, channels.Options{
		AccountID: c.account.ID, Proxy: proxy, Logger: c.logger, Roles: c.wantedRoles,
		Commands: []channels.CommandInfo{
			{Name: "help", Description: "List the commands"},
			{Name: "model", Description: "Show or change the model", Argument: "name"},
		},
	})
}

// ability returns the adapter as an A, and skips the test if it is none.
func ability[A any](c *trial) A {
	c.t.Helper()
	able, ok := c.channel.(A)
	if !ok {
		c.t.Skip("the platform lacks the ability")
	}
	return able
}

// listening is a Listen or Supervise that runs in the background.
type listening struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error // set before done is closed
}

func (c *trial) background(run func(context.Context) error) *listening {
	ctx, cancel := context.WithCancel(c.t.Context())
	l := &listening{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(l.done)
		l.err = c.checked(run(ctx))
	}()
	c.t.Cleanup(func() { cancel(); <-l.done })
	return l
}

// wait allows less time than a long poll or a ping takes, so that sitting one out fails the test.
func (l *listening) wait(t *testing.T) error {
	t.Helper()
	select {
	case <-l.done:
	case <-time.After(waitTimeout / 2):
		t.Fatal("it is still listening")
	}
	return l.err
}

// listen runs the adapter under Supervise, and returns once it is connected.
func (c *trial) listen() *listening {
	c.t.Helper()
	channel, receiver := c.channel, c.receiver
	l := c.background(func(ctx context.Context) error {
		return channels.Supervise(ctx, overheardChannel{channel, receiver}, receiver, c.logger)
	})
	c.awaitConnection(1)
	return l
}

func (c *trial) awaitConnection(number int) {
	c.t.Helper()
	Until(c.t, fmt.Sprint("connection ", number, " stands"), func() bool {
		return len(c.receiver.Connections()) >= number && c.Connected()
	})
}

// hear posts a message and returns the adapter's report of it.
func (c *trial) hear(saying Saying) channels.Message {
	c.t.Helper()
	return c.receiver.AwaitSaid(c.t, c.Say(saying))
}

func (c *trial) room() channels.Place { return channels.Place{Account: c.account, Chat: c.RoomID(1)} }

func (c *trial) thread() channels.Place {
	return channels.Place{Account: c.account, Chat: c.RoomID(1), Thread: c.StartThread(1)}
}

// everywhere has an address of each kind, with the post that a send to it makes.
func (c *trial) everywhere() map[channels.Address]Post {
	thread := c.thread()
	return map[channels.Address]Post{
		c.person():        {Chat: c.DirectID(contractPerson)},
		{Place: c.room()}: {Chat: c.RoomID(1)},
		{Place: thread}:   {Chat: thread.Chat, Thread: thread.Thread},
	}
}

func (c *trial) person() channels.Address {
	return channels.Address{Place: channels.Place{Account: c.account, Direct: true}, User: c.UserID(contractPerson)}
}

func (c *trial) reply(to channels.Address, text string) channels.Reply {
	c.replies++
	return channels.Reply{
		Key: fmt.Sprint("contract", c.replies), To: to, Created: time.Now(),
		Chunk: channels.Chunk{Text: text, Plain: text},
	}
}

func (c *trial) send(reply channels.Reply) (string, error) {
	id, err := c.channel.Send(c.t.Context(), reply)
	return id, c.checked(err)
}

// post sends a reply that must succeed, and returns the one post that it made.
func (c *trial) post(reply channels.Reply) Post {
	c.t.Helper()
	before := len(c.Posts())
	id, err := c.send(reply)
	if err != nil {
		c.t.Fatalf("Send: %v", err)
	}
	made := c.Posts()[before:]
	if len(made) != 1 {
		c.t.Fatalf("one Send made %d posts: %+v", len(made), made)
	}
	if id != made[0].ID && !made[0].Native {
		c.t.Errorf("Send returned the id %q for post %q", id, made[0].ID)
	}
	return made[0]
}

func (c *trial) wantPost(got, want Post) {
	c.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Post{}, "ID", "At", "Versions")); diff != "" {
		c.t.Errorf("the post (-want +got):\n%s", diff)
	}
}

// checked looks for tokens in err and in all that it wraps.
func (c *trial) checked(err error) error {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		c.noTokenIn(cause.Error())
	}
	return err
}

func (c *trial) noTokenIn(text string) {
	for _, token := range c.Tokens() {
		// A URL may spell a token's colon differently, so look for what follows it.
		if secret := token[strings.LastIndex(token, ":")+1:]; strings.Contains(text, secret) {
			c.t.Errorf("a token shows in %q", text)
		}
	}
}

// overheardChannel tells a Receiver of each connection, which Supervise keeps to itself.
type overheardChannel struct {
	channels.Channel
	witness *Receiver
}

func (o overheardChannel) Listen(ctx context.Context, receiver channels.Receiver) error {
	return o.Channel.Listen(ctx, overheardReceiver{receiver, o.witness})
}

type overheardReceiver struct {
	channels.Receiver
	witness *Receiver
}

func (o overheardReceiver) Connected(botName string) {
	o.Receiver.Connected(botName)
	o.witness.Connected(botName)
}

type trialLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *trialLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *trialLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
