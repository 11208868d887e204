paths:
  /api/assistants:
    get:
      tags: [agents]
      summary: Every agent that the caller can talk to
      description: It answers whatever agentsApi.enabled says.
      responses:
        "200":
          description: The configured agents, then the caller's custom ones that can run.
          content:
            application/json:
              schema:
                type: object
                required: [assistants]
                properties:
                  assistants: {type: array, items: {$ref: "#/components/schemas/Assistant"}}
  /api/agents:
    get:
      tags: [agents]
      summary: The caller's custom agents, with the shared ones
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [agents]
                properties:
                  agents: {type: array, items: {$ref: "#/components/schemas/CustomAgent"}}
        "403": &off {description: agentsApi.enabled is not set.}
    post:
      tags: [agents]
      summary: Create a custom agent
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - type: object
                  required: [name]
                  properties:
                    name: &name {type: string, pattern: "^[A-Za-z0-9-]{1,64}$", description: It is stored in lower case.}
                - {$ref: "#/components/schemas/CustomAgentChange"}
      responses:
        "201": &agent
          description: The agent.
          content: {application/json: {schema: {$ref: "#/components/schemas/CustomAgent"}}}
        "403": *off
        "409": {description: The name is taken.}
        "422": &invalid {description: "The name, the model or a tool group is not valid."}
  /api/agents/check:
    get:
      tags: [agents]
      summary: Whether a name is free
      parameters: [{name: name, in: query, required: true, schema: *name}]
      responses:
        "200":
          description: The answer, with the name as it would be stored.
          content:
            application/json:
              schema:
                type: object
                required: [available, name]
                properties: {available: {type: boolean}, name: {type: string}}
        "403": *off
        "422": {description: The name is not valid.}
  /api/agents/{name}:
    parameters: [{name: name, in: path, required: true, schema: *name}]
    get:
      tags: [agents]
      summary: One custom agent
      responses:
        "200": *agent
        "403": *off
        "404": &missing {description: The caller has no such agent.}
    put:
      tags: [agents]
      summary: Change a custom agent, keeping what the body omits
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: "#/components/schemas/CustomAgentChange"}
                - {type: object, properties: {expected: {$ref: "#/components/schemas/CustomAgentChange"}}}
      responses:
        "200": *agent
        "403": *off
        "404": *missing
        "409": {description: "The agent is read-only, or its files cannot be read."}
        "412": {description: "A field of `expected` has another value by now, and nothing is changed."}
        "422": *invalid
    delete:
      tags: [agents]
      summary: Delete a custom agent
      responses:
        "204": {description: It is gone. Its threads and memory stay.}
        "403": *off
        "404": *missing
        "409": {description: The agent is read-only.}
components:
  schemas:
    Assistant:
      type: object
      required: [assistant_id, agent_id, name, description, model, context_window, mode, skills, default, custom]
      properties:
        assistant_id: {type: string, description: What a thread or a run names it by.}
        agent_id: {type: string, description: "Its id in sessions and usage, which for a custom agent is USER/NAME."}
        name: {type: string}
        description: {type: string}
        model: {type: string}
        context_window: {type: integer}
        mode: {type: string, enum: [agent, ask, plan]}
        skills: {type: array, items: {type: string}}
        default: {type: boolean}
        custom: {type: boolean}
    CustomAgentChange:
      type: object
      properties:
        description: {type: string}
        model: {type: [string, "null"], description: "provider/model, or null for that of agents.defaults."}
        skills: {type: [array, "null"], items: {type: string}, description: "Null keeps all of agents.defaults, and an empty list none."}
        tool_groups:
          type: [array, "null"]
          items: {type: string, examples: [read, write, runtime, memory, web, automation, chat, mcp]}
          description: Null keeps all of agents.defaults, and an empty list none.
        soul: {type: string, description: "Who the agent is, as in SOUL.md."}
    CustomAgent:
      allOf:
        - {$ref: "#/components/schemas/CustomAgentChange"}
        - type: object
          required: [name, description, model, skills, tool_groups, soul, read_only]
          properties:
            name: {type: string}
            read_only: {type: boolean, description: All users share it.}
            error: {type: string, description: Why it cannot run. Missing if it can.}
