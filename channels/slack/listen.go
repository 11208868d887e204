package slack

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slack-go/slack/socketmode"
	"golang.org/x/time/rate"

	"parley/channels"
	"parley/channels/internal/lanes"
)

const (
	envelopesInHand = 1024
	// Slack closes a socket about ten seconds after its warning.
	retirement = 15 * time.Second
	// Slack replaces a socket every few hours. Anything like this pace is an outage.
	refreshEvery, refreshBurst = time.Minute, 3
)

// listener is one call of Listen. It outlives the sockets that Slack replaces as a routine.
type listener struct {
	translator
	receiver channels.Receiver
	// fail ends the call, and drops the envelopes in hand.
	fail context.CancelCauseFunc

	chats     *lanes.Group
	readers   sync.WaitGroup
	connected sync.Once
}

func (a *adapter) Listen(ctx context.Context, receiver channels.Receiver) error {
	defer a.http.client.CloseIdleConnections()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	l := &listener{translator: translator{adapter: a}, receiver: receiver, fail: fail, chats: lanes.New(envelopesInHand)}
	err := l.run(ctx)
	l.readers.Wait()
	a.activity.Store(nil)
	// What a broken socket has delivered is still stored: Slack never repeats a slash command.
	l.chats.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (l *listener) run(ctx context.Context) (err error) {
	if err = l.settings.checkTokens(); err != nil {
		return err
	}
	if l.self, err = l.identify(ctx); err != nil {
		return err
	}
	sockets, closeSockets := context.WithCancel(ctx)
	defer closeSockets()
	for refreshes := rate.NewLimiter(rate.Every(refreshEvery), refreshBurst); ; {
		s, err := l.openSocket(ctx)
		if err != nil {
			return err
		}
		due := make(chan error, 1)
		l.readers.Go(func() {
			defer s.close()
			defer context.AfterFunc(sockets, s.close)()
			l.serve(ctx, s, due)
		})
		if err := <-due; err != nil {
			return err
		}
		if !refreshes.Allow() {
			return errors.New("the socket is replaced over and over")
		}
		l.logger.Debug("replacing the socket, as Slack asks")
	}
}

// serve reads a socket to its end. It sends one value on due: nil as soon as Slack asks for a new
// socket, or else what broke this one.
func (l *listener) serve(ctx context.Context, s *socket, due chan<- error) {
	err := l.readUntilDisconnect(ctx, s)
	if due <- err; err != nil {
		return
	}
	// Envelopes keep coming on the old socket until the new one is open.
	defer time.AfterFunc(retirement, s.close).Stop()
	for err == nil {
		err = l.readUntilDisconnect(ctx, s)
	}
}

// readUntilDisconnect returns nil for a routine disconnect.
func (l *listener) readUntilDisconnect(ctx context.Context, s *socket) error {
	for {
		request, err := s.read()
		if err != nil {
			return fmt.Errorf("reading the socket: %w", err)
		}
		acknowledge := func() { s.acknowledge(request.EnvelopeID) }
		switch request.Type {
		case socketmode.RequestTypeHello:
			l.onHello(request)
		case socketmode.RequestTypeDisconnect:
			return disconnectError(request.Reason)
		case socketmode.RequestTypeEventsAPI:
			l.takeEvent(ctx, request.Payload, acknowledge)
		case socketmode.RequestTypeSlashCommands:
			l.takeCommand(ctx, request, acknowledge)
		case socketmode.RequestTypeInteractive:
			l.takePress(ctx, request, acknowledge)
		default:
			acknowledge()
		}
	}
}

func (l *listener) onHello(hello socketmode.Request) {
	l.connected.Do(func() {
		l.activity.Store(newThreadActivity())
		l.receiver.Connected(l.self.name)
		if hello.NumConnections > 1 {
			l.logger.Info("the app has other open sockets; if another program holds one, it takes a share of the messages",
				"sockets", hello.NumConnections)
		}
	})
}

func disconnectError(reason string) error {
	switch reason {
	case "warning", "refresh_requested":
		return nil
	case "link_disabled":
		return socketModeOff()
	}
	return fmt.Errorf("disconnected by Slack: %s", reason)
}

// deliver queues a message behind the others of its chat, and acknowledges it once it is stored.
// The context that build gets ends when there is no more time for lookups.
func (l *listener) deliver(ctx context.Context, chat string, build func(context.Context) channels.Message, acknowledge func()) {
	deadline := time.Now().Add(l.timeouts.lookups)
	// Go fails only when ctx has ended, and the socket closes with it.
	_ = l.chats.Go(ctx, chat, func() {
		lookups, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		message := build(lookups)
		if ctx.Err() != nil {
			return
		}
		if err := l.receiver.Handle(ctx, message); err != nil {
			// Going on would let the chat's later messages overtake this one. Slack sends them all again.
			l.fail(fmt.Errorf("storing a message: %w", err))
			return
		}
		acknowledge()
	})
}
