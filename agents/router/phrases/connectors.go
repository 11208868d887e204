package phrases

// What /connector says.
var (
	ConnectorCode = Phrase{
		"On your own machine, go to the folder that I may read, and run:\n%s\nThe code works once and for %d minutes, so keep it to yourself. Add `--write` to let me change files there, or `--mcp FILE` to offer MCP servers.",
		"请在你自己的机器上进入允许我读取的文件夹，然后运行：\n%s\n配对码只能使用一次，%d 分钟内有效，请勿告诉他人。加上 `--write` 可允许我修改其中的文件，加上 `--mcp FILE` 可提供 MCP 服务器。",
	}
	Connectors          = Phrase{"Your connectors (%[1]sconnector add pairs another, and %[1]sconnector remove NAME ends one):\n\n%[2]s", "你的连接器（用 %[1]sconnector add 再配对一个，用 %[1]sconnector remove 名称 移除）：\n\n%[2]s"}
	ConnectorOnline     = Phrase{"`%s` is online; tools: %d", "`%s` 在线；工具数：%d"}
	ConnectorOffline    = Phrase{"`%s` is offline since %s; tools: %d", "`%s` 自 %s 起离线；工具数：%d"}
	NoConnectors        = Phrase{"You have no connector. One lets me use a folder or MCP servers on your own machine, in this DM only. %sconnector add pairs one.", "你还没有连接器。连接器可让我仅在此私聊中使用你自己机器上的文件夹或 MCP 服务器。用 %sconnector add 配对。"}
	NoSuchConnector     = Phrase{"You have no connector of that name. %sconnector lists yours.", "你没有这个名称的连接器。%sconnector 可列出你的连接器。"}
	ConnectorRemoved    = Phrase{"`%s` is removed, and can no longer connect.", "已移除 `%s`，它无法再连接。"}
	ConnectorInDM       = Phrase{"Connectors are private. Send me %sconnector in a direct message.", "连接器是私人的。请在私聊中向我发送 %sconnector。"}
	ConnectorForMembers = Phrase{"Only members and admins can pair a connector.", "只有成员和管理员可以配对连接器。"}
	NoConnectorsHere    = Phrase{"Connectors work in a DM on a chat service and in the console's chat, but not here.", "连接器只能在聊天平台的私聊和控制台的聊天中使用，这里不可用。"}
)
