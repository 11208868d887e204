package wizard

import (
	"context"
	"os"
	"path/filepath"

	"parley/internal/config"
)

func (w *Wizard) chooseDocs(context.Context) (err error) {
	switch {
	case w.keepsConfig && w.plan.docs != "":
		return w.needsEdit("agents.defaults.knowledge")
	case w.keepsConfig:
		return nil
	case w.Terminal != nil && w.plan.docs == "":
		w.say("\nAs a help desk, the bot answers from your documentation, and links its sources.")
		if w.plan.docs, err = w.Terminal.ask("Its folder, site or git address (Enter for none)", ""); err != nil {
			return err
		}
	}
	// A path in the config starts at the config's folder, and one that is typed starts here.
	if _, err := os.Stat(w.plan.docs); err == nil && config.SourceKey(w.plan.docs) == "path" {
		w.plan.docs, err = filepath.Abs(w.plan.docs)
		return err
	}
	return nil
}

func (p plan) docsText() string {
	if p.docs == "" {
		return ""
	}
	return "    knowledge:\n      - " + config.SourceKey(p.docs) + ": " + scalar(p.docs) + `
        # url: https://docs.example.org/ # for a folder or a repository: where its pages are published
    # handoff: {to: ["telegram:1001"]} # whom the bot calls when it cannot help; /whoami shows a person's id
`
}
