openapi: 3.0.3
info:
  title: Plan review
  description: The API of Sayso's demo. Its frontend SDK is generated from this document.
  version: "1"
servers:
  - url: /api
security:
  - accessToken: []

paths:
  /session:
    post:
      operationId: signIn
      summary: Sign in as the sample user.
      security: []
      responses:
        "200":
          description: An access token, and what the page needs in order to start.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }

  /chat-ticket:
    post:
      operationId: createChatTicket
      summary: Get a short-lived ticket that opens the chat and nothing else.
      responses:
        "200":
          description: The ticket.
          content:
            application/json:
              schema:
                type: object
                required: [ticket]
                properties:
                  ticket: { type: string }

  /me:
    get:
      operationId: getCurrentUser
      summary: Get the name and role of the signed-in user.
      responses:
        "200":
          description: The user.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/User" }

  /projects/{projectId}:
    get:
      operationId: getProject
      summary: Get a project and its sheets.
      parameters:
        - { name: projectId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
      responses:
        "200":
          description: The project.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Project" }

  /projects/{projectId}/sheets/{sheetId}:
    get:
      operationId: getSheet
      summary: Get a sheet by its number, such as E1.0.
      parameters:
        - { name: projectId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - { name: sheetId, in: path, required: true, schema: { $ref: "#/components/schemas/SheetId" } }
      responses:
        "200":
          description: The sheet.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Sheet" }

  /projects/{projectId}/files/{fileId}/pages/{page}:
    get:
      operationId: getPage
      summary: Get the sheet that is on a page of a file.
      parameters:
        - { name: projectId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - { name: fileId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - { name: page, in: path, required: true, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: The sheet.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Sheet" }

  /findings:
    get:
      operationId: listFindings
      summary: List the code violations found in a project, or on one of its pages.
      parameters:
        - { name: projectId, in: query, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - { name: fileId, in: query, schema: { $ref: "#/components/schemas/Id" } }
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: The findings, oldest first.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Finding" } }
    post:
      operationId: createFinding
      summary: Add a finding.
      description: It goes to a project, or to one of its pages.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewFinding" }
      responses:
        "201":
          description: The new finding.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Finding" }

  /findings/{findingId}:
    get:
      operationId: getFinding
      summary: Get one finding.
      parameters:
        - { name: findingId, in: path, required: true, schema: { type: integer, minimum: 1 } }
        - { name: projectId, in: query, required: true, schema: { $ref: "#/components/schemas/Id" } }
      responses:
        "200":
          description: The finding.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Finding" }
    patch:
      operationId: updateFinding
      summary: Change a finding. Fields that are left out stay as they are.
      parameters:
        - { name: findingId, in: path, required: true, schema: { type: integer, minimum: 1 } }
        - { name: projectId, in: query, required: true, schema: { $ref: "#/components/schemas/Id" } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/FindingChange" }
      responses:
        "200":
          description: The changed finding.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Finding" }
    delete:
      operationId: deleteFinding
      summary: Delete a finding. This cannot be undone.
      parameters:
        - { name: findingId, in: path, required: true, schema: { type: integer, minimum: 1 } }
        - { name: projectId, in: query, required: true, schema: { $ref: "#/components/schemas/Id" } }
        - name: eraseFiles
          in: query
          schema: { title: Also erase its files, type: boolean, default: true }
      responses:
        "204":
          description: The finding is gone.

  /calls:
    get:
      operationId: listCalls
      summary: List every call for the user, a project or findings that this API has received.
      description: >-
        Such a call may carry an `Idempotency-Key` header. Repeated with the same key it changes
        nothing and gets the first reply again. Another request with that key gets 409.
      responses:
        "200":
          description: The calls, oldest first.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Call" } }

components:
  securitySchemes:
    accessToken: { type: http, scheme: bearer }

  schemas:
    Id: { type: string, pattern: "^[A-Za-z0-9_-]{1,64}$" }
    SheetId: { type: string, pattern: "^[A-Z0-9.]{1,8}$" }
    Status: { type: string, enum: [open, resolved] }
    Trades:
      type: array
      uniqueItems: true
      items: { type: string, enum: [architect, electrical, fire protection] }

    User:
      type: object
      required: [id, name, role, email]
      properties:
        id: { type: string }
        name: { type: string }
        role: { type: string }
        email: { type: string }

    Session:
      type: object
      required: [accessToken, user, chat]
      properties:
        accessToken: { type: string }
        user: { $ref: "#/components/schemas/User" }
        chat:
          type: object
          required: [url, model]
          properties:
            url: { type: string, description: The gateway's socket. }
            model: { type: string }

    Project:
      type: object
      required: [id, name, sheets, keptFiles]
      properties:
        id: { type: string }
        name: { type: string }
        sheets: { type: array, items: { $ref: "#/components/schemas/Sheet" } }
        keptFiles:
          description: The files of deleted findings that were not erased.
          type: array
          items: { type: string }

    Sheet:
      type: object
      required: [id, name, title, fileId, fileName, page]
      properties:
        id: { type: string }
        name: { type: string }
        title: { type: string }
        fileId: { type: string }
        fileName: { type: string }
        page: { type: integer }

    NewFinding:
      type: object
      required: [projectId, text]
      additionalProperties: false
      properties:
        projectId: { $ref: "#/components/schemas/Id" }
        text: { type: string, minLength: 1, maxLength: 500 }
        fileId: { $ref: "#/components/schemas/Id" }
        page: { type: integer, minimum: 1 }

    FindingChange:
      type: object
      additionalProperties: false
      properties:
        text: { type: string, minLength: 1, maxLength: 500 }
        status: { $ref: "#/components/schemas/Status" }
        sheet: { type: string, nullable: true, pattern: "^[A-Z0-9.]{1,8}$" }
        dueOn: { type: string, nullable: true, format: date }
        trades: { $ref: "#/components/schemas/Trades" }

    Finding:
      type: object
      required: [id, text, status, sheet, section, dueOn, trades, files, fileId, page, x, y]
      properties:
        id: { type: integer }
        text: { type: string }
        sheet: { type: string, nullable: true }
        section: { type: string, nullable: true }
        status: { $ref: "#/components/schemas/Status" }
        dueOn: { type: string, nullable: true, format: date }
        trades: { $ref: "#/components/schemas/Trades" }
        files: { type: array, items: { type: string } }
        fileId: { type: string, nullable: true }
        page: { type: integer, nullable: true }
        x: { type: integer, nullable: true, description: Where the sheet is marked. }
        y: { type: integer, nullable: true }

    Call:
      type: object
      required: [id, operation, arguments, status, idempotencyKey, traceId, replayed]
      properties:
        id: { type: integer }
        operation: { type: string }
        arguments: { type: object }
        status: { type: integer }
        idempotencyKey: { type: string, nullable: true }
        traceId: { type: string, nullable: true }
        replayed: { type: boolean, description: The key was known. Nothing was run. }
