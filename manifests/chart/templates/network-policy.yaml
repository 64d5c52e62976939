{{- if .Values.networkPolicy.enabled }}
{{- if include "nodewise.hasAgent" . }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-agent") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nodewise-agent
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: nodewise-aggregator
      ports:
        - port: 7443
    # DNS, wherever it runs. OpenShift's pods serve it on 5353.
    - ports:
        {{- range list 53 5353 }}
        - {port: {{ . }}, protocol: UDP}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
---
{{- end }}
# Egress stays open: no policy can name the API server on every cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-aggregator") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nodewise-aggregator
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 7443
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: nodewise-agent
    - ports:
        - port: 9090
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- if .Values.query.expose }}
    - ports:
        - port: 7444
      {{- with .Values.networkPolicy.queryFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
