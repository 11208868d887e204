package main

import (
	"strings"

	"parley/channels"
	"parley/channels/discord"
	"parley/channels/slack"
	"parley/channels/telegram"
)

// platforms is the one list of them. Everything else gets it from here, or from the config.
var platforms = channels.Platforms{
	telegram.Platform,
	discord.Platform,
	slack.Platform,
}

// tokenVariables lists the ways to give the gateway a bot.
func tokenVariables() string {
	var ways []string
	for _, p := range platforms {
		var variables []string
		for _, token := range p.Tokens {
			variables = append(variables, token.Variable)
		}
		ways = append(ways, strings.Join(variables, " and "))
	}
	return strings.Join(ways, ", or ")
}
