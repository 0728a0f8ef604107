# Templates for 0.11 that put quoted argument names in a block, which is a syntax error from 0.12.
# The pin that was first proposed for them, "<= 0.11", means "<= 0.11.0" and shuts out 0.11.14 too.
terraform {
  required_version = "~> 0.11.0"
}

provider "vsphere" {
  vsphere_server = "vcenter.example.com"
}

data "vsphere_datacenter" "main" {
  name = "lab"
}

data "vsphere_compute_cluster" "main" {
  name          = "workers"
  datacenter_id = "${data.vsphere_datacenter.main.id}"
}

module "workers" {
  source = "./machine"

  prefix  = "worker"
  size    = 2
  pool_id = "${data.vsphere_compute_cluster.main.resource_pool_id}"
}
