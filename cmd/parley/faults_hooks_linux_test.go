package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"parley/channels/channeltest"
)

// eventsPerMinute is how many a hook of the config posts one by one.
const eventsPerMinute = 5

var (
	stormEvent   = regexp.MustCompile(`event\d+z`)
	stormSummary = regexp.MustCompile(`sent (\d+) more events`)
)

// hookSender is a service that delivers until it is heard.
type hookSender struct {
	underWay atomic.Int64
	// events counts those of the storm, which was under way from began until ended.
	events int
	began  time.Time
	ended  atomic.Pointer[time.Time]
}

// The storm goes to Discord, where no post may be repeated.
func (r *faultRun) hookSettings() string {
	return fmt.Sprintf("\nhooks: [{id: storm, verify: bearer, secret: %s, message: '{{name}}', target: discord, to: %q}]", wideToken+"-hook", r.discord.RoomID(2))
}

func (r *faultRun) isOfStorm(service channeltest.Service, post channeltest.Post) bool {
	return service == r.discord && stormEvent.MatchString(post.Text)
}

// deliverTwice has two senders race with the same delivery, each to any node.
func (r *faultRun) deliverTwice(path, token, key, body string, accepted func()) {
	r.total.add("hooks: events, each delivered twice", 1)
	for range 2 {
		r.hooks.underWay.Add(1)
		go func() {
			defer r.hooks.underWay.Add(-1)
			for r.t.Context().Err() == nil && !r.tryDelivery(path, token, key, body) {
				time.Sleep(50 * time.Millisecond)
			}
			accepted()
		}()
	}
}

func (r *faultRun) tryDelivery(path, token, key, body string) bool {
	urls := r.serving.Load()
	if urls == nil {
		return false
	}
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, pick(r.fate, *urls...)+path, strings.NewReader(body))
	if err != nil {
		return false
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusAccepted
}

// callHook has the agent answer an event in a room.
func (r *faultRun) callHook() {
	service := pick(r.plan, r.services...)
	q := r.expect(service, hookQuestion, saying{Room: 1})
	r.deliverTwice("/api/hooks/main", wideToken, string(q), fmt.Sprintf(`{"text": %q, "channel": %q, "to": %q}`, q, service.Platform(), service.RoomID(1)), func() {})
}

// amidHooks begins the round's storm. Only a full round lasts long enough for a summary.
func (r *faultRun) amidHooks(channeltest.Service) bool {
	r.callHook()
	r.callHook()
	if h := &r.hooks; h.events == 0 {
		if h.began, h.events = time.Now(), eventsPerMinute; r.kills == killsPerRound {
			h.events *= 3
		}
		for n := range h.events {
			r.deliverTwice("/hooks/storm", wideToken+"-hook", strconv.Itoa(n), fmt.Sprintf(`{"name": "event%dz"}`, n), func() { h.ended.Store(new(time.Now())) })
		}
	}
	time.Sleep(r.plan.upTo(20 * time.Millisecond))
	return true
}

// stormPosts counts the events that were posted one by one and in summaries, and how often each is named.
func (r *faultRun) stormPosts() (single, summed int, named map[string]int) {
	named = map[string]int{}
	for _, post := range r.discord.Posts() {
		for _, event := range stormEvent.FindAllString(post.Text, -1) {
			named[event]++
		}
		if match := stormSummary.FindStringSubmatch(post.Text); match != nil {
			count, _ := strconv.Atoi(match[1]) // they are digits
			summed += count
		} else if stormEvent.MatchString(post.Text) {
			single++
		}
	}
	return single, summed, named
}

// awaitSummary leaves it to the audit to say that none came.
func (r *faultRun) awaitSummary() {
	comesWithin(time.Minute, 100*time.Millisecond, func() bool {
		single, summed, _ := r.stormPosts()
		return single+summed >= r.hooks.events
	})
}

func (r *faultRun) auditStorm() {
	single, summed, named := r.stormPosts()
	r.total.add("hooks: events in summaries", summed)
	minutes := 1
	if ended := r.hooks.ended.Load(); ended != nil {
		minutes += int(ended.Sub(r.hooks.began.Truncate(time.Minute)) / time.Minute)
	}
	if single+summed != r.hooks.events || single > eventsPerMinute*minutes {
		r.t.Errorf("STORM: of %d events in %d minutes, %d were posted and %d summed up", r.hooks.events, minutes, single, summed)
	}
	for event, times := range named {
		if times > 1 {
			r.t.Errorf("TWICE: %s shows %d times", event, times)
		}
	}
}
