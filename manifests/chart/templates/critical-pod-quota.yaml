{{- if .Values.criticalPodQuota.enabled }}
apiVersion: v1
kind: ResourceQuota
metadata:
  {{- include "nodewise.metadata" (list . "nodewise-critical-pods") | nindent 2 }}
spec:
  hard:
    pods: {{ int .Values.criticalPodQuota.pods | quote }}
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical, system-cluster-critical]
{{- end }}
