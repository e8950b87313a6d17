openapi: 3.0.3
info: { title: Library, version: "1" }
paths:
  /books:
    get:
      operationId: listBooks
      summary: List the books
      tags: [books]
      parameters:
        - { name: "filter[year]", in: query, schema: { type: integer, minimum: 1450 } }
        - { name: key, in: query, required: true, schema: { type: string } }
        - { name: Authorization, in: header, required: true, schema: { type: string } }
      responses:
        200:
          description: The books.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Book" } }
  /shelves/{shelf}/books:
    parameters:
      - { name: shelf, in: path, required: true, schema: { type: string } }
    post:
      operationId: books/add-to-shelf
      summary: Shelve a book
      description: Café tables do not count as shelves.
      tags: [books]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Book" }
  /books/{id}:
    delete:
      tags: [admin]
      parameters:
        - { name: id, in: path, required: true, schema: { type: integer } }
  /books/{id}/cover:
    put:
      operationId: setCover
      requestBody:
        content:
          application/xml: {}
components:
  securitySchemes:
    key: { type: apiKey, in: query, name: key }
  schemas:
    Book:
      type: object
      required: [id, title]
      properties:
        id: { type: integer, readOnly: true }
        title: { type: string, maxLength: 200 }
        language: { type: string, enum: [en, no], nullable: true }
        sequel: { $ref: "#/components/schemas/Book" }
