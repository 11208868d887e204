paths:
  /api/hooks/{agent}:
    post:
      tags: [hooks]
      summary: Wake an agent with a member's rights; needs an admin's token
      parameters:
        - {name: agent, in: path, required: true, schema: {type: string}}
        - {name: Idempotency-Key, in: header, description: A repeated key wakes nobody., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, description: Reaches the model as a quotation.}
                channel: {type: string, description: "owner, last, none, or a platform's name.", examples: [telegram], default: owner}
                accountId: {type: string}
                to: {type: string, description: "A chat's id, or <chat>:<thread>."}
      responses:
        "202":
          description: The turn is stored.
          content:
            application/json:
              schema:
                type: object
                required: [id, duplicate]
                properties: {id: {type: string}, duplicate: {type: boolean}}
        "404": {description: There is no such agent.}
        "422": {description: The text is missing or the target cannot be reached.}
        "429": {description: Too many hooks are waiting.}
  /hooks/{id}:
    post:
      tags: [hooks]
      summary: Take a service's own delivery for a hook of the config; its signature stands in for a token
      security: []
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {}
      responses:
        "202":
          description: The delivery is stored, or is a repeat, or does not pass the hook's filter.
          content:
            application/json:
              schema:
                type: object
                required: [id, duplicate]
                properties: {id: {type: string}, duplicate: {type: boolean}, ignored: {type: boolean}}
        "401": {description: The signature or token is wrong.}
        "404": {description: There is no such hook.}
        "422": {description: The body is not JSON or the target cannot be reached.}
