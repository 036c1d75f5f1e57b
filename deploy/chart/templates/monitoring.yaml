{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: moorage-operator
  namespace: moorage-system
  labels: {{ merge (dict "app.kubernetes.io/part-of" "moorage") (.Values.serviceMonitor.labels | default dict) | toJson }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: moorage-metrics
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval | toJson }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: moorage-operator
  namespace: moorage-system
  labels: {{ merge (dict "app.kubernetes.io/part-of" "moorage") (.Values.prometheusRule.labels | default dict) | toJson }}
spec:
  {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
