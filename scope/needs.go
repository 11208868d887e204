package scope

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Needs are what a skill cannot work without.
type Needs struct {
	// All of Programs are needed, and one of AnyProgram.
	Programs, AnyProgram []string
	// Variables are those of a command's environment.
	Variables []string
	// Settings are keys of OpenClaw's config.
	Settings []string
	// Systems are named as Go names them. One is enough.
	Systems []string
	// Commands says that a turn has to be able to run them.
	Commands bool
}

// Any reports whether anything at all is needed.
func (n Needs) Any() bool {
	return n.Commands || len(n.Programs)+len(n.AnyProgram)+len(n.Variables)+len(n.Settings)+len(n.Systems) > 0
}

// declared is front matter as OpenClaw, its earlier names and its relatives read it.
type declared struct {
	gate     `yaml:",inline"`
	Metadata quotable[struct {
		gate                                          `yaml:",inline"`
		OpenClaw, Clawdbot, Clawdis, Moltbot, Nanobot quotable[gate]
	}]
	// Hermes has these two.
	Platforms     words
	Prerequisites struct {
		Commands  words
		Variables words `yaml:"env_vars"`
	}
}

type gate struct {
	Requires struct {
		Bins, Env, Config words
		AnyBins           words `yaml:"anyBins"`
	}
	OS     words
	Always bool
}

// quotable is a section that may also be JSON in a string, since the Agent Skills format allows only strings there.
type quotable[T any] struct{ value T }

func (q *quotable[T]) UnmarshalYAML(node *yaml.Node) error {
	if strings.HasPrefix(node.Value, "{") {
		return yaml.Unmarshal([]byte(surrogate.ReplaceAllString(node.Value, "")), &q.value)
	}
	return node.Decode(&q.value)
}

// words are a list, or one text that has several.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]string)(w))
	}
	*w = strings.Fields(strings.ReplaceAll(node.Value, ",", " "))
	return nil
}

var (
	topLevelKey = regexp.MustCompile(`(?m)^([\w-]+)[ \t]*:`)
	// JSON writes an emoji as two escapes that YAML refuses.
	surrogate = regexp.MustCompile(`\\+u[dD][89a-fA-F][[:xdigit:]]{2}`)

	declaringKeys = []string{"metadata", "requires", "os", "always", "platforms", "prerequisites"}
	systemNames   = map[string]string{
		"linux": "linux", "darwin": "darwin", "macos": "darwin", "mac": "darwin", "osx": "darwin",
		"win32": "windows", "windows": "windows", "android": "android", "freebsd": "freebsd",
	}
)

// readDeclared parses each key on its own, and passes over a value of another shape: other programs use these names too.
func readDeclared(front string) (d declared, unread error) {
	front = strings.ReplaceAll(surrogate.ReplaceAllString(front, ""), "\t", "  ")
	keys := append(topLevelKey.FindAllStringSubmatchIndex(front, -1), []int{len(front)})
	for i, at := range keys[:len(keys)-1] {
		key, value := front[at[2]:at[3]], front[at[1]:keys[i+1][0]]
		if !slices.Contains(declaringKeys, key) {
			continue
		}
		err := yaml.Unmarshal([]byte(key+": "+strings.ReplaceAll(value, "\n", "\n ")), &d)
		if _, otherShape := errors.AsType[*yaml.TypeError](err); err != nil && !otherShape {
			unread = errors.New("its " + key + " is neither YAML nor JSON")
		}
	}
	return d, unread
}

// needs also says whether the skill asks to be offered whatever is installed.
func (d declared) needs() (n Needs, always bool) {
	m, systems := d.Metadata.value, d.Platforms
	n.Programs, n.Variables = d.Prerequisites.Commands, d.Prerequisites.Variables
	for _, g := range []gate{d.gate, m.gate, m.OpenClaw.value, m.Clawdbot.value, m.Clawdis.value, m.Moltbot.value, m.Nanobot.value} {
		n.Programs, n.AnyProgram = append(n.Programs, g.Requires.Bins...), append(n.AnyProgram, g.Requires.AnyBins...)
		n.Variables, n.Settings = append(n.Variables, g.Requires.Env...), append(n.Settings, g.Requires.Config...)
		systems, always = append(systems, g.OS...), always || g.Always
	}
	for _, name := range systems { // others, such as "all" or an editor's name, restrict nothing
		n.Systems = append(n.Systems, systemNames[strings.ToLower(name)])
	}
	for _, list := range []*[]string{&n.Programs, &n.AnyProgram, &n.Variables, &n.Settings, &n.Systems} {
		*list = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(*list))), func(name string) bool { return name == "" })
	}
	n.Commands = len(n.Programs)+len(n.AnyProgram)+len(n.Variables) > 0
	return n, always
}

var (
	scriptEndings = []string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}
	// readingFolders hold code that is there to be read or copied.
	readingFolders = []string{"assets", "docs", "examples", "reference", "references", "templates"}
)

func shipsScripts(dir string) (found bool) {
	entriesLeft := 1000
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read cannot be run
		base := path.Base(name)
		switch entriesLeft--; {
		case err != nil || name == ".":
		case found || entriesLeft < 0:
			return fs.SkipAll
		case entry.IsDir() && (base[0] == '.' || Bulky(base) || slices.Contains(readingFolders, base)):
			return fs.SkipDir
		case !entry.IsDir() && base[0] != '.':
			ending, folder := path.Ext(base), path.Dir(name)
			found = slices.Contains(scriptEndings, ending) || ending == "" && (folder == "scripts" || folder == "bin")
		}
		return nil
	})
	return found
}
