# No image is published. Build one with scripts/build-image, push it to your registry, and name it here.
image:
  repository: localhost/nodewise
  # Empty for the chart's appVersion.
  tag: ""
  # "sha256:...", used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

namespace:
  # Makes the release's namespace part of the chart, with the labels below. A system namespace is refused.
  create: false
  # The agent needs hostPath and hostPID, which only the privileged Pod Security level allows.
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/warn: privileged

log:
  level: info
  # json or text
  format: json

agent:
  # false installs the aggregator alone, where no pod may see its node, as on GKE Autopilot.
  enabled: true
  # The only folder of the node that the agent writes: its last pod list and its shutdown records.
  stateDir: /var/lib/nodewise
  # Calls statfs on network and FUSE mounts, one at a time from a child process, to find those that hang.
  probeMounts: false
  # Looks for deleted files that are still open. This adds SYS_PTRACE, with which the agent can read any process's memory.
  deletedFiles: false
  # The kubelet gives a pod the smaller of this and its shutdown stage. Outside a shutdown the agent exits at once.
  terminationGracePeriodSeconds: 600
  # Empty for {type: Unconfined}, since on Ubuntu the runtime's default profile keeps the agent from logind. Any other
  # type starts only on nodes that have AppArmor.
  appArmorProfile: {}
  # Where SELinux is enforced: {type: spc_t}. openShift.enabled sets that.
  seLinuxOptions: {}
  resources:
    requests:
      cpu: 5m
      memory: 16Mi
    limits:
      memory: 128Mi
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
    - operator: Exists
  # Fargate, virtual and Windows nodes are left out, whatever this says.
  affinity: {}
  podAnnotations: {}
  podLabels: {}
  extraArgs: []

aggregator:
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 2Gi
  priorityClassName: ""
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  affinity: {}
  podAnnotations: {}
  podLabels: {}
  extraArgs: []

# Findings that are counted but not listed. Each has a rule, a namespace or both, and a reason:
#   - {rule: pdb-blocks-eviction, namespace: databases, reason: drained by hand}
silences: []

# The autoscaler's flags where the cluster does not show them, as on GKE and AKS: {scale-down-utilization-threshold: 0.6}
autoscalerFlags: {}

# The cloud's machine types and prices, for Karpenter's verdicts and for costs. Give one of the three.
instanceTypes:
  # The content of a JSON file, of a CSV file of type and price, or of a saved page of Karpenter's metrics, up to 1 MiB:
  #   --set-file instanceTypes.file=prices.csv
  file: ""
  # A ConfigMap of yours with the same under the key instance-types.
  existingConfigMap: ""
  # Karpenter's own metrics, read every 5 minutes: http://karpenter.kube-system.svc:8080/metrics
  url: ""

history:
  retention:
    age: 720h
    # Empty for 64Mi, which is about what the backup in Secrets holds, or for 256Mi with a claim.
    size: ""
  # Of the emptyDir or the claim. It must be a quarter more than retention.size, and four times leaves room for a
  # corrupt store that is set aside.
  volumeSize: 1Gi
  # History outlives the pod without a claim, in the Secrets nodewise-history-*. A claim keeps more than they hold,
  # but the aggregator then cannot start while that storage is broken.
  persistence:
    enabled: false
    # Empty for the cluster's default class.
    storageClassName: ""
    # A claim of yours, used instead of a new one.
    existingClaim: ""

tls:
  # A Secret with tls.crt, tls.key and ca.crt, valid for nodewise-aggregator.NAMESPACE.svc. Agents get only ca.crt.
  # Empty: the aggregator makes and renews its own authority.
  existingSecret: ""
  # More names for the aggregator's own certificate, such as that of an exposed Service.
  extraNames: []

# Queries and pages are on the pod's loopback, for port-forward. Exposing them adds the Service nodewise-query, which
# takes TLS and the bearer token of someone bound to the ClusterRole nodewise-viewer.
query:
  expose: false
  service:
    type: ClusterIP
    # Empty for the cluster's first address family. PreferDualStack gives it both.
    ipFamilyPolicy: ""
    annotations: {}

networkPolicy:
  # Agents then reach only the aggregator and DNS, and only agents reach the aggregator's ingest port.
  enabled: false
  # NetworkPolicy peers that may reach the metrics port, and the exposed query port. Empty for any.
  metricsFrom: []
  queryFrom: []

# GKE admits a system-node-critical pod only to a namespace that has a quota for that class. The quota is
# there to admit pods and not to limit them, so it is harmless on other clusters.
criticalPodQuota:
  enabled: true
  pods: 1000000

# Adds a SecurityContextConstraints for the agent, runs it as spc_t, and lets OpenShift choose the aggregator's user.
openShift:
  enabled: false

publish:
  # Writes an Event when a finding opens or clears.
  events: false
  # Keeps conditions on each Node.
  nodeConditions: false

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
