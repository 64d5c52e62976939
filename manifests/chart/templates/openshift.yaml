{{- if and .Values.openShift.enabled (include "nodewise.hasAgent" .) }}
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  {{- include "nodewise.clusterMetadata" "nodewise-agent" | nindent 2 }}
users:
  - system:serviceaccount:{{ .Release.Namespace }}:nodewise-agent
allowHostDirVolumePlugin: true
allowHostPID: true
allowHostIPC: false
allowHostNetwork: false
allowHostPorts: false
allowPrivilegedContainer: false
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
allowedCapabilities: {{ include "nodewise.agentCapabilities" . }}
requiredDropCapabilities: [ALL]
seccompProfiles: [runtime/default]
volumes: [configMap, hostPath, projected, secret]
runAsUser:
  type: RunAsAny
seLinuxContext:
  type: RunAsAny
fsGroup:
  type: RunAsAny
supplementalGroups:
  type: RunAsAny
{{- end }}
