# The built-in settings, under those of the user's file. A key that is missing here starts empty.
stateDir: .parley
timezone: Local
locale: en
log: {level: info, format: text}
server: {listen: "127.0.0.1:8001"}
database: {backend: sqlite}
agentStorage: {backend: file}

access:
  tools:
    member: {allow: ["*"]}
    guest: {allow: ["group:memory", search_docs, read_doc, hand_over, read_chat, ask_choice, load_skill, write_todos]}
    hook: {allow: ["group:read", memory_search, search_docs, read_doc, load_skill, write_todos]}

limits: {turnsPerMinute: 20, maxConcurrentTurns: 512, maxSteps: 50, schedulesPerPerson: 20, storageMibPerUser: 1024}
session: {dmScope: per-channel-peer}
queue: {mode: steer}

agents:
  defaults:
    model: auto
    thinkingDefault: "off"
    mode: agent
    tools: {allow: ["*"], ask: [bash], approvalTimeout: 24h}
    sandbox: {mode: auto, timeout: 2m, memory: 4GiB, processes: 512, fileSize: 1GiB}
    subagents: {maxConcurrent: 8, maxSpawnDepth: 1}
    groupChat: {respondToMentions: true, respondToBotCommands: true, threadMode: auto, historyLimit: 50, keep: 7d}
    heartbeat: {target: owner, catchUpAge: 1h}

# Each platform is added under channels, with these settings and its own apiUrl.
x-account: &account {dmPolicy: pairing, groupPolicy: allowlist, pacing: true, streaming: true, catchUpAge: 24h}
channels:
