package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"parley/channels"
	"parley/heartbeat"
)

func (r *resolver) checkHeartbeats(agents []Agent, accounts []Account, zone *time.Location) {
	for i, agent := range agents {
		key := func(name string) string { return r.agentKey(i, "heartbeat."+name) }
		switch beat := agent.Heartbeat; {
		case beat.Enabled():
			r.checkSchedule(beat, zone, key)
			r.checkTarget(beat, accounts, key)
		case beat.Prompt+beat.Message+beat.Check+beat.To != "" && !r.written(key("every")) && !r.written(key("cron")):
			r.warn(r.agentKey(i, "heartbeat"), "never runs for the agent %s; set every or cron", quote(agent.ID))
		}
	}
}

func (r *resolver) checkSchedules(agents []Agent, accounts []Account, zone *time.Location) {
	r.checkNames("schedules", idsOf(r.doc.Schedules, func(job heartbeat.Job) string { return job.ID }))
	for i := range r.doc.Schedules {
		job, path := &r.doc.Schedules[i], item("schedules", i)
		key := func(name string) string { return join(path, name) }
		job.Agent = r.checkAgent(key("agent"), job.Agent, agents)
		if job.Enabled() {
			r.checkSchedule(job.Settings, zone, key)
			r.checkTarget(job.Settings, accounts, key)
		}
		switch {
		case r.refusedWithin(path):
		case !job.Enabled() && !r.written(key("every")):
			r.fail(path, "has no time to run at; set every or cron")
		case strings.TrimSpace(job.Prompt+job.Message) == "":
			r.fail(path, "has nothing to do; set prompt or message")
		}
	}
}

func (r *resolver) checkSchedule(beat heartbeat.Settings, zone *time.Location, key func(string) string) {
	_, err := heartbeat.NewSchedule(beat, zone)
	if mistake, ok := errors.AsType[*heartbeat.SettingError](err); ok {
		r.fail(key(mistake.Key), "%v", mistake.Err)
	} else if err != nil {
		r.fail(parent(key("cron")), "%v", err)
	}
}

func (r *resolver) checkTarget(beat heartbeat.Settings, accounts []Account, key func(string) string) {
	if r.isRefused(key("target")) || r.isRefused(key("to")) {
		return
	}
	platform := channels.Platform(beat.Target)
	if _, known := r.platforms.Find(platform); !known {
		if beat.To != "" {
			r.warn(key("to"), "has no effect with the target %s; set target to the chat's channel", beat.Target)
		}
		r.checkAccountID(key("accountId"), "", beat.AccountID)
		return
	}
	r.checkAccountID(key("accountId"), platform, beat.AccountID)
	if beat.To == "" {
		r.fail(key("target"), `%s needs a chat to send to; add to: "<chat id>"`, platform)
	}
	if !slices.ContainsFunc(accounts, func(a Account) bool {
		return a.ID.Platform == platform && (beat.AccountID == "" || beat.AccountID == a.ID.ID)
	}) {
		r.warn(key("target"), "its %s account has no token, so nothing is sent; set one", platform)
	}
}

// checkAgent returns the default agent's id if none is given.
func (r *resolver) checkAgent(path, id string, agents []Agent) string {
	ids := idsOf(agents, func(agent Agent) string { return agent.ID })
	id = cmp.Or(id, ids[slices.IndexFunc(agents, func(agent Agent) bool { return agent.Default })])
	if !slices.Contains(ids, id) {
		r.fail(path, "there is no agent %s; %s", quote(id), suggestName(id, ids))
	}
	return id
}
