package phrases

// Answers to commands.
var (
	UnknownCommand = Phrase{"I don't know that command. %shelp lists those that I do.", "我不认识这个命令。%shelp 可列出所有命令。"}
	Usage          = Phrase{"Use it like this: %s", "用法：%s"}
	Help           = Phrase{"Write to me directly, or mention me in a room. These commands also work after a mention:\n\n%s", "可以直接私信我，或在群里 @ 我。以下命令也可以在 @ 我之后输入：\n\n%s"}
	WhoAmI         = Phrase{"You are `%s`, with the rank %s. This chat is `%s`.", "你是 `%s`，级别为 %s。这个聊天是 `%s`。"}
	Status         = Phrase{"Agent: `%s`\nModel: `%s`\nMode: %s\nThinking: %s\nContext: about %d of %d tokens (%d%%)\nSession: `%s`\nState: %s",
		"智能体：`%s`\n模型：`%s`\n模式：%s\n思考：%s\n上下文：约 %d / %d 个 token（%d%%）\n会话：`%s`\n状态：%s"}
	Idle             = Phrase{"idle", "空闲"}
	Working          = Phrase{"working", "处理中"}
	AwaitingApproval = Phrase{"waiting for an approval", "等待审批"}
	PausedState      = Phrase{"paused", "已暂停"}
	Waiting          = Phrase{", %d waiting", "，%d 条排队中"}
	Skills           = Phrase{"Skills:\n\n%s", "技能：\n\n%s"}
	NoSkills         = Phrase{"There are no skills that you can use here.", "这里没有你可以使用的技能。"}
	Why              = Phrase{"The last messages here:\n\n%s", "这里最近的消息：\n\n%s"}
	NothingDecided   = Phrase{"I have seen no such message here. If you wrote one, the platform did not pass it on, perhaps because of the bot's privacy mode.",
		"我在这里没有收到这样的消息。如果你发过，说明平台没有转给我，可能与机器人的隐私模式有关。"}

	NewConversation = Phrase{"Started a new conversation.", "已开始新的对话。"}
	Stopped         = Phrase{"Stopped.", "已停止。"}
	NothingToStop   = Phrase{"There is nothing to stop.", "没有可停止的任务。"}
	NotYoursToStop  = Phrase{"That turn is someone else's, and you may not stop it.", "这是别人的任务，你不能停止它。"}
	NotYourDM       = Phrase{"That turn is in someone else's DM, so only they may steer it.", "该任务在别人的私聊中，只有本人可以引导。"}
	NotYoursToSteer = Phrase{"That turn is someone else's, and only a higher rank may steer it.", "这是别人的任务，只有更高级别的人可以引导它。"}
	Steered         = Phrase{"I'll take that into account.", "我会考虑这一点。"}
	Noted           = Phrase{"Noted, for my next step.", "已记下，下一步会用到。"}
	OnIt            = Phrase{"On it.", "正在处理。"}
	NothingYet      = Phrase{"There is no conversation here yet.", "这里还没有对话。"}
	StillWorking    = Phrase{"I am still working here. Wait for that, or stop it first.", "我还在处理这里的任务。请等待完成，或先停止它。"}
	Forked          = Phrase{"We go on in the copy `%s`. The conversation up to here is kept as `%s`.", "接下来在副本 `%s` 中继续。到目前为止的对话保留为 `%s`。"}
	TooLargeToFork  = Phrase{"This conversation has too many files to copy: I copy up to 256 MiB in 20,000 files.", "这个对话的文件太多，无法复制：最多可复制 256 MiB、20,000 个文件。"}
	NoPlan          = Phrase{"There is no plan to confirm. Ask for one after %[1]smode plan, or have me act with %[1]smode agent.", "没有可确认的计划。可先用 %[1]smode plan 制定计划，或用 %[1]smode agent 让我直接执行。"}
	StalePlan       = Phrase{"That plan has been replaced by a later one.", "这个计划已被更新的计划取代。"}
	NotYourPlan     = Phrase{"That plan was made for someone of a higher rank, so it is theirs to confirm.", "这个计划是为更高级别的人制定的，应由对方确认。"}
	CarryingOut     = Phrase{"Switched to agent mode. Carrying out the plan.", "已切换到 agent 模式，开始执行计划。"}

	SettingIs    = Phrase{"Here, %s is `%s`. Change it with %s", "这里的 %s 是 `%s`。修改方法：%s"}
	SettingNow   = Phrase{"Here, %s is now `%s`.", "这里的 %s 现在是 `%s`。"}
	ModelRefused = Phrase{"I can't use that model: %v.", "无法使用该模型：%v。"}

	RoomsOnly      = Phrase{"That command is for rooms.", "这个命令只能在群里使用。"}
	RoomAllowed    = Phrase{"Done. Anyone here can now mention me.", "已开通，这里的所有人都可以 @ 我了。"}
	RoomDisallowed = Phrase{"Done. I no longer answer here.", "已关闭，我不再在这里回答。"}
	RoomInConfig   = Phrase{"The config file admits this room, so it has to be changed there.", "这个群是由配置文件开通的，需要在那里修改。"}
	Paused         = Phrase{"Paused. I stay quiet here until someone says %sresume.", "已暂停。在有人输入 %sresume 之前，我不会在这里发言。"}
	Resumed        = Phrase{"I am answering here again.", "我恢复在这里回答。"}
	IsPaused       = Phrase{"I am paused here. A member can say %sresume.", "我在这里已暂停。成员可以输入 %sresume 恢复。"}
	WhoToBlock     = Phrase{"Name the person by the id that %swhy shows, or send the command as a reply to them.", "请使用 %swhy 显示的用户编号，或以回复对方消息的方式发送此命令。"}
	Blocked        = Phrase{"`%s` is blocked.", "已屏蔽 `%s`。"}
	Unblocked      = Phrase{"`%s` is no longer blocked.", "已解除对 `%s` 的屏蔽。"}
	NotAnAdmin     = Phrase{"An admin cannot be blocked.", "不能屏蔽管理员。"}

	Memory          = Phrase{"What I remember here (%sforget ID erases one):\n\n%s", "我在这里记住的内容（用 %sforget 编号 删除）：\n\n%s"}
	MemoryMore      = Phrase{"And %d older notes.", "另有 %d 条更早的记录。"}
	NoMemory        = Phrase{"I have no notes of yours here.", "我在这里没有你的记录。"}
	Forgotten       = Phrase{"Forgotten: %d.", "已删除 %d 条。"}
	NoSuchNote      = Phrase{"No note of yours matches that. %smemory lists them.", "没有匹配的记录。%smemory 可列出所有记录。"}
	WhichNote       = Phrase{"Several notes match, so give the id of one:\n\n%s", "有多条记录匹配，请指定其中一条的编号：\n\n%s"}
	ConfirmErase    = Phrase{"This deletes all that I remember of you, our conversations, your uploads and your schedules, and cannot be undone. To go on, say %sforget all confirm", "这将删除我对你的全部记忆、我们的对话、你上传的文件和你的定时任务，且无法恢复。如要继续，请输入 %sforget all confirm"}
	ConfirmForget   = Phrase{"This erases all %d notes that you can see here, and cannot be undone. To go on, say %sforget all confirm", "这将删除你在这里能看到的全部 %d 条记录，且无法恢复。如要继续，请输入 %sforget all confirm"}
	Erased          = Phrase{"All of it is deleted. Other files in your workspace stay.", "已全部删除。你工作区中的其他文件仍然保留。"}
	ErasedPartly    = Phrase{"Your conversation is deleted, but I could not delete all of your files. Please tell whoever runs this bot; the log has the reason.", "你的对话已删除，但部分文件未能删除。请告知运维者，原因见日志。"}
	ErasedLater     = Phrase{"I can't reach my file storage just now. Your notes and uploads will be deleted as soon as I can, and you need not ask again.", "我暂时无法访问文件存储。一旦恢复，你的记录和上传的文件就会被删除，无需再次请求。"}
	DriveDown       = Phrase{"I can't reach my file storage just now, so please try again later.", "我暂时无法访问文件存储，请稍后再试。"}
	ErasedButShared = Phrase{"Your notes, uploads and schedules are deleted. The conversation stays, since all DMs share it here; whoever runs this bot can delete it.", "你的记录、上传的文件和定时任务已删除。由于这里所有私信共用一个对话，对话本身仍然保留，可由运维者删除。"}
)
