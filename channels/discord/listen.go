package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

// Listen resumes the last session if it can, and else starts a new one. It reports Connected at most
// once, so whatever session follows a gap begins with a new call.
func (a *adapter) Listen(ctx context.Context, receiver channels.Receiver) (err error) {
	defer a.api.transport.CloseIdleConnections()
	last := a.gateway.takeSession(ctx)
	defer func() { a.gateway.last.Store(last) }() // also if Discord could not be reached, for the next attempt
	for next := last; ; next = nil {
		resuming := next.canResume()
		if !resuming {
			if next, err = a.gateway.newSession(ctx); err != nil {
				return err
			}
		}
		link := a.gateway.newConnection(ctx, next)
		if err = a.follow(ctx, link, receiver); link.accepted {
			last = next
		}
		refused := closeCode(err) == closeIntentRefused && next.hasContent()
		if refused {
			a.gateway.doWithoutContent()
		} else {
			err = a.gateway.ended(ctx, err)
		}
		if link.accepted || ctx.Err() != nil || !resuming && !refused {
			return err
		}
	}
}

// follow reports a connection's events until it ends, and leaves its session at the last that is stored.
func (a *adapter) follow(ctx context.Context, link *connection, receiver channels.Receiver) error {
	l := &listener{adapter: a, session: link.session, link: link, receiver: receiver}
	l.queue = newInboundQueue(link.life, a.drainTimeout, receiver, a.logger)
	defer func() {
		a.guilds.setLive(link.shard, nil)
		l.sequence = min(link.received.Load(), l.queue.finish()-1)
		l.background.Wait()
	}()
	return link.run(ctx, l.dispatch)
}

// listener acts on the events of one connection. It runs on the goroutine that reads the socket,
// so it leaves every request to another.
type listener struct {
	*adapter
	*session
	link       *connection
	receiver   channels.Receiver
	queue      *inboundQueue
	background sync.WaitGroup
}

func (l *listener) dispatch(kind string, data json.RawMessage) {
	var err error
	switch kind {
	case "READY":
		err = decodeFor(l.onReady, data)
	case "RESUMED":
		l.onConnected()
	case "MESSAGE_CREATE":
		err = decodeFor(l.onMessage, data)
	case "MESSAGE_UPDATE":
		err = decodeFor(l.onUpdate, data)
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		err = decodeFor(l.onDeletion, data)
	case "MESSAGE_REACTION_ADD", "MESSAGE_REACTION_REMOVE":
		err = decodeFor(func(event reaction) { l.onReaction(event, kind == "MESSAGE_REACTION_REMOVE") }, data)
	case "INTERACTION_CREATE":
		err = decodeFor(l.onInteraction, data)
	case "GUILD_CREATE":
		err = decodeFor(l.onGuild, data)
	case "GUILD_DELETE":
		err = decodeFor(l.overview.removeGuild, data)
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE":
		err = decodeFor(l.onRole, data)
	case "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE":
		err = decodeFor(l.onChannel, data)
	case "THREAD_UPDATE":
		err = decodeFor(l.onThreadUpdate, data)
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

func (l *listener) onReady(ready readyEvent) {
	l.id, l.address = ready.SessionID, cmp.Or(ready.ResumeURL, l.address)
	l.self, l.applicationID, l.overview = ready.User, ready.Application.ID, newOverview(ready.Guilds)
	l.directory.setBot(ready.User)
	l.directory.readsContent.Store(l.hasContent())
	l.onConnected()
}

// onConnected follows any replay, so the overview has missed nothing.
func (l *listener) onConnected() {
	l.guilds.setLive(l.link.shard, l.overview)
	l.receiver.Connected(l.self.Username)
	if all, view := l.link.fleet, l.overview; all != nil && len(l.roles.wanted) > 0 {
		l.background.Go(func() { l.roles.keepSurveyed(l.link.life, all, l.link.shard, view) })
	}
	if l.link.shard.id() > 0 { // the rest is the whole bot's
		return
	}
	l.inBackground("slash commands were not registered; typed commands still work", func() error {
		return l.menu.register(l.link.life, l.applicationID)
	})
	l.inBackground("updating the bot's avatar failed", func() error { return l.avatar.update(l.link.life, l.self.ID) })
}

func (l *listener) inBackground(warning string, work func() error) {
	l.background.Go(func() {
		if err := work(); err != nil && l.link.life.Err() == nil {
			l.logger.Warn(warning, "error", err)
		}
	})
}

func (l *listener) onGuild(event guild) {
	l.directory.addGuild(event) // first, since the overview wakes those who wait for the guild
	l.overview.addGuild(event)
}

func (l *listener) onRole(event guildRole) {
	l.audiences.roles.Forget(event.GuildID)
	l.directory.addRole(event)
}

func (l *listener) onChannel(event channel) {
	l.audiences.channels.Forget(event.ID)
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
	} else if l.facts.isWorthReporting(l.self, event) {
		l.report(event)
	}
}

// enqueue hands over a message that comes of the current event.
func (l *listener) enqueue(channelID string, describe describeFunc) {
	l.queue.add(channelID, l.link.received.Load(), describe, func(bool) {})
}

func (l *listener) report(event message) {
	l.directory.heard.Add(event.ID, event.ChannelID)
	l.enqueue(event.ChannelID, func(ctx context.Context) (channels.Message, error) {
		return l.facts.ofMessage(ctx, l.self, event)
	})
}

func (l *listener) onInteraction(event interaction) {
	if event.Type != discordgo.InteractionApplicationCommand && !event.isPress() {
		return
	}
	event.Channel.GuildID = event.GuildID
	l.directory.addChannel(event.Channel)
	expected := l.invocations.expect(event)
	settle := func(stored bool) {
		l.background.Go(func() {
			if err := expected(context.WithoutCancel(l.link.life), stored); err != nil {
				l.logger.Warn("a command was not acknowledged; it gets an ordinary answer", "error", err)
			}
		})
	}
	command := event.command()
	if command == nil {
		l.logger.Debug("a press that holds no command was dropped", "channel", event.ChannelID)
		settle(true)
		return
	}
	// It follows what was said before it, unless that would use up the time for its acknowledgement.
	inTurn := l.queue.after(event.ChannelID, time.Second)
	l.queue.add("commands in "+event.ChannelID, l.link.received.Load(), func(ctx context.Context) (channels.Message, error) {
		if err := l.invocations.share(ctx, event); err != nil {
			return channels.Message{}, err
		}
		<-inTurn
		return l.facts.ofInteraction(ctx, l.self, event, *command)
	}, settle)
}
