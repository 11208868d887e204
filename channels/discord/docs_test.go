package discord

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/bwmarrin/discordgo"
)

func TestInviteLinkGrantsTheNamedPermissions(t *testing.T) {
	t.Parallel()
	bits := map[string]int64{
		"View Channels":            discordgo.PermissionViewChannel,
		"Send Messages":            discordgo.PermissionSendMessages,
		"Attach Files":             discordgo.PermissionAttachFiles,
		"Read Message History":     discordgo.PermissionReadMessageHistory,
		"Add Reactions":            discordgo.PermissionAddReactions,
		"Create Public Threads":    discordgo.PermissionCreatePublicThreads,
		"Send Messages in Threads": discordgo.PermissionSendMessagesInThreads,
	}
	page, err := os.ReadFile("../../docs/discord.md")
	must(t, err)
	_, table, _ := strings.Cut(string(page), "| Permission | Used to |\n|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var granted int64
	for row := range strings.Lines(table) {
		name, _, _ := strings.Cut(strings.TrimPrefix(row, "| "), " |")
		if bits[name] == 0 {
			t.Errorf("the page names %q, which the adapter does not need", name)
		}
		granted |= bits[name]
		delete(bits, name)
	}
	if len(bits) > 0 {
		t.Errorf("the page does not name %v", bits)
	}
	if link := fmt.Sprintf("&permissions=%d\n", granted); !strings.Contains(string(page), link) {
		t.Errorf("the invite link should end in %q", link)
	}
}
