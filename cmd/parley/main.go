// Command parley is a gateway that puts AI agents into Telegram, Discord and Slack.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"parley/internal/config"
	"parley/scope/sandbox"
)

const (
	exitFailure = 1
	exitMisuse  = 2 // wrong usage or a bad config
)

func main() {
	sandbox.Init()
	os.Exit(run(context.Background(), os.Args[1:], &cli{in: os.Stdin, out: os.Stdout, errOut: os.Stderr, getenv: os.LookupEnv}))
}

// cli is the process's surroundings, and the flag that all commands share.
type cli struct {
	in          io.Reader
	out, errOut io.Writer
	getenv      func(string) (string, bool)
	configPath  string
	// inService says that the config is that of the packaged service.
	inService bool
}

func run(ctx context.Context, args []string, c *cli) (status int) {
	root := c.rootCommand()
	root.SetArgs(args)
	root.SetOut(c.out)
	root.SetErr(c.errOut)
	// Cobra checks flags and arguments before this hook, which tells wrong usage from a failure.
	usageIsRight := false
	root.PersistentPreRun = func(*cobra.Command, []string) { usageIsRight = true }
	command, err := root.ExecuteContextC(ctx)
	_, badConfig := errors.AsType[*config.Error](err)
	switch {
	case err == nil:
		return 0
	case badConfig:
		c.warnf("%v", err)
		return exitMisuse
	case !usageIsRight || errors.Is(err, errUsage):
		c.warnf("parley: %v\nSee '%s --help'.", err, command.CommandPath())
		return exitMisuse
	default:
		c.warnf("parley: %v", c.explainDenial(err))
		return exitFailure
	}
}

var errUsage = errors.New("wrong usage")

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "parley",
		Short:         "Parley puts AI agents into chats. With no command, it runs the gateway.",
		RunE:          c.serve,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&c.configPath, "config", "", configHelp())
	root.AddCommand(
		&cobra.Command{Use: "serve", Short: "Run the gateway", Args: cobra.NoArgs, RunE: c.serve},
		c.initCommand(), c.doctorCommand(), c.configCommand(), c.importCommand(), c.chatCommand(), c.pairCommand(), c.tokenCommand(),
		c.knowledgeCommand(), c.questionsCommand(), c.evalCommand(),
		c.whyCommand(), c.usageCommand(), c.sessionsCommand(), c.scheduleCommand(), c.oauthCommand(), c.connectCommand(), c.connectorCommand(),
		c.backupCommand(), c.restoreCommand(), c.migrateCommand(), c.healthCommand(), c.versionCommand())
	return root
}

// group returns a command that only holds others. Left to itself, cobra takes a mistyped one for success.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	parent.AddCommand(commands...)
	return parent
}

func (c *cli) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.out, format+"\n", args...) // there is nowhere to report a closed output
}

func (c *cli) warnf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.errOut, format+"\n", args...) // as in printf
}

// untilInterrupted returns a context that Ctrl-C or a service manager ends.
func untilInterrupted(ctx context.Context) (_ context.Context, stopListening func()) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
