# The programs that scripts/check-kubernetes and scripts/check-failover need. scripts/tools installs them.
name: levee-k8s
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kubernetes-server=1.34
  - kubernetes-client=1.34
  - etcd
  - go-yq=4
  - bubblewrap
  - docker-compose
