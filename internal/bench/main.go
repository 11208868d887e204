// Command bench measures Parley beside a bare relay, against a Telegram and a model on loopback, and
// prints the table of docs/performance.md. It runs on Linux, from within the checkout.
//
//	bench [flags] [scenario...]
//
// A missed target is marked in the table. Only a message that is lost or answered wrongly is a failure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"parley/internal/store/postgrestest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	b := bench{relay: subject{isRelay: true, nodes: 1}}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.StringVar(&b.parley.program, "parley", "", "a `binary` to measure, in place of a build of the checkout")
	flags.StringVar(&b.parley.postgres, "postgres", "", "the `URL` of a Postgres server, on which databases are created and dropped")
	flags.DurationVar(&b.parley.distance, "distance", 0, "what is added to each round trip to that server")
	flags.IntVar(&b.parley.nodes, "nodes", 1, "how many nodes share the Postgres database")
	flags.IntVar(&b.rounds, "rounds", 3, "how many trials a median is taken of")
	_ = flags.Parse(args) // which exits on an error
	chosen, err := choose(flags.Args())
	switch {
	case err != nil:
		return err
	case b.rounds < 1 || b.parley.nodes < 1:
		return errors.New("-rounds and -nodes must be at least 1")
	case (b.parley.nodes > 1 || b.parley.distance > 0) && b.parley.postgres == "":
		return errors.New("-nodes and -distance need -postgres")
	}
	scratch, err := os.MkdirTemp("", "parley-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := errors.Join(b.parley.prepare(ctx, scratch, "parley/cmd/parley"), b.relay.prepare(ctx, scratch, "parley/internal/bench/relay")); err != nil {
		return err
	}
	return b.report(ctx, chosen, out)
}

func choose(names []string) (chosen []scenario, err error) {
	if len(names) == 0 {
		return scenarios, nil
	}
	var known []string
	for _, s := range scenarios {
		known = append(known, s.name)
	}
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no scenario %q: choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, scenarios[at])
	}
	return chosen, nil
}

// prepare builds the subject from a package as a release would, unless it has a program.
func (s *subject) prepare(ctx context.Context, scratch, source string) (err error) {
	if s.scratch = scratch; s.program != "" {
		s.program, err = filepath.Abs(s.program)
		return err
	}
	s.program = filepath.Join(scratch, filepath.Base(source))
	build := exec.CommandContext(ctx, "go", "build", "-o", s.program, source)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", source, err, output)
	}
	return nil
}

func (b bench) report(ctx context.Context, chosen []scenario, out io.Writer) error {
	_, _ = fmt.Fprintln(out, tableHead)
	for _, s := range chosen {
		rows, err := b.measure(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		for _, r := range rows {
			if b.parley.postgres != "" && !s.onPostgres {
				r.target = target{} // they are set for one node on SQLite
			}
			_, _ = fmt.Fprintln(out, r)
		}
	}
	return nil
}

// measure starts a server for a scenario that needs one and has been given none.
func (b bench) measure(ctx context.Context, s scenario) ([]row, error) {
	if s.onPostgres && b.parley.postgres == "" {
		server, err := postgrestest.Launch()
		if errors.Is(err, exec.ErrNotFound) {
			return nil, errors.New("it needs PostgreSQL's programs installed, or -postgres")
		} else if err != nil {
			return nil, err
		}
		defer server.Close()
		b.parley.postgres = server.URL()
	}
	return s.run(b, ctx)
}
