package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"parley/agents/router/gate"
	"parley/internal/config"
	"parley/internal/database"
	"parley/internal/store"
)

// BadConfig reports the mistakes that keep a config from loading.
func BadConfig(bad *config.Error) (report Report) {
	for _, problem := range bad.Problems {
		report = append(report, fromProblem(Failed, problem))
	}
	return report
}

func fromProblem(status Status, problem config.Problem) Finding {
	var remedy string
	problem.Text, remedy, _ = strings.Cut(problem.Text, "; ")
	return Finding{"config", status, problem.String(), cmp.Or(remedy, "change that setting, as docs/configuration.md describes")}
}

func settings(cfg *config.Config) Report {
	report := Report{ok("config", cmp.Or(cfg.File, "there is no file, so the defaults apply"))}
	for _, problem := range cfg.Warnings {
		report = append(report, fromProblem(Warning, problem))
	}
	dotEnv := filepath.Join(filepath.Dir(cfg.File), ".env")
	if info, err := os.Stat(dotEnv); err == nil && !info.IsDir() && info.Mode().Perm()&0o004 != 0 && runtime.GOOS != "windows" {
		report = append(report, warning("config", "every user may read "+dotEnv, "chmod 600 "+dotEnv))
	}
	return report
}

// storage checks the state folder and the database, and that someone is an admin.
func storage(ctx context.Context, cfg *config.Config) Report {
	const ownFolder = "give Parley's user the right to write there, or choose another with "
	if err := tryWriting(cfg.StateDir); err != nil {
		return Report{failure("state folder", cfg.StateDir+" cannot be written: "+err.Error(), ownFolder+"stateDir")}
	}
	report := Report{ok("state folder", cfg.StateDir)}
	if folder := filepath.Dir(cfg.Database.Path); !cfg.Database.InMemory && !cfg.Database.OnPostgres && folder != cfg.StateDir {
		if err := tryWriting(folder); err != nil {
			return append(report, failure("database", folder+" cannot be written: "+err.Error(), ownFolder+"database.sqliteDir"))
		}
	}
	switch found, err := hasAdmin(ctx, cfg); {
	case err != nil && cfg.Database.OnPostgres:
		return append(report, failure("database", err.Error(), "check database.postgresUrl, that the server runs, and that its user may create tables"))
	case err != nil:
		return append(report, failure("database", err.Error(), "check the file's owner and Parley's version; if it is damaged, restore a backup"))
	case found:
		return append(report, ok("admin", "there is one"))
	case cfg.Database.InMemory:
		return append(report, warning("admin", "there is none", "put the id that /whoami shows into access.admins"))
	default:
		return append(report, warning("admin", "there is none",
			"send the running bot a DM, then run parley pair approve CODE --admin; or put the id that /whoami shows into access.admins"))
	}
}

// tryWriting leaves nothing behind. For a folder that is yet to be made, it tries the nearest above it.
func tryWriting(folder string) error {
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	file, err := os.CreateTemp(folder, ".parley-doctor-")
	if err == nil {
		_, err = file.WriteString("trial") // a full disk still takes an empty file
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err // the trial file's name would only confuse
	}
	return err
}

// hasAdmin makes no database where there is none.
func hasAdmin(ctx context.Context, cfg *config.Config) (bool, error) {
	paired, err := stored(ctx, cfg, func(tx store.Tx) (bool, error) { return gate.Roster{Access: cfg.Access}.HasAdmin(tx) })
	return paired || len(cfg.Access.Admins) > 0, err
}

// stored reads the database. Where there is none yet, it finds nothing.
func stored[T any](ctx context.Context, cfg *config.Config, read func(store.Tx) (T, error)) (found T, err error) {
	if _, err := os.Stat(cfg.Database.Path); cfg.Database.InMemory || !cfg.Database.OnPostgres && errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	db, err := database.Open(ctx, cfg.Database)
	if err != nil {
		return found, err
	}
	found, err = store.Read(ctx, db, read)
	return found, errors.Join(err, db.Close())
}
