apiVersion: v2
name: nodewise
description: Why a Kubernetes node will not scale down, a pod gets no node, or a shutdown goes wrong
type: application
version: 0.1.0
appVersion: 0.1.0
