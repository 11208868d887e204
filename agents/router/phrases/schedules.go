package phrases

// Sentences about schedules and reminders.
var (
	AboutSchedules = Phrase{"List or remove reminders and schedules", "列出或删除提醒和定时任务"}

	NoSchedules = Phrase{"There are no schedules to show here. Ask me to remind you of something.", "这里没有可显示的定时任务。你可以让我提醒你某件事。"}
	Schedules   = Phrase{"Schedules (`%sschedules remove ID` removes one):\n%s", "定时任务（用 `%sschedules remove 编号` 删除）：\n%s"}
	NextRun     = Phrase{"next %s", "下次 %s"}
	JobIsPaused = Phrase{"paused after failures", "因多次失败已暂停"}
	NoSuchJob   = Phrase{"You have no such schedule here. `%sschedules` lists them.", "你在这里没有这个定时任务。用 `%sschedules` 查看列表。"}
	JobInConfig = Phrase{"That one is set in the config file, and can only be removed there.", "该任务写在配置文件中，只能在那里删除。"}
	JobRemoved  = Phrase{"The schedule is removed.", "定时任务已删除。"}
	JobResumed  = Phrase{"The schedule is active.", "定时任务已启用。"}

	JobPaused = Phrase{
		"The schedule `%[1]s` failed %[2]d times in a row and is paused: %[3]s. `%[4]sschedules resume %[1]s` starts it again.",
		"定时任务 `%[1]s` 连续失败 %[2]d 次，已暂停：%[3]s。用 `%[4]sschedules resume %[1]s` 重新启用。",
	}
	NotCarriedOut = Phrase{"This was due at %s, but I could not carry it out:\n%s", "这项任务应在 %s 执行，但我未能完成：\n%s"}
)
