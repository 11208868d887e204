package phrases

// Sentences for the threads of the console and the HTTP API.
var (
	ThreadHelp   = Phrase{"You can type these commands here:\n\n%s", "这里可以输入以下命令：\n\n%s"}
	NotInThreads = Phrase{"`/%s` works only in a room or a DM. `/help` lists the commands that work here.", "`/%s` 只能在群或私信中使用。`/help` 可列出这里可用的命令。"}
	ForkedEarly  = Phrase{"This fork was made before the answer was finished.", "创建此副本时，回答尚未完成。"}
)
