package phrases

import "parley/agents/llm"

// What a turn says in place of an answer, or beside it.
var (
	EmptyAnswer      = Phrase{"The model gave no answer; please try again.", "模型没有给出回答，请重试。"}
	Declined         = Phrase{"The model declined to answer that.", "模型拒绝回答这个问题。"}
	CutShort         = Phrase{"_(Cut short at the model's output limit.)_", "（已达到模型的输出上限，回答被截断。）"}
	OutOfSteps       = Phrase{"I stopped before finishing, because this took more steps than I am allowed.", "这项任务所需的步骤超过了上限，我没有完成就停下了。"}
	Repeating        = Phrase{"I stopped, because I kept repeating the same steps without getting further.", "我一直在重复相同的步骤却没有进展，所以停下了。"}
	Broken           = Phrase{"Something went wrong on my side, and the gateway's log has the details.", "我这边出了问题，详情见网关日志。"}
	AgentUnavailable = Phrase{"The agent that was working on this is no longer set up, so please ask again.", "处理这条消息的智能体已不在配置中，请重新提问。"}
	SetAside         = Phrase{"I couldn't handle that message and have set it aside. The gateway's log has the reason.", "我无法处理这条消息，已将其搁置。原因见网关日志。"}
	Queue            = Phrase{"Many people are asking at once, and this chat lets me post only so fast. I answer in order, so yours may take some minutes.", "同时提问的人很多，而这个聊天平台限制了我的发送速度。我会按顺序回答，可能需要等几分钟。"}
	Compacted        = Phrase{"The conversation so far is now a summary.", "之前的对话已压缩为摘要。"}
	Plan             = Phrase{"**Plan**\n\n%s\nSay %sconfirm to have me carry it out.", "**计划**\n\n%s\n输入 %sconfirm 即可让我执行。"}
	ConfirmButton    = Phrase{"Carry it out", "执行"}
	OpenArtifact     = Phrase{"[Open %s](%s) (the link works for %d days)", "[打开 %s](%s)（链接 %d 天内有效）"}
	Using            = Phrase{"Using %s…", "正在使用 %s…"}

	FileTooLarge    = Phrase{"%s is too large: I can take files of up to %d MB.", "%s 太大了：我最多只能接收 %d MB 的文件。"}
	FileUnusable    = Phrase{"I can't use %s, because I can't open that kind of file here.", "我无法使用 %s，因为我在这里打不开这种文件。"}
	FileNotFetched  = Phrase{"I couldn't fetch %s, so please send it again.", "我没能下载 %s，请重新发送。"}
	FileWithheld    = Phrase{"I can't fetch %s, because this chat doesn't hand it to bots; please upload the file itself.", "我无法下载 %s，因为这个聊天平台不把它提供给机器人；请直接上传文件本身。"}
	FileNotSaved    = Phrase{"I couldn't save %s, and the gateway's log has the details.", "我没能保存 %s，详情见网关日志。"}
	FileCut         = Phrase{"I read only the start of %s, because I can take up to %d KB of a file's text here.", "我只读了 %s 的开头，因为在这里我最多只能读取一个文件中 %d KB 的文字。"}
	FileNotUTF8     = Phrase{"I can't read %s, because its text is not UTF-8; please save it as UTF-8 (in Excel, as \"CSV UTF-8\") and send it again.", "我无法读取 %s，因为它不是 UTF-8 编码；请另存为 UTF-8（在 Excel 中选“CSV UTF-8”）后重新发送。"}
	FileEmpty       = Phrase{"I found no text in %s.", "我在 %s 中没有找到文字。"}
	FileScanned     = Phrase{"I can't read %s, because it has no text, only pictures as in a scan; please send a copy with text, or its pages as pictures.", "我无法读取 %s，因为它像扫描件一样只有图片而没有文字；请发送带文字的版本，或把各页作为图片发送。"}
	FileEncrypted   = Phrase{"I can't read %s, because it is encrypted; please send a copy without a password.", "我无法读取 %s，因为它已加密；请发送没有密码的版本。"}
	FileDamaged     = Phrase{"I can't read %s, because it is damaged or too complex; please send another copy.", "我无法读取 %s，因为它已损坏或过于复杂；请重新发送一份。"}
	FileOldOffice   = Phrase{"I can't read %s, because it is in an old Office format; please save it as .docx, .xlsx, .pptx or PDF.", "我无法读取 %s，因为它是旧版 Office 格式；请另存为 .docx、.xlsx、.pptx 或 PDF。"}
	FileSlow        = Phrase{"I ran out of time while reading %s; please send a shorter part of it, or try again later.", "读取 %s 时超时了；请只发送其中一部分，或稍后再试。"}
	PictureUnusable = Phrase{"I can't see %s, because I can only look at JPEG, PNG, GIF and WebP; please send it as one of those, or as a screenshot.", "我看不了 %s，因为我只能查看 JPEG、PNG、GIF 和 WebP；请转成其中一种格式，或发送截图。"}
	PictureDamaged  = Phrase{"I can't see %s, because the picture is damaged; please send it again as JPEG or PNG, or as a screenshot.", "我看不了 %s，因为图片已损坏；请重新以 JPEG 或 PNG 格式发送，或发送截图。"}
	PictureTooLarge = Phrase{"I can't see %s, because it is too large in pixels; please send a smaller copy.", "我看不了 %s，因为它的像素太多；请发送缩小后的图片。"}
	TooManyPictures = Phrase{"I didn't look at %s, because the message has too many pictures; please send it with another.", "我没有查看 %s，因为这条消息的图片太多；请随下一条消息发送。"}
	NoEyes          = Phrase{"I can't use %s, because my model can't see pictures.", "我无法使用 %s，因为我的模型不能识别图片。"}
	NoEars          = Phrase{"I can't use %s, because transcription of voice notes is not set up.", "我无法使用 %s，因为尚未配置语音转写。"}
	NotTranscribed  = Phrase{"I couldn't transcribe %s, so please write it instead.", "我没能转写 %s，请改用文字。"}
	TextTooLong     = Phrase{"I read only the first %d KB of that as one message; please send a longer text as a file.", "我只把前 %d KB 作为一条消息来读；更长的文字请以文件发送。"}
	TooManyFiles    = Phrase{"I took only the first %d files.", "我只接收了前 %d 个文件。"}
)

