package phrases

// Connecting a service.
var (
	AboutConnect    = Phrase{"Connect your account at a service, or list them", "连接你在某项服务的账号，或列出服务"}
	AboutDisconnect = Phrase{"Disconnect your account at a service", "断开你在某项服务的账号"}

	ConnectLink         = Phrase{"Open this link to connect your %s account:\n%s\n\nIt works once, for %d minutes. Do not pass it on.", "打开此链接以连接你的 %s 账号：\n%s\n\n链接只能使用一次，%d 分钟内有效。请勿转发。"}
	ConsentWanted       = Phrase{"For that I need your %s account. I will go on once you have connected it.", "这需要用到你的 %s 账号。你连接之后我会继续。"}
	LinkSentPrivately   = Phrase{"I am sending you the link privately. If none arrives, write to me directly: `%sconnect %s`", "链接会私信发给你。如果没有收到，请私信我：`%sconnect %s`"}
	ConsentExpired      = Phrase{"%s was not connected in time, so I have left that undone. Ask again when you are ready.", "%s 未在时限内连接，因此该请求没有完成。准备好后请再问一次。"}
	AwaitingConsent     = Phrase{"waiting for a service to be connected", "等待连接服务"}
	ServiceConnected    = Phrase{"Your %s account is connected. `%sdisconnect %s` ends that.", "你的 %s 账号已连接。可用 `%sdisconnect %s` 断开。"}
	ServiceNotConnected = Phrase{"%s is not connected. `%sconnect %s` gives you a new link.", "%s 未连接。可用 `%sconnect %s` 获取新的链接。"}
	ServiceDisconnected = Phrase{"%s is disconnected. I have deleted its tokens, and will have the provider revoke them if it can.", "已断开 %s。我已删除其令牌；若服务方支持，也会请求吊销。"}
	Services            = Phrase{"Services (`%[1]sconnect NAME` connects one, `%[1]sdisconnect NAME` ends that):\n\n%[2]s", "服务（用 `%[1]sconnect 名称` 连接，用 `%[1]sdisconnect 名称` 断开）：\n\n%[2]s"}
	ServiceIsOn         = Phrase{"%s: connected since %s", "%s：自 %s 起已连接"}
	ServiceIsOff        = Phrase{"%s: not connected", "%s：未连接"}
	NothingToDisconnect = Phrase{"You have not connected that. `%sconnect` lists the services.", "你尚未连接该服务。可用 `%sconnect` 列出服务。"}
	NoServices          = Phrase{"There is no service that you can connect here.", "这里没有你可以连接的服务。"}
	NoSuchService       = Phrase{"There is no such service that you can connect.", "没有这项可供你连接的服务。"}
)

// The pages that a link leads to. These are plain text.
var (
	PageAskTitle       = Phrase{"Connect %s", "连接 %s"}
	PageAsk            = Phrase{"Parley will use your %s account when this person asks it to:", "当以下用户提出请求时，Parley 将使用你的 %s 账号："}
	PageAskWarning     = Phrase{"Go on only if that is you, and you asked for this link yourself.", "请确认这是你本人，且此链接是你自己获取的，然后再继续。"}
	PageAskButton      = Phrase{"Continue to %s", "前往 %s"}
	PageConnectedTitle = Phrase{"%s is connected", "%s 已连接"}
	PageConnected      = Phrase{"You can close this page and go back to the conversation.", "你可以关闭此页面，回到对话中。"}
	PageDeclinedTitle  = Phrase{"%s was not connected", "%s 未连接"}
	PageDeclined       = Phrase{"Access was declined, so nothing has changed. You can close this page.", "授权已被拒绝，因此没有任何改变。你可以关闭此页面。"}
	PageBadResource    = Phrase{"The provider refuses the resource parameter. Ask an admin to set oauth.resource in this service's config: to false, with oauth.scopes listed, or to the provider's name for the service.", "提供方拒绝了 resource 参数。请让管理员在该服务的配置中设置 oauth.resource：设为 false 并列出 oauth.scopes，或设为提供方给该服务的名称。"}
	PageFailed         = Phrase{"The sign-in did not succeed. Ask for a new link to try again; the gateway's log says what went wrong.", "登录没有成功。请获取新的链接后重试；网关日志中记录了原因。"}
	PageUnavailable    = Phrase{"The sign-in could not be started. Your link still works, so try it again shortly; the gateway's log says what went wrong.", "无法开始登录。你的链接仍然有效，请稍后重试；网关日志中记录了原因。"}
	PageOtherBrowser   = Phrase{"This sign-in was started in another browser, or cookies are off. Ask for a new link, and finish in the browser that opens it.", "此次登录是在另一个浏览器中开始的，或 Cookie 已被禁用。请获取新的链接，并在打开它的浏览器中完成登录。"}
	PageExpiredTitle   = Phrase{"This link has expired", "链接已失效"}
	PageExpired        = Phrase{"A link works once, and only for a few minutes. Ask for a new one where you got this.", "链接只能使用一次，且仅在几分钟内有效。请回到获取此链接的地方重新获取。"}
)
