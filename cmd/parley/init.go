package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"parley/channels"
	"parley/internal/config"
	"parley/internal/wizard"
)

const initHelp = `Init asks for a bot token and a model, checks each, writes config.yaml with the
secrets in .env, and makes you the admin. A config that exists is left as it is.

Without a terminal it asks nothing, and takes its answers from the flags and the
environment. Other users can see a flag's value, so prefer the variables.`

// system is a variable so that a test can play another one.
var system = runtime.GOOS

func (c *cli) initCommand() *cobra.Command {
	guide := &wizard.Wizard{Getenv: c.getenv, Out: c.out, System: system, Platforms: platforms}
	command := &cobra.Command{Use: "init", Short: "Set up a bot and a model, step by step", Long: initHelp, Args: cobra.NoArgs,
		Example: "  TELEGRAM_BOT_TOKEN=... ANTHROPIC_API_KEY=... parley init --no-input --admin telegram:1001"}
	flags, given := command.Flags(), &guide.Given
	given.Tokens = map[string]string{}
	for _, p := range platforms {
		for _, token := range p.Tokens {
			usage := fmt.Sprintf("%s's %s, in place of %s", p.Title, strings.Replace(token.Label(), "token", "`TOKEN`", 1), token.Variable)
			flags.Func(token.Flag, usage, func(value string) error {
				given.Tokens[token.Variable] = value
				return nil
			})
		}
	}
	flags.StringVar(&given.Model, "model", "", "the model's `NAME`: provider/model, or a provider for its default")
	flags.StringVar(&given.ModelKey, "model-key", "", "the provider's `KEY` (or its variable, such as OPENAI_API_KEY)")
	flags.StringVar(&given.ModelURL, "model-url", "", "the `URL` of an OpenAI-compatible server")
	flags.StringVar(&given.Admin, "admin", "", "make a `PERSON` such as telegram:1001 an admin, without pairing")
	flags.StringVar(&given.Docs, "knowledge", "", "set up a help desk on a `SOURCE`: a folder, a site, or a git address")
	flags.BoolVar(&guide.SkipChecks, "skip-checks", false, "contact neither the platforms nor the model")
	apiURLs := flags.StringArray("api-url", nil, "reach a platform at another server: `PLATFORM=URL`")
	noInput := flags.Bool("no-input", false, "ask nothing, even in a terminal")

	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if err := c.joinService(); err != nil {
			return err
		}
		if guide.Path, err = config.Find(c.configPath, c.getenv); err != nil {
			return err
		}
		_, _ = c.loadConfig() // for the proxy that .env may name; the wizard reports a bad config
		guide.Command, guide.Service = commandName(c.inService), c.inService
		if c.configPath != "" && !c.inService {
			guide.Command += " --config " + shellWord(guide.Path)
		}
		if !*noInput {
			guide.Terminal = wizard.NewTerminal(c.in, c.out)
		}
		given.APIURLs = map[channels.Platform]string{}
		for _, pair := range *apiURLs {
			platform, address, _ := strings.Cut(pair, "=")
			given.APIURLs[channels.Platform(platform)] = address
		}
		err = guide.Run(command.Context())
		if _, bad := errors.AsType[wizard.AnswerError](err); bad {
			return fmt.Errorf("%w: %w", errUsage, err)
		}
		return err
	}
	return command
}

func shellWord(path string) string {
	if strings.ContainsAny(path, " '&()") {
		return strconv.Quote(path)
	}
	return path
}
