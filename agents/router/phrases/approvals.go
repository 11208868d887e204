package phrases

// Requests for approval, and what comes of them.
var (
	ApprovalWanted    = Phrase{"Approval needed: for %s, I want to run `%s` with\n%s", "需要审批：我想为 %s 运行 `%s`，内容如下\n%s"}
	ApprovalEscaped   = Phrase{"It holds characters that a chat would not show as they are, so it is written with escapes.", "其中含有聊天中无法原样显示的字符，因此以转义形式显示。"}
	ApprovalHow       = Phrase{"An admin or approver decides with %[1]sapprove %[2]s or %[1]sdeny %[2]s.", "管理员或审批人可用 %[1]sapprove %[2]s 或 %[1]sdeny %[2]s 决定。"}
	ApprovalYours     = Phrase{"It would run on your own machine, so you decide: %[1]sapprove %[2]s or %[1]sdeny %[2]s.", "它将在你自己的机器上运行，因此由你决定：%[1]sapprove %[2]s 或 %[1]sdeny %[2]s。"}
	ApprovalForwarded = Phrase{"I have asked the admins, and will go on once one decides.", "我已通知管理员，得到决定后会继续。"}
	ApprovalNobody    = Phrase{"There is no admin whom I can write to, so this waits until one says %sapprove %s.", "没有我能联系到的管理员，需等待管理员输入 %sapprove %s。"}
	ApproveButton     = Phrase{"Approve", "批准"}
	DenyButton        = Phrase{"Deny", "拒绝"}
	Approved          = Phrase{"%s approved %s.", "%s 批准了 %s。"}
	ApprovedAlways    = Phrase{"%s approved %s, and that exact call from now on. %sapprovals lists such approvals.", "%s 批准了 %s，今后完全相同的调用也不再询问。%sapprovals 可列出这类批准。"}
	Denied            = Phrase{"%s denied %s.", "%s 拒绝了 %s。"}
	ApprovalExpired   = Phrase{"Nobody decided on the request %s in time, so it was not run.", "请求 %s 未在时限内得到决定，因此没有执行。"}
	ApproversOnly     = Phrase{"Only an admin or a listed approver can decide that.", "只有管理员或指定的审批人可以决定。"}
	NoApproval        = Phrase{"No such request is waiting. It may have been decided, stopped or left too long.", "没有这样的待审批请求。它可能已被决定、停止或已过期。"}
	WhichApproval     = Phrase{"Several requests are waiting, so add the id of one:\n\n%s", "有多个待审批请求，请加上其中一个的编号：\n\n%s"}
	OpenApprovals     = Phrase{"Waiting:\n\n%s", "待审批：\n\n%s"}
	StandingApprovals = Phrase{"Always approved (%sapprovals revoke ID ends one):\n\n%s", "长期批准（用 %sapprovals revoke 编号 撤销）：\n\n%s"}
	NoApprovals       = Phrase{"No request is waiting, and nothing is always approved.", "没有待审批的请求，也没有长期批准。"}
	Revoked           = Phrase{"Done. That call needs approval again.", "已撤销，该调用需要重新审批。"}
	UntilChanged      = Phrase{"It holds in this workspace, until someone else who is not an admin changes files there.", "它只在这个工作区有效，直到其他非管理员更改其中的文件为止。"}
	Lapsed            = Phrase{"has lapsed, since its workspace was changed", "已失效，因为其工作区已被更改"}
	InstructionsHeld  = Phrase{"A command that no admin ran has written %s, which tells an agent what to do. I leave it out until an admin accepts it. Files that wait: %d. Send me /accept to read them.", "一条非管理员的命令写入了 %s，该文件会指示智能体如何行事。在管理员接受之前我不会加载它。待处理文件数：%d。向我发送 /accept 即可查看。"}
	HeldFile          = Phrase{"%s (%d bytes) is left out until you accept it:\n%s\nTo have me follow it, say %saccept %s", "%s（%d 字节）在你接受之前不会加载：\n%s\n如要让我遵循它，请输入 %saccept %s"}
	Accepted          = Phrase{"I follow %s from now on.", "从现在起我会遵循 %s。"}
	NothingHeld       = Phrase{"No instruction file or skill is waiting to be accepted.", "没有等待接受的指令文件或技能。"}
	AcceptInDM        = Phrase{"Some files are waiting. Send me %saccept in a direct message to read them.", "有文件在等待接受。请私信我 %saccept 查看。"}
	AboutAccept       = Phrase{"Accept instructions that a command wrote (admins)", "接受由命令写入的指令（管理员）"}
	NoSuchStanding    = Phrase{"No standing approval has that id.", "没有这个编号的长期批准。"}
)
