{{- /* As templates, the CRDs are upgraded. Each has the annotation that keeps Helm from ever deleting it. */}}
{{- range $part, $on := include "moorage.parts" . | fromYaml }}
{{- if $on }}
{{- $crds := $.Files.Get (printf "definitions/%s.yaml" $part) }}
{{- range regexFindAll "(?m)^  name: .+" $crds -1 }}
{{- $name := trimPrefix "  name: " . }}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
{{- if and $found (ne (dig "metadata" "labels" "app.kubernetes.io/part-of" "" $found) "moorage") }}
{{- fail (printf "The CRD %s belongs to another operator, and two must not manage one kind. Switch off the part %s, or take it over with `moorage install --take-over`. Nothing was changed." $name $part) }}
{{- end }}
{{- end }}
{{ $crds }}
{{- end }}
{{- end }}
