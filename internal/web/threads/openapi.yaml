paths:
  /api/threads:
    post:
      tags: [threads]
      operationId: createThread
      summary: Create a thread, or return the one that has this id
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ThreadCreation"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
  /api/threads/search:
    post:
      tags: [threads]
      operationId: searchThreads
      summary: List threads, the most recently used first
      description: >-
        The operator also gets every channel's sessions, which are read-only.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ThreadSearch"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Thread"}}}}}
  /api/threads/{thread_id}:
    get:
      tags: [threads]
      operationId: getThread
      summary: Describe a thread
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
    patch:
      tags: [threads]
      operationId: changeThread
      summary: Merge metadata, or switch the mode
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ThreadChange"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
    delete:
      tags: [threads]
      operationId: deleteThread
      summary: Stop a thread's runs, and delete it with its files
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: keep_files, in: query, schema: {type: boolean}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
  /api/threads/{thread_id}/state:
    get:
      tags: [threads]
      operationId: getThreadState
      summary: Read the present state
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadState"}}}}
  /api/threads/{thread_id}/state/{checkpoint_id}:
    get:
      tags: [threads]
      operationId: getThreadCheckpoint
      summary: Read the state at a checkpoint
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: checkpoint_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadState"}}}}
  /api/threads/{thread_id}/history:
    post:
      tags: [threads]
      operationId: getThreadHistory
      summary: List the state after each turn, newest first
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ThreadHistoryRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/ThreadState"}}}}}
  /api/threads/{thread_id}/runs:
    get:
      tags: [threads]
      operationId: listRuns
      summary: List runs, newest first
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 10}}
        - {name: offset, in: query, schema: {type: integer}}
        - {name: status, in: query, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Run"}}}}}
    post:
      tags: [threads]
      operationId: startRun
      summary: Start a run
      description: >-
        409 if the thread is busy or read-only, 429 if the caller is throttled.
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - &key {name: Idempotency-Key, in: header, description: A second request with it changes nothing and gets the answer of the first., schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
  /api/threads/{thread_id}/runs/wait:
    post:
      tags: [threads]
      operationId: waitForRun
      summary: Start a run, and answer when it ends or needs an approval
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadValues"}}}}
  /api/threads/{thread_id}/runs/stream:
    post:
      tags: [threads]
      operationId: streamRun
      summary: Start a run, and stream it
      description: >-
        Events: `metadata` {run_id, thread_id}; `values` (ThreadValues) whenever they change; `messages`
        [ThreadMessage, {run_id}], where type `AIMessageChunk` is text to append to the message of that id;
        `error` {error, message} if the run failed; `end`. It also ends when the run waits for an approval.
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}}
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {type: string}}}}
  /api/threads/{thread_id}/runs/{run_id}:
    get:
      tags: [threads]
      operationId: getRun
      summary: Describe a run
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: run_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
  /api/threads/{thread_id}/runs/{run_id}/join:
    get:
      tags: [threads]
      operationId: joinRun
      summary: Answer when a run ends or needs an approval
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: run_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadValues"}}}}
  /api/threads/{thread_id}/runs/{run_id}/stream:
    get:
      tags: [threads]
      operationId: joinRunStream
      summary: Stream a run that has been started, as after an approval or a reload
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: run_id, in: path, required: true, schema: {type: string}}
        - {name: stream_mode, in: query, schema: {type: string}}
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {type: string}}}}
  /api/threads/{thread_id}/runs/{run_id}/cancel:
    post:
      tags: [threads]
      operationId: cancelRun
      summary: Stop a run
      description: >-
        With `wait`, the answer is 204 once it has stopped. 409 if it had ended.
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: run_id, in: path, required: true, schema: {type: string}}
        - {name: wait, in: query, schema: {type: boolean}}
      responses:
        "202": {description: Accepted}
  /api/threads/{thread_id}/branches:
    post:
      tags: [threads]
      operationId: branchThread
      summary: Copy a thread, or a channel's session, into a new thread
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/BranchRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
        "403": {description: The user would pass their storage limit}
  /api/threads/{thread_id}/compact:
    post:
      tags: [threads]
      operationId: compactThread
      summary: Have the model see a summary in place of the turns so far
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadCompaction"}}}}
  /api/threads/{thread_id}/plan/confirm:
    post:
      tags: [threads]
      operationId: confirmPlan
      summary: Switch to agent mode, and start a run that carries out the plan
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
  /api/threads/{thread_id}/retry:
    post:
      tags: [threads]
      operationId: retryRun
      summary: Ask again after a turn that failed, or at once while the turn waits for a model
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        "409": {description: The last turn has not failed.}
  /api/threads/{thread_id}/commands:
    post:
      tags: [threads]
      operationId: runCommand
      summary: Carry out a chat command, such as /status
      description: >-
        It takes the admin token. A text that is no command starts a run.
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      requestBody: {content: {application/json: {schema: {type: object, properties: {text: {type: string}, uploads: {type: array, items: {type: string}}}}}}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  text: {type: string, description: The answer in Markdown. It is not logged.}
                  thread_id: {type: string, description: The thread that /new or /fork has made.}
  /api/threads/{thread_id}/inbox:
    post:
      tags: [threads]
      operationId: addToInbox
      summary: Add a followup, a steer or an injection
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/InboxRequest"}}}}
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
  /api/threads/{thread_id}/events:
    get:
      tags: [threads]
      operationId: followThread
      summary: Stream the log, then live events
      description: >-
        Each event is named by its type, and is {type, seq, time, data}. Logged ones have their seq as id. Live ones
        have neither: `agent/created`, `agent/status` {status}, `agent/pre-step`, `agent/disposed`, `thread/changed`, and `text/delta`
        {message_id, text, replace}. `thread/rewound` ends the stream: read it again from the start.
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: Last-Event-ID, in: header, schema: {type: integer}}
        - {name: after, in: query, description: Stands in for the header., schema: {type: integer}}
      responses:
        "200": {description: OK, content: {text/event-stream: {schema: {type: string}}}}
  /api/threads/{thread_id}/uploads:
    post:
      tags: [threads]
      operationId: uploadFiles
      summary: Upload up to 10 files (20 MiB each, 50 MiB in all), of which the next run is told
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - *key
      requestBody: {content: {multipart/form-data: {schema: {type: object, properties: {files: {type: array, items: {type: string, format: binary}}}}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadFiles"}}}}
        "403": {description: The user would pass their storage limit}
        "503": {description: The drive that holds the files is unavailable.}
  /api/threads/{thread_id}/uploads/list:
    get:
      tags: [threads]
      operationId: listUploads
      summary: List the uploads
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadFiles"}}}}
        "503": {description: The drive that holds the files is unavailable.}
  /api/threads/{thread_id}/uploads/files/{path}:
    get:
      tags: [threads]
      operationId: downloadUpload
      summary: Download an upload as an attachment, or view it
      parameters:
        - &view
          name: view
          in: query
          description: >-
            `page` shows it as HTML in a sandbox. `rows` reads it as a table, and answers {rows, more} with up to 501 rows.
            `spreadsheet` downloads it as a table in which no cell is a formula.
          schema: {type: string, enum: [page, rows, spreadsheet]}
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: path, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        "503": {description: The drive that holds the files is unavailable.}
  /api/threads/{thread_id}/uploads/{filename}:
    delete:
      tags: [threads]
      operationId: deleteUpload
      summary: Delete an upload
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: filename, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadFiles"}}}}
        "503": {description: The drive that holds the files is unavailable.}
  /api/threads/{thread_id}/artifacts:
    get:
      tags: [threads]
      operationId: listArtifacts
      summary: List what the thread's tools have shown, then the files in its outputs
      parameters:
        - {name: thread_id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ThreadFiles"}}}}
        "503": {description: The drive that holds the files is unavailable.}
  /api/threads/{thread_id}/artifacts/{path}:
    get:
      tags: [threads]
      operationId: downloadArtifact
      summary: Download an artifact as an attachment, or view it as a sandboxed page
      parameters:
        - *view
        - {name: thread_id, in: path, required: true, schema: {type: string}}
        - {name: path, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
        "503": {description: The drive that holds the files is unavailable.}
  /artifacts/{secret}:
    get:
      tags: [threads]
      operationId: followArtifactLink
      summary: Show the page that a link in a chat leads to, in a sandbox
      security: []
      parameters:
        - {name: secret, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {text/html: {schema: {type: string}}}}
        "404": {description: "The link is wrong or has expired, or its conversation is erased."}
  /api/approvals:
    get:
      tags: [threads]
      operationId: listApprovals
      summary: List the calls that wait for a decision
      description: >-
        A user gets those of their own threads, and the operator all.
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/PendingApproval"}}}}}
  /api/approvals/{approval_id}:
    post:
      tags: [threads]
      operationId: decideApproval
      summary: Approve or deny a call
      description: >-
        It takes the rank admin, but a connector's call is its owner's alone to decide. The run that asked goes on.
      parameters:
        - {name: approval_id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalDecision"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/PendingApproval"}}}}
components:
  schemas:
    ThreadCreation:
      type: object
      properties:
        thread_id: {type: string, pattern: "^[A-Za-z0-9_-]{1,64}$"}
        assistant_id: {type: string}
        metadata: {type: object}
        mode: {type: string, enum: [agent, ask, plan]}
        if_exists: {type: string, enum: [do_nothing, raise], default: do_nothing}
    ThreadChange:
      type: object
      properties:
        metadata: {type: object, description: A null removes its key. `title` names the thread.}
        mode: {type: string, enum: [agent, ask, plan]}
    ThreadSearch:
      type: object
      properties:
        metadata: {type: object, description: Each key must have this value.}
        status: {type: string, enum: [idle, busy, interrupted, error]}
        limit: {type: integer, default: 100, maximum: 1000}
        query: {type: string, description: "Words that the title, or one message, must all have, in any letter case."}
        offset: {type: integer}
    Thread:
      type: object
      properties:
        thread_id: {type: string}
        status: {type: string, enum: [idle, busy, interrupted, error], description: An interrupted thread waits for an approval.}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        metadata: {type: object}
        title: {type: string, description: "metadata.title, or else the start of the first message."}
        assistant_id: {type: string}
        session_id: {type: string, description: The log that `parley sessions` shows.}
        channel: {type: string, description: "`api`, a platform's name, or `schedule`."}
        read_only: {type: boolean, description: A channel's session. Branch it to go on.}
        mode: {type: string, enum: [agent, ask, plan]}
        values: {$ref: "#/components/schemas/ThreadValues"}
        awaits_answer: {type: boolean, description: "Set if it is interrupted by a question, and not for an approval."}
        excerpt: {type: string, description: Where a search has found its words in a message.}
        parent_thread_id: {type: string, description: The thread that it is a branch of.}
        parent_checkpoint_id: {type: string, description: Only in the answer that creates a branch.}
    ThreadState:
      type: object
      properties:
        values: {$ref: "#/components/schemas/ThreadValues"}
        checkpoint_id: {type: string}
        parent_checkpoint_id: {type: string, description: The checkpoint before the last turn. That before the first is `0`.}
        checkpoint: {type: object}
        parent_checkpoint: {type: object}
        next: {type: array, items: {type: string}, description: Empty unless a turn is open.}
        tasks: {type: array, items: {type: object}}
        metadata: {type: object}
        created_at: {type: string, format: date-time}
    ThreadValues:
      type: object
      properties:
        title: {type: string}
        messages: {type: array, items: {$ref: "#/components/schemas/ThreadMessage"}}
        todos:
          type: array
          items: {type: object, properties: {content: {type: string}, status: {type: string, enum: [pending, in_progress, completed]}}}
        artifacts: {type: array, items: {type: string}, description: Paths below the thread's artifacts route.}
        approvals: {type: array, items: {$ref: "#/components/schemas/PendingApproval"}}
        mode: {type: string, enum: [agent, ask, plan]}
        plan_ready: {type: boolean, description: "A plan, as todos or as text, can be confirmed."}
        queued:
          type: array
          description: The messages that no turn has taken yet.
          items:
            type: object
            properties: {run_id: {type: string}, kind: {type: string, enum: [followup, steer, inject]}, content: {type: string}, uploads: {type: array, items: {type: string}}}
        retry_at: {type: string, format: date-time, description: When a model that has failed is asked again.}
        active_run_id: {type: string, description: "The run that is pending, running or waiting for an approval, if any."}
        context:
          type: object
          description: How many tokens of the model's context window are in use.
          properties: {model: {type: string}, used: {type: integer}, capacity: {type: integer}}
        __error__:
          type: object
          description: Only in the answer to a run that failed.
          properties: {error: {type: string}, message: {type: string}}
    ThreadMessage:
      type: object
      properties:
        id: {type: string}
        type: {type: string, enum: [human, ai, tool, AIMessageChunk]}
        role: {type: string, enum: [user, assistant, tool]}
        content: {type: string}
        name: {type: string, description: The person or the tool.}
        created_at: {type: string, format: date-time}
        kind: {type: string, enum: [followup, steer, inject], description: Of a human message.}
        tool_calls:
          type: array
          items: {type: object, properties: {id: {type: string}, name: {type: string}, args: {type: object}}}
        tool_call_id: {type: string}
        artifacts:
          type: array
          description: What a tool's result shows to people.
          items:
            type: object
            properties:
              path: {type: string, description: Below the thread's artifacts route.}
              kind: {type: string, enum: [html, code, table, image, chart]}
              title: {type: string}
              caption: {type: string, description: The texts of a chart that could not be drawn.}
              size: {type: integer}
        status: {type: string, enum: [success, error], description: Of a tool's result.}
        outcome: {type: string, enum: [done, failed, waiting, approved, denied, expired, stopped, not-run], description: What became of the call. One that was approved after its turn runs as a later call.}
        exit_status: {type: integer, description: "Of a command, unless it is 0."}
        partial: {type: boolean, description: The model was stopped before it had finished this text.}
        notice:
          type: string
          description: Set where the gateway speaks and not the model. It is why the turn ended, such as `model-failed`, `stopped`, `forked` or `compacted`.
    ThreadHistoryRequest:
      type: object
      properties:
        limit: {type: integer, default: 10, maximum: 100}
        before: {description: "A checkpoint's id, or {configurable: {checkpoint_id}}."}
    RunRequest:
      type: object
      properties:
        assistant_id: {type: string, description: Empty keeps the thread's agent.}
        input:
          type: object
          properties:
            messages:
              type: array
              items: {type: object, properties: {role: {type: string, enum: [user, human]}, content: {description: A text or a list of text parts.}}}
        multitask_strategy: {type: string, enum: [reject, enqueue, interrupt, rollback], default: reject}
        checkpoint_id: {type: string, description: "Go on from there. With no input, the message that followed it is asked again."}
        stream_mode: {description: "One or several of values, messages-tuple, messages and updates. The default is the first two."}
        on_disconnect: {type: string, enum: [continue, cancel], default: continue}
        if_not_exists: {type: string, enum: [reject, create], default: reject}
        uploads: {type: array, items: {type: string}, description: Those of the new uploads that the run is told of. The default is all. With any it needs no text.}
    Run:
      type: object
      properties:
        run_id: {type: string}
        thread_id: {type: string}
        assistant_id: {type: string}
        status: {type: string, enum: [pending, running, success, error, interrupted]}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    BranchRequest:
      type: object
      description: With none of the first three, the whole thread is copied.
      properties:
        checkpoint_id: {type: string}
        message_id: {type: string, description: The copy ends with this message's turn.}
        seq: {type: integer, description: The copy ends with this event of the log.}
        title: {type: string, description: 'The default is "Fork of" and the title of the original.'}
    ThreadCompaction:
      type: object
      properties: {thread_id: {type: string}, compacted: {type: boolean}, reason: {type: string}, checkpoint_id: {type: string}}
    InboxRequest:
      type: object
      required: [kind, text]
      properties: {kind: {type: string, enum: [followup, steer, inject]}, text: {type: string}}
    ThreadFiles:
      type: object
      properties:
        success: {type: boolean}
        count: {type: integer}
        files: {type: array, items: {type: object, properties: {filename: {type: string}, size: {type: integer}}}}
    PendingApproval:
      type: object
      properties:
        id: {type: string}
        assistant_id: {type: string}
        session_id: {type: string}
        run_id: {type: string}
        asked_by: {type: string}
        asked_by_name: {type: string}
        tool: {type: string}
        subject: {type: string, description: "What the call would run: its one argument, or else all as JSON."}
        service: {type: string, description: "Set if the call waits not for a decision, but for asked_by to connect this service."}
        question: {type: string, description: "Set if the call waits not for a decision, but for an answer in the chat."}
        expires_at: {type: string, format: date-time}
    ApprovalDecision:
      type: object
      required: [approved]
      properties:
        approved: {type: boolean}
        always: {type: boolean, description: Also approve this exact call for this agent from now on.}
