apiVersion: v1
kind: Service
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-aggregator") | nindent 2 }}
spec:
  selector:
    app.kubernetes.io/name: nodewise-aggregator
  ports:
    - name: ingest
      port: 7443
      targetPort: ingest
    - name: metrics
      port: 9090
      targetPort: metrics
{{- if .Values.query.expose }}
---
# A Service of its own, so that a load balancer exposes neither ingest nor metrics.
apiVersion: v1
kind: Service
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-query") | nindent 2 }}
  {{- with .Values.query.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.query.service.type }}
  {{- with .Values.query.service.ipFamilyPolicy }}
  ipFamilyPolicy: {{ . }}
  {{- end }}
  selector:
    app.kubernetes.io/name: nodewise-aggregator
  ports:
    - name: query
      port: 7444
      targetPort: exposed-query
{{- end }}
