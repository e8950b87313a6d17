swagger: "2.0"
info: { title: Forge, version: "1" }
basePath: /api/v1/
consumes: [application/json, text/plain]
securityDefinitions:
  Token: { type: apiKey, in: query, name: token }
  AsUser: { type: apiKey, in: query, name: login }
parameters:
  page: { name: page, in: query, type: integer, minimum: "1", default: "1" }
paths:
  /tickets:
    get:
      operationId: listTickets
      summary: List tickets
      parameters:
        - $ref: "#/parameters/page"
        - { name: labels, in: query, type: array, items: { type: string } }
        - { name: "state[]", in: query, type: array, items: { type: string }, collectionFormat: multi }
        - { name: token, in: query, type: string }
        - { name: login, in: query, type: string }
        - { name: sudo, in: query, type: string }
      responses:
        200: { $ref: "#/responses/Tickets" }
  /branches/{name}:
    parameters:
      - { name: name, in: path, required: true, type: string }
    patch:
      operationId: renameBranch
      summary: Rename a branch
      parameters:
        - { name: options, in: body, schema: { $ref: "#/definitions/Branch" } }
  /notes:
    post:
      operationId: addNote
      summary: Add a note
      parameters:
        - { name: text, in: formData, type: string, required: true }
        - { name: tags, in: formData, type: array, items: { type: string }, collectionFormat: pipes }
        - { name: token, in: formData, type: string }
  /scans:
    post:
      operationId: addScan
      summary: Add a scan
      consumes: [multipart/form-data]
      parameters:
        - { name: title, in: formData, type: string }
        - { name: image, in: formData, type: file }
  /tickets/purge:
    post:
      operationId: purgeTickets
      summary: Purge closed tickets
responses:
  Tickets:
    description: A page of tickets.
    headers:
      X-HasMore: { type: boolean }
      X-RateLimit-Limit: { type: integer }
      X-Session-Count: { type: integer }
      Set-Cookie: { type: string }
    schema:
      type: array
      items: { properties: { title: { type: string } } }
definitions:
  Branch:
    type: object
    required: [name]
    properties:
      name: { type: string }
      note: { type: string, x-nullable: true }
