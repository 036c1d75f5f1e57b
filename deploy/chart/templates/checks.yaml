{{- /* What a schema cannot check. This file renders nothing. */}}
{{- if not (include "moorage.partList" .) }}
{{- fail "Every part is switched off. To remove Moorage, run `helm uninstall`." }}
{{- end }}
{{- $operator := lookup "apps/v1" "Deployment" "moorage-system" "moorage-operator" }}
{{- if and $operator (not (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $operator)) }}
{{- fail "Moorage is installed here without Helm. To move it to Helm, run `moorage uninstall`, which keeps resources and running jobs, and then install with --take-ownership (and, with Helm 4, --force-conflicts). Nothing was changed." }}
{{- end }}
