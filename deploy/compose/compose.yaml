# The whole stack on one machine. Build the image first, from the repository's root:
#   docker build -f deploy/Dockerfile -t sayso .
# The demo:  docker compose --env-file demo.env up
# Your app:  write a .env file as docs/deploy.md shows, then docker compose up
# A variable without a value here is passed on if .env or the shell sets it.
name: sayso

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-sayso: &sayso
  <<: *hardened
  image: ${IMAGE:-sayso}

x-service: &service
  <<: *sayso
  depends_on:
    provision: {condition: service_completed_successfully}
  # The drain takes up to 25 s.
  stop_grace_period: 40s
  healthcheck:
    # Without spaces, because podman 4 splits on them.
    test: [CMD, python3, -c, "__import__('urllib.request').request.urlopen('http://127.0.0.1:8080/readyz')"]
    interval: 10s

x-bus: &bus
  SAYSO_NATS_URL: nats://nats:4222
  SAYSO_LOG_LEVEL:
  SAYSO_LOG_FORMAT:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-manifest: &manifest
  - type: bind
    source: ${MANIFEST:?the path of your manifest}
    target: /etc/sayso/manifest
    read_only: true
    bind: {create_host_path: false}

services:
  nats:
    <<: *hardened
    image: ${NATS_IMAGE:-nats:2.15-alpine}
    command: [nats-server, --config, /etc/nats/nats.conf, --jetstream, --store_dir, /data]
    environment:
      # The disk must have this much room for NATS. Sayso refuses new turns at 90% of it.
      NATS_MAX_FILE_STORE: ${NATS_MAX_FILE_STORE:-12GB}
      # NATS parses each value, so each password has quotes of its own.
      NATS_CHAT_AGENT_PASSWORD: "'${NATS_CHAT_AGENT_PASSWORD:?}'"
      NATS_PROPOSAL_VALIDATOR_PASSWORD: "'${NATS_PROPOSAL_VALIDATOR_PASSWORD:?}'"
      NATS_DECORATOR_PASSWORD: "'${NATS_DECORATOR_PASSWORD:?}'"
      NATS_GATEWAY_PASSWORD: "'${NATS_GATEWAY_PASSWORD:?}'"
      NATS_OPERATOR_PASSWORD: "'${NATS_OPERATOR_PASSWORD:?}'"
      NATS_SUBSCRIBER_PASSWORD: "'${NATS_SUBSCRIBER_PASSWORD:?}'"
    ports: ["127.0.0.1:${NATS_PORT:-14222}:4222"]
    volumes:
      - ./nats.conf:/etc/nats/nats.conf:ro
      - ../helm/sayso/files/nats-account.conf:/etc/nats/nats-account.conf:ro
      - nats:/data

  redis:
    <<: *hardened
    image: ${REDIS_IMAGE:-redis:7-alpine}
    user: redis
    command: [redis-server, --save, "", --protected-mode, "no", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru]

  provision:
    <<: *sayso
    command: [provision, --wait, "60"]
    restart: "no"
    depends_on: [nats]
    environment:
      <<: *bus
      SAYSO_NATS_USER: operator
      SAYSO_NATS_PASSWORD: ${NATS_OPERATOR_PASSWORD}
      SAYSO_EVENT_RETENTION_DAYS:
      SAYSO_EVENT_MAX_BYTES:

  chat-agent:
    <<: *service
    command: [serve, chat-agent]
    volumes: *manifest
    environment:
      <<: *bus
      SAYSO_NATS_USER: chat-agent
      SAYSO_NATS_PASSWORD: ${NATS_CHAT_AGENT_PASSWORD}
      SAYSO_MANIFEST: /etc/sayso/manifest
      SAYSO_RETENTION_DAYS:
      SAYSO_USER_DAILY_TOKENS:
      SAYSO_STORE_SOFT_LIMIT:
      SAYSO_SOURCE_ADDRESS:
      SAYSO_MODEL:
      SAYSO_MODEL_ID:
      SAYSO_MODEL_ENDPOINT:
      SAYSO_MODEL_REGION:
      SAYSO_MODEL_API_KEY:
      SAYSO_MODEL_MAX_OUTPUT_TOKENS:
      SAYSO_MODEL_STALL_TIMEOUT:
      SAYSO_MODEL_EXTRA_FIELDS:
      SAYSO_MODEL_FALLBACKS:
      SAYSO_MODEL_COOLDOWN:
      SAYSO_MODEL_PROMPT_CACHE:
      SAYSO_MODEL_GUARDRAIL_ID:
      SAYSO_MODEL_GUARDRAIL_VERSION:
      SAYSO_GEMINI_API_KEY:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_EC2_METADATA_DISABLED:

  proposal-validator:
    <<: *service
    command: [serve, proposal-validator]
    volumes: *manifest
    environment:
      <<: *bus
      SAYSO_NATS_USER: proposal-validator
      SAYSO_NATS_PASSWORD: ${NATS_PROPOSAL_VALIDATOR_PASSWORD}
      SAYSO_MANIFEST: /etc/sayso/manifest

  decorator:
    <<: *service
    command: [serve, decorator]
    environment:
      <<: *bus
      SAYSO_NATS_USER: decorator
      SAYSO_NATS_PASSWORD: ${NATS_DECORATOR_PASSWORD}
      SAYSO_REDIS_URL: redis://redis:6379
      SAYSO_SOURCE_ADDRESS:
      SAYSO_SOURCE_TLS:
      SAYSO_SOURCE_TOKEN:
      SAYSO_BOOKS:
      SAYSO_GEMINI_API_KEY:

  gateway:
    <<: *service
    command: [serve, gateway]
    ports: ["127.0.0.1:${GATEWAY_PORT:-8080}:8080"]
    environment:
      <<: *bus
      SAYSO_NATS_USER: gateway
      SAYSO_NATS_PASSWORD: ${NATS_GATEWAY_PASSWORD}
      SAYSO_ALLOWED_ORIGINS: ${SAYSO_ALLOWED_ORIGINS:?}
      SAYSO_TICKET_ISSUER: ${SAYSO_TICKET_ISSUER:?}
      SAYSO_TICKET_SECRET:
      SAYSO_TICKET_PREVIOUS_SECRET:
      SAYSO_TICKET_JWKS_URL:
      SAYSO_ATTACHMENTS:
      SAYSO_STORE_SOFT_LIMIT:

  demo:
    <<: *sayso
    profiles: [demo]
    entrypoint: [python3, -m, sayso.demo]
    ports: ["127.0.0.1:${DEMO_PORT:-8000}:8080"]
    tmpfs: ["/tmp:mode=1777"]
    environment:
      SAYSO_TICKET_ISSUER:
      SAYSO_TICKET_SECRET:
      SAYSO_DEMO_GATEWAY_URL: ws://127.0.0.1:${GATEWAY_PORT:-8080}/ws
      SAYSO_DEMO_GRPC_PORT: 50051
      SAYSO_DEMO_DATABASE: /tmp/demo.sqlite

  # Speaks Bedrock's protocol and follows a few patterns. It is not a language model.
  stand-in:
    <<: *sayso
    profiles: [demo]
    entrypoint: [python3, -m, sayso.testing, --host, 0.0.0.0, --port, "8080"]

volumes:
  nats:
