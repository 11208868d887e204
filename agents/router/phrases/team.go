package phrases

// Sentences about posts in other rooms, choices, background tasks and hooks.
var (
	PostedFor      = Phrase{"%s (%s) asked me to post this:", "%s（%s）让我发布以下内容："}
	Chosen         = Phrase{"%s chose: %s", "%s 选择了：%s"}
	NotYourChoice  = Phrase{"That question is for someone else.", "这个问题是问别人的。"}
	ChoiceIsOver   = Phrase{"That question is no longer open. Write to me instead.", "这个问题已经结束了，请直接给我发消息。"}
	AwaitingChoice = Phrase{"waiting for the answer to a question", "正在等待问题的答案"}
	Tasks          = Phrase{"Working in the background (`%sstop` ends these):\n%s", "正在后台处理（用 `%sstop` 结束）：\n%s"}
	HookStorm      = Phrase{"The hook %s sent %d more events, too many to post one by one. The last of them:", "钩子 %s 又发来了 %d 个事件，数量太多，无法逐条发布。最近的几个："}
)
