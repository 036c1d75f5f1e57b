# Written by `make generate`, from src/moorage/install.
apiVersion: v2
name: moorage
description: One operator that turns a Kubernetes cluster into an HPC centre
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
