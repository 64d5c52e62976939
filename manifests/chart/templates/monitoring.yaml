{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "nodewise.metadata" (list $ "nodewise") | nindent 2 }}
    {{- range $key, $value := .labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nodewise-aggregator
  endpoints:
    - port: metrics
      interval: {{ quote .interval }}
      # Otherwise Prometheus renames the label namespace of nodewise_held_* to exported_namespace.
      honorLabels: true
{{- end }}
{{- end }}
{{- with .Values.monitoring.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "nodewise.metadata" (list $ "nodewise") | nindent 2 }}
    {{- range $key, $value := .labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
spec:
  {{- $.Files.Get "monitoring/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "nodewise.metadata" (list $ "nodewise-dashboard") | nindent 2 }}
    {{- range $key, $value := .labels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
data:
  nodewise.json: |
    {{- $.Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
