package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"parley/agents/tools/mcp"
	"parley/internal/config"
	"parley/internal/connector/machine"
)

func (c *cli) connectCommand() *cobra.Command {
	var options machine.Options
	command := &cobra.Command{
		Use: "connect [URL]", Short: "Let the bot use a folder or MCP servers on this machine when it answers you", Args: cobra.MaximumNArgs(1),
		Long: "Let the bot use a folder or MCP servers on this machine when it answers you. It needs no config.\n\n" +
			"Send /connector add in a DM with the bot to get the URL and a code. Later starts need neither,\n" +
			"and offer what the last one did unless --folder or --mcp is given.",
		Example: "  parley connect https://parley.example.com --code CODE --folder ~/notes\n  parley connect",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.Gateway = args[0]
			}
			return c.connect(command, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Code, "code", "", "pair with this one-time `CODE`")
	flags.StringVar(&options.Name, "name", "", "the connector's `NAME`, used as the prefix of its tools (default: this machine's name)")
	flags.StringVar(&options.Folder, "folder", "", "offer the files in `DIR`, for reading")
	flags.BoolVar(&options.Write, "write", false, "let the folder's files be changed too")
	flags.StringVar(&options.MCPFile, "mcp", "", "offer the servers of the mcpServers block in `FILE`")
	flags.BoolVar(&options.Insecure, "insecure", false, "allow http, which is not encrypted, to another machine")
	return command
}

func (c *cli) connect(command *cobra.Command, options machine.Options) error {
	ctx, stopListening := untilInterrupted(command.Context())
	defer stopListening()
	dir, err := os.UserConfigDir()
	if err != nil {
		return fmt.Errorf("find where to keep the credential: %w", err)
	}
	options.Keyring = filepath.Join(dir, "parley", "connectors")
	var printing sync.Mutex
	err = machine.Run(ctx, options, machine.Surroundings{
		ReadServers: func(file string) ([]mcp.Settings, *slog.Logger, error) {
			cfg, err := config.LoadServers(file, filepath.Join(dir, "parley"), c.getenv)
			if err != nil {
				return nil, nil, err
			}
			c.printWarnings(cfg)
			return cfg.MCPServers, c.startLogging(cfg).Logger, nil
		},
		Say: func(format string, args ...any) {
			printing.Lock()
			defer printing.Unlock()
			c.printf("%s %s", time.Now().Format(time.TimeOnly), oneLine(fmt.Sprintf(format, args...)))
		},
	})
	if _, misused := errors.AsType[machine.UsageError](err); misused {
		return fmt.Errorf("%w: %w", errUsage, err)
	}
	return err
}
