paths:
  /readyz:
    get:
      tags: [server]
      summary: Whether the gateway can take work
      security: []
      responses:
        "200":
          description: It can.
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {const: ready}}}}}
        "503": {description: The database does not answer.}
  /metrics:
    get:
      tags: [operator]
      summary: Prometheus metrics
      responses:
        "200":
          description: The text exposition format.
          content: {text/plain: {schema: {type: string}}}
  /api/operator/channels:
    get:
      tags: [operator]
      summary: The state of each bot account
      responses:
        "200":
          description: In the config's order.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/AccountHealth"}}}}
  /api/operator/config:
    get:
      tags: [operator]
      summary: How the saved config differs from the one in force on this node
      responses:
        "200":
          description: Empty if it does not.
          content:
            application/json:
              schema:
                type: object
                properties:
                  refused: {type: string, description: Why it is not applied.}
                  refused_at: {type: string, format: date-time}
                  needs_restart: {type: array, items: {type: string}, description: Its settings that apply only after a restart.}
  /api/operator/rooms:
    get:
      tags: [operator]
      summary: The rooms whose name is known, or that an admin has admitted
      responses:
        "200":
          description: By account and id.
          content:
            application/json:
              schema:
                type: array
                items: {type: object, required: [place, name], properties: {place: {$ref: "#/components/schemas/ChatPlace"}, name: {type: string}}}
  /api/operator/standing-approvals:
    get:
      tags: [operator]
      summary: The calls that run without asking, but for those on other people's connectors
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [id, agent, tool, subject, by, by_name, since, lapsed]
                  properties:
                    subject: {type: string, description: What the call runs.}
                    lapsed: {type: boolean, description: "It no longer holds, since someone else has changed its workspace."}
  /api/operator/standing-approvals/{id}:
    delete:
      tags: [operator]
      summary: Revoke a standing approval
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: The call needs an approval again.}
        "404": {description: There is no such standing approval.}
  /api/operator/pairings:
    get:
      tags: [operator]
      summary: Waiting pairing requests, and paired and blocked people
      responses:
        "200":
          description: Both lists, oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [requests, people]
                properties:
                  requests: {type: array, items: {$ref: "#/components/schemas/PairingRequest"}}
                  people: {type: array, items: {$ref: "#/components/schemas/PairedPerson"}}
    post:
      tags: [operator]
      summary: Approve a request, or change a person's rank
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string, description: "A pairing code, or a person such as telegram:1001."}
                rank: {type: string, enum: [member, admin], default: member}
      responses:
        "200":
          description: The person with their new rank.
          content: {application/json: {schema: {$ref: "#/components/schemas/PairedPerson"}}}
        "404": {description: "The code is unknown, used or expired."}
        "422": {description: The rank is neither member nor admin.}
  /api/operator/pairings/{person}:
    delete:
      tags: [operator]
      summary: Take back a pairing, or turn down a waiting request
      parameters:
        - {name: person, in: path, required: true, schema: {type: string}, example: "telegram:1001"}
      responses:
        "204": {description: The person is a guest.}
        "404": {description: The person is neither paired nor waiting.}
  /api/operator/messages:
    get:
      tags: [operator]
      summary: Recent messages, each with the rule that decided on it
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: before, in: query, description: The id of the last message of the page before., schema: {type: integer}}
        - {name: person, in: query, description: "The sender's id, or a part of their name.", schema: {type: string}}
        - {name: room, in: query, description: "The room's id, or a part of its name.", schema: {type: string}}
        - {name: result, in: query, schema: &result {type: string, enum: [answered, working, command, approval, silent, stopped, failed, undelivered, over-budget, throttled, ignored]}}
      responses:
        "200":
          description: Newest first. Their text is not kept.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/DecidedMessage"}}}}
  /api/operator/usage:
    get:
      tags: [operator]
      summary: Tokens and cost by day, agent, room and person
      parameters:
        - {name: days, in: query, description: Today included., schema: {type: integer, minimum: 1, maximum: 366, default: 30}}
      responses:
        "200":
          description: by_day has every day, oldest first. The other lists have the dearest first.
          content:
            application/json:
              schema:
                type: object
                required: [total, by_day, by_agent, by_room, by_person, budgets]
                properties:
                  total: {$ref: "#/components/schemas/UsageSum"}
                  by_day: {type: array, items: {$ref: "#/components/schemas/UsageSum"}}
                  by_agent: {type: array, items: {$ref: "#/components/schemas/UsageSum"}}
                  by_room: {type: array, items: {$ref: "#/components/schemas/UsageSum"}}
                  by_person: {type: array, items: {$ref: "#/components/schemas/UsageSum"}}
                  budgets: {type: array, items: {$ref: "#/components/schemas/Budget"}}
  /api/operator/questions:
    get:
      tags: [operator]
      summary: What was asked of agents with knowledge, and the last week's totals
      parameters:
        - {name: days, in: query, schema: {type: integer, default: 30}}
        - {name: limit, in: query, description: Open questions are listed beyond it., schema: {type: integer, default: 100}}
      responses:
        "200":
          description: The newest first.
          content:
            application/json:
              schema:
                type: object
                required: [week, questions, more]
                properties:
                  week: {type: object, required: [asked, answered, cost]}
                  questions: {type: array, items: {type: object, required: [id, question, answer, sources, outcome, rating, open]}}
                  more: {type: integer}
        "422": {description: A parameter is out of range.}
  /api/operator/questions/export:
    get:
      tags: [operator]
      summary: The questions as a table for a spreadsheet
      parameters:
        - {name: days, in: query, schema: {type: integer, default: 30}}
      responses:
        "200":
          description: The newest first.
          content: {text/csv: {schema: {type: string}}}
  /api/operator/questions/close:
    post:
      tags: [operator]
      summary: Take questions off the open list
      requestBody:
        content: {application/json: {schema: {type: object, properties: {closes: {type: array, items: {type: integer}}}}}}
      responses:
        "204": {description: They are closed.}
  /api/operator/knowledge:
    get:
      tags: [operator]
      summary: The sources of knowledge, and all lessons
      responses:
        "200":
          description: Both lists.
          content:
            application/json:
              schema:
                type: object
                required: [sources, lessons]
                properties:
                  sources: {type: array, items: {type: object, required: [source, pages]}}
                  lessons: {type: array, items: {$ref: "#/components/schemas/Lesson"}}
  /api/operator/lessons:
    post:
      tags: [operator]
      summary: Teach an agent, and close the questions that this answers
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/LessonRequest"}}}
      responses:
        "200":
          description: The lesson as it is stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/Lesson"}}}
        "422": {description: "The text is empty or too long, or there is no such agent."}
  /api/operator/lessons/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    put:
      tags: [operator]
      summary: Change a lesson, keeping what the body omits
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/LessonRequest"}}}
      responses:
        "200":
          description: The lesson as it is stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/Lesson"}}}
        "404": {description: There is no such lesson.}
        "422": {description: The text is empty or too long.}
    delete:
      tags: [operator]
      summary: Remove a lesson
      responses:
        "204": {description: It is removed.}
        "404": {description: There is no such lesson.}
  /api/operator/schedules:
    get:
      tags: [operator]
      summary: Schedules and heartbeats, with their next and past runs
      responses:
        "200":
          description: All of them.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Schedule"}}}}
  /api/operator/schedules/{id}:
    delete:
      tags: [operator]
      summary: Remove a schedule with its past runs
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: It is gone.}
        "404": {description: There is no such schedule.}
        "409": {description: The config defines it.}
  /api/operator/schedules/{id}/run:
    post:
      tags: [operator]
      summary: Run a schedule now, besides its times
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: It starts within a second.}
        "404": {description: There is no such schedule.}
        "409": {description: It is a hook.}
  /api/operator/schedules/{id}/pause:
    post:
      tags: [operator]
      summary: Keep a schedule from running until it is resumed
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: It is paused.}
        "404": {description: There is no such schedule.}
        "409": {description: It has had its only run.}
  /api/operator/schedules/{id}/resume:
    post:
      tags: [operator]
      summary: Resume a schedule
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: It is no longer paused.}
        "404": {description: There is no such schedule.}
  /api/operator/sessions:
    get:
      tags: [operator]
      summary: The sessions of every channel
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: The most recently used first.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/SessionRecord"}}}}
  /api/operator/sessions/{id}:
    get:
      tags: [operator]
      summary: A session with its whole log
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The events are in order.
          content:
            application/json:
              schema:
                type: object
                required: [session, events]
                properties:
                  session: {$ref: "#/components/schemas/SessionRecord"}
                  events: {type: array, items: {$ref: "#/components/schemas/LoggedEvent"}}
        "404": {description: There is no such session.}
  /api/operator/sessions/{id}/requests/{seq}:
    get:
      tags: [operator]
      summary: The exact request of one step
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: seq, in: path, required: true, description: That of a step/start event., schema: {type: integer}}
      responses:
        "200":
          description: The body that the model's provider was sent, byte for byte.
          content: {application/json: {schema: {type: object}}}
        "404": {description: "There is no such session, or the event starts no step."}
        "409": {description: The rebuilt request does not have the logged hash.}
  /api/operator/sessions/{id}/fork:
    post:
      tags: [operator]
      summary: Copy a session up to an event
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                at: {type: integer, description: The last event to copy. Without it all are.}
      responses:
        "201":
          description: The copy.
          content: {application/json: {schema: {$ref: "#/components/schemas/SessionRecord"}}}
        "404": {description: There is no such session.}
        "422": {description: The log has no such event.}
  /api/operator/playground:
    get:
      tags: [operator]
      summary: What has been said in the playground
      parameters:
        - name: after
          in: query
          description: The version that the caller has. The answer waits up to 25 seconds for another.
          schema: {type: integer}
      responses:
        "200":
          description: The last 200 entries of all places, oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [version, accounts, entries]
                properties:
                  version: {type: integer}
                  accounts:
                    type: array
                    description: The configured accounts, and one for each platform that has none.
                    items: {$ref: "#/components/schemas/BotAccount"}
                  entries: {type: array, items: {$ref: "#/components/schemas/PlaygroundEntry"}}
    delete:
      tags: [operator]
      summary: Start the playground afresh
      responses:
        "204": {description: "Its turns are stopped, and its sessions, memory and settings are gone."}
  /api/operator/playground/messages:
    post:
      tags: [operator]
      summary: Say something in the playground, or press a button
      parameters:
        - {name: Idempotency-Key, in: header, description: A second request with it gets the entry of the first., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, description: "@bot is a mention. For a press, the button's command."}
                platform: {type: string, description: "That of one of the playground's accounts.", default: telegram}
                account: {type: string, description: An account's id. Without it the platform's first is used.}
                rank: {type: string, enum: [admin, member, guest], default: guest}
                direct: {type: boolean, description: The DM of the person with that rank in place of the room.}
                mention: {type: boolean}
                press: {type: boolean}
                thread: {type: string, description: The thread of an earlier entry's place.}
                reply_to: {type: string, description: The id of an earlier entry.}
                chat: {type: string, default: playground, description: "Another id stands in for that real room, with its config and what /allow, /pause and /agent have set there."}
                space: {type: string, description: A Discord guild or Slack team for the room to be in.}
                roles: {type: array, items: {type: string}, description: Discord roles or Slack user groups that the speaker holds.}
      responses:
        "201":
          description: The message with its rule. The bot's posts follow in the entries.
          content: {application/json: {schema: {$ref: "#/components/schemas/PlaygroundEntry"}}}
        "422": {description: "The text is empty, or the account, rank or quoted entry does not exist."}
components:
  schemas:
    Lesson:
      type: object
      required: [id, agent, text, author, time]
    LessonRequest:
      type: object
      properties:
        agent: {type: string, description: The default agent if it is left out.}
        question: {type: string}
        text: {type: string, maxLength: 2000}
        closes: {type: array, items: {type: integer}}
    BotAccount:
      type: object
      required: [platform, id]
      properties:
        platform: {type: string}
        id: {type: string}
    ChatPlace:
      type: object
      required: [account]
      properties:
        account: {$ref: "#/components/schemas/BotAccount"}
        chat: {type: string}
        thread: {type: string}
        direct: {type: boolean}
    AccountHealth:
      type: object
      required: [account, state, since]
      properties:
        account: {$ref: "#/components/schemas/BotAccount"}
        state: {type: string, enum: [connecting, connected, reconnecting, stopped, standby]}
        since: {type: string, format: date-time}
        bot: {type: string, description: "Its name, once it has connected."}
        error: {type: string, description: "The last one, which stays after a reconnect."}
        error_at: {type: string, format: date-time}
        shards:
          type: array
          items: {type: string, enum: [connecting, connected, reconnecting, stopped, standby]}
          description: "The state of each shard, if it has several. Its own state is then the worst of those that this node has."
        remedy: {type: string, description: "What to do, while it is not connected."}
    PairingRequest:
      type: object
      required: [code, person, name, expires]
      properties:
        code: {type: string}
        person: {type: string}
        name: {type: string}
        expires: {type: string, format: date-time}
    PairedPerson:
      type: object
      required: [person, name, rank, blocked]
      properties:
        person: {type: string}
        name: {type: string}
        rank: {type: string, enum: [guest, member, admin]}
        blocked: {type: boolean}
        admitted_by: {type: string, description: The setting that lets them in without a pairing.}
        config_rank: {type: string, enum: [guest, member, admin], description: The rank that it gives them.}
    DecidedMessage:
      type: object
      required: [id, time, place, room_name, message, person, name, rank, agent, rule, explanation, outcome, result]
      properties:
        id: {type: integer}
        room_name: {type: string}
        time: {type: string, format: date-time}
        place: {$ref: "#/components/schemas/ChatPlace"}
        message: {type: string, description: Its id on the platform.}
        person: {type: string}
        name: {type: string}
        rank: {type: string, enum: [guest, member, admin]}
        agent: {type: string}
        rule: {type: string}
        explanation: {type: string}
        outcome: {type: string, enum: [turn, command, throttled, ignored], description: What its rule let it have. The result is what came of that.}
        result: *result
    Budget:
      type: object
      required: [key, in_usd, allowed, shares]
      properties:
        key: {type: string, example: limits.dailyUsd.person}
        in_usd: {type: boolean, description: Or else it is in tokens.}
        allowed: {type: number}
        shares:
          type: array
          description: "Today's: one with an empty key for a budget that all share, or else the 100 who have used most of theirs."
          items: {type: object, required: [key, used, left], properties: {key: {type: string}, name: {type: string}, used: {type: number}, left: {type: number}}}
    UsageSum:
      type: object
      required: [key, calls, tokens, usd, unpriced_tokens, cost]
      properties:
        key: {type: string, description: "The day, agent, room or person. `direct` stands for all DMs, and `unattended` for what had no room or no person."}
        name: {type: string}
        calls: {type: integer}
        tokens: {type: integer}
        usd: {type: number, description: The part of the cost that is known.}
        unpriced_tokens: {type: integer, description: "Those of the tokens whose price is not known, and which usd leaves out."}
        cost: {type: string, description: 'For display: "$0.12", "price unknown" or "$0.12 and 3400 tokens of unknown price".'}
    Schedule:
      type: object
      required: [id, agent, when, timezone, target, summary, maker, paused, state, next, runs]
      properties:
        origin: {type: string, enum: [heartbeat, config, chat, cli]}
        state: {type: string, enum: [active, failing, blocked, paused, finished]}
        reason: {type: string, description: Why it is not active.}
        target_name: {type: string}
        maker_name: {type: string}
        id: {type: string}
        agent: {type: string}
        when: {type: string}
        timezone: {type: string}
        target: {type: string}
        summary: {type: string}
        maker: {type: string}
        paused: {type: boolean}
        next: {type: array, items: {type: string, format: date-time}}
        runs:
          type: array
          items:
            type: object
            required: [slot, outcome]
            properties:
              slot: {type: string, format: date-time}
              slots: {type: integer, description: "How many runs in a row ended alike, from slot to last_slot."}
              last_slot: {type: string, format: date-time}
              requested: {type: boolean, description: Someone asked for it.}
              session: {type: string}
              outcome: {type: string}
              detail: {type: string}
    SessionRecord:
      type: object
      required: [id, agent, created, updated]
      properties:
        id: {type: string}
        agent: {type: string}
        place: {$ref: "#/components/schemas/ChatPlace"}
        owner: {type: string, description: The person whose DM it is.}
        room: {type: string}
        parent: {type: string, description: "Set for a sub-agent's, and for one that a rerun has replaced."}
        title: {type: string}
        thread_id: {type: string, description: "The thread as which the operator can read it, if any."}
        owner_name: {type: string}
        room_name: {type: string}
        created: {type: string, format: date-time}
        updated: {type: string, format: date-time}
    LoggedEvent:
      type: object
      required: [type, seq, time, data]
      properties:
        type: {type: string, example: step/start}
        seq: {type: integer}
        time: {type: string, format: date-time}
        data: {type: object}
    PlaygroundEntry:
      type: object
      required: [id, time, place, bot, name, text]
      properties:
        id: {type: string}
        time: {type: string, format: date-time}
        place: {$ref: "#/components/schemas/ChatPlace"}
        bot: {type: boolean, description: The bot posted it.}
        name: {type: string}
        text: {type: string, description: Markdown in the bot's posts.}
        reply_to: {type: string}
        mention: {type: boolean}
        press: {type: boolean}
        rank: {type: string, enum: [guest, member, admin], description: The one that the router found.}
        agent: {type: string, description: The one that the bindings chose.}
        rule: {type: string}
        explanation: {type: string}
        thread_title: {type: string, description: Set on a post that opens its thread on the entry whose id is the thread's.}
        file: {type: string, description: The name of a file that the bot sent.}
        buttons:
          type: array
          items:
            type: object
            required: [label, command]
            properties:
              label: {type: string}
              command: {type: string}
              primary: {type: boolean}
              danger: {type: boolean}
