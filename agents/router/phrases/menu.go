package phrases

// Descriptions of commands, as the menus and /help show them.
var (
	AboutHelp      = Phrase{"List the commands", "列出命令"}
	AboutStatus    = Phrase{"Show the agent, its model and what it is doing", "查看智能体、模型和当前状态"}
	AboutWhoAmI    = Phrase{"Show your id and rank, and this chat's id", "查看你的编号、级别和本聊天的编号"}
	AboutUsage     = Phrase{"Show today's tokens and cost", "查看今天的 token 用量和费用"}
	AboutWhy       = Phrase{"Say why recent messages were answered or not", "说明最近的消息为何得到或未得到回答"}
	AboutSkills    = Phrase{"List the skills", "列出技能"}
	AboutMemory    = Phrase{"Show what the bot remembers here", "查看机器人在这里记住的内容"}
	AboutForget    = Phrase{"Erase a note, or all", "删除一条或全部记录"}
	AboutConnector = Phrase{"Let the bot use a folder or tools on your own machine", "让机器人使用你自己机器上的文件夹或工具"}
	AboutNew       = Phrase{"Start a new conversation", "开始新的对话"}
	AboutStop      = Phrase{"Stop the answer under way", "停止当前的回答"}
	AboutMode      = Phrase{"Act, only answer, or only plan", "切换为执行、仅回答或仅计划"}
	AboutThink     = Phrase{"Set how long the model thinks", "设置模型的思考程度"}
	AboutQueue     = Phrase{"Set what a message does during a turn", "设置任务进行中收到消息时的处理方式"}
	AboutCompact   = Phrase{"Replace the conversation with a summary", "将对话压缩为摘要"}
	AboutSteer     = Phrase{"Redirect the turn under way", "引导正在进行的任务"}
	AboutNote      = Phrase{"Add something for later, without an answer", "补充信息，不需要回答"}
	AboutFork      = Phrase{"Go on in a copy of the conversation", "在对话的副本中继续"}
	AboutConfirm   = Phrase{"Carry out the plan", "执行计划"}
	AboutPause     = Phrase{"Keep the bot quiet here (members)", "让机器人在这里暂停发言（成员）"}
	AboutResume    = Phrase{"Let the bot answer here again (members)", "让机器人恢复回答（成员）"}
	AboutApprove   = Phrase{"Let a waiting call run (approvers)", "批准待审批的调用（审批人）"}
	AboutDeny      = Phrase{"Refuse a waiting call (approvers)", "拒绝待审批的调用（审批人）"}
	AboutApprovals = Phrase{"List or revoke approvals (approvers)", "列出或撤销批准（审批人）"}
	AboutAllow     = Phrase{"Let everyone in this room use the bot (admins)", "允许本群所有人使用机器人（管理员）"}
	AboutDisallow  = Phrase{"Stop answering in this room (admins)", "不再在本群回答（管理员）"}
	AboutBlock     = Phrase{"Shut a person out (moderators)", "屏蔽某人（版主）"}
	AboutUnblock   = Phrase{"Let a person in again (moderators)", "解除屏蔽（版主）"}
	AboutModel     = Phrase{"Show the model, or change it here (admins)", "查看模型，或在这里更换（管理员）"}
	AboutAgent     = Phrase{"Show the agent, or change it here (admins)", "查看智能体，或在这里更换（管理员）"}
	AboutAutoRun   = Phrase{"Run tools here without approval (admins)", "在这里运行工具时无需审批（管理员）"}
)
