package discord

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

func (a *adapter) Listen(ctx context.Context, receiver channels.Receiver) error {
	defer a.api.transport.CloseIdleConnections()
	address, err := a.gateway.locate(ctx)
	if err != nil {
		return err
	}
	link := a.gateway.newConnection(ctx, address)
	events := &listener{adapter: a, receiver: receiver, life: link.life, overview: newOverview(nil)}
	events.queue = newHandover(link.life, a.handoverGrace, receiver, a.logger)
	defer events.finish()
	defer link.end(nil)
	return link.run(events.dispatch)
}

// listener acts on the events of one connection. It runs on the goroutine that reads the socket,
// so it leaves every request to another.
type listener struct {
	*adapter
	receiver   channels.Receiver
	life       context.Context
	queue      *handover
	background sync.WaitGroup
	self       user
	overview   *overview
}

func (l *listener) finish() {
	l.guilds.live.CompareAndSwap(l.overview, nil)
	l.queue.finish()
	l.background.Wait()
}

func (l *listener) dispatch(kind string, data json.RawMessage) {
	var err error
	switch kind {
	case "READY":
		err = decodeFor(l.onReady, data)
	case "MESSAGE_CREATE":
		err = decodeFor(l.onMessage, data)
	case "MESSAGE_UPDATE":
		err = decodeFor(l.onUpdate, data)
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		err = decodeFor(l.onDeletion, data)
	case "INTERACTION_CREATE":
		err = decodeFor(l.onInteraction, data)
	case "GUILD_CREATE":
		err = decodeFor(l.onGuild, data)
	case "GUILD_DELETE":
		err = decodeFor(l.overview.removeGuild, data)
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE":
		err = decodeFor(l.directory.addRole, data)
	case "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE":
		err = decodeFor(l.onChannel, data)
	case "THREAD_LIST_SYNC":
		err = decodeFor(l.onThreads, data)
	case "CHANNEL_DELETE", "THREAD_DELETE":
		err = decodeFor(l.onChannelDeleted, data)
	}
	if err != nil {
		l.logger.Warn("Discord sent an event that cannot be read", "event", kind, "error", err)
	}
}

func decodeFor[Event any](handle func(Event), data json.RawMessage) error {
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	handle(event)
	return nil
}

func (l *listener) onReady(ready greeting) {
	again := l.self.ID != ""
	l.self = ready.User
	l.directory.setBot(ready.User)
	l.directory.readsContent.Store(true)
	l.overview = newOverview(ready.Guilds)
	l.guilds.live.Store(l.overview)
	l.receiver.Connected(ready.User.Username) // each new session has a gap before it
	if again {
		return
	}
	l.chore("slash commands were not registered; typed commands still work", func() error {
		return l.menu.register(l.life, ready.Application.ID)
	})
	l.chore("updating the bot's avatar failed", func() error { return l.avatar.update(l.life, ready.User.ID) })
}

func (l *listener) chore(warning string, work func() error) {
	l.background.Go(func() {
		if err := work(); err != nil && l.life.Err() == nil {
			l.logger.Warn(warning, "error", err)
		}
	})
}

func (l *listener) onGuild(event guild) {
	l.directory.addGuild(event) // first, since the overview wakes those who wait for the guild
	l.overview.addGuild(event)
}

func (l *listener) onChannel(event channel) {
	l.directory.addChannel(event)
	l.overview.addChannel(event)
}

func (l *listener) onThreads(event threadList) {
	for _, thread := range event.Threads {
		l.onChannel(thread)
	}
}

func (l *listener) onMessage(event message) {
	l.overview.addMessage(event)
	if event.Author.ID == l.self.ID {
		l.posted.note(event.ID, string(event.Nonce))
	} else if l.facts.isWorthReporting(event) {
		l.report(event)
	}
}

func (l *listener) report(event message) {
	self := l.self
	l.directory.heard.Add(event.ID, event.ChannelID)
	l.queue.add(event.ChannelID, func(ctx context.Context) (channels.Message, error) {
		return l.facts.ofMessage(ctx, self, event)
	})
}

func (l *listener) onInteraction(event interaction) {
	if event.Type != discordgo.InteractionApplicationCommand && !event.isPress() {
		return
	}
	event.Channel.GuildID = event.GuildID
	l.directory.addChannel(event.Channel)
	self, deferred := l.self, make(chan struct{})
	l.background.Go(func() {
		defer close(deferred)
		if err := l.invocations.acknowledge(context.WithoutCancel(l.life), event); err != nil {
			l.logger.Warn("a command was not acknowledged; it gets an ordinary answer", "error", err)
		}
	})
	command := event.command()
	if command == nil {
		l.logger.Debug("a press that holds no command was dropped", "channel", event.ChannelID)
		return
	}
	l.queue.add(event.ChannelID, func(ctx context.Context) (channels.Message, error) {
		<-deferred // an answer that overtook the acknowledgement would be refused
		return l.facts.ofInteraction(ctx, self, event, *command)
	})
}
