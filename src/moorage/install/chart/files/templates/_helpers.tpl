{{- /*
Takes the root context and a namespace's name. Empty if the release must leave that namespace alone: Helm itself makes
the one that holds the release, and one that was there before is its maker's.
*/}}
{{- define "moorage.ownsNamespace" }}
{{- $release := (first .).Release }}
{{- $found := lookup "v1" "Namespace" "" (last .) }}
{{- $owner := dig "metadata" "annotations" "meta.helm.sh/release-name" "" $found }}
{{- if or (eq $owner $release.Name) (and (not $found) (ne (last .) $release.Namespace)) }}yes{{ end }}
{{- end }}
