package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"parley/scope"
)

// fileTimeLimit ends a call that meets an enormous file or tree.
const fileTimeLimit = 30 * time.Second

// Files returns the tools that read and write the workspace.
func Files() []Tool {
	return []Tool{
		fileTool("ls", GroupRead, "List a workspace folder.", list),
		fileTool("read_file", GroupRead, "Read a text, PDF, Word, Excel or PowerPoint file. Paths are relative to the workspace.", readFile),
		fileTool("grep", GroupRead, "Search the text of workspace files.", grep),
		fileTool("glob", GroupRead, "Find workspace files by name.", glob),
		fileTool("write_file", GroupWrite, "Create or replace a file, and any folders above it.", writeFile),
		fileTool("edit_file", GroupWrite, "Replace one passage of a file.", editFile),
	}
}

func fileTool[A any](name string, group Group, description string, run func(context.Context, Env, A) (string, error)) Tool {
	definition := Definition{Name: name, Description: description, Group: group, ReadOnly: group == GroupRead, ChangesFiles: group == GroupWrite}
	return Define(definition, func(ctx context.Context, env Env, args A) (string, error) {
		if env.Files == nil {
			return "", errors.New("this conversation has no workspace")
		}
		ctx, cancel := context.WithTimeout(ctx, fileTimeLimit)
		defer cancel()
		text, err := run(ctx, env, args)
		return text, withAdvice(err)
	})
}

// withAdvice adds to a workspace's refusal what the model might do next.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, scope.ErrOutside):
		return fmt.Errorf("%w; use a path inside it, relative to its top", err)
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file or folder; ls and glob show what exists")
	case errors.Is(err, scope.ErrFolder):
		return fmt.Errorf("%w; name a file, or list the folder with ls", err)
	case errors.Is(err, scope.ErrNotFolder):
		return fmt.Errorf("%w; read a file with read_file", err)
	case errors.Is(err, scope.ErrConflict):
		return fmt.Errorf("%w; read it again, and then make your change", err)
	case errors.Is(err, scope.ErrDriveDown):
		return fmt.Errorf("%w; tell the user, and try again later", err)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the call took longer than %v, and was given up", fileTimeLimit)
	}
	return err
}

type listArgs struct {
	Path string `json:"path,omitempty"`
}

func list(ctx context.Context, env Env, args listArgs) (string, error) {
	entries, err := env.Files.List(ctx, args.Path)
	if err != nil {
		return "", err
	}
	var out page
	for _, entry := range entries {
		if !out.add(label(path.Base(entry.Path), entry)) {
			out.note("These are the first %d of %d entries. Use glob to find others.", out.lines, len(entries))
			break
		}
	}
	if len(entries) == 0 {
		out.note("The folder is empty.")
	}
	return out.String(), nil
}

func label(name string, entry scope.Entry) string {
	name = printable(name)
	switch entry.Kind {
	case scope.File:
		return fmt.Sprintf("%s (%d bytes)", name, entry.Size)
	case scope.Folder:
		return name + "/"
	case scope.Link:
		return name + " (link)"
	default:
		return name + " (special)"
	}
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func writeFile(ctx context.Context, env Env, args writeArgs) (string, error) {
	if err := checkMayWrite(ctx, env, args.Path); err != nil {
		return "", err
	}
	if err := env.Files.Write(ctx, args.Path, []byte(args.Content)); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %d bytes.", len(args.Content)), nil
}

// checkMayWrite keeps a lower rank from planting instructions that an admin's turn would then obey.
func checkMayWrite(ctx context.Context, env Env, name string) error {
	if env.Rank >= scope.Admin {
		return nil
	}
	instructs, err := env.Files.Instructs(ctx, name)
	if err == nil && instructs {
		return errors.New("this file holds an agent's instructions, and only an admin may change it")
	}
	return err
}
