package router

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"parley/agents"
	"parley/agents/router/delivery"
	"parley/agents/router/helpdesk"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/sessions"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/tools/memory"
	"parley/scope"
)

const (
	notesShown = 40
	// filesTimeout is short, since the platform waits for the message to be acknowledged.
	filesTimeout = 8 * time.Second
)

// notes returns the memory of the place, and those notes in it that are the sender's to see and erase.
func (in *incoming) notes(ctx context.Context) (files scope.Files, notes []memory.Note, err error) {
	conversation := scope.Conversation{Room: in.Audience()}
	if in.Message.Place.Direct {
		conversation = scope.Conversation{Owner: in.Who.ID}
	}
	files, _ = in.For.Scope().Memory(conversation) // there is one for every person and room
	notes, err = memory.List(ctx, files)
	return files, slices.DeleteFunc(notes, func(note memory.Note) bool {
		return !in.Message.Place.Direct && in.Who.Rank < scope.Admin && note.Author != in.Who.ID
	}), err
}

// fail answers a command whose files cannot be used. To handle its message again would not help.
func (in *incoming) fail(err error) error {
	in.router.setup.Logger.Error("a command failed", "command", in.command.name, "error", err)
	if sessions.MayPass(err) {
		return in.answer(phrases.DriveDown)
	}
	return in.answer(phrases.Broken)
}

func listNotes(notes []memory.Note) string {
	var lines []string
	for _, note := range notes[max(len(notes)-notesShown, 0):] {
		lines = append(lines, "`"+note.ID+"` "+strings.Join(strings.Fields(note.Text), " "))
	}
	return phrases.List(lines)
}

func showMemory(ctx context.Context, in *incoming) (write, error) {
	ctx, cancel := context.WithTimeout(ctx, filesTimeout)
	defer cancel()
	_, notes, err := in.notes(ctx)
	if err != nil {
		return nil, in.fail(err)
	} else if len(notes) == 0 {
		return nil, in.answer(phrases.NoMemory)
	}
	text := in.text(phrases.Memory, in.prefix(), listNotes(notes))
	if older := len(notes) - notesShown; older > 0 {
		text += "\n\n" + in.text(phrases.MemoryMore, older)
	}
	in.tellText(text)
	return nil, nil
}

func forget(ctx context.Context, in *incoming) (write, error) {
	switch direct, words := in.Message.Place.Direct, strings.Join(strings.Fields(strings.ToLower(in.args())), " "); {
	case !direct && in.Who.Rank < scope.Member:
		return nil, in.answer(phrases.MembersOnly)
	case words == "":
		return nil, in.tellUsage()
	case direct && words == "all":
		// A button would still work months later, and in a room for whoever pressed it.
		return nil, in.answer(phrases.ConfirmErase, in.prefix())
	case direct && words == "all confirm":
		return erasePerson, nil
	default:
		return nil, in.forgetNotes(ctx, words)
	}
}

// forgetNotes changes only files, so a second delivery after a crash finds nothing left to do.
func (in *incoming) forgetNotes(ctx context.Context, words string) error {
	ctx, cancel := context.WithTimeout(ctx, filesTimeout)
	defer cancel()
	files, notes, err := in.notes(ctx)
	switch {
	case err != nil:
		return in.fail(err)
	case words == "all":
		return in.answer(phrases.ConfirmForget, len(notes), in.prefix())
	case words != "all confirm":
		notes = slices.DeleteFunc(notes, func(note memory.Note) bool {
			return note.ID != words && !strings.Contains(strings.ToLower(note.Text), words)
		})
		if len(notes) == 0 {
			return in.answer(phrases.NoSuchNote, in.prefix())
		} else if len(notes) > 1 {
			return in.answer(phrases.WhichNote, listNotes(notes))
		}
	}
	removed, err := memory.Forget(ctx, files, func(note memory.Note) bool {
		return slices.ContainsFunc(notes, func(chosen memory.Note) bool { return chosen.ID == note.ID })
	})
	if err != nil {
		return in.fail(err)
	}
	return in.answer(phrases.Forgotten, removed)
}

// erasePerson removes the sender's records. Their files go after the commit, and [Router.answerErasure] says so.
func erasePerson(in *incoming) error {
	person := in.Who.ID
	if err := in.eraseSchedules(); err != nil {
		return err
	}
	if err := errors.Join(in.disconnectAll(person), in.tx.History().Forget(person, in.Now), helpdesk.Forget(in.tx, person)); err != nil {
		return err
	}
	erasure := state.Erasure{Person: person, Answer: new(in.blankAnswer()), Language: in.Message.Sender.Language}
	owned, err := in.tx.Sessions().List(state.SessionFilter{Owner: person})
	for i := 0; i < len(owned) && err == nil; i++ {
		if err = in.eraseSession(owned[i]); !slices.Contains(erasure.Folders, owned[i].Folder) {
			erasure.Folders = append(erasure.Folders, owned[i].Folder)
		}
	}
	if err != nil {
		return err
	}
	return sessions.EraseFiles(in.tx, erasure)
}

func (in *incoming) eraseSession(record state.Session) error {
	in.tx.Interrupt(record.ID, agents.AnyTurn)
	if err := sessions.CloseApprovals(in.tx, func(a state.Approval) bool { return a.Session == record.ID }); err != nil {
		return err
	}
	halfWritten, err := delivery.EndPreview(in.tx, record.ID, nil)
	if err != nil {
		return err
	}
	in.tx.Post(halfWritten...)
	return sessions.EraseLogs(in.tx, record)
}

func (r *Router) answerErasure(tx txn.Tx, erasure state.Erasure, failure error) error {
	current, blank, phrase := r.current.Load(), *erasure.Answer, phrases.Erased
	switch {
	case sessions.MayPass(failure):
		phrase = phrases.ErasedLater
	case failure != nil:
		phrase = phrases.ErasedPartly
		tx.After(func() {
			current.setup.Logger.Error("some of a person's files could not be erased", "person", blank.Lane, "error", failure)
		})
		if err := txn.With(tx, func(tx Tx) error { return tx.Receipts().SetEnding(blank.Answers, "not-erased") }); err != nil {
			return err
		}
	case current.setup.Sessions.DMScope == rules.MainDirect:
		phrase = phrases.ErasedButShared
	}
	tx.Post(current.composer.Fill(blank, phrase.In(current.setup.Locale.For(erasure.Language)))...)
	return nil
}
