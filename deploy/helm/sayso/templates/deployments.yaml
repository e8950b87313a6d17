{{- range $name, $key := include "sayso.services" . | fromYaml }}
{{- $values := include "sayso.serviceValues" (dict "root" $ "name" $name "values" (get $.Values $key)) | fromYaml }}
{{- $part := dict "root" $ "name" $name "user" $name "values" $values }}
{{- /* An Ingress goes on sending for a moment after a pod has been told to stop. */}}
{{- $preStop := ternary 5 0 (eq $name "gateway") }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
  annotations: {{- toYaml $values.serviceAccount.annotations | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  selector: {{- include "sayso.selector" $part | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: metrics, port: 9090, targetPort: {{ ternary "metrics" "http" (eq $name "gateway") }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  {{- if not (or $values.autoscaling.enabled ($values.keda).enabled) }}
  replicas: {{ int $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "sayso.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sayso.podLabels" $part | nindent 8 }}
      annotations: {{- toYaml $values.podAnnotations | nindent 8 }}
    spec:
      {{- include "sayso.pod" $part | nindent 6 }}
      serviceAccountName: {{ include "sayso.name" $part }}
      {{- /* After the drain, a service needs a few seconds to hand its work back and close. */}}
      terminationGracePeriodSeconds: {{ add $preStop $.Values.drainSeconds 15 }}
      topologySpreadConstraints:
        {{- with $values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "sayso.selector" $part | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - {{- include "sayso.container" $part | nindent 10 }}
          {{- include "sayso.image" $ | nindent 10 }}
          args: [serve, {{ $name }}]
          env: {{- include "sayso.env" $part | nindent 12 }}
          ports:
            - {name: http, containerPort: 8080}
            {{- if eq $name "gateway" }}
            - {name: metrics, containerPort: 9090}
            {{- end }}
          {{- range $probe, $usual := include "sayso.probes" $ | fromYaml }}
          {{- $timings := dig $probe dict ($.Values.probes | default dict) }}
          {{ $probe }}Probe: {{- merge dict $timings $usual | toYaml | nindent 12 }}
          {{- end }}
          {{- if $preStop }}
          lifecycle:
            preStop:
              exec: {command: [sleep, {{ quote $preStop }}]}
          {{- end }}
          volumeMounts: {{- include "sayso.volumeMounts" $part | nindent 12 }}
      volumes: {{- include "sayso.volumes" $part | nindent 8 }}
{{- if $values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "sayso.metadata" $part | nindent 2 }}
spec:
  maxUnavailable: {{ $values.disruptionBudget.maxUnavailable }}
  {{- /* No pod is ready while NATS is down, and that must not block a node's drain. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "sayso.selector" $part | nindent 6 }}
{{- end }}
{{- end }}
