openapi: 3.1.0
info: { title: Greenhouse, version: "1" }
servers: [{ url: /api }]
security: [{ bearer: [] }]
paths:
  /session:
    post:
      operationId: signIn
      summary: Sign in as the sample user
      security: []
      responses:
        "200":
          description: The access token.
          content:
            application/json:
              schema: { type: object, required: [token], properties: { token: { type: string } } }
  /plants:
    get:
      operationId: listPlants
      summary: List the plants in the greenhouse
      tags: [plants]
      parameters:
        - name: dry
          in: query
          description: Only those that have had no water.
          schema: { type: boolean }
      responses:
        "200":
          description: The plants.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Plant" } }
  /plants/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    delete:
      operationId: removePlant
      summary: Remove a plant from the greenhouse
      tags: [plants]
      responses:
        "204": { description: It is gone. }
  /plants/{id}/waterings:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: waterPlant
      summary: Water a plant
      tags: [plants]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Watering" }
      responses:
        "200":
          description: The plant.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Plant" }
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
  parameters:
    id: { name: id, in: path, required: true, schema: { title: Plant, type: integer } }
  schemas:
    Plant:
      type: object
      required: [id, name, wateredMl]
      properties:
        id: { type: integer }
        name: { type: string }
        wateredMl: { type: integer }
    Watering:
      type: object
      required: [ml]
      properties:
        ml: { title: Millilitres, type: integer, minimum: 1, maximum: 2000 }
