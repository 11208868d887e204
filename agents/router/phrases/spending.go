package phrases

// Spending, and its limits.
var (
	YourBudgetSpent   = Phrase{"You have reached your spending limit for today, so please ask again tomorrow.", "你今天的用量已达上限，请明天再来。"}
	BudgetSpent       = Phrase{"Today's spending limit has been reached, so please ask again tomorrow.", "今天的用量已达上限，请明天再来。"}
	TooLargeForBudget = Phrase{"That could cost more than is left of today's spending limit. Start afresh with %snew and ask something shorter, or ask again tomorrow.", "这个请求可能超出今天剩余的用量。请用 %snew 开始新对话并缩短后再试，或明天再来。"}
	TooLargeHere      = Phrase{"That could cost more than is left of today's spending limit, so please ask again tomorrow.", "这个请求可能超出今天剩余的用量，请明天再来。"}
	SpentToday        = Phrase{"Today's spending has reached %s. To cap it, set `limits.dailyUsd.total`.", "今天的花费已达 %s。如需设置上限，请配置 `limits.dailyUsd.total`。"}
	GuestsMaySpend    = Phrase{"Guests may spend %s a day together.", "访客每天合计最多可花费 %s。"}
	GuestMaySpend     = Phrase{"Each guest may spend %s a day.", "每位访客每天最多可花费 %s。"}
	GuestsHaveTokens  = Phrase{"Guests may use %d tokens a day at most.", "访客每天最多可使用 %d 个 token。"}
	GuestsUnlimited   = Phrase{"There is no limit on what guests spend; `limits.dailyUsd` sets one.", "访客的花费没有上限；可用 `limits.dailyUsd` 设置。"}
	BudgetTight       = Phrase{"A request was refused, since it could have cost more than is left of today's spending limit: `%s`%s is %s, and %s is spent.", "有请求可能超出今天剩余的用量，已被拒绝：`%s`%s 为 %s，已用 %s。"}
	BudgetNearly      = Phrase{"80%% of today's spending limit is used: `%s`%s is %s, and %s is spent.", "今天的用量已达上限的 80%%：`%s`%s 为 %s，已用 %s。"}
	BudgetReached     = Phrase{"Today's spending limit is reached, and I am turning requests away: `%s`%s is %s, and %s is spent.", "今天的用量已达上限，我正在拒绝请求：`%s`%s 为 %s，已用 %s。"}
	OwnUsage          = Phrase{"Today you have used %s.", "你今天已使用 %s。"}
	OwnLimitUSD       = Phrase{"Your daily limit is %s.", "你的每日上限为 %s。"}
	OwnLimitTokens    = Phrase{"Your daily limit is %d tokens.", "你的每日上限为 %d 个 token。"}
	AllUsage          = Phrase{"In all, today: %s.", "今天合计：%s。"}
	UsageAmount       = Phrase{"%d tokens, %s", "%d 个 token，%s"}
	PriceUnknown      = Phrase{"price unknown", "价格未知"}
	PartlyPriced      = Phrase{"%s and %d tokens of unknown price", "%s，另有 %d 个 token 价格未知"}
	ByAgent           = Phrase{"By agent:\n\n%s", "按智能体：\n\n%s"}
	ByRoom            = Phrase{"By room:\n\n%s", "按群：\n\n%s"}
	ByPerson          = Phrase{"By person:\n\n%s", "按用户：\n\n%s"}
	NoPrice           = Phrase{"I can't use that model, because its price is not known and there is a cost limit.", "无法使用该模型：已设置费用上限，而它的价格未知。"}
)
