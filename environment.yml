# The servers that scripts/run, the tests and the load tests start. scripts/tools installs them.
name: levee
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mysql-server=8.4
  - mysql-client=8.4
  - redis-server=8
  - k6
