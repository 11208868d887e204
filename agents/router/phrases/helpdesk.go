package phrases

// The help desk.
var (
	HandedOver    = Phrase{"%s (%s) needs help from a person.", "%s（%s）需要人工帮助。"}
	PersonCalled  = Phrase{"I have called a person for you.", "我已经为你呼叫了工作人员。"}
	CalledAlready = Phrase{"A person has been called already, and will come when they can.", "已经呼叫过工作人员，他们会尽快赶来。"}
	NobodyToCall  = Phrase{"There is nobody whom I can call from here.", "这里没有我可以呼叫的人。"}
	HumanButton   = Phrase{"Ask a person", "转人工"}
	Rated         = Phrase{"Thank you for the rating.", "感谢你的评价。"}
	WhatToTeach   = Phrase{"Write what I should know after %[1]steach, or reply to a good answer with %[1]steach.", "请在 %[1]steach 后写下要我记住的内容，或用 %[1]steach 回复一条好的回答。"}
	Taught        = Phrase{"I have learnt this, and everyone who asks me will see it, in every room:\n%[1]s\nTo take it back, say %[2]staught remove %[3]s", "我已学会以下内容，所有向我提问的人在任何地方都会看到它：\n%[1]s\n如需撤回，请输入 %[2]staught remove %[3]s"}
	LessonTooLong = Phrase{"That is too long to teach. Keep it under %d characters, or put it into my documents.", "内容太长。请控制在 %d 个字符以内，或写入我的文档。"}
	TooManyTaught = Phrase{"I have been taught %d things, which is all that I can keep. Remove some, or move them into my documents.", "我已学了 %d 条内容，达到上限。请删除一些，或写入我的文档。"}
	NothingTaught = Phrase{"Nothing like that has been taught. Add something with %steach.", "还没有教过这样的内容。可用 %steach 添加。"}
	Lessons       = Phrase{"These are the newest %[1]d of %[2]d lessons:\n%[3]s\n\nSearch them with %[4]staught and some words. Change one with %[4]staught edit ID TEXT, or %[4]staught remove ID.", "共 %[2]d 条，以下是最新的 %[1]d 条：\n%[3]s\n\n输入 %[4]staught 加关键词可以搜索。用 %[4]staught edit ID 文本 或 %[4]staught remove ID 修改。"}
	NoSuchLesson  = Phrase{"There is no lesson with that id. %staught lists them.", "没有这个编号的内容。%staught 可列出全部。"}
	LessonRemoved = Phrase{"I have forgotten that lesson.", "我已忘掉这条内容。"}
	HelpDeskOn    = Phrase{"I also answer questions here without a mention, when my documents cover them.", "文档涵盖的问题，即使不提及我，我也会在这里回答。"}
	OnlyGuests    = Phrase{"A moderator can block only guests. Ask an admin.", "版主只能屏蔽访客。请联系管理员。"}

	AboutHuman  = Phrase{"Call a person", "呼叫工作人员"}
	AboutTeach  = Phrase{"Teach the bot an answer for everyone (members)", "教给机器人一个面向所有人的答案（成员）"}
	AboutTaught = Phrase{"List, edit or remove what was taught (members)", "列出、修改或删除已教的内容（成员）"}
)
