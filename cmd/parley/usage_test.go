package main

import (
	"testing"

	"parley/agents/llm"
)

func TestACostThatIsNotKnownNeverReadsAsNone(t *testing.T) {
	w := onTelegram(t)
	w.billEachCall(llm.Usage{Input: 3, Output: 1})
	w.start("agents: {defaults: {model: test/two}}")
	usage := func() string { return w.ask(saying{From: ada, Text: "/usage"}).Text }
	w.askAndRead(saying{From: ada, Text: "without a price"})
	for _, shown := range []string{usage(), w.mustCLI("usage"), w.mustCLI("usage", "--json"), w.output.String()} {
		has(t, shown, "price unknown")
		lacks(t, shown, "$0")
	}

	w.ask(saying{From: ada, Text: "/model test/one"})
	w.askAndRead(saying{From: ada, Text: "with a price"})
	const mixed = "$0.000014 and 4 tokens of unknown price"
	has(t, usage(), "8 tokens, "+mixed)
	has(t, w.mustCLI("usage"), mixed)
	has(t, w.mustCLI("usage", "--json"), `"unpricedTokens": 4`)

	w.stop()
	w.start("limits: {dailyUsd: {total: 0.000015}}")
	w.Say(saying{From: mia, Text: "over the limit"})
	w.await("is $0.000015, and " + mixed + " is spent")
}
