package slack

import (
	"context"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"go.yaml.in/yaml/v3"

	"parley/channels/channeltest"
)

type manifest struct {
	Features struct {
		AppHome struct {
			Messages bool  `yaml:"messages_tab_enabled"`
			ReadOnly *bool `yaml:"messages_tab_read_only_enabled"`
		} `yaml:"app_home"`
		Commands []struct {
			Escaped bool `yaml:"should_escape"`
		} `yaml:"slash_commands"`
	}
	OAuth struct {
		Scopes struct{ Bot []string }
	} `yaml:"oauth_config"`
	Settings struct {
		SocketMode    bool `yaml:"socket_mode_enabled"`
		Interactivity struct {
			Enabled bool `yaml:"is_enabled"`
		}
		Events struct {
			Bot []string `yaml:"bot_events"`
		} `yaml:"event_subscriptions"`
	}
}

func readManifest(t *testing.T) (m manifest) {
	t.Helper()
	text, err := os.ReadFile("manifest.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (m manifest) app() channeltest.SlackApp {
	return channeltest.SlackApp{Scopes: m.OAuth.Scopes.Bot, Events: m.Settings.Events.Bot, Interactive: m.Settings.Interactivity.Enabled}
}

// refusedMethods calls all of webAPI with blank arguments. The double checks scopes before arguments,
// and fails the test on a method whose scopes it does not know.
func refusedMethods(w *workspace) (refused []string) {
	for method := range reflect.TypeFor[webAPI]().Methods() {
		results := reflect.ValueOf(w.adapter.api).MethodByName(method.Name).Call(blankArguments(w.t.Context(), method.Type))
		if err, _ := reflect.TypeAssert[error](results[len(results)-1]); hasCode(err, "missing_scope") {
			refused = append(refused, method.Name)
		}
	}
	return refused
}

func blankArguments(ctx context.Context, signature reflect.Type) []reflect.Value {
	arguments := []reflect.Value{reflect.ValueOf(ctx)}
	for i := 1; i < signature.NumIn(); i++ {
		switch kind := signature.In(i); {
		case signature.IsVariadic() && i == signature.NumIn()-1:
		case kind == reflect.TypeFor[slackapi.GetUploadURLExternalParameters]():
			// The library itself refuses blanks here.
			arguments = append(arguments, reflect.ValueOf(slackapi.GetUploadURLExternalParameters{FileName: "a", FileSize: 1}))
		case kind == reflect.TypeFor[*slackapi.GetConversationInfoInput]():
			arguments = append(arguments, reflect.ValueOf(&slackapi.GetConversationInfoInput{ChannelID: "C1"}))
		case kind.Kind() == reflect.Pointer:
			arguments = append(arguments, reflect.New(kind.Elem()))
		default:
			arguments = append(arguments, reflect.Zero(kind))
		}
	}
	return arguments
}

func TestManifestGrantsEveryMethod(t *testing.T) {
	if refused := refusedMethods(newWorkspace(t)); len(refused) > 0 {
		t.Errorf("manifest.yaml lacks a scope of %v", refused)
	}
}

func TestManifestAsksForNoIdleScope(t *testing.T) {
	w := newWorkspace(t)
	scopes := readManifest(t).app().Scopes
	// No method needs these. The contract's mention, persona and invocation tests do, and ratings.
	features := []string{"app_mentions:read", "chat:write.customize", "commands", "reactions:read"}
	// These depend on the kind of room: see TestEachKindOfRoomNamesItsScope.
	features = append(features, "groups:read", "im:read", "mpim:read")
	for i, scope := range scopes {
		w.Install(channeltest.SlackApp{Scopes: slices.Delete(slices.Clone(scopes), i, i+1)})
		if len(refusedMethods(w)) == 0 && !slices.Contains(features, scope) {
			t.Errorf("nothing needs %s", scope)
		}
	}
}

func TestManifestSubscribesToEveryEventThatIsRead(t *testing.T) {
	t.Parallel()
	var want []string
	for kind := range maps.Keys(eventReaders) {
		if kind == slackevents.Message {
			want = append(want, "message.channels", "message.groups", "message.im", "message.mpim")
		} else {
			want = append(want, string(kind))
		}
	}
	slices.Sort(want)
	if got := slices.Sorted(slices.Values(readManifest(t).app().Events)); !slices.Equal(got, want) {
		t.Errorf("manifest.yaml subscribes to %v; the adapter reads %v", got, want)
	}
}

func TestManifestTurnsOnSocketModeDMsButtonsAndTheCommand(t *testing.T) {
	t.Parallel()
	m := readManifest(t)
	if !m.Settings.SocketMode {
		t.Error("Socket Mode is off")
	}
	if !m.Settings.Interactivity.Enabled {
		t.Error("buttons cannot be pressed")
	}
	if home := m.Features.AppHome; !home.Messages || home.ReadOnly == nil || *home.ReadOnly {
		t.Error("people cannot write to the bot in a DM")
	}
	if commands := m.Features.Commands; len(commands) != 1 || !commands[0].Escaped {
		t.Errorf("want one slash command that gives people's ids, got %+v", commands)
	}
}
