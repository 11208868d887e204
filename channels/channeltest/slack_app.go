package channeltest

import "slices"

// SlackApp is what an app's manifest asks for.
type SlackApp struct {
	Scopes, Events []string
	Interactive    bool
}

var slackHistoryScopes = []string{"channels:history", "groups:history", "im:history", "mpim:history"}

// slackMethodScopes has the bot scopes of each method that the double serves, from Slack's reference.
// The history scopes are one for each kind of conversation, and the double asks for them all.
var slackMethodScopes = map[string][]string{
	"agents.sessions.setStatus":    {"chat:write"},
	"apps.connections.open":        nil, // takes the app token
	"assistant.threads.setStatus":  {"chat:write"},
	"auth.test":                    nil,
	"chat.appendStream":            {"chat:write"},
	"chat.delete":                  {"chat:write"},
	"chat.postMessage":             {"chat:write"},
	"chat.startStream":             {"chat:write"},
	"chat.stopStream":              {"chat:write"},
	"chat.update":                  {"chat:write"},
	"conversations.history":        slackHistoryScopes,
	"conversations.info":           nil, // see slackReadScopes
	"conversations.members":        nil,
	"conversations.open":           {"im:write"}, // for a DM with one person
	"conversations.replies":        slackHistoryScopes,
	"files.completeUploadExternal": {"files:write"},
	"files.getUploadURLExternal":   {"files:write"},
	"files.info":                   {"files:read"},
	"reactions.add":                {"reactions:write"},
	"usergroups.list":              {"usergroups:read"},
	"usergroups.users.list":        {"usergroups:read"},
	"users.conversations":          nil,
	"users.info":                   {"users:read"},
}

// slackReadScopes has the scope that it takes to describe or list each kind of conversation.
var slackReadScopes = map[string]string{"public_channel": "channels:read", "private_channel": "groups:read", "im": "im:read", "mpim": "mpim:read"}

var slackEventScopes = map[string][]string{
	"app_mention":             {"app_mentions:read"},
	"app_uninstalled":         nil,
	"member_joined_channel":   {"channels:read"},
	"reaction_added":          {"reactions:read"},
	"reaction_removed":        {"reactions:read"},
	"message.channels":        {"channels:history"},
	"message.groups":          {"groups:history"},
	"message.im":              {"im:history"},
	"message.mpim":            {"mpim:history"},
	"subteam_members_changed": {"usergroups:read"},
	"tokens_revoked":          nil,
}

// Install holds the bot to an app's scopes and events. Until then it has them all. As Slack does,
// it refuses an app that subscribes to an event without that event's scope.
func (s *Slack) Install(app SlackApp) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.app = &app
	for _, event := range app.Events {
		scopes, known := slackEventScopes[event]
		if !known {
			s.t.Errorf("slack: the double does not know the event %s or its scope", event)
		} else if scope := s.lacking(scopes...); scope != "" {
			s.t.Errorf("slack: the event %s needs the scope %s", event, scope)
		}
	}
}

// lacking returns the first of these scopes that the bot does not have, or "".
func (s *Slack) lacking(scopes ...string) string {
	for _, scope := range scopes {
		if s.app != nil && !slices.Contains(s.app.Scopes, scope) {
			return scope
		}
	}
	return ""
}

func (s *Slack) subscribed(event string) bool {
	return s.app == nil || slices.Contains(s.app.Events, event)
}
