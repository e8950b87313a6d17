version: 1
tools:
  - name: getIssue
    description: Get an issue.
    risk: read
    arguments:
      type: object
      properties:
        id: &id { type: integer, title: Issue number }
      required: [id]
  - name: getMilestone
    description: Get a milestone.
    risk: read
    arguments: { type: object, properties: { id: { type: integer } }, required: [id] }
  - name: editIssue
    title: Edit issue {id}
    description: If using deadline only the date will be taken into account.
    risk: write
    arguments:
      type: object
      properties:
        id: *id
        title: { type: string }
        body: { type: string }
        state: { enum: [open, closed] }
        milestone: { type: integer }
        due: { type: string, format: date }
        labels: { type: array, items: { type: string } }
      required: [id]
    preview:
      tool: getIssue
      arguments: { id: id }
      name: title
      fields:
        { title: title, body: body, state: state, milestone: milestone, due: due, labels: labels }
    lookups:
      milestone: { tool: getMilestone, arguments: { id: milestone }, name: title }
    undo: restore
  - name: createIssue
    title: Create issue “{title}”
    description: Create an issue.
    risk: write
    arguments:
      type: object
      properties:
        title: { type: string }
        state: { enum: [open, closed], default: open }
        notify:
          type: object
          properties:
            team: { type: boolean }
            watchers: { type: boolean, default: true }
      required: [title]
    undo: { tool: deleteIssue, from_result: { id: id } }
  - name: deleteIssue
    title: Delete issue {id}
    operation: DELETE /issues/{id}
    description: Delete an issue.
    risk: destructive
    arguments:
      type: object
      properties:
        id: *id
        eraseFiles: { type: boolean, title: Also erase its files, default: true }
      required: [id]
    preview: { tool: getIssue, arguments: { id: id }, name: title, details: [state, comments] }
