package scope

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"parley/scope/internal/local"
	"parley/scope/internal/names"
)

// Storage is where the folders of people, rooms and sessions are.
type Storage struct {
	StateDir string
	// Drive is nil if they are in StateDir.
	Drive Drive
}

// EraseSession deletes a session's uploads, outputs and own workspace. It is safe to repeat.
func (s Storage) EraseSession(ctx context.Context, session string) error {
	key := sessionKey(session)
	err := local.Erase(filepath.Split(filepath.Join(s.StateDir, key)))
	if err == nil && s.Drive != nil {
		err = s.Drive.EraseSession(ctx, key)
	}
	if err != nil {
		return fmt.Errorf("erase a session's files: %w", err)
	}
	return nil
}

// ErasePerson deletes what every agent remembers of a person, and the uploads and saved output in
// their own workspace. The rest of that stays, as do the files that [Storage.EraseSession] deletes.
// It is safe to repeat.
func (s Storage) ErasePerson(ctx context.Context, person string) error {
	dir := filepath.Join(s.StateDir, personKey(person))
	workspace := filepath.Join(dir, names.Workspace)
	_ = os.Chmod(workspace, local.PrivateFolder) // a command may have locked it; if it still is, erase says so
	err := errors.Join(local.Erase(dir, names.Memory), local.Erase(workspace, names.Uploads), local.Erase(workspace, names.OwnOutputs))
	if err == nil && s.Drive != nil {
		err = s.Drive.ErasePerson(ctx, personKey(person))
	}
	if err != nil {
		return fmt.Errorf("erase a person's files: %w", err)
	}
	return nil
}
