terraform {
  required_version = "~> 0.13.0"
}

variable "role" {
  type = string
}

variable "size" {
  type = number
}

variable "bastion_id" {
  type = string
}

resource "null_resource" "node" {
  count = var.size

  triggers = {
    name    = "${var.role}-${count.index}"
    bastion = var.bastion_id
  }
}
