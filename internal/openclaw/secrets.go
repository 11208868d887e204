package openclaw

import (
	"cmp"
	"regexp"
	"strings"

	"parley/internal/textfile"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notInName    = regexp.MustCompile(`\W+`)
	// Besides ${NAME}, OpenClaw takes $NAME for a variable, and the bare name of a key's.
	namesVariable = regexp.MustCompile(`^(?:\$([A-Z][A-Z0-9_]*)|\$\{([A-Za-z_]\w*)\}|([A-Z][A-Z0-9_]*_API_KEY))$`)
)

func (t *translation) environment() {
	for _, block := range []*node{t.from.at("env"), t.from.at("env.vars")} {
		for _, name := range block.keys() {
			if value := block.fields[name]; value.isScalar() && variableName.MatchString(name) {
				t.secrets[name] = cmp.Or(t.secrets[name], value.take()) // OpenClaw's .env wins
			}
		}
	}
}

// isSet reports whether Parley will find a value for a variable.
func (t *translation) isSet(name string) bool { return t.secrets[name] != "" || t.getenv(name) != "" }

// need reports a variable unless it is set.
func (t *translation) need(name, why string) {
	if !t.isSet(name) {
		t.report.lack(name, why+" Add the line "+name+"=<value> to the .env file beside the new config.")
	}
}

// secret keeps a secret, or a reference to one, out of the config, and returns what stands for it there.
func (t *translation) secret(from *node, nameParts ...string) string {
	if from == nil {
		return ""
	}
	value, name := from.take(), variableFor(nameParts...)
	var problem string
	switch source, id := from.at("source").take(), from.at("id").take(); {
	case from.isScalar():
		if parts := namesVariable.FindStringSubmatch(value); parts != nil {
			return t.variable(from, cmp.Or(parts[1:]...))
		} else if value == "" || strings.Contains(value, "${") {
			return value
		}
	case source == "env" && variableName.MatchString(id):
		return t.variable(from, id)
	case source == "file":
		value, problem = t.secretInFile(from.at("provider").take(), id), "a file that cannot be read or does not hold it"
	case source == "exec":
		problem = "a program, and the import runs no programs"
	default:
		problem = "a place that the import cannot read"
	}
	if from.taken = true; value != "" {
		return t.keep(name, value)
	}
	t.need(name, "OpenClaw gets "+from.path+" from "+problem+".")
	return "${" + name + "}"
}

func variableFor(parts ...string) string {
	return strings.ToUpper(notInName.ReplaceAllString(strings.Join(parts, "_"), "_"))
}

func (t *translation) variable(from *node, name string) string {
	from.taken = true
	t.need(name, "OpenClaw reads "+from.path+" from this environment variable, which is not set here.")
	return "${" + name + "}"
}

// keep puts a value into .env, under another name if that one means something else already.
func (t *translation) keep(name, value string) string {
	for t.secrets[name] != "" && t.secrets[name] != value {
		name += "_2"
	}
	t.secrets[name] = value
	return "${" + name + "}"
}

// readFile returns "" for a file that cannot be read, since that is to be reported like an empty one.
func (t *translation) readFile(path string) string {
	content, err := textfile.Read(t.folders.resolve(path), maxSourceBytes)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(content)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// secretInFile reads the whole file of one of secrets.providers, or the value in it that a JSON pointer names.
func (t *translation) secretInFile(providerName, pointer string) string {
	provider := t.from.at("secrets.providers." + cmp.Or(providerName, t.from.at("secrets.defaults.file").take(), "default"))
	content := t.readFile(provider.at("path").take())
	if provider.at("mode").take() == "singleValue" {
		return content
	}
	value, _ := parse(content) // nil holds nothing
	for key := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		value = value.field(pointerEscapes.Replace(key))
	}
	return value.take()
}
