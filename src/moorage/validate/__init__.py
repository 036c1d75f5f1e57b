"""Checks manifests and batch scripts without a cluster, by the cluster's own schemas, rules and validators."""

from moorage.validate.files import check_paths, check_text
from moorage.validate.report import Finding, Report, Severity

__all__ = ["Finding", "Report", "Severity", "check_paths", "check_text"]
