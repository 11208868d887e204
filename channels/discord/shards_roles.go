package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// A guild that has an outage does not arrive at all.
	surveyWithin = time.Minute
	surveyEvery  = 5 * time.Second
	// A role never changes its guild, and each connection writes the note anew.
	surveyLasts = 365 * 24 * time.Hour
)

// survey is the guild of each role that matters, as far as one shard knows, and else "". Asking for the
// roles of another shard's guilds would take a request for each.
type survey map[string]string

func surveyNote(s shard) string { return fmt.Sprintf("roles of shard %d/%d", s.id(), s.count()) }

// keepSurveyed notes a shard's survey once its guilds have arrived, and again at each change, until ctx ends.
func (r *roles) keepSurveyed(ctx context.Context, f *fleet, s shard, view *overview) {
	view.awaitUntil(ctx, time.Now().Add(surveyWithin))
	var noted survey
	for more := ctx.Err() == nil; more; more = pause(ctx, surveyEvery) {
		found := survey{}
		for _, id := range r.wanted {
			found[id], _ = r.guilds.directory.roleHomes.Peek(id)
		}
		text, _ := json.Marshal(found) // strings do not fail
		if !maps.Equal(found, noted) && f.notes.Set(ctx, surveyNote(s), string(text), surveyLasts) == nil {
			noted = found
		}
	}
}

// readSurveys teaches the directory what all shards have found. It fails while a role may be in a shard that has yet to tell.
func (r *roles) readSurveys(ctx context.Context, f *fleet) (failure error) {
	known := r.guilds.directory
	for id := range f.count {
		text, err := f.notes.Get(ctx, surveyNote(shard{id, f.count}))
		if err != nil {
			return err
		}
		var found survey
		_ = json.Unmarshal([]byte(text), &found) // a missing note tells of nothing
		for role, guildID := range found {
			if guildID != "" && slices.Contains(r.wanted, role) {
				known.roleHomes.Add(role, guildID)
			}
		}
		if _, all := known.homes(); all {
			return nil
		}
		if slices.ContainsFunc(r.wanted, func(role string) bool { _, told := found[role]; return !told }) {
			failure = unavailable(fmt.Errorf("shard %d has yet to see its servers' roles", id), surveyEvery)
		}
	}
	return failure
}
