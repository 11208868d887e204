package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"parley/channels/channeltest"
)

const wideToken = "operator-token-of-the-wide-world"

// wideWorld is a world whose one gateway is on all three platforms.
type wideWorld struct {
	*world
	discord  *channeltest.Discord
	slack    *channeltest.Slack
	services []channeltest.Service
}

func onAllPlatforms(t *testing.T) *wideWorld {
	discord, slack := channeltest.NewDiscord(t), channeltest.NewSlack(t)
	services := []channeltest.Service{channeltest.NewTelegram(t), discord, slack}
	return &wideWorld{world: newWorld(t, services[0]), discord: discord, slack: slack, services: services}
}

// settings returns lines of YAML for configure, which make admins of some people on every platform.
func (w *wideWorld) settings(streaming func() bool, admins ...channeltest.Person) string {
	text := "server: {token: " + wideToken + "}\nchannels:\n"
	var ids []string
	for _, service := range w.services {
		text += fmt.Sprintf("  %s: {%s, dmPolicy: open, groupPolicy: open, pacing: false, streaming: %t}\n",
			service.Platform(), credentials(service), streaming())
		for _, person := range admins {
			ids = append(ids, fmt.Sprintf(`"%s:%s"`, service.Platform(), service.UserID(person)))
		}
	}
	return text + "access: {members: [], admins: [" + strings.Join(ids, ", ") + "]}\n"
}

func (w *wideWorld) allConnected() bool {
	return !slices.ContainsFunc(w.services, func(s channeltest.Service) bool { return !s.Connected() })
}

// scrape is what /metrics has answered.
type scrape struct {
	t    *testing.T
	text string
}

var listenAddress = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/healthz`)

// metrics asks the gateway that was started last.
func (w *wideWorld) metrics() scrape {
	w.t.Helper()
	output := w.output.String()
	lastStart := strings.LastIndex(output[:max(strings.LastIndex(output, "/healthz"), 0)], "\n") + 1
	address := listenAddress.FindStringSubmatch(output[lastStart:])
	if address == nil {
		w.t.Fatal("the gateway has printed no address")
	}
	return scrape{w.t, operatorClient{w.world, address[1], wideToken}.get("/metrics")}
}

func (s scrape) value(name string) float64 {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.text, "\n"+name+" ")
	number, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		s.t.Fatalf("/metrics has no %s", name)
	}
	return value
}

// atRest reports whether all that the platforms offer is taken, and no turn or send is left.
func (w *wideWorld) atRest(ask func() scrape) bool {
	if slices.ContainsFunc(w.services, func(s channeltest.Service) bool { return s.Unacknowledged() > 0 }) {
		return false
	}
	metrics := ask()
	return metrics.value("parley_inbox_depth") == 0 && metrics.value("parley_outbox_depth") == 0
}

func comesWithin(patience, every time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(every) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// isPlaceholder knows the first version of a streamed reply, which on Discord ends in invisible characters.
func isPlaceholder(post channeltest.Post) bool { return strings.HasPrefix(post.Text, "…") }
