{{- /* Renders nothing. Names every value that is missing or contradicts another, all at once. */}}
{{- $faults := list }}
{{- with .Values }}
{{- $tickets := .gateway.tickets }}
{{- $keda := .decorator.keda }}
{{- $rules := dict
  "image.repository is required: build deploy/Dockerfile and push it"
    (not .image.repository)
  "manifest is required: --set-file manifest=tools.json"
    (not (or .manifest .manifestPath))
  "set only one of manifest and manifestPath"
    (and .manifest .manifestPath)
  "manifest is over 1 MB, which is too large for a ConfigMap: add it to your image, and set manifestPath"
    (gt (len .manifest) 1000000)
  "manifest takes a file's text, not its path: use --set-file"
    (regexMatch `^[^\s{]+$` .manifest)
  "nats.url is required, unless nats.trial.enabled is true"
    (not (or .nats.url .nats.trial.enabled))
  "nats.trial.enabled rules out nats.url, credentialsSecret, caSecret and clientCertificateSecret"
    (and .nats.trial.enabled (or .nats.url .nats.credentialsSecret .nats.caSecret .nats.clientCertificateSecret))
  "set only one of nats.passwordsSecret and nats.credentialsSecret"
    (and .nats.passwordsSecret .nats.credentialsSecret)
  "set only one of redis.url, redis.urlSecret and redis.trial.enabled"
    (gt (len (compact (list .redis.url .redis.urlSecret .redis.trial.enabled))) 1)
  "gateway.allowedOrigins is required"
    (not .gateway.allowedOrigins)
  "gateway.tickets.issuer is required"
    (not $tickets.issuer)
  "exactly one of gateway.tickets.jwksUrl and gateway.tickets.secret is required"
    (eq (empty $tickets.jwksUrl) (empty $tickets.secret))
  "backup.claim is required: the name of a PersistentVolumeClaim"
    (and (.backup).enabled (not .backup.claim))
  "backup.enabled needs cli.enabled"
    (and (.backup).enabled (not (.cli).enabled))
  "ingress.host is required"
    (and .ingress.enabled (not .ingress.host))
  "decorator.keda.monitoringEndpoint is required"
    (and $keda.enabled (not .nats.trial.enabled) (not $keda.monitoringEndpoint))
  "set only one of decorator.keda.enabled and decorator.autoscaling.enabled"
    (and $keda.enabled .decorator.autoscaling.enabled)
  "decorator.keda.minReplicas is above decorator.keda.maxReplicas"
    (gt (int $keda.minReplicas) (int $keda.maxReplicas))
}}
{{- range $fault, $found := $rules }}
{{- if $found }}{{ $faults = append $faults $fault }}{{ end }}
{{- end }}
{{- end }}
{{- if $faults }}{{ fail (print "\n- " (join "\n- " $faults)) }}{{ end }}
