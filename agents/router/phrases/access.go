package phrases

// What someone is told who does not get a turn.
var (
	PairingCode = Phrase{
		"I don't know you yet. Your pairing code is `%[1]s`, and it lasts an hour.\n\nAsk whoever runs this bot to run `parley pair approve %[1]s`, then write to me again.",
		"我还不认识你。你的配对码是 `%[1]s`，一小时内有效。\n\n请让机器人的运维者运行 `parley pair approve %[1]s`，然后再给我发消息。"}
	FirstPairingCode = Phrase{
		"I don't know you yet. Your pairing code is `%[1]s`, and it lasts an hour.\n\nIf you run this bot, make yourself its admin with `parley pair approve %[1]s --admin`, then write to me again.",
		"我还不认识你。你的配对码是 `%[1]s`，一小时内有效。\n\n如果你是这个机器人的运维者，请运行 `parley pair approve %[1]s --admin` 成为管理员，然后再给我发消息。"}
	AllowHint        = Phrase{"I don't answer in this room yet. An admin can change that by typing /allow here.", "我还不能在这个群里回答。管理员在这里输入 /allow 即可开通。"}
	AllowHintPrefix  = Phrase{"I don't answer in this room yet. An admin can change that by typing %sallow, or by mentioning me with /allow.", "我还不能在这个群里回答。管理员输入 %sallow，或 @ 我并输入 /allow 即可开通。"}
	NotAvailable     = Phrase{"I can't be used here.", "这里不能使用我。"}
	SlowDown         = Phrase{"That is more than I answer in a minute. For the next %d seconds I read your messages, but do not answer them.", "这超过了我每分钟的回答上限。接下来 %d 秒内，我会读你的消息，但不会回答。"}
	TooManyCommands  = Phrase{"That is more commands than I take in a minute. Please send it again in %d seconds.", "这超过了我每分钟接受的命令数。请在 %d 秒后重新发送。"}
	TooOld           = Phrase{"I was away when this was written, and I pass over messages that old. Please ask again if you still need an answer. %swhy lists what I passed over.", "这条消息发出时我不在线，太旧的消息我不再回答。如仍需回答，请再问一次。%swhy 可列出被跳过的消息。"}
	TooManyWait      = Phrase{"Too many of your messages are waiting. Send this one again once I have caught up.", "你排队中的消息太多了。请等我处理完后再发送这一条。"}
	AdminsOnly       = Phrase{"Only an admin can do that.", "只有管理员可以这样做。"}
	NoAdminYet       = Phrase{"Only an admin can do that, and there is none yet. If you run this bot, use `parley pair approve %s --admin`.", "只有管理员可以这样做，而目前还没有管理员。如果你是运维者，请运行 `parley pair approve %s --admin`。"}
	MembersOnly      = Phrase{"Only a member can do that.", "只有成员可以这样做。"}
	MembersOrStarter = Phrase{"Only a member can do that here, or whoever started this thread.", "在这里只有成员或本话题的发起人可以这样做。"}
)
