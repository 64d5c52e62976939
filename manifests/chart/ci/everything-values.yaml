# Turns on every optional part, so that the checks render each template.
image:
  repository: registry.example/nodewise
  pullSecrets: [registry]
agent:
  probeMounts: true
  deletedFiles: true
  appArmorProfile: {type: Unconfined}
  podLabels: {team: platform}
  podAnnotations: {example.com/owner: platform}
aggregator:
  priorityClassName: system-cluster-critical
  tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
silences:
  - {rule: pdb-blocks-eviction, namespace: databases, reason: "drained by hand, at night"}
autoscalerFlags:
  scale-down-utilization-threshold: 0.6
  ignore-daemonsets-utilization: true
instanceTypes:
  file: "type,price\nm5.large,$0.096\n"
history:
  persistence: {enabled: true, storageClassName: standard}
tls: {existingSecret: nodewise-tls}
query: {expose: true, service: {ipFamilyPolicy: PreferDualStack}}
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  queryFrom: [{ipBlock: {cidr: 10.0.0.0/8}}]
openShift: {enabled: true}
publish: {events: true, nodeConditions: true}
monitoring:
  serviceMonitor: {enabled: true}
  prometheusRule: {enabled: true}
  dashboard: {enabled: true}
