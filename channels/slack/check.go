package slack

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"parley/channels"
)

// manifestYAML is the text from which Slack makes an app that has all the adapter needs.
//
//go:embed manifest.yaml
var manifestYAML string

// The bot answers without these.
var optionalScopes = []string{
	"channels:read", "chat:write.customize", "files:read", "files:write", "groups:read", "im:read", "mpim:read",
	"reactions:read", "reactions:write", "usergroups:read", "users:read",
}

var _ channels.Checker = (*adapter)(nil)

// Check asks for a socket's address but never opens it, since an open one takes a share of the events.
func (a *adapter) Check(ctx context.Context) (channels.Checkup, error) {
	defer a.http.client.CloseIdleConnections()
	if err := a.settings.checkTokens(); err != nil {
		return channels.Checkup{}, err
	}
	self, err := a.identify(ctx)
	if err != nil {
		return channels.Checkup{}, err
	}
	checkup := channels.Checkup{Bot: self.name}
	if checkup.Faults, err = scopeFaults(self.scopes); err != nil {
		return checkup, err
	}
	_, err = a.socketURL(ctx)
	if fatal, ok := errors.AsType[*channels.FatalError](err); ok {
		checkup.Faults = append(checkup.Faults, channels.Fault{Problem: fatal.Err.Error(), Remedy: fatal.Remedy})
		return checkup, nil
	}
	return checkup, err
}

// scopeFaults compares the manifest with the scopes that Slack lists, with commas between them.
func scopeFaults(listed string) ([]channels.Fault, error) {
	if listed == "" {
		return []channels.Fault{{
			Problem: "the answer did not list the bot's scopes", Minor: true,
			Remedy: "compare those under OAuth & Permissions at api.slack.com/apps with the list in docs/slack.md",
		}}, nil
	}
	var wanted struct {
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}
	if err := yaml.Unmarshal([]byte(manifestYAML), &wanted); err != nil {
		return nil, fmt.Errorf("reading the manifest: %w", err)
	}
	granted := strings.Split(strings.ReplaceAll(listed, " ", ""), ",")
	missing := slices.DeleteFunc(wanted.OAuth.Scopes.Bot, func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) == 0 {
		return nil, nil
	}
	return []channels.Fault{{
		Problem: "the bot lacks scopes: " + strings.Join(missing, ", "),
		Remedy:  "add them under OAuth & Permissions > Bot Token Scopes at api.slack.com/apps, and reinstall the app",
		Minor:   !slices.ContainsFunc(missing, func(scope string) bool { return !slices.Contains(optionalScopes, scope) }),
	}}, nil
}
