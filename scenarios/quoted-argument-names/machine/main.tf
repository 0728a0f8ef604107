variable "prefix" {}

variable "size" {}

variable "pool_id" {}

data "ignition_file" "motd" {
  filesystem = "root"
  path       = "/etc/motd"

  content {
    content = "A ${var.prefix} of the lab cluster"
  }
}

data "ignition_config" "boot" {
  files = ["${data.ignition_file.motd.id}"]
}

resource "vsphere_virtual_machine" "node" {
  count = "${var.size}"

  name             = "${var.prefix}-${count.index}"
  resource_pool_id = "${var.pool_id}"

  vapp {
    properties {
      "guestinfo.ignition.config.data" = "${base64encode(data.ignition_config.boot.rendered)}"
    }
  }
}
