# Start from values-example.yaml. Secrets are named here, never written here.

image:
  # Required. Build it from deploy/Dockerfile.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required. The manifest's text, JSON or YAML, up to 1 MB: --set-file manifest=tools.json
manifest: ""
# Or, for a manifest of any size, its path in your image.
manifestPath: ""

# Variables for all four services. Each service has an `env` of its own, which wins.
# A value is a plain one, or whatever Kubernetes takes under `valueFrom`:
#   SAYSO_LOG_LEVEL: debug
#   SAYSO_GEMINI_API_KEY: {secretKeyRef: {name: gemini, key: api-key}}
env: {}

# How long running work may go on after SIGTERM. The pods' grace periods follow it.
drainSeconds: 25

# Timings for the services' probes: initialDelaySeconds, periodSeconds, timeoutSeconds and
# failureThreshold. By default a service has 2 minutes to start, is unready after 9 s of failures,
# and is restarted after 30 s.
probes:
  startup: {}
  readiness: {}
  liveness: {}

nats:
  # Required, unless `trial` is on. Separate several with commas.
  url: ""
  # A Secret with a password under each user's name, as in files/nats-account.conf:
  # chat-agent, proposal-validator, decorator, gateway and operator. The trial also needs subscriber.
  passwordsSecret: ""
  # Or a Secret with a credentials file for each: chat-agent.creds, and so on.
  credentialsSecret: ""
  # A Secret with ca.crt, if the server's certificate is from a private authority.
  caSecret: ""
  # A Secret with tls.crt and tls.key, if the server asks for a client certificate.
  clientCertificateSecret: ""
  trial:
    # Starts one server, without TLS, with generated passwords unless `passwordsSecret` is set.
    enabled: false
    image: nats:2.15-alpine
    # The volume's size. NATS may fill 80% of it, and Sayso refuses new turns at 90% of that.
    storage: 10Gi
    storageClass: ""
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {memory: 1Gi}

# The decorator's shared cache. Without it, each replica keeps only its own.
redis:
  # redis://HOST:PORT, or rediss:// for TLS.
  url: ""
  # Or a Secret with the URL under `url`, if it holds a password.
  urlSecret: ""
  # A Secret with ca.crt. End the URL with ?ssl_ca_certs=/etc/sayso/redis-ca/ca.crt
  caSecret: ""
  trial:
    # Starts one server, without a password, TLS or a disk.
    enabled: false
    image: redis:7-alpine
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 256Mi}

# The Job that runs `sayso provision`. The one that checks the manifest is placed and sized alike.
provision:
  # SAYSO_STREAM_REPLICAS, SAYSO_EVENT_RETENTION_DAYS, SAYSO_EVENT_MAX_BYTES, and so on.
  env: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 256Mi}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []

# An idle pod in which `kubectl exec` runs sayso's commands as the operator. The pods of backups and
# of `helm test` take these values too.
cli:
  enabled: true
  # Added to those of `provision`.
  env: {}
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  volumes: []
  volumeMounts: []

backup:
  # Runs `sayso backup` on the schedule, which is in UTC.
  enabled: false
  # Required if enabled. A PersistentVolumeClaim of yours, which the cli pod also has at /backups.
  claim: ""
  schedule: "17 3 * * *"
  # The number of backups to keep.
  keep: 7

# Unless you set `resources.requests.cpu`, a service asks for 250m and the validator for 100m.
# With the trial NATS each asks for 50m, if it is not scaled on CPU.
chatAgent:
  <<: &service
    replicas: 2
    env: {}
    # `metrics` replaces the CPU target, and is written as in a HorizontalPodAutoscaler.
    autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70, metrics: []}
    disruptionBudget: {enabled: true, maxUnavailable: 1}
    # For IRSA, annotate with eks.amazonaws.com/role-arn. Pod Identity needs only the name.
    serviceAccount: {annotations: {}}
    # NetworkPolicy rules. If given, the service reaches only these, DNS and the trial servers.
    egress: null
    # By default, replicas prefer different zones and nodes.
    topologySpreadConstraints: []
    podAnnotations: {}
    podLabels: {}
    nodeSelector: {}
    tolerations: []
    affinity: {}
    volumes: []
    volumeMounts: []
  resources:
    requests: {memory: 256Mi}
    limits: {memory: 1Gi}

proposalValidator:
  <<: *service
  resources:
    requests: {memory: 128Mi}
    limits: {memory: 256Mi}

decorator:
  <<: *service
  resources:
    requests: {memory: 256Mi}
    limits: {memory: 1Gi}
  # Answers that one replica works on at once.
  concurrency: 32
  # Scales on the answers that wait or are in hand: one replica for every `concurrency` of them.
  keda:
    enabled: false
    minReplicas: 1
    maxReplicas: 20
    # If `minReplicas` is 0: how often KEDA looks for work, and how long the last replica idles.
    pollingSeconds: 5
    cooldownSeconds: 300
    # Required, unless NATS is the trial one. For a cluster, its headless Service: HOST:8222.
    monitoringEndpoint: ""
    useHttps: false
    # $G on a server without accounts.
    account: SAYSO

gateway:
  <<: *service
  resources:
    requests: {memory: 256Mi}
    limits: {memory: 1Gi}
  # Required. The pages that may connect, such as https://app.example.com.
  allowedOrigins: []
  tickets:
    # Required. The `iss` of the tickets that your backend signs.
    issuer: ""
    # One is required: your public keys, or a Secret with the shared secret under `secret`.
    # While you change that, the Secret may also have the old one under `previous`.
    jwksUrl: ""
    secret: ""

ingress:
  enabled: false
  # Required if enabled. Choose one that your app's cookies do not cover.
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

# Each list holds NetworkPolicy peers.
networkPolicy:
  enabled: true
  # Who may reach the gateway. Empty is anyone, as a cloud load balancer needs.
  gatewayFrom: []
  # Who may read the services' metrics.
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  # Who may reach the trial NATS besides Sayso's own pods, such as your subscribers.
  natsFrom: []
  # Who may read the trial NATS's monitoring port.
  kedaFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# On OpenShift, which assigns ids itself, set each to null.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
