# Gitea's API gives no URL for a milestone, so these two rules say where its page is.
- tools: [issueGetMilestonesList, issueGetMilestone, issueCreateMilestone, issueEditMilestone]
  names: ["{title}"]
  url: /{arguments.owner}/{arguments.repo}/milestone/{id}
  title: "{title}"

# Only tools whose issues are all in the repository that the call names.
- tools: [issueListIssues, issueGetIssue, issueCreateIssue, issueEditIssue]
  objects: milestone
  names: ["{title}"]
  url: /{arguments.owner}/{arguments.repo}/milestone/{id}
  title: "{title}"
