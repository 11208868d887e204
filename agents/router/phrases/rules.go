package phrases

// Outcome explains what became of a message: how its turn ended if that posted no answer, or else its rule.
func Outcome(rule, ending string) Phrase {
	if explanation, known := endings[ending]; known {
		return explanation
	}
	return Rule(rule)
}

var endings = map[string]Phrase{
	"silent":            {"it got a turn, and the model chose to say nothing; see systemPrompt", "已处理，模型选择不作回答；见 systemPrompt"},
	"over-budget":       {"it got a turn, which was over limits.dailyTokens or limits.dailyUsd", "已处理，但超过了 limits.dailyTokens 或 limits.dailyUsd"},
	"model-failed":      {"it got a turn, and the model failed; see the log, and model.fallbacks", "已处理，但模型出错；见日志和 model.fallbacks"},
	"out-of-steps":      {"it got a turn, which reached limits.maxSteps", "已处理，但达到了 limits.maxSteps"},
	"repeating":         {"it got a turn, which was ended for repeating itself", "已处理，但因不断重复而被终止"},
	"stopped":           {"it got a turn, which was stopped", "已处理，但被停止"},
	"dropped":           {"not answered, since it was cancelled while it waited", "排队时被取消，未作回答"},
	"awaiting-approval": {"it got a turn, which needed an approval (tools.ask)", "已处理，但需要审批（tools.ask）"},
	"broken":            {"it got a turn, which failed; see the log", "已处理，但出错了；见日志"},
	"undelivered":       {"its answer was not delivered: the platform refused it, or failed for a day; see the log", "回答未能送达：被平台拒绝，或平台持续故障一天；见日志"},
	"paused":            {"its answer was withdrawn by /pause before it was sent", "回答发出前已被 /pause 撤回"},
	"not-erased":        {"its records are deleted, but some files could not be; see the log", "记录已删除，但部分文件未能删除；见日志"},
	"deleted":           {"it was deleted before any turn had it", "在处理之前已被删除"},
	"nothing-found":     {"not answered, since the knowledge has nothing on it (helpDesk)", "知识库中没有相关内容，未作回答（helpDesk）"},
	"stepped-back":      {"not answered, since a person had taken it up (helpDesk)", "已有人接手，未作回答（helpDesk）"},
	"too-many-waiting":  {"refused, since its sender had 200 messages waiting", "发送者已有 200 条消息排队，已拒绝"},
}

// Rule explains one of the gate's rules, and names what would change it.
func Rule(name string) Phrase {
	if explanation, known := explanations[name]; known {
		return explanation
	}
	return Phrase{"a rule of another version", "其他版本的规则"}
}

var explanations = map[string]Phrase{
	"direct-message":     {"answered as a DM (dmPolicy)", "私信，已回答（dmPolicy）"},
	"mention":            {"answered as a mention (groupChat.respondToMentions)", "提及，已回答（groupChat.respondToMentions）"},
	"reply-to-bot":       {"answered as a reply to the bot (groupChat.respondToMentions)", "回复机器人，已回答（groupChat.respondToMentions）"},
	"mention-pattern":    {"answered, since it matches groupChat.mentionPatterns", "匹配 groupChat.mentionPatterns，已回答"},
	"own-thread":         {"answered in a thread opened for its sender (groupChat.threadMode)", "在为发送者开启的话题中，已回答（groupChat.threadMode）"},
	"no-mention-needed":  {"answered, since the room has requireMention: false", "本群设置了 requireMention: false，已回答"},
	"help-desk":          {"taken up without a mention, since the room has helpDesk: true", "本群设置了 helpDesk: true，无需提及即处理"},
	"api-run":            {"answered as a run of the HTTP API", "HTTP API 的运行，已回答"},
	"album":              {"joined with the rest of its album or long text", "已与同一相册或长文的其他部分合并"},
	"command":            {"taken as a command", "作为命令处理"},
	"not-paired":         {"the sender is not paired; use parley pair approve, or dmPolicy: open", "发送者未配对；可用 parley pair approve，或设置 dmPolicy: open"},
	"not-on-allowlist":   {"ignored, since the sender is not in allowFrom; see dmPolicy", "发送者不在 allowFrom 中，已忽略；见 dmPolicy"},
	"dms-disabled":       {"ignored under dmPolicy: disabled", "dmPolicy: disabled，已忽略"},
	"groups-disabled":    {"ignored under groupPolicy: disabled", "groupPolicy: disabled，已忽略"},
	"room-not-allowed":   {"the room is not admitted; use /allow, rooms, or groupPolicy: open", "本群未开通；可用 /allow、rooms 或 groupPolicy: open"},
	"no-mention":         {"ignored, since it does not mention the bot; see requireMention and helpDesk on the room", "未提及机器人，已忽略；见本群的 requireMention 和 helpDesk"},
	"mentions-off":       {"ignored under groupChat.respondToMentions: false", "groupChat.respondToMentions: false，已忽略"},
	"commands-off":       {"ignored under groupChat.respondToBotCommands: false", "groupChat.respondToBotCommands: false，已忽略"},
	"unknown-command":    {"ignored as a command that this bot does not have; /help lists its own", "不是本机器人的命令，已忽略；/help 可列出命令"},
	"other-bots-command": {"ignored, since it names another bot", "指定了其他机器人，已忽略"},
	"bot-author":         {"not answered, since a bot wrote it; see allowBots", "由机器人发送，未作回答；见 allowBots"},
	"bot-loop":           {"ignored, since bots have had their turns here until a person speaks to the bot (allowBots)", "机器人连续对话已达上限，需有人先与机器人对话（allowBots）"},
	"blocked":            {"ignored, since the sender is blocked; use /unblock", "发送者已被屏蔽，已忽略；可用 /unblock"},
	"paused":             {"ignored, since the bot is paused here; use /resume", "机器人在这里已暂停，已忽略；可用 /resume"},
	"failed":             {"set aside, since handling it failed each time; see the log", "每次处理都失败，已搁置；见日志"},
	"throttled":          {"not answered, since its sender was over limits.turnsPerMinute", "发送者超过 limits.turnsPerMinute，未作回答"},
	"too-old":            {"not answered, since it was older than catchUpAge when it arrived", "到达时已超过 catchUpAge，未作回答"},
}
