package slack

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	slackapi "github.com/slack-go/slack"

	"parley/channels"
)

const typingLasts = 2 * time.Minute

// Typing sets the bot's status in a thread. Slack gives a bot no such sign outside threads. The older
// method comes first for as long as Slack serves it, since any app may use it and its sign ends by itself.
func (a *adapter) Typing(ctx context.Context, to channels.Address) (err error) {
	if to.Chat == "" || to.Thread == "" {
		return nil
	}
	needsSession := a.sessions.inUse.Load()
	if !needsSession {
		status := slackapi.AssistantThreadsSetStatusParameters{ChannelID: to.Chat, ThreadTS: to.Thread, Status: "is typing…"}
		err = a.api.SetAssistantThreadsStatusContext(ctx, status)
		needsSession = rejected(err) && !concernsThePlace(err)
	}
	if needsSession {
		err = a.sessions.begin(ctx, messageRef{to.Chat, to.Thread})
	}
	if needsSession && rejected(err) && !concernsThePlace(err) {
		a.sessions.warned.Do(func() {
			a.logger.Warn("no typing sign can be shown; to get it back, declare the app an agent, as docs/slack.md says", "error", a.explain(err))
		})
	}
	if err != nil {
		return a.classify("setting the status in "+to.Chat, err)
	}
	return nil
}

// sessions shows the typing sign as the status of an agent session. That would stand for an hour,
// whatever the bot posts, so it is ended here when the older sign would have ended.
// Only an app that is declared an agent has sessions. The manifest declares none, since Slack bars guests from such apps.
type sessions struct {
	api    webAPI
	report func(error)
	lasts  time.Duration
	inUse  atomic.Bool
	warned sync.Once

	mu sync.Mutex
	// endings has a timer for each thread in which the sign shows.
	endings map[messageRef]*time.Timer
}

func newSessions(api webAPI, report func(error)) *sessions {
	return &sessions{api: api, report: report, lasts: typingLasts, endings: map[messageRef]*time.Timer{}}
}

func (s *sessions) begin(ctx context.Context, thread messageRef) error {
	err := s.set(ctx, thread, slackapi.AgentSessionStatusProcessing)
	if refusal(err) != nil {
		return err
	}
	if err == nil {
		s.inUse.Store(true)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ending := s.endings[thread]; ending != nil {
		ending.Reset(s.lasts)
	} else {
		s.endings[thread] = time.AfterFunc(s.lasts, func() { s.expire(context.WithoutCancel(ctx), thread) })
	}
	return err
}

// end does not make the reply wait for its request.
func (s *sessions) end(to channels.Address) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ending := s.endings[messageRef{to.Chat, to.Thread}]; ending != nil {
		ending.Reset(0)
	}
}

func (s *sessions) expire(ctx context.Context, thread messageRef) {
	s.mu.Lock()
	delete(s.endings, thread)
	s.mu.Unlock()
	for range rateLimitAttempts {
		err := s.set(ctx, thread, slackapi.AgentSessionStatusActive)
		if err != nil {
			s.report(err)
		}
		if !rateLimited(err) {
			return
		}
		time.Sleep(max(refusal(err).RetryAfter, time.Second))
	}
}

func (s *sessions) set(ctx context.Context, thread messageRef, status string) error {
	_, err := s.api.SetAgentSessionStatusContext(ctx, slackapi.AgentSessionSetStatusParameters{ChannelID: thread.chat, ThreadTS: thread.ts, Status: status})
	return err
}
