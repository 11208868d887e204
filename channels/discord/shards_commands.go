package discord

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

// sharedInvocation is what another process needs to answer a command.
type sharedInvocation struct {
	ApplicationID, Token string
	Type                 discordgo.InteractionType
}

func invocationNote(id string) string { return "invocation " + id }

// seal has a key that follows from the bot's token, so the notes alone give no command's token away.
func (i *invocations) seal() cipher.AEAD {
	key := sha256.Sum256([]byte("parley invocations\x00" + i.api.token))
	block, _ := aes.NewCipher(key[:]) // neither fails with this key
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	return seal
}

// share leaves a command's token for the process that sends, if the bot has shards. It precedes the command's handling.
func (i *invocations) share(ctx context.Context, event interaction) error {
	all := i.sharding.Load()
	if all == nil {
		return nil
	}
	text, _ := json.Marshal(sharedInvocation{event.ApplicationID, event.Token, event.Type}) // these do not fail
	sealed := i.seal().Seal(nil, nil, text, []byte(event.ID))
	return all.notes.Set(ctx, invocationNote(event.ID), base64.StdEncoding.EncodeToString(sealed), tokenLasts)
}

// adopt takes on a command that a shard of another process has heard.
func (i *invocations) adopt(ctx context.Context, id string) {
	all := i.sharding.Load()
	if all == nil || id == "" || i.open.Contains(id) {
		return
	}
	// After any failure the command gets an ordinary answer.
	note, _ := all.notes.Get(ctx, invocationNote(id))
	sealed, _ := base64.StdEncoding.DecodeString(note)
	text, _ := i.seal().Open(nil, nil, sealed, []byte(id))
	var shared sharedInvocation
	if json.Unmarshal(text, &shared) != nil {
		return
	}
	// The other's acknowledgement may still be on its way, and a second one does no harm.
	_ = i.expect(interaction{ID: id, ApplicationID: shared.ApplicationID, Token: shared.Token, Type: shared.Type})(ctx, true)
}

// isFirstAnswer goes by a note, or a process that takes the sending over would overwrite an answer with the next.
func (f *fleet) isFirstAnswer(ctx context.Context, reply channels.Reply) (bool, error) {
	name := "first answer to " + reply.To.Invocation
	if first, err := f.notes.Get(ctx, name); first != "" || err != nil {
		return first == reply.Key, err
	}
	return true, f.notes.Set(ctx, name, reply.Key, 2*tokenLasts)
}
