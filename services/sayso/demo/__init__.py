"""A small plan-review app in the role of your own app: REST API, tickets, gRPC and a page."""
