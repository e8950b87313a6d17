tools:
  - name: getIssue
    description: Get an issue.
    risk: read
    operation: GET /issues/{id}
    projection: [id]
    arguments: &id
      type: object
      properties: { id: { type: integer } }
      required: [id]
  - name: getMilestone
    description: Get a milestone.
    risk: read
    operation: GET /milestones/{id}
    arguments: *id
  - name: editIssue
    description: Change an issue.
    risk: write
    operation: PATCH /issues/{id}
    projection: [id]
    arguments:
      type: object
      properties:
        id: { type: integer }
        title: { type: string }
        state: { enum: [open, closed] }
        milestone: { type: integer }
      required: [id]
    preview:
      tool: getIssue
      arguments: { id: id }
      name: title
      fields: { title: title, state: state, milestone: milestone }
    lookups:
      milestone: { tool: getMilestone, arguments: { id: milestone }, name: title }
    undo: restore
  - name: createIssue
    description: Open an issue.
    risk: write
    operation: POST /issues
    projection: [id]
    arguments:
      type: object
      properties: { title: { type: string } }
    undo: { tool: deleteIssue, from_result: { id: id } }
  - name: deleteIssue
    description: Delete an issue.
    risk: destructive
    operation: DELETE /issues/{id}
    arguments: *id
    preview: { tool: getIssue, arguments: { id: id }, name: title, details: [state] }
