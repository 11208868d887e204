package config

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"

	"parley/channels"
	"parley/heartbeat"
)

//go:embed defaults.yaml
var defaultsYAML string

// overrides win over the file, because they describe the machine that the file runs on.
var overrides = []struct{ key, variable string }{{"stateDir", "PARLEY_HOME"}, {"server.listen", "PARLEY_LISTEN"}, {"encryptionKey", "PARLEY_ENCRYPTION_KEY"}}

// layer lays the settings over each other. From the bottom: the defaults, the token variables, the
// file, the overrides. Variables go in by SetDefault and Set, since BindEnv would see neither .env
// nor the caller's environment.
func layer(file tree, in *reader) (*document, error) {
	v := viper.New()
	defaults, err := readDefaults(in)
	if err != nil {
		return nil, err
	}
	for key, value := range defaults {
		v.SetDefault(key, value)
	}
	dropEmptyStrings(file)
	if err := v.MergeConfigMap(file); err != nil {
		return nil, fmt.Errorf("merge the settings: %w", err)
	}
	bindVariables(v, in)
	if err := inheritAll(v, in.platforms); err != nil {
		return nil, fmt.Errorf("merge the settings: %w", err)
	}

	var doc document
	err = v.UnmarshalExact(&doc, func(decoder *mapstructure.DecoderConfig) {
		decoder.WeaklyTypedInput, decoder.DecodeHook, decoder.Squash = false, nil, true
	})
	if err != nil {
		return nil, fmt.Errorf("decode the settings: %w", err)
	}
	return &doc, nil
}

// readDefaults borrows the schema of the file's reader, which is slow to build.
func readDefaults(file *reader) (tree, error) {
	text := defaultsYAML
	for _, p := range file.platforms {
		text += fmt.Sprintf("  %s: {apiUrl: %q, <<: *account}\n", p.Name, p.APIURL)
	}
	documents, err := parseYAML(text)
	if err != nil {
		return nil, fmt.Errorf("read the built-in settings: %w", err)
	}
	in := *file
	in.report = newReport("built-in settings")
	defaults := in.readFile(documents[0])
	return defaults, in.err()
}

// dropEmptyStrings lets "" stand for the default. In an entry of a list it stays, and clears what the
// entry would inherit.
func dropEmptyStrings(section tree) {
	maps.DeleteFunc(section, func(_ string, value any) bool {
		if inner, ok := value.(tree); ok {
			dropEmptyStrings(inner)
		}
		return value == ""
	})
}

func bindVariables(v *viper.Viper, in *reader) {
	for _, b := range overrides {
		if value := in.readVariable(b.key, b.variable); value != nil {
			v.Set(b.key, value)
		}
	}
	for _, p := range in.platforms {
		for _, token := range p.Tokens {
			path := join(pathOf(p), token.Key)
			if v.InConfig(path) || in.isRefused(path) {
				continue // an unused variable cannot be a mistake
			}
			if value := in.readVariable(path, token.Variable); value != nil {
				v.SetDefault(path, value)
			}
		}
	}
}

// inheritAll lays each account over its channel, each schedule over its defaults, and each agent over agents.defaults.
func inheritAll(v *viper.Viper, platforms channels.Platforms) error {
	for _, p := range platforms {
		own := []string{"accounts"}
		for _, token := range p.Tokens {
			own = append(own, strings.ToLower(token.Key))
		}
		if err := inherit(v, pathOf(p)+".accounts", keysUnder(v, pathOf(p), own)); err != nil {
			return err
		}
	}
	schedule := tree{"target": string(heartbeat.Owner), "catchUpAge": v.Get("agents.defaults.heartbeat.catchUpAge")}
	if err := inherit(v, "schedules", schedule); err != nil {
		return err
	}
	if err := inherit(v, "hooks", tree{"target": string(heartbeat.Owner)}); err != nil {
		return err
	}
	if list, _ := v.Get("agents.list").([]any); len(list) == 0 {
		v.Set("agents.list", []any{tree{"id": "main"}})
	}
	return inherit(v, "agents.list", keysUnder(v, "agents.defaults", nil))
}

// keysUnder returns a section's values from all layers, by dotted key. Viper's Sub sees only one layer.
func keysUnder(v *viper.Viper, section string, except []string) tree {
	values := tree{}
	for _, key := range v.AllKeys() {
		if rest, ok := strings.CutPrefix(key, section+"."); ok && !slices.Contains(except, rest) {
			values[rest] = v.Get(key)
		}
	}
	return values
}

func inherit(v *viper.Viper, listKey string, base tree) error {
	list, _ := v.Get(listKey).([]any)
	merged := make([]any, len(list))
	for i, written := range list {
		entry := viper.New()
		for key, value := range base {
			entry.SetDefault(key, value)
		}
		own, _ := written.(tree)
		if err := entry.MergeConfigMap(own); err != nil {
			return err
		}
		keepOwnSchedule(entry)
		mergeVariables(entry, base)
		merged[i] = entry.AllSettings()
	}
	v.Set(listKey, merged)
	return nil
}

// keepOwnSchedule lets an agent's every replace an inherited cron, and the reverse.
func keepOwnSchedule(agent *viper.Viper) {
	const every, cron = "heartbeat.every", "heartbeat.cron"
	switch {
	case agent.InConfig(every) && !agent.InConfig(cron):
		agent.Set(cron, "")
	case agent.InConfig(cron) && !agent.InConfig(every) && agent.GetString(cron) != "":
		agent.Set(every, 0)
	}
}
