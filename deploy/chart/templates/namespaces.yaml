{{- /* Written by `make generate`, from src/moorage/install. */}}
{{- if and .Values.parts.storage (include "moorage.ownsNamespace" (list . "nnf-system")) }}
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: privileged
    app.kubernetes.io/part-of: moorage
  name: nnf-system
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
{{- if include "moorage.ownsNamespace" (list . "moorage-system") }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: moorage-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    app.kubernetes.io/part-of: moorage
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
