package config

import (
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"parley/agents/router/rules"
	"parley/agents/tools/mcp"
	"parley/channels"
)

// A resolver makes a Config of the layered document. It checks what no single key can show, and
// writes what it works out back into the document, for Show.
type resolver struct {
	*report
	doc       *document
	source    source
	env       *environment
	platforms channels.Platforms
}

func (r *resolver) resolve() *Config {
	zone, err := time.LoadLocation(r.doc.Timezone)
	if err != nil {
		r.fail("timezone", "%v", err)
		zone = time.UTC
	}
	r.checkLimits()
	r.doc.StateDir = r.absolute("stateDir", r.doc.StateDir)
	database := r.database()
	r.checkCluster(database)
	accounts := r.accounts()
	custom := r.customAgents()
	agents := r.agents()
	r.checkWorkspaces(append(slices.Clip(agents), custom.Base), database)
	r.checkHeartbeats(agents, accounts, zone)
	r.checkSchedules(agents, accounts, zone)
	r.checkHooks(agents, accounts)
	r.checkBindings(agents)
	r.checkTools(agents)
	r.checkLinks()
	r.checkDrive()
	catalog := r.catalog(agents)
	servers := r.mcpServers()

	config := &Config{
		File:               r.source.path,
		DotEnv:             r.env.dotEnv,
		StateDir:           r.doc.StateDir,
		EncryptionKey:      r.doc.EncryptionKey,
		Timezone:           zone,
		Log:                Log{Level: slogLevels[r.doc.Log.Level], Format: r.doc.Log.Format},
		Server:             r.doc.Server,
		Database:           database,
		Drive:              r.doc.Drive,
		Catalog:            catalog,
		Platforms:          r.platforms,
		Accounts:           accounts,
		Access:             r.doc.Access,
		Limits:             r.doc.Limits,
		Queue:              r.doc.Queue,
		Sessions:           r.doc.Session,
		Locale:             r.doc.Locale,
		Search:             r.doc.Search,
		Web:                r.doc.Web,
		TranscriptionModel: r.doc.Transcription.Model,
		EmbeddingsModel:    r.doc.Embeddings.Model,
		Bindings:           r.doc.Bindings,
		Agents:             agents,
		Schedules:          r.doc.Schedules,
		Hooks:              r.doc.Hooks,
		Custom:             custom,
		MCPServers:         servers,
		resolved:           *r.doc,
		secrets:            r.allSecrets(accounts),
		passedOn:           slices.DeleteFunc(r.passedOn, func(value string) bool { return slices.Contains(r.secrets, value) }),
	}
	for i, entry := range r.doc.McpServers {
		if servers[i].Transport == mcp.Stdio && (entry.Sandbox == nil || *entry.Sandbox) {
			servers[i].Hidden = config.PrivatePaths()
		}
	}
	return config
}

var slogLevels = map[logLevel]slog.Level{
	"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError,
}

// DefaultBudget applies where the config has none.
var DefaultBudget = rules.DollarBudget{Guest: 1, Guests: 10, Jobs: 10}

func (r *resolver) checkLimits() {
	if !r.written("limits.dailyUsd") && !r.written("limits.dailyTokens") {
		r.doc.Limits.DailyUsd = DefaultBudget
	}
	for path, limit := range map[string]int{
		"limits.maxConcurrentTurns": r.doc.Limits.MaxConcurrentTurns,
		"limits.maxSteps":           r.doc.Limits.MaxSteps,
	} {
		if limit == 0 {
			r.fail(path, "0 would let nothing run; write 1 or more, or remove the key for the default")
		}
	}
}

// checkLinks keeps a person's ids to one link, since the first of a link's stands for them all.
func (r *resolver) checkLinks() {
	var linked []rules.Principal
	for i, link := range r.doc.Session.IdentityLinks {
		for n, id := range link.IDs {
			at := item(join(item("session.identityLinks", i), "ids"), n)
			if id.IsRole() {
				r.fail(at, "is a group, but identityLinks joins the ids of one person; remove it")
			} else if slices.Contains(linked, id) {
				r.fail(at, "is linked already; put all of a person's ids into one entry")
			}
			linked = append(linked, id)
		}
	}
}

// safeID is safe as a folder's name and inside a session's key. Its length is checked apart,
// since a counted repeat of these classes takes milliseconds to compile.
var safeID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*$`) })

// checkIDs checks the ids of the list at path. Case makes no difference, as on many file systems.
func (r *resolver) checkIDs(path string, ids []string) {
	for i, id := range ids {
		at := join(item(path, i), "id")
		first := slices.IndexFunc(ids, func(other string) bool { return strings.EqualFold(other, id) })
		switch {
		case id == "":
			r.fail(at, "is missing; give each entry an id")
		case first < i:
			r.fail(at, "%s is already the id on line %d; choose another", quote(id), r.placeOf(item(path, first)).line)
		}
	}
}

// checkNames checks ids that the gateway builds names from.
func (r *resolver) checkNames(path string, ids []string) {
	r.checkIDs(path, ids)
	for i, id := range ids {
		if !safeID().MatchString(id) || utf8.RuneCountInString(id) > 64 {
			r.fail(join(item(path, i), "id"), "%s cannot be an id; use up to 64 letters, digits, - and _", quote(id))
		}
	}
}

func idsOf[T any](entries []T, id func(T) string) []string {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = id(entry)
	}
	return ids
}
