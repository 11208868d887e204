package router_test

import (
	"testing"

	"parley/agents/llm/llmtest"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
)

func TestAPersonIsAddressedInTheirOwnLanguage(t *testing.T) {
	w := newWorld(t, func(w *world) { w.gateway.Locale = "zh" })
	w.model.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{} })
	for language, locale := range map[string]rules.Locale{"pt-BR": "pt", "de": "de", "en-US": "zh"} {
		for _, step := range []struct {
			text   string
			answer phrases.Phrase
		}{{"/stop", phrases.NothingToStop}, {"/autorun on", phrases.AdminsOnly}, {"hello", phrases.ModelSilent}} {
			m := w.message(language, "", step.text)
			m.Sender.Language = language
			w.must(w.Handle(w.Context(), m))
			if post := w.await(step.answer.In(locale)); post.To.Chat != language {
				t.Errorf("%s was answered in %s", post.To.Chat, locale)
			}
		}
	}
}