// ModelFailure is the one sentence that a failed turn shows. The provider's words go to the log only.
// Its blank is the command prefix, which some leave out.
func ModelFailure(failure llm.Failure) Phrase {
	switch failure {
	case llm.RateLimited:
		return Phrase{"The model is getting too many requests, so please try again in a minute.%.0s", "模型请求过多，请一分钟后再试。%.0s"}
	case llm.Unavailable:
		return Phrase{"I couldn't reach the model, so please try again in a moment.%.0s", "暂时连不上模型，请稍后再试。%.0s"}
	case llm.Unauthorized:
		return Phrase{"The model's provider refused my API key, which whoever runs this bot needs to check.%.0s", "模型服务商拒绝了我的 API 密钥，需要运维者检查。%.0s"}
	case llm.OutOfCredit:
		return Phrase{"The model's account is out of credit, which whoever runs this bot needs to fix.%.0s", "模型账户余额不足，需要运维者处理。%.0s"}
	case llm.UnknownModel:
		return Phrase{"The provider doesn't offer my model, so an admin needs to choose another with %smodel.", "服务商不提供我所用的模型，需要管理员用 %smodel 另选一个。"}
	case llm.NoQuota:
		return Phrase{"My API key has no quota for this model, so an admin needs to choose another with %smodel.", "我的 API 密钥没有这个模型的配额，需要管理员用 %smodel 另选一个。"}
	case llm.NoAnswer, llm.CallAsText:
		return Phrase{"The model gave no answer, so please try again.%.0s", "模型没有给出回答，请重试。%.0s"}
	case llm.Overflow:
		return Phrase{"This is too long for the model's context window even with all that came before summarized, so please ask for less at once.%.0s",
			"即使压缩了之前的对话，内容仍超出模型的上下文窗口，请减少一次的内容。%.0s"}
	default:
		return Phrase{"The model refused the request, and the gateway's log has the reason.%.0s", "模型拒绝了这个请求，原因见网关日志。%.0s"}
	}
}

// What is said of models that fail.
var (
	HistoryRefused = Phrase{"The model refused the request, and if that goes on, %snew starts afresh.", "模型拒绝了这个请求；如果一直如此，可用 %snew 重新开始。"}
	ModelAway      = Phrase{"The model isn't answering right now. I'll keep trying for up to %d minutes and reply here; %sstop cancels that.",
		"模型暂时没有响应。我会在 %d 分钟内持续重试，并在这里回复；可用 %sstop 取消。"}
	ModelsDown = Phrase{"%s isn't answering, and no fallback is either. Each question waits for up to %d minutes; the gateway's log has the provider's words.",
		"%s 没有响应，也没有可用的备用模型。每个问题最多等待 %d 分钟；服务商的报错见网关日志。"}
	ModelRetired = Phrase{"The provider doesn't offer %s to this API key, or gives it no quota, so %s answers instead. Set the agent's `model` to choose another.",
		"服务商不向这个 API 密钥提供 %s，或没有给它配额，因此改由 %s 回答。可设置智能体的 `model` 另选模型。"}
	ModelTakesNoTools = Phrase{"%s takes no tools. It can chat, but it cannot search docs or the web, read files, remember, schedule or run commands.",
		"%s 不支持工具。它可以聊天，但不能搜索文档或网页、读取文件、记忆、设置定时任务或运行命令。"}
)
