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
