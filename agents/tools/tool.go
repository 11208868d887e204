// Package tools is what a model can do besides talk: the tools, the policies that select them, and
// the one gate through which every call passes.
package tools

import (
	"context"
	"encoding/json"
	"fmt"

	"parley/agents/llm"
	"parley/scope"
)

// Env is what a call may reach, and on whose behalf.
type Env struct {
	Scope        *scope.Scope
	Conversation scope.Conversation
	// Files is Scope.Files(Conversation).
	Files scope.Files
	// Speaker and Rank are those of the person who started the turn.
	Speaker string
	Rank    scope.Rank
	// Hook says that an outside system has started the turn.
	Hook bool
	// Commands says that the turn has bash.
	Commands bool
	// Network grants commands the network even if the sandbox's settings do not.
	Network bool
	// AtRisk says that untrusted text could have had the model put something private into the call.
	AtRisk bool
}

// Output is what a call has to show.
type Output struct {
	// Text and Images are for the model, and Artifacts for people.
	Text      string
	Images    []llm.Image
	Artifacts []Artifact
}

// Result is a call's outcome. Its Text is never empty.
type Result struct {
	Output
	Failed bool
	// Lacks is the service of a call that failed with a [ConsentError].
	Lacks string
}

// Definition is all there is to know about a tool without running it.
type Definition struct {
	Name string
	// Description goes out with every request, so keep it short.
	Description string
	// Group may be empty.
	Group Group
	// ReadOnly says that a call changes nothing, and so may run beside others and in every mode.
	ReadOnly bool
	// AnyMode offers a tool that is not ReadOnly in every mode all the same.
	AnyMode bool
	// Concurrent lets the calls of a tool that is not ReadOnly run side by side too.
	Concurrent bool
	// NeedsApproval makes a call wait for consent even if [Approval].Ask does not select the tool.
	NeedsApproval bool
	// Personal says that a call acts as the person who asked, so that nobody else's turn may see what came of it.
	Personal bool

	// ChangesFiles says that a call may change the workspace.
	ChangesFiles bool
	// standsFor is the prefix of a [StandIn].
	standsFor string
}

// Tool is one thing that a model can call. [Define] or [Adopt] makes one, and only a [Set] runs it.
type Tool struct {
	Definition
	// Private, unless it is nil, picks the calls that bring something private although their group does not.
	Private func(arguments []byte) bool

	schema json.RawMessage
	// check returns a call's arguments in the one spelling that they run with.
	check func(arguments string) ([]byte, error)
	// bind checks a call's arguments and returns the call, ready to run.
	bind func(arguments string) (action, error)
}

type action func(context.Context, Env) (Output, error)

// Define makes a tool whose arguments are the fields of the struct A. A field is required unless
// its json tag says omitempty, and its jsonschema tag describes it. The model reads run's error.
//
// Define panics if A has no JSON Schema, which is a mistake in the program.
func Define[A any](definition Definition, run func(context.Context, Env, A) (string, error)) Tool {
	return Declare[A](definition).Bind(run)
}

// Declaration is a tool without its code. It lets each turn bind a tool to itself without making the schema anew.
type Declaration[A any] struct {
	definition Definition
	parameters parameters
}

// Declare is the first half of [Define].
func Declare[A any](definition Definition) Declaration[A] {
	params, err := parametersOf[A]()
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", definition.Name, err))
	}
	return Declaration[A]{definition, params}
}

// Bind is the second half of [Define].
func (d Declaration[A]) Bind(run func(context.Context, Env, A) (string, error)) Tool {
	return d.BindOutput(func(ctx context.Context, env Env, args A) (Output, error) {
		text, err := run(ctx, env, args)
		return Output{Text: text}, err
	})
}

// BindOutput is Bind for a tool that has more to show than text.
func (d Declaration[A]) BindOutput(run func(context.Context, Env, A) (Output, error)) Tool {
	bind := func(arguments string) (action, error) {
		checked, err := d.parameters.check(arguments)
		if err != nil {
			return nil, err
		}
		var args A
		if err := json.Unmarshal(checked, &args); err != nil {
			return nil, d.parameters.misfit(err)
		}
		return func(ctx context.Context, env Env) (Output, error) { return run(ctx, env, args) }, nil
	}
	return Tool{Definition: d.definition, schema: d.parameters.encoded, check: d.parameters.check, bind: bind}
}

func (t Tool) spec() llm.ToolSpec {
	return llm.ToolSpec{Name: t.Name, Description: t.Description, Parameters: t.schema}
}
